//! Mask policies: the rules by which compilers give each instruction an execution mask, and an
//! interpreter that runs IR under those masks.

mod amd;
mod assign;
mod intel;
mod marks;
mod plan;
mod reason;
mod rules;
mod run;
mod special;

pub use self::plan::MaskPlan;
pub use self::reason::Assignment;
pub use self::rules::{ExecMode, Policy, PolicyRule};
pub use self::run::{ExecutedInstruction, GARBAGE, PolicyRun};
