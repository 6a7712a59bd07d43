//! Verifies generated shaders, and keeps one reduced example of each kind of failure.

mod batch;
mod campaign;
mod cause;
mod finding;
mod journal;
mod options;
mod record;
mod report;
mod run;
mod triage;
mod trigger;

pub use self::options::FuzzOptions;
pub use self::record::{Discovery, Summary};
pub use self::run::{fuzz, merge_campaigns};
