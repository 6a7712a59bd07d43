//! Contexts and their queues.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use rustix::io::{Errno, Result};

use crate::fence::{Completion, Fence};
use crate::hardware::Ring;
use crate::uapi::QueueName;

/// A set of queues that are lost together: in Vulkan's terms, a device.
#[derive(Default)]
pub(crate) struct Context {
    /// By kind and index. Each is made on its first use.
    queues: BTreeMap<(Ring, u32), Arc<Queue>>,
    is_lost: Arc<AtomicBool>,
    /// The clock profile that the program chose. It is only read back.
    pub stable_pstate: u32,
}

impl Context {
    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost.load(SeqCst)
    }

    pub(crate) fn queue(&mut self, name: QueueName) -> Result<Arc<Queue>> {
        let ring = Ring::of_ip_type(name.ip_type)
            .filter(|ring| name.ip_instance == 0 && name.ring < ring.count())
            .ok_or(Errno::INVAL)?;
        let queue = self.queues.entry((ring, name.ring)).or_insert_with(|| {
            let is_lost = Arc::clone(&self.is_lost);
            Arc::new(Queue { ring, submitted: 0.into(), completed: Completion::default(), is_lost })
        });
        Ok(Arc::clone(queue))
    }
}

/// A sequence of submissions that run in order.
pub(crate) struct Queue {
    pub ring: Ring,
    /// The last sequence number that was given out.
    pub submitted: AtomicU64,
    pub completed: Completion,
    /// Shared by the context's queues.
    is_lost: Arc<AtomicBool>,
}

impl Queue {
    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost.load(SeqCst)
    }

    /// Loses the whole context: its queued work is dropped, and later submissions are refused.
    pub(crate) fn lose(&self) {
        self.is_lost.store(true, SeqCst);
    }

    /// The fence of an earlier submission. `u64::MAX` means the latest.
    pub(crate) fn fence(&self, sequence: u64) -> Result<Fence> {
        let latest = self.submitted.load(SeqCst);
        let sequence = if sequence == u64::MAX { latest } else { sequence };
        if sequence > latest { Err(Errno::INVAL) } else { Ok(self.completed.fence(sequence)) }
    }
}
