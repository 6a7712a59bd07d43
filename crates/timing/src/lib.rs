//! A cycle model: works out the cycle in which each instruction of each wave issues.
//!
//! The model is given each wave's path and knows no values, so timing cannot change a result. It
//! does not tick: each shared resource holds the cycle from which it is free.
//!
//! From the outside in: a [`Gpu`] deals workgroups to compute units (`unit`), which hold SIMDs
//! (`simd`), which hold waves (`slot`). On each SIMD an `arbiter` picks the wave that issues next,
//! and the instruction goes to one of the `pipes` or to `memory`. Every latency and size is a
//! [`Param`] of the [`Machine`]. [`SingleWaveTimer`] and [`replay`] drive parts of the same model.
//!
//! A *pass* is one cycle of a vector ALU, which handles 32 lanes.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod arbiter;
mod banks;
mod branches;
mod cache;
mod control;
mod gpu;
mod instr;
mod interlock;
mod machine;
mod memory;
mod occupancy;
mod padded;
mod param;
mod path;
mod path_stream;
mod pipes;
mod port;
mod ready_time;
mod registers;
mod replay;
mod scoreboard;
mod simd;
mod single_wave;
mod slot;
mod stream;
mod totals;
mod unit;
mod vector_timing;

pub use gpu::Gpu;
pub use instr::{InstrTiming, Instrs};
pub use machine::Machine;
pub use occupancy::{GroupResources, Occupancy};
pub use param::{Param, Subsystem};
pub use path::{InstrRun, WavePath};
pub use ready_time::Cause;
pub use replay::{RecordedWave, replay};
pub use single_wave::SingleWaveTimer;
pub use stream::Issue;
pub use totals::{InstrTotals, LaunchTotals};
