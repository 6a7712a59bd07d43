//! Captures: launches in a file, which replay with no program and no driver.
//!
//! A [`Recorder`] saves each launch's registers, and the pages that it touches as they were just
//! before it. So a launch replays alone, whatever the CPU, packets or other processes did between
//! launches. A [`Capture`] reads the file, and a [`Replay`] makes workloads of it.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod describe;
mod format;
mod limits;
mod memory;
mod prepare;
mod reader;
mod recorder;
mod replace;
mod replay;
mod shading;
mod targets;
mod writer;

pub use describe::describe;
pub use prepare::ReplayOptions;
pub use reader::{Capture, LaunchSummary};
pub use recorder::{CaptureOptions, Recorder, Recording};
pub use replay::Replay;
