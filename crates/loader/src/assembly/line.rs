//! Splits text into lines of code and their comments.

use std::ops::Range;

use crate::error::Problem;
use crate::{Cause, Location};

/// One line of a listing.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: u32,
    pub whole: &'a str,
    /// The part of `whole` that is left to read.
    pub code: &'a str,
    /// What follows `;` or `//`.
    pub comment: &'a str,
}

impl<'a> Line<'a> {
    /// Blames a slice of the line.
    pub(super) fn problem(&self, part: &str, cause: Cause) -> Problem {
        let start =
            part.as_ptr().addr().wrapping_sub(self.whole.as_ptr().addr()).min(self.whole.len());
        let span = start..(start + part.len()).min(self.whole.len());
        Problem {
            location: Some(Location { line: self.number, text: self.whole.into(), span }),
            cause,
        }
    }

    pub(super) fn invalid(&self, part: &str, cause: impl ToString) -> Problem {
        self.problem(part, Cause::Invalid(cause.to_string()))
    }

    /// Blames some bytes of a slice of the line.
    pub(super) fn invalid_at(
        &self,
        part: &str,
        span: Range<usize>,
        cause: impl ToString,
    ) -> Problem {
        self.invalid(part.get(span).unwrap_or(part), cause)
    }

    /// The words that RADV and `llvm-objdump` print after an instruction.
    pub(super) fn encoding(&self) -> Option<Vec<u8>> {
        let words =
            self.comment.split_once(": ").map_or(self.comment, |parts| parts.1).split_whitespace();
        let word = |text: &str| u32::from_str_radix(text, 16).ok().filter(|_| text.len() == 8);
        let bytes: Vec<_> = words.map_while(word).flat_map(u32::to_le_bytes).collect();
        (!bytes.is_empty()).then_some(bytes)
    }

    /// The first word of the code, and the rest.
    pub(super) fn words(&self) -> (&'a str, &'a str) {
        let (first, rest) =
            self.code.split_at(self.code.find(char::is_whitespace).unwrap_or(self.code.len()));
        (first, rest.trim_start())
    }

    /// Takes a label from the front.
    pub(super) fn take_label(&mut self) -> Option<&'a str> {
        let (name, rest) = symbol(self.code)?;
        self.code =
            rest.trim_start().strip_prefix(':').filter(|rest| !rest.starts_with(':'))?.trim_start();
        Some(name)
    }
}

/// The name at the front of `text`, perhaps in quotes, and the rest.
pub(super) fn symbol(text: &str) -> Option<(&str, &str)> {
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split_once('"');
    }
    let end = text
        .find(|it: char| !it.is_ascii_alphanumeric() && !"_.$".contains(it))
        .unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

/// The characters of `text` that stand outside quotes.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quoted, mut escaped) = (false, false);
    text.char_indices().filter(move |&(_, character)| {
        quoted ^= character == '"' && !escaped;
        escaped = quoted && character == '\\' && !escaped;
        !quoted
    })
}

/// The arguments of a directive.
pub(super) fn arguments(text: &str) -> Vec<&str> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in unquoted(text) {
        depth += i32::from(character == '(') - i32::from(character == ')');
        if character == ',' && depth == 0 {
            arguments.push(text[start..at].trim());
            start = at + 1;
        }
    }
    arguments.extend((!text.is_empty()).then(|| text[start..].trim()));
    arguments
}

/// Replaces `/* … */` with spaces, which keeps every line and column.
pub(super) fn without_block_comments(text: &str) -> String {
    if !text.contains("/*") {
        return text.to_owned();
    }
    let (mut result, mut in_comment) = (String::with_capacity(text.len()), false);
    for mut line in text.split_inclusive('\n') {
        while !line.is_empty() {
            if in_comment {
                let end = line.find("*/").map(|at| at + 2);
                let (comment, rest) = line.split_at(end.unwrap_or(line.len()));
                result.extend(comment.chars().map(|it| if it == '\n' { it } else { ' ' }));
                (line, in_comment) = (rest, end.is_none());
            } else {
                let code = &line[..comment_start(line)];
                let start = unquoted(code).map(|it| it.0).find(|&at| code[at..].starts_with("/*"));
                let (kept, rest) = line.split_at(start.unwrap_or(line.len()));
                result += kept;
                (line, in_comment) = (rest, start.is_some());
            }
        }
    }
    result
}

fn comment_start(line: &str) -> usize {
    let starts = |&(at, character): &(usize, char)| {
        character == ';'
            || character == '/' && line[at..].starts_with("//")
            || character == '#' && line[..at].trim().is_empty()
    };
    unquoted(line).find(starts).map_or(line.len(), |found| found.0)
}

pub(super) fn lines(text: &str, first_line: u32) -> Vec<Line<'_>> {
    let line = |(whole, number): (_, u32)| {
        let (code, comment) = str::split_at(whole, comment_start(whole));
        Line {
            number,
            whole,
            code: code.trim(),
            comment: comment.trim_start_matches([';', '/', '#']).trim(),
        }
    };
    text.lines().zip(first_line..).map(line).collect()
}
