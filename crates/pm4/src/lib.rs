//! The command processor: it turns PM4 packets and register state into the pipeline's jobs.
//!
//! A [`Processor`] walks the indirect buffers of one queue. It carries out copies, writes and waits
//! itself, and hands each draw or dispatch to a [`Launcher`], which has an [`Executor`] run it. It
//! knows nothing of ioctls. `docs/packets.md` lists what is honoured, refused and ignored.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod cause;
mod clock;
mod decode;
mod error;
mod executor;
mod gpu;
mod launch;
mod opcode;
mod packet;
mod packets;
mod processor;
mod registers;
mod request;
mod stream;

pub use cause::{Cause, Severity};
pub use clock::{TIMESTAMP_KHZ, timestamp};
pub use error::Error;
pub use executor::{Executor, LaunchReport};
pub use gpu::UnknownChip;
pub use launch::{Launch, Launcher, saved_job};
pub use packet::PacketLocation;
pub use packets::wait::Wait;
pub use processor::{Processor, Progress, Ring};
pub use registers::file::RegisterFile;
pub use request::{DrawRequest, IndexRange, LaunchKind, Request};
pub use stream::IndirectBuffer;
