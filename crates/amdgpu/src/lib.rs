//! The kernel's side of an AMD GPU: what Linux's `amdgpu` driver does for a render node.
//!
//! A [`Gpu`] answers ioctls, and queues submitted work. It reaches the calling process only through
//! a [`Caller`], and runs packets only through [`Hardware`].
//!
//! Internal to `quadwave`: nothing here is a stable API.

#![cfg(target_os = "linux")]

mod buffer;
mod caller;
mod client;
mod context;
mod device;
mod fence;
mod file;
mod gpu;
mod handles;
mod hardware;
mod ioctl;
mod notifier;
mod scheduler;
mod settings;
mod syncobj;
pub mod uapi;
mod vm;

pub use caller::Caller;
pub use file::GpuFile;
pub use gpu::Gpu;
pub use hardware::{Hardware, IndirectBuffer, Progress, Ring};
pub use rustix::io::Errno;
pub use settings::{Incident, Settings};
