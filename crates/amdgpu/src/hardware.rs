//! What the kernel needs from the GPU itself.

use quadwave_memory::AddressSpace;

/// The kind of queue that runs a submission.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ring {
    /// Draws and dispatches.
    Graphics,
    /// Dispatches only.
    Compute,
}

impl Ring {
    /// The ring for an `AMDGPU_HW_IP_*` number. There are no DMA or video rings.
    pub(crate) fn of_ip_type(ip_type: u32) -> Option<Self> {
        [Self::Graphics, Self::Compute].get(ip_type as usize).copied()
    }

    /// How many queues of this kind a context has, as on the real boards.
    pub(crate) fn count(self) -> u32 {
        match self {
            Self::Graphics => 1,
            Self::Compute => 4,
        }
    }
}

/// A run of packets in GPU memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndirectBuffer {
    /// The GPU address of the first packet.
    pub address: u64,
    /// The length in 32-bit words.
    pub words: u32,
}

/// How far [`Hardware::advance`] came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The submission is complete.
    Finished,
    /// Some work was done, and more remains.
    Paused,
    /// A packet waits for a value in memory. The text names the packet and its condition.
    Blocked(String),
    /// The submission cannot finish, and the hardware has reported why. Its context is lost.
    Failed,
}

/// Runs packets. One thread makes all calls.
pub trait Hardware {
    /// A command processor. Its registers last from one submission to the next.
    type Queue;

    /// A command processor that has run nothing.
    fn create_queue(&mut self, ring: Ring) -> Self::Queue;

    /// Gives an idle queue its next submission.
    fn submit(&mut self, queue: &mut Self::Queue, buffers: &[IndirectBuffer]);

    /// Runs part of the queue's submission, without sleeping.
    fn advance(&mut self, queue: &mut Self::Queue, memory: &AddressSpace) -> Progress;
}
