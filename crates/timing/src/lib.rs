//! A cycle model: works out the cycle in which each instruction of each wave issues.
//!
//! The model is given each wave's path and knows no values, so timing cannot change a result. It
//! does not tick: each shared resource holds the cycle from which it is free.
//!
//! From the outside in: a [`Gpu`] deals workgroups to work-group processors (`processor`), which
//! hold SIMDs (`simd`), which hold waves (`slot`). On each SIMD an `arbiter` picks the wave that
//! issues next. The instruction goes to one of the `pipes`, or over its compute unit's `bus` and
//! perhaps on to `memory`. Every latency and size is a [`Param`] of the [`Machine`].
//! [`SingleWaveTimer`] and [`Replay`] drive parts of the same model.
//!
//! A *pass* is one cycle of a vector ALU, which handles 32 lanes.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod arbiter;
mod banks;
mod bus;
mod control;
mod fetch;
mod front_end;
mod gpu;
mod instr;
mod interlock;
mod known_values;
mod machine;
mod memory;
mod memory_timing;
mod model;
mod occupancy;
mod padded;
mod param;
mod path;
mod path_stream;
mod pipes;
mod port;
mod processor;
mod ready_time;
mod registers;
mod replay;
mod scalar_timing;
mod scoreboard;
mod simd;
mod single_wave;
mod slot;
mod stream;
mod totals;
mod vector_timing;

pub use gpu::{Gpu, LaunchResult, LaunchSetup};
pub use instr::{InstrTiming, Instrs};
pub use machine::Machine;
pub use memory::hierarchy::{Level, Share, Traffic};
pub use memory::spans::{Span, add_lines, lds_passes};
pub use occupancy::{GroupResources, Occupancy};
pub use param::{Param, Subsystem};
pub use path::{InstrRun, PathAccess, PixelWork, WavePath};
pub use ready_time::Cause;
pub use replay::{RecordedWave, Replay};
pub use single_wave::SingleWaveTimer;
pub use stream::Issue;
pub use totals::{InstrTotals, LaunchTotals};
