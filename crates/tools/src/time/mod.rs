//! Counting a launch's cycles.

mod hot_spots;
mod launch;
mod model;
mod path;
mod pixels;
mod recorder;
mod render;
mod replay;
mod sample;
mod sums;
mod survey;
mod texture;
mod timeline;
mod timing;

pub use self::launch::{TimeOptions, time};
pub(crate) use self::model::{CycleModel, WaveTimer};
pub use self::replay::replay;
pub use self::timeline::Timeline;
pub use self::timing::{HotSpot, LaneCycles, Sampling, TimedInstruction, Timing};
