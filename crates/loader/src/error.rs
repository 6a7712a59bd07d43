//! Why a file did not load, and where.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

/// A file that did not load. It prints as `file:line:column: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The file, as the caller named it.
    pub file: PathBuf,
    /// The text at fault, where one place is to blame.
    pub location: Option<Location>,
    /// What is wrong.
    pub cause: Cause,
}

impl Error {
    /// Whether the input may be fine: a tool failed, or the file needs something unsupported.
    pub fn is_inconclusive(&self) -> bool {
        matches!(self.cause, Cause::CompilerFailed(_) | Cause::Unsupported(_))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(location) = &self.location {
            write!(f, ":{}:{}", location.line, location.column())?;
        }
        write!(f, ": {}", self.cause)
    }
}

/// A span of one line of text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// Counted from 1.
    pub line: u32,
    /// The whole line.
    pub text: String,
    /// The bytes of `text` that are at fault. Both ends are character boundaries.
    pub span: Range<usize>,
}

impl Location {
    /// The character at which the span starts, counted from 1.
    pub fn column(&self) -> usize {
        self.text[..self.span.start].chars().count() + 1
    }
}

/// What is wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The file is at fault.
    #[error("{0}")]
    Invalid(String),
    /// `llc` crashed or hung.
    #[error("{0}")]
    CompilerFailed(String),
    /// The file is valid, but needs something that the loader lacks.
    #[error("{0} is not supported")]
    Unsupported(String),
}

/// An [`Error`] that does not know its file yet.
#[derive(Debug)]
pub(crate) struct Problem {
    pub location: Option<Location>,
    pub cause: Cause,
}

pub(crate) type LoadResult<T> = Result<T, Problem>;

impl Problem {
    pub(crate) fn invalid(cause: impl ToString) -> Self {
        Cause::Invalid(cause.to_string()).into()
    }

    pub(crate) fn in_file(self, file: impl Into<PathBuf>) -> Error {
        Error { file: file.into(), location: self.location, cause: self.cause }
    }
}

impl From<Cause> for Problem {
    fn from(cause: Cause) -> Self {
        Self { location: None, cause }
    }
}
