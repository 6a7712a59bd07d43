//! The cycle in which each instruction issues.
//!
//! The model is given each wave's path and knows no values, so timing cannot change a result.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod arbiter;
mod banks;
mod board;
mod branches;
mod cache;
mod chip;
mod course;
mod figure;
mod hold;
mod machine;
mod memory;
mod occupancy;
mod op;
mod pace;
mod path;
mod pipes;
mod replay;
mod simd;
mod slot;
mod solo;
mod tally;
mod unit;
mod walk;

use cache::{Caches, Cost};
pub use chip::Chip;
pub use course::{Cause, Issue};
use course::{Course, Step};
pub use figure::{Figure, Part};
pub use machine::{Machine, Source};
pub use occupancy::{Needs, Occupancy};
pub use op::{Op, Ops};
pub use path::{Run, WavePath};
pub use replay::{RecordedWave, replay};
pub use solo::Solo;
pub use tally::{Row, Tally};
use unit::Unit;
