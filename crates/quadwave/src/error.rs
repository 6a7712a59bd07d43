//! Why nothing could be run.

use std::fmt;
use std::path::Path;

use crate::internal::wrap_ref;
use crate::location::Location;

/// Input that is wrong, or that needs something unsupported. It prints as `file:line:column: cause`.
///
/// A shader that runs and misbehaves is no error: see [`Verdict`](crate::Verdict).
///
/// ```
/// use quadwave::{Options, Scenario};
///
/// let error = Scenario::parse("(\n    shadr: (),\n)", &Options::default()).unwrap_err();
/// assert_eq!(error.location().map(|place| place.line()), Some(Some(2)));
/// assert!(error.cause().contains("shadr"));
/// ```
#[derive(Clone)]
pub struct Error(pub(crate) quadwave_report::Error);

impl Error {
    /// A request that makes no sense, whatever the files hold.
    pub(crate) fn usage(cause: impl ToString) -> Self {
        Self(quadwave_report::Error::usage(cause))
    }

    /// Whether the input may be fine: a compiler crashed, or something is unsupported.
    pub fn is_inconclusive(&self) -> bool {
        self.0.is_inconclusive()
    }

    /// The file at fault, and the line where one is to blame.
    pub fn location(&self) -> Option<&Location> {
        self.0.location().map(wrap_ref)
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.0.file()
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        self.0.cause()
    }

    /// The message with the offending line underlined, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        self.0.render(color)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The same as `Display`, so that `?` and `unwrap` in a test print something readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
