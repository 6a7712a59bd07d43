//! One ioctl in progress: its argument, its caller's memory, and waiting on the caller's behalf.

use std::time::Duration;

use bytemuck::Pod;
use rustix::io::{Errno, Result};
use rustix::time::{ClockId, clock_gettime};

use crate::caller::Caller;
use crate::device::Device;
use crate::fence::Fence;
use crate::file::{GpuFile, Object};
use crate::scheduler::Phase;
use crate::uapi::{IOCTL_HAS_INPUT, IOCTL_HAS_OUTPUT};

/// The most bytes in an array that a call names, so that a wild count cannot exhaust memory.
const MAX_ARRAY_BYTES: usize = 4 << 20;
/// How often a wait checks that its caller still exists.
const CALLER_CHECK_PERIOD: Duration = Duration::from_millis(200);

/// A time on `CLOCK_MONOTONIC`, in nanoseconds.
#[derive(Clone, Copy)]
pub(super) struct Deadline(pub i64);

impl Deadline {
    pub(super) const NEVER: Self = Self(i64::MAX);

    /// amdgpu's own waits take a negative time to mean never. For sync objects it has passed.
    pub(super) fn of_amdgpu(time: i64) -> Self {
        if time < 0 { Self::NEVER } else { Self(time) }
    }

    pub(super) fn after_seconds(seconds: i64) -> Self {
        Self(now() + seconds * 1_000_000_000)
    }

    fn remaining(self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(now()).max(0) as u64)
    }
}

fn now() -> i64 {
    let time = clock_gettime(ClockId::Monotonic);
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

/// A `T` from the start of `bytes`. Structures grow, so a short one is padded with zeros.
pub(super) fn zero_extended<T: Pod>(bytes: &[u8]) -> T {
    let mut value = T::zeroed();
    let length = bytes.len().min(size_of::<T>());
    bytemuck::bytes_of_mut(&mut value)[..length].copy_from_slice(&bytes[..length]);
    value
}

pub(super) struct Call<'a> {
    pub device: &'a Device,
    pub caller: &'a mut dyn Caller,
    /// As many bytes as the ioctl's number declares.
    argument: Vec<u8>,
    /// Where the argument lies, if the number allows it to be written.
    output: Option<u64>,
}

impl<'a> Call<'a> {
    pub(super) fn begin(
        device: &'a Device,
        caller: &'a mut dyn Caller,
        number: u32,
        address: u64,
    ) -> Result<Self> {
        let mut argument = vec![0; (number >> 16 & 0x3fff) as usize];
        if number & IOCTL_HAS_INPUT != 0 {
            caller.read(address, &mut argument)?;
        }
        let output = (number & IOCTL_HAS_OUTPUT != 0).then_some(address);
        Ok(Self { device, caller, argument, output })
    }

    pub(super) fn input<T: Pod>(&self) -> T {
        zero_extended(&self.argument)
    }

    /// Overwrites the start of the argument, but no more than the caller declared.
    pub(super) fn output(&mut self, value: impl Pod) -> Result<()> {
        let Some(address) = self.output else { return Ok(()) };
        self.write_truncated(address, self.argument.len() as u64, bytemuck::bytes_of(&value))
    }

    pub(super) fn write_truncated(&mut self, address: u64, room: u64, bytes: &[u8]) -> Result<()> {
        self.caller.write(address, &bytes[..room.min(bytes.len() as u64) as usize])
    }

    pub(super) fn read_array<T: Pod>(&mut self, address: u64, count: u64) -> Result<Vec<T>> {
        if count > (MAX_ARRAY_BYTES / size_of::<T>()) as u64 {
            return Err(Errno::NOMEM);
        }
        let mut values = vec![T::zeroed(); count as usize];
        self.caller.read(address, bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    pub(super) fn install(&mut self, object: Object) -> Result<i32> {
        self.caller.install(GpuFile(object))
    }

    /// The fence of the sync file that the caller holds as `descriptor`.
    pub(super) fn sync_file(&mut self, descriptor: i32) -> Result<Fence> {
        match self.caller.file(descriptor)?.0 {
            Object::SyncFile(fence) => Ok(fence),
            _ => Err(Errno::INVAL),
        }
    }

    /// Sleeps until `poll` gives a value. Returns `None` at the deadline.
    pub(super) fn wait<T>(
        &mut self,
        deadline: Deadline,
        poll: impl Fn() -> Option<T>,
    ) -> Result<Option<T>> {
        let scheduler = &self.device.scheduler;
        loop {
            let (seen, remaining) = (scheduler.fences.count(), deadline.remaining());
            let value = poll();
            if value.is_some() || remaining.is_zero() {
                return Ok(value);
            }
            if scheduler.phase() == Phase::Stopped || self.caller.has_left() {
                return Err(Errno::NODEV);
            }
            scheduler.fences.sleep(seen, remaining.min(CALLER_CHECK_PERIOD));
        }
    }

    /// Returns whether `fence` was signalled by the deadline.
    pub(super) fn wait_for(&mut self, fence: &Fence, deadline: Deadline) -> Result<bool> {
        Ok(self.wait(deadline, || fence.is_signalled().then_some(()))?.is_some())
    }
}
