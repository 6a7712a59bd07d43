//! Why nothing could be run.

use std::fmt;
use std::path::{Path, PathBuf};

use annotate_snippets::Level;

use crate::location::{Location, render};

/// Input that is wrong, or that needs something unsupported. It prints as `file:line:column: cause`.
///
/// A shader that runs and misbehaves is no error: see [`Verdict`](crate::Verdict).
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    location: Option<Location>,
    cause: String,
    inconclusive: bool,
}

impl Error {
    /// A request that makes no sense, whatever the files hold.
    pub fn usage(cause: impl ToString) -> Self {
        Self(Box::new(Details { location: None, cause: cause.to_string(), inconclusive: false }))
    }

    /// Bad input at one place.
    pub fn at(location: Location, cause: impl ToString) -> Self {
        let mut error = Self::usage(cause);
        error.0.location = Some(location);
        error
    }

    /// Bad input for which no one line is to blame.
    pub fn in_file(file: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::at(Location::whole_file(file), cause)
    }

    /// Marks the input as possibly fine.
    pub fn inconclusive(mut self) -> Self {
        self.0.inconclusive = true;
        self
    }

    /// Whether the input may be fine: a compiler crashed, or something is unsupported.
    pub fn is_inconclusive(&self) -> bool {
        self.0.inconclusive
    }

    /// The file at fault, and the line where one is to blame.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.location().map(Location::file)
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// The message with the offending line underlined, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        let level = match self.is_inconclusive() {
            true => Level::WARNING.with_name("inconclusive"),
            false => Level::ERROR,
        };
        render(level, self.cause(), self.location(), &[], color)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.location() {
            Some(location) => write!(f, "{location}: {}", self.cause()),
            None => f.write_str(self.cause()),
        }
    }
}

/// The same as `Display`, so that `?` and `unwrap` in a test print something readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<quadwave_loader::Error> for Error {
    fn from(error: quadwave_loader::Error) -> Self {
        let inconclusive = error.is_inconclusive();
        let location = match error.location {
            Some(at) => Location::in_line(error.file, at.line, at.text, at.span),
            None => Location::whole_file(error.file),
        };
        let error = Self::at(location, error.cause);
        if inconclusive { error.inconclusive() } else { error }
    }
}
