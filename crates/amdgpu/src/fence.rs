//! Fences: the promise that some submissions will finish.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

/// The sequence number of a queue's last finished submission. Numbers begin at 1.
#[derive(Clone, Default)]
pub(crate) struct Completion(Arc<AtomicU64>);

impl Completion {
    pub(crate) fn get(&self) -> u64 {
        self.0.load(SeqCst)
    }

    pub(crate) fn set(&self, sequence: u64) {
        self.0.store(sequence, SeqCst);
    }

    /// The fence of the submission with this number.
    pub(crate) fn fence(&self, sequence: u64) -> Fence {
        Fence(vec![Threshold { queue: self.clone(), sequence }])
    }
}

/// Signalled when each of some queues has finished a given submission. Queues finish in order, so
/// merging fences never needs more than one entry for each queue. The default is signalled.
#[derive(Clone, Default)]
pub(crate) struct Fence(Vec<Threshold>);

#[derive(Clone)]
struct Threshold {
    queue: Completion,
    sequence: u64,
}

impl Threshold {
    fn is_reached(&self) -> bool {
        self.queue.get() >= self.sequence
    }
}

impl Fence {
    pub(crate) fn is_signalled(&self) -> bool {
        self.0.iter().all(Threshold::is_reached)
    }

    /// Makes this fence wait for `other` too.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.0.retain(|threshold| !threshold.is_reached());
        for added in other.0.iter().filter(|threshold| !threshold.is_reached()) {
            match self.0.iter_mut().find(|own| Arc::ptr_eq(&own.queue.0, &added.queue.0)) {
                Some(own) => own.sequence = own.sequence.max(added.sequence),
                None => self.0.push(added.clone()),
            }
        }
    }
}
