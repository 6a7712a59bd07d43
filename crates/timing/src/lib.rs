//! The cycle in which each instruction issues.
//!
//! The model is given each wave's path and knows no values, so timing cannot change a result.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod arbiter;
mod banks;
mod branches;
mod cache;
mod gpu;
mod instr;
mod interlock;
mod machine;
mod memory;
mod occupancy;
mod param;
mod path;
mod path_stream;
mod pipes;
mod replay;
mod scoreboard;
mod simd;
mod single_wave;
mod slot;
mod stream;
mod totals;
mod unit;
mod vector_timing;

use cache::{AccessCost, Caches};
pub use gpu::Gpu;
pub use instr::{InstrTiming, Instrs};
pub use machine::{Machine, SourcedValue};
pub use occupancy::{GroupResources, Occupancy};
pub use param::{Param, Subsystem};
pub use path::{InstrRun, WavePath};
pub use replay::{RecordedWave, replay};
pub use single_wave::SingleWaveTimer;
pub use stream::{Cause, Issue};
use stream::{InstrStream, StreamInstr};
pub use totals::{InstrTotals, LaunchTotals};
use unit::ComputeUnit;
