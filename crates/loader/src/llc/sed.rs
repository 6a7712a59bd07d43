//! The `sed` commands with which a RUN line edits its file before `llc` reads it.
//!
//! They are interpreted, since a test's text must not reach a shell or `sed`'s own `e` and `w`.

use std::fmt;

use regex_lite::{Captures, Regex};

use crate::error::LoadResult;
use crate::limits::{MAX_BYTES, too_large};

/// One `s/PATTERN/REPLACEMENT/` or `/PATTERN/d`.
#[derive(Clone, Debug)]
pub(crate) struct SedCommand {
    text: String,
    pattern: Regex,
    action: Action,
}

#[derive(Clone, Debug)]
enum Action {
    Delete,
    /// `replacement` is in the syntax of [`Captures::expand`].
    Substitute {
        replacement: String,
        is_global: bool,
    },
}

impl PartialEq for SedCommand {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for SedCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl SedCommand {
    /// The commands in the arguments of one call of `sed`. `None` if any is not understood.
    pub(crate) fn of_arguments(arguments: &[String]) -> Option<Vec<Self>> {
        let (mut scripts, mut operands, mut is_extended) = (Vec::new(), Vec::new(), false);
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            match &argument[..] {
                "-e" => scripts.push(arguments.next()?),
                "-E" | "-r" => is_extended = true,
                option if option.starts_with('-') => return None,
                _ => operands.push(argument),
            }
        }
        if scripts.is_empty() {
            scripts.push(operands.first()?);
        }
        let mut commands = Vec::new();
        for script in scripts {
            let mut rest = script.trim_start();
            while !rest.is_empty() {
                let (command, after) = Self::parse(rest, is_extended)?;
                commands.push(command);
                rest = after.trim_start_matches([';', ' ']);
            }
        }
        Some(commands)
    }

    /// The first command of `script`, and the text after it.
    fn parse(script: &str, is_extended: bool) -> Option<(Self, &str)> {
        let (pattern, action, rest) = if let Some(rest) = script.strip_prefix('/') {
            let (pattern, rest) = field(rest, '/')?;
            (pattern, Action::Delete, rest.strip_prefix('d')?)
        } else {
            let mut letters = script.strip_prefix('s')?.chars();
            let delimiter = letters.next()?;
            let (pattern, rest) = field(letters.as_str(), delimiter)?;
            let (replacement, rest) = field(rest, delimiter)?;
            let (replacement, is_global) = (expansion(&replacement), rest.starts_with('g'));
            (
                pattern,
                Action::Substitute { replacement, is_global },
                &rest[usize::from(is_global)..],
            )
        };
        let pattern = Regex::new(&if is_extended { pattern } else { extended(&pattern) }).ok()?;
        let text = script[..script.len() - rest.len()].to_owned();
        (rest.is_empty() || rest.starts_with([';', ' ']))
            .then_some((Self { text, pattern, action }, rest))
    }

    /// The edited text. A deleted line stays as an empty one, so that line numbers do not change.
    pub(crate) fn apply(&self, text: &str) -> LoadResult<String> {
        let mut edited = String::new();
        for line in text.lines() {
            match &self.action {
                Action::Delete if self.pattern.is_match(line) => {}
                Action::Delete => edited += line,
                Action::Substitute { replacement, is_global } => {
                    let mut size = edited.len();
                    let expand = |found: &Captures| {
                        let mut part = String::new();
                        // The limit is tested here, as one line can grow without bound.
                        if size <= MAX_BYTES {
                            found.expand(replacement, &mut part);
                        }
                        size += part.len();
                        part
                    };
                    edited += &self.pattern.replacen(line, usize::from(!is_global), expand);
                }
            }
            edited.push('\n');
            if edited.len() > MAX_BYTES {
                return Err(too_large());
            }
        }
        Ok(edited)
    }
}

/// The text up to the first unescaped `delimiter`, and the text after it.
fn field(text: &str, delimiter: char) -> Option<(String, &str)> {
    let (mut field, mut letters) = (String::new(), text.chars());
    loop {
        match letters.next()? {
            letter if letter == delimiter => return Some((field, letters.as_str())),
            '\\' => match letters.next()? {
                letter if letter == delimiter => field.push(letter),
                letter => field.extend(['\\', letter]),
            },
            letter => field.push(letter),
        }
    }
}

/// Converts a POSIX basic regular expression, in which some operators need a backslash.
fn extended(basic: &str) -> String {
    let is_operator = |letter: char| "(){}+?|".contains(letter);
    let (mut pattern, mut letters) = (String::new(), basic.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some(letter) if is_operator(letter) => pattern.push(letter),
                letter => pattern.extend(['\\'].into_iter().chain(letter)),
            },
            _ if is_operator(letter) => pattern.extend(['\\', letter]),
            _ => pattern.push(letter),
        }
    }
    pattern
}

/// Converts a replacement of `sed`, with its `&` and `\1`.
fn expansion(replacement: &str) -> String {
    let (mut expansion, mut letters) = (String::new(), replacement.chars());
    while let Some(letter) = letters.next() {
        let is_escaped = letter == '\\';
        match if is_escaped { letters.next().unwrap_or(letter) } else { letter } {
            '&' if !is_escaped => expansion += "${0}",
            digit @ '0'..='9' if is_escaped => expansion += &format!("${{{digit}}}"),
            'n' if is_escaped => expansion.push('\n'),
            '$' => expansion += "$$",
            letter => expansion.push(letter),
        }
    }
    expansion
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sed(arguments: &str, text: &str) -> Option<String> {
        let commands = SedCommand::of_arguments(&shlex::split(arguments).unwrap())?;
        Some(commands.iter().fold(text.into(), |text, command| command.apply(&text).ok().unwrap()))
    }

    #[test]
    fn edits_are_those_of_sed() {
        for (arguments, edited) in [
            ("s/a/$x/ %s", "$x(a)\nb\n"),
            ("'s/a/x/g;/b/d' %s", "x(x)\n\n"),
            (r"-e 's|(\(.\))|\1&|' -e s/b//", "aa(a)\n\n"),
            (r"-E 's/^(a|b)/\1\//'", "a/(a)\nb/\n"),
        ] {
            assert_eq!(sed(arguments, "a(a)\r\nb").as_deref(), Some(edited), "{arguments}");
        }
    }

    #[test]
    fn commands_that_run_or_write_are_not_understood() {
        for arguments in ["s/a/b/e", "'s/a/b/w out'", "-i s/a/b/", "'1e ls'", "-f script", "s/a/b"]
        {
            assert_eq!(sed(arguments, "a"), None, "{arguments}");
        }
    }
}
