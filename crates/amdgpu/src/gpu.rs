//! The crate's entry points.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rustix::io::{Errno, Result};

use crate::buffer::VideoMemory;
use crate::caller::Caller;
use crate::client::Client;
use crate::device::Device;
use crate::file::{GpuFile, Object};
use crate::hardware::Hardware;
use crate::ioctl;
use crate::notifier::lock;
use crate::scheduler::{Phase, Scheduler};
use crate::settings::Settings;

/// One GPU with its kernel driver. Any number of threads may make calls, while one [runs](Self::run)
/// the queues.
pub struct Gpu {
    device: Device,
    opens: AtomicU64,
}

impl Gpu {
    /// An idle GPU with no buffers.
    pub fn new(settings: Settings) -> io::Result<Self> {
        let device =
            Device { settings, memory: VideoMemory::new()?, scheduler: Scheduler::default() };
        Ok(Self { device, opens: AtomicU64::new(0) })
    }

    /// Opens the render node. Each open has its own handles and address space.
    pub fn open(&self) -> GpuFile {
        let client = Client::new(self.opens.fetch_add(1, Relaxed));
        GpuFile(Object::Node(Arc::new(Mutex::new(client))))
    }

    /// Answers an ioctl whose argument lies at `address` in the caller. Waits block this thread.
    pub fn ioctl(
        &self,
        file: &GpuFile,
        number: u32,
        address: u64,
        caller: &mut dyn Caller,
    ) -> Result<()> {
        ioctl::answer(&self.device, file, number, address, caller)
    }

    /// Answers `mmap` with the file that the process should map instead, and the offset in it.
    pub fn map(&self, file: &GpuFile, offset: u64, length: u64) -> Result<(BorrowedFd<'_>, u64)> {
        let (buffer, start) = match &file.0 {
            Object::Node(client) => {
                let buffer = lock(client).buffer_before(offset)?;
                let start = offset - buffer.offset;
                (buffer, start)
            }
            Object::DmaBuf(buffer) => (Arc::clone(buffer), offset),
            Object::SyncFile(_) | Object::Syncobj(_) => return Err(Errno::NODEV),
        };
        if !buffer.is_mappable(start, length) {
            return Err(Errno::INVAL);
        }
        Ok((self.device.memory.file.as_fd(), buffer.offset + start))
    }

    /// Runs `action` when `poll` should begin to report `file` as readable. That may be at once, or
    /// never. The action must not call the GPU.
    pub fn when_readable(&self, file: &GpuFile, action: impl FnOnce() + Send + 'static) {
        let fence = match &file.0 {
            Object::SyncFile(fence) => fence.clone(),
            Object::DmaBuf(buffer) => lock(&buffer.state).pending_work.clone(),
            Object::Node(_) | Object::Syncobj(_) => return,
        };
        self.device.scheduler.when_signalled(fence, Box::new(action));
    }

    /// Runs submissions on this thread, until [`drain`](Self::drain) or [`stop`](Self::stop).
    pub fn run(&self, hardware: &mut impl Hardware) {
        self.device.scheduler.run(hardware, &self.device.settings);
    }

    /// Makes [`run`](Self::run) return once it has done all work that does not wait for the host.
    pub fn drain(&self) {
        self.device.scheduler.enter(Phase::Draining);
    }

    /// Makes [`run`](Self::run) return after its current step, and fails every wait.
    pub fn stop(&self) {
        self.device.scheduler.enter(Phase::Stopped);
    }

    /// How often the node has been opened.
    pub fn opens(&self) -> u64 {
        self.opens.load(Relaxed)
    }

    /// How many submissions have been accepted.
    pub fn submissions(&self) -> u64 {
        self.device.scheduler.submissions()
    }
}
