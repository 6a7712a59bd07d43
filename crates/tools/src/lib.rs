//! The tools: each takes a [`Workload`] and runs, checks, traces, times or shows it.
//!
//! They run on the current rayon pool, and know nothing of where a workload came from.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod agreement;
pub mod check;
mod coverage;
pub mod diagnostics;
mod disassembly;
mod execution;
pub mod listing;
mod names;
pub mod picture;
mod program;
pub mod run;
pub mod sanitize;
pub mod time;
pub mod trace;
pub mod view;
mod workload;

pub use agreement::differing_words;
pub use coverage::code_coverage;
pub use execution::{Execution, Finished, Frame, JobOutput};
pub use listing::Listings;
pub use names::{Invocation, Names};
pub use program::LoadedProgram;
pub use workload::{
    DriverCode, Progress, RunSettings, ShaderUse, StageProgram, Workload, wave_size,
};
