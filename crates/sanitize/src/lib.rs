//! An observer that finds mask bugs, missing waits and races, with no expected result.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod exports;
mod familiar;
mod finding;
mod hazard;
mod lanes;
mod race;
mod rule;
mod shadow;
mod stretch;
mod waits;
mod watcher;

pub use finding::{Finding, Problem, Register, Source, Taint, Usage};
pub use hazard::hazards;
pub use race::Races;
pub use rule::{Plan, Setting};
pub use watcher::{GroupReport, Sanitizer};
