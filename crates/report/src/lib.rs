//! What quadwave tells its user: errors, typed diagnostics, verdicts and the files that it writes.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod coverage;
mod diagnostic;
mod error;
pub mod files;
mod kind;
mod location;
mod report;
pub mod words;
mod wrong_result;

pub use coverage::CodeCoverage;
pub use diagnostic::{Diagnostic, FindingDetails, Severity};
pub use error::Error;
pub use kind::DiagnosticKind;
pub use location::Location;
pub use report::{DifferenceImage, Report, Verdict};
pub use wrong_result::{ResultPlace, WrongResult};
