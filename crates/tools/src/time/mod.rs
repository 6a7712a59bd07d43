//! Counting a launch's cycles.

mod launch;
mod model;
mod path;
mod recorder;
mod render;
mod replay;
mod sums;
mod timeline;
mod timing;

pub use self::launch::time;
pub(crate) use self::model::{CycleModel, WaveTimer};
pub use self::replay::replay;
pub use self::timeline::Timeline;
pub use self::timing::{LaneCycles, TimedInstruction, Timing};
