//! An observer that finds mask bugs, missing waits, hazards and races, with no expected result.
//!
//! A [`LaunchSanitizer`] watches one launch, in all its stages and programs. Each thread follows
//! one workgroup at a time, and passes each executed instruction to these checks:
//!
//! | Module | Finds |
//! |---|---|
//! | `shadow` | Results that depend on unset registers or on inactive lanes |
//! | `waits` | Registers that are used before their counter is waited for |
//! | `discards` | Stores by helper and discarded lanes |
//! | `rules` | Everything that needs no more than a little state for each wave, such as bad exports |
//! | `race` | Races within the workgroup. Those between workgroups are found afterwards. |
//!
//! `hazard` runs after the launch, on the instructions that were executed. `kinds` has a row for
//! each kind of finding. `block`, `clean_paths` and the [`AnalysisCache`] save time, and change no
//! finding.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod access_log;
mod analysis;
mod async_op;
mod block;
mod cache;
mod candidates;
mod clean_paths;
mod discards;
mod event;
mod exec_history;
mod executed;
mod exports;
mod finding;
mod flow;
mod hazard;
mod in_flight;
mod info;
mod kinds;
mod launch;
mod launch_info;
mod logic;
mod omission;
mod programs;
mod race;
mod registers;
mod report;
mod rules;
mod sanitizer;
mod shadow;
mod stored;
mod waits;
mod wave_rule;

pub use cache::AnalysisCache;
pub use finding::{
    Finding, FindingKey, LaneRead, MOST_FINDINGS, Problem, RaceCause, Related, Storage,
    TaintOrigin, Usage, Violation,
};
pub use hazard::{HazardRule, hazard_rules};
pub use in_flight::{InFlight, Ticket};
pub use kinds::{FindingKind, Severity};
pub use launch::{InstructionPlace, LaunchFindings, LaunchSanitizer};
pub use launch_info::LaunchInfo;
pub use omission::Omission;
