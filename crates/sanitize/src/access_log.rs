//! A bounded record of memory accesses, for the search for races.

use std::collections::VecDeque;

use quadwave_isa::{Coherence, Counter};
use quadwave_wave::Space;

use crate::in_flight::Ticket;
use crate::stored::Stored;

/// A bit that is set in LDS addresses, so that one search covers both address spaces.
pub(crate) const LDS: u64 = 1 << 63;

/// The kind of an access, as far as races are concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RaceKind {
    Load,
    /// A load that bypasses the caches, which is how compilers lower an atomic load.
    AtomicLoad,
    Store,
    /// A store with a scope, on a chip where that tells it from a plain one.
    AtomicStore,
    /// A read-modify-write.
    Atomic,
}

impl RaceKind {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Store | Self::AtomicStore | Self::Atomic)
    }

    pub(crate) fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicLoad | Self::AtomicStore | Self::Atomic)
    }

    pub(crate) fn conflicts_with(self, other: Self) -> bool {
        (self.writes() || other.writes()) && !(self.is_atomic() && other.is_atomic())
    }
}

/// Where an access lies relative to its workgroup's barriers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Before the last barrier, but no wait had completed it there.
    Unfinished,
    /// After the last barrier.
    Current,
    /// Between the signal and the wait of a split barrier.
    AfterSignal,
}

/// Consecutive bytes that one instruction of one wave accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AccessRange {
    /// The first byte's address, with [`LDS`] set for LDS.
    pub(crate) start: u64,
    pub(crate) wave: u32,
    pub(crate) instruction: u32,
    /// In bytes.
    pub(crate) size: u32,
    /// Identifies the workgroup: the number of its first wave.
    pub(crate) group: u32,
    pub(crate) kind: RaceKind,
    /// The access follows an atomic whose result the wave saw, which may be an acquire.
    pub(crate) acquired: bool,
    /// The part of the system whose released stores the access sees, past the caches.
    pub(crate) sees: Coherence,
    /// An atomic follows the access, which may be a release to this part of the system.
    pub(crate) released: Option<Coherence>,
    pub(crate) phase: Phase,
    pub(crate) ticket: Ticket,
    pub(crate) stored: Stored,
}

impl AccessRange {
    pub(crate) fn end(&self) -> u64 {
        self.start + u64::from(self.size)
    }

    pub(crate) fn place(&self) -> (Space, u64) {
        (if self.start & LDS == 0 { Space::Global } else { Space::Lds }, self.start & !LDS)
    }

    /// Grows the range to include `other`, and returns true, if the two overlap or are adjacent.
    #[inline]
    pub(crate) fn absorb(&mut self, other: &Self) -> bool {
        let (start, end) = (self.start.min(other.start), self.end().max(other.end()));
        let size = u32::try_from(end - start).ok();
        let size = size.filter(|_| other.start <= self.end() && self.start <= other.end());
        if let Some(size) = size {
            let places = [(self.start, self.size), (other.start, other.size)];
            self.stored = self.stored.join(other.stored, places);
            (self.start, self.size) = (start, size);
        }
        size.is_some()
    }

    /// A key that is equal for ranges that differ only in their bytes, and so can be merged.
    fn origin(&self) -> impl Ord + use<> {
        (
            self.wave,
            self.instruction,
            self.kind,
            self.acquired,
            self.sees,
            self.released,
            self.phase,
        )
    }
}

#[derive(Default)]
pub(crate) struct AccessLog {
    ranges: Vec<AccessRange>,
    /// The ranges before this index are all marked as released.
    released: usize,
    /// For each queue, the indices of those among them that were still in flight, oldest first.
    unfinished: [VecDeque<usize>; Counter::ALL.len()],
    /// The last [`merge`](Self::merge) freed too little room for another to be worth its time.
    is_dense: bool,
}

impl AccessLog {
    pub(crate) fn ranges(&self) -> &[AccessRange] {
        &self.ranges
    }

    /// Adds a range, unless the log already holds `limit` of them even after merging. Returns
    /// whether it was added.
    #[inline]
    pub(crate) fn push(&mut self, range: AccessRange, limit: usize) -> bool {
        if self.ranges.len() >= limit && !self.is_dense {
            self.merge();
            self.is_dense = self.ranges.len() > limit / 2;
        }
        let has_room = self.ranges.len() < limit;
        self.ranges.extend(has_room.then_some(range));
        has_room
    }

    /// Joins the ranges that the iterations of a loop have repeated or continued.
    #[cold]
    fn merge(&mut self) {
        self.ranges.sort_unstable_by_key(|range| (range.origin(), range.start));
        self.ranges.dedup_by(|next, range| next.origin() == range.origin() && range.absorb(next));
        self.forget_indices();
    }

    fn forget_indices(&mut self) {
        self.released = 0;
        self.unfinished.iter_mut().for_each(VecDeque::clear);
    }

    /// Marks every access so far as released, since an atomic may publish them all. One that is not
    /// done reaches only its own compute unit, until another atomic finds it done.
    pub(crate) fn release(&mut self, is_done: impl Fn(&AccessRange) -> bool) {
        for queue in &mut self.unfinished {
            while let Some(&index) = queue.front().filter(|&&index| is_done(&self.ranges[index])) {
                self.ranges[index].released = Some(Coherence::System);
                queue.pop_front();
            }
        }
        for (index, range) in self.ranges.iter_mut().enumerate().skip(self.released) {
            if range.released == Some(Coherence::System) || is_done(range) {
                range.released = Some(Coherence::System);
            } else {
                range.released = Some(Coherence::ComputeUnit);
                self.unfinished[range.ticket.queue() as usize].push_back(index);
            }
        }
        self.released = self.ranges.len();
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&mut AccessRange) -> bool) {
        self.ranges.retain_mut(keep);
        self.is_dense = false;
        self.forget_indices();
    }

    pub(crate) fn take(&mut self) -> Vec<AccessRange> {
        std::mem::take(self).ranges
    }
}
