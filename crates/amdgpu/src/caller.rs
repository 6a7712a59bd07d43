//! What the kernel needs from a process that makes a call.

use rustix::io::Result;

use crate::file::GpuFile;

/// The process behind one call.
pub trait Caller {
    /// Copies from the process's memory.
    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<()>;

    /// Copies to the process's memory.
    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()>;

    /// The GPU file behind one of the process's descriptors.
    fn file(&mut self, descriptor: i32) -> Result<GpuFile>;

    /// Gives the process a new descriptor for `file`.
    fn install(&mut self, file: GpuFile) -> Result<i32>;

    /// Whether the process has stopped waiting for the answer, as when it was killed.
    fn has_left(&mut self) -> bool;
}
