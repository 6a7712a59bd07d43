//! A wave and quad simulator for AMD GPUs.

mod bare;
mod code;
mod error;
mod files;
mod limits;
mod location;
mod options;
mod report;
mod scenario;
mod trace;

pub use code::{assemble, disassemble};
pub use error::Error;
pub use files::write_atomically;
pub use location::Location;
pub use options::{Options, Target};
pub use report::{Diagnostic, Report, Verdict};
pub use scenario::Scenario;
