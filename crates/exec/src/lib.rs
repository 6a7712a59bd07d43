//! Runs a program with the simulator as its GPU.
//!
//! A [`Session`] starts the program with `preload`'s library, passes its calls to `amdgpu`, lets
//! `pm4` run what it submits, and leaves no file or process behind.
//!
//! Internal to `quadwave`: nothing here is a stable API.

#[cfg(not(target_os = "linux"))]
mod elsewhere;
#[cfg(target_os = "linux")]
mod linux;
mod options;
mod outcome;

#[cfg(not(target_os = "linux"))]
pub use elsewhere::Session;
#[cfg(target_os = "linux")]
pub use linux::Session;
pub use options::{Options, find_board};
pub use outcome::{Event, Launch, Summary};
pub use quadwave_capture::CaptureOptions;
