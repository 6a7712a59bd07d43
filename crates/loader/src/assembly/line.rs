//! Splits text into lines of code and their comments.

use std::ops::Range;

use crate::error::{Cause, LoadResult, Location, Problem};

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
    /// A problem located at `part`, which must be a slice of this line.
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

    /// An error located at the bytes `span` of `part`, which must be a slice of this line.
    pub(super) fn invalid_at(
        &self,
        part: &str,
        span: Range<usize>,
        cause: impl ToString,
    ) -> Problem {
        self.invalid(part.get(span).unwrap_or(part), cause)
    }

    /// Splits the comment into the address that `llvm-objdump` and RGA print, and the encoding.
    fn split_comment(&self) -> (Option<u64>, &'a str) {
        let split = self.comment.split_once(": ").filter(|parts| parts.0.len() >= 8);
        let split = split.and_then(|parts| Some((u64::from_str_radix(parts.0, 16).ok()?, parts.1)));
        split.map_or((None, self.comment), |(address, rest)| (Some(address), rest))
    }

    pub(super) fn address(&self) -> Option<u64> {
        self.split_comment().0
    }

    fn encoded_words(&self) -> impl Iterator<Item = u32> {
        self.split_comment().1.split_whitespace().map_while(word)
    }

    /// The words that a disassembler prints after an instruction.
    pub(super) fn encoding(&self) -> Option<Vec<u8>> {
        self.has_encoding().then(|| self.encoded_words().flat_map(u32::to_le_bytes).collect())
    }

    pub(super) fn has_encoding(&self) -> bool {
        !self.code.is_empty() && self.encoded_words().next().is_some()
    }

    /// AMD's disassembler prints addresses as LLVM's does, but two spaces after a mnemonic.
    pub(super) fn is_in_amd_syntax(&self) -> bool {
        self.address().is_some() && self.code[self.words().0.len()..].starts_with("  ")
    }

    /// Whether the line starts like a mnemonic. This finds code in text that is not all assembly.
    pub(super) fn looks_like_instruction(&self) -> bool {
        const FAMILIES: [&str; 11] = [
            "s", "v", "ds", "lds", "buffer", "tbuffer", "image", "flat", "global", "scratch", "exp",
        ];
        let first = self.words().0;
        first == "export"
            || !first.ends_with(':') && FAMILIES.contains(&first.split('_').next().unwrap_or(first))
    }

    /// The first word of the code, and the rest.
    pub(super) fn words(&self) -> (&'a str, &'a str) {
        let (first, rest) =
            self.code.split_at(self.code.find(char::is_whitespace).unwrap_or(self.code.len()));
        (first, rest.trim_start())
    }

    /// Removes a leading label from `code`, and returns its name.
    pub(super) fn take_label(&mut self) -> Option<&'a str> {
        if let Some(name) = self.code.strip_suffix(':').filter(|name| is_demangled(name)) {
            self.code = &self.code[self.code.len()..];
            return Some(name);
        }
        let (name, rest) = symbol(self.code)?;
        self.code =
            rest.trim_start().strip_prefix(':').filter(|rest| !rest.starts_with(':'))?.trim_start();
        Some(name)
    }
}

/// Whether this is a function's name such as `scale(float*, int)`, as Compiler Explorer shows it.
fn is_demangled(name: &str) -> bool {
    let has_label =
        symbol(name).is_some_and(|parts| parts.1.starts_with(':') && !parts.1.starts_with("::"));
    name.contains('(') && name.contains(')') && !name.starts_with(['"', '.']) && !has_label
}

/// Parses the eight hex digits of one word of an encoding or of constant data.
pub(super) fn word(text: &str) -> Option<u32> {
    u32::from_str_radix(text, 16).ok().filter(|_| text.len() == 8)
}

/// The name at the front of `text`, perhaps in quotes, and the rest.
pub(super) fn symbol(text: &str) -> Option<(&str, &str)> {
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split_once('"');
    }
    let end = text
        .find(|letter: char| !letter.is_ascii_alphanumeric() && !"_.$".contains(letter))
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
pub(super) fn without_block_comments(text: &str, first_line: u32) -> LoadResult<String> {
    if !text.contains("/*") {
        return Ok(text.to_owned());
    }
    let mut opening = Line { number: first_line, whole: "", code: "", comment: "" };
    let (mut result, mut in_comment) = (String::with_capacity(text.len()), false);
    for (whole, number) in text.split_inclusive('\n').zip(first_line..) {
        let mut line = whole;
        while !line.is_empty() {
            if in_comment {
                let end = line.find("*/").map(|at| at + 2);
                let (comment, rest) = line.split_at(end.unwrap_or(line.len()));
                result.extend(
                    comment.chars().map(|letter| if letter == '\n' { letter } else { ' ' }),
                );
                (line, in_comment) = (rest, end.is_none());
            } else {
                let code = &line[..comment_start(line)];
                let start =
                    unquoted(code).map(|found| found.0).find(|&at| code[at..].starts_with("/*"));
                let (kept, rest) = line.split_at(start.unwrap_or(line.len()));
                result += kept;
                opening =
                    Line { number, whole: whole.trim_end(), code: rest.trim_end(), ..opening };
                (line, in_comment) = (rest, start.is_some());
            }
        }
    }
    match in_comment {
        true => Err(opening.invalid(opening.code, "this comment has no `*/`")),
        false => Ok(result),
    }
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
