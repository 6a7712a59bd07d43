//! An observer that finds mask bugs, missing waits, hazards and races, with no expected result.
//!
//! [`ProgramAnalysis`] studies a program once. A [`Sanitizer`] then follows one workgroup at a
//! time, and passes each executed instruction to these checks:
//!
//! | Module | Finds |
//! |---|---|
//! | `shadow` | Results that depend on unset registers or on inactive lanes |
//! | `waits` | Registers that are used before their counter is waited for |
//! | `discards` | Stores by helper and discarded lanes |
//! | `rules` | Everything that needs no more than a little state for each wave, such as bad exports |
//! | `race` | Races within the workgroup. [`Races`] finds those between workgroups afterwards. |
//!
//! [`hazards`] runs after the launch, on the instructions that were [`Executed`]. `kinds` has a row
//! for each kind of finding. `block` and `clean_paths` are fast paths, and change no finding.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod access_log;
mod analysis;
mod async_op;
mod block;
mod candidates;
mod clean_paths;
mod discards;
mod event;
mod exec_history;
mod executed;
mod exports;
mod finding;
mod flow;
mod halves;
mod hazard;
mod info;
mod kinds;
mod logic;
mod omission;
mod race;
mod registers;
mod report;
mod rules;
mod sanitizer;
mod shadow;
mod waits;
mod wave_rule;

pub use analysis::{LaunchInfo, ProgramAnalysis};
pub use executed::Executed;
pub use finding::{
    Finding, FindingKey, LaneRead, MOST_FINDINGS, Problem, Related, Storage, TaintOrigin, Usage,
    Violation,
};
pub use hazard::{HazardRule, hazard_rules, hazards};
pub use kinds::{FindingKind, Severity};
pub use omission::Omission;
pub use race::Races;
pub use report::GroupReport;
pub use sanitizer::Sanitizer;
