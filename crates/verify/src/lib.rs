//! The validator, which compares machine code with its IR; the fuzzer; and the reducer.
//!
//! They run on the current rayon pool, and print nothing.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod abi;
mod against;
mod allowed;
mod bindings;
mod campaign;
mod case;
mod compare;
mod convention;
mod counterexample;
mod fuzz;
mod launch;
mod masked;
mod modes;
mod poison;
mod policy;
mod policy_trial;
#[cfg(test)]
mod properties;
mod reduce;
mod tally;
mod trial;
mod unit;
mod verification;

pub use against::verify_against;
pub use fuzz::{Discovery, FuzzOptions, Summary, fuzz, merge_campaigns};
pub use modes::{Decision, Modes, ModesRow, Quad, modes, run_policy};
pub use policy::Policy;
pub use reduce::{Reduced, reduce};
pub use verification::{Coverage, Verification, Verified, VerifyOptions, verify};
