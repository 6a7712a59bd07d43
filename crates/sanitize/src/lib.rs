//! An observer that finds mask bugs, missing waits and races, with no expected result.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod discards;
mod executed;
mod exports;
mod familiar;
mod finding;
mod halves;
mod hazard;
mod lanes;
mod race;
mod registers;
mod rule;
mod shadow;
mod stretch;
mod suspicions;
mod waits;
mod watcher;

pub use executed::Executed;
pub use finding::{
    Finding, FindingKey, MOST_FINDINGS, Omission, Problem, Register, Source, Taint, Usage,
};
pub use hazard::{HazardRule, hazard_rules, hazards};
pub use race::Races;
pub use rule::{Plan, Setting};
pub use watcher::{GroupReport, Sanitizer};
