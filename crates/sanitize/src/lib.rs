//! An observer that finds mask bugs, missing waits and races, with no expected result.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod block;
mod candidates;
mod clean_paths;
mod discards;
mod executed;
mod exports;
mod finding;
mod halves;
mod hazard;
mod info;
mod lanes;
mod race;
mod registers;
mod sanitizer;
mod shadow;
mod waits;

pub use executed::Executed;
pub use finding::{
    Finding, FindingKey, MOST_FINDINGS, Omission, Problem, Source, Storage, TaintOrigin, Usage,
};
pub use hazard::{HazardRule, hazard_rules, hazards};
pub use info::{LaunchInfo, ProgramAnalysis};
pub use race::Races;
pub use sanitizer::{GroupReport, Sanitizer};
