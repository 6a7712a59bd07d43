//! A wave and quad simulator for AMD GPUs.
//!
//! A [`Scenario`] is a shader with its inputs. [Run](Scenario::run) it for its pictures and
//! buffers, [check](Scenario::check) it against its expectations, or [trace](Scenario::trace) a
//! wave to see every lane.
//!
//! ```
//! use quadwave::{Options, Scenario, Verdict};
//!
//! let scenario = Scenario::parse(
//!     r#"(
//!         shader: (code: "
//!             s_wqm_b32 exec_lo, exec_lo
//!             v_mov_b32 v0, v0 quad_perm:[1,0,3,2]
//!             exp mrt0 v0, off, off, off done
//!             s_endpgm
//!         "),
//!         launch: Wave(exec: 0x1, vgprs: {0: Floats([1.0, 2.0, 3.0, 4.0])}),
//!         expect: [Exports(lanes: {0: [2.0]})],
//!     )"#,
//!     &Options::default(),
//! )?;
//! assert_eq!(scenario.check()?.verdict(), Verdict::Pass);
//! # Ok::<(), quadwave::Error>(())
//! ```
//!
//! A compiler's own test can assert on the lanes that run each instruction:
//!
//! ```
//! use quadwave::{Role, Scenario};
//!
//! let code = "s_wqm_b32 exec_lo, exec_lo \n v_mov_b32 v0, 1.0 \n s_endpgm";
//! let text = format!("(shader: (code: {code:?}), launch: Wave(exec: 0b0001))");
//! let trace = Scenario::parse(&text, &Default::default())?.trace(&Default::default())?;
//! let mov = &trace.rows()[1];
//! assert_eq!(mov.exec(), 0b1111);
//! assert_eq!([mov.role(0), mov.role(1)], [Role::Live, Role::Helper]);
//! # Ok::<(), quadwave::Error>(())
//! ```

mod capture;
mod code;
mod error;
mod exec;
mod files;
mod fuzz;
mod input;
mod internal;
mod location;
mod modes;
mod options;
mod picture;
mod policy;
mod reduce;
mod report;
mod run;
mod scenario;
mod target;
mod time;
mod trace;
mod verify;
mod view;

pub use capture::Capture;
pub use code::{assemble, disassemble};
pub use error::Error;
pub use exec::{Exec, ExecEvent, ExecOptions, ExecSummary, Launch, LaunchKind};
pub use files::{extension_of, is_same_file, is_source_shader, on_llc_choice, write_atomically};
pub use fuzz::{Discovery, FuzzOptions, ProgramKind, Summary, fuzz, merge_campaigns};
pub use location::{Location, SourceLine};
pub use modes::{Decision, Modes, ModesRow, Quad, modes, run_policy};
pub use options::Options;
pub use picture::Picture;
pub use policy::Policy;
pub use reduce::{Reduced, reduce};
pub use report::{CodeCoverage, Diagnostic, FINDING_KINDS, Report, Verdict, finding_kinds};
pub use run::{Run, Statistics};
pub use scenario::Scenario;
pub use target::{Chip, Target};
pub use time::{HotSpot, LaneCycles, Sampling, TimeOptions, TimedInstruction, Timing, replay};
pub use trace::{Explanation, Mode, Role, Trace, TraceOptions, TraceRow};
pub use verify::{Coverage, Verification, Verified, VerifyOptions, verify, verify_against};
pub use view::{ViewOptions, Viewer};
