//! Launching waves: for a [`Draw`], a [`Dispatch`] or a [`SingleWave`].
//!
//! Launches run on the current rayon pool. Unless the program has a race, their bytes, errors and
//! reports are the same on any number of threads.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod dispatch;
mod draw;
mod group;
mod launch;
mod output;
mod raster;
mod schedule;
mod single_wave;
mod watch;

pub use dispatch::{Dispatch, KernelArgument};
pub use draw::{
    COLOR_TARGETS, ColorTarget, DepthTest, Draw, ExportFormat, Frame, MAX_SIZE, Packing, Vertex,
};
pub use launch::{Error, Launch, Sgpr, Stopped, Totals};
pub use output::{
    Blend, BlendEquation, BlendFactor, BlendOp, DepthOutcome, Fragment, Picture, TargetWrite,
    exported_color,
};
pub use raster::Quad;
pub use single_wave::{Finished, SingleWave};
pub use watch::{Preset, Selection, Watch, Watcher, WaveStart, Workgroup, observe_while};
