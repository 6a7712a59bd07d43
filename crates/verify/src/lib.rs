//! The validator, which compares machine code with its IR; the fuzzer; and the reducer.
//!
//! They run on the current rayon pool, and print nothing.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod abi;
mod against;
mod audit;
mod baseline;
mod compare;
mod counterexample;
mod file;
mod findings;
mod fuzz;
mod input;
mod judge;
mod modes;
mod observe;
mod outside;
mod policy;
#[cfg(test)]
mod properties;
mod quad;
mod quote;
mod reduce;
#[cfg(test)]
mod replay;
mod request;
mod search;
mod steering;
mod subject;
mod symptom;
mod tally;
mod trial;
mod trials;
mod verification;

pub use against::verify_against;
pub use file::verify;
pub use fuzz::{Discovery, FuzzOptions, Summary, fuzz, merge_campaigns};
pub use modes::{Decision, Modes, ModesRow, modes};
pub use policy::Policy;
pub use quad::{Quad, run_policy};
pub use quadwave_generate::ProgramKind;
pub use reduce::{Reduced, reduce};
pub use verification::{Coverage, Verification, Verified, VerifyOptions};
