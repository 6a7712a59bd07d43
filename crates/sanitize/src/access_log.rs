//! A bounded record of accesses.

use quadwave_wave::Space;

/// Set in the addresses of LDS, so that one search covers both spaces.
pub(crate) const LDS: u64 = 1 << 63;

/// What an access does, as far as races go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RaceKind {
    Load,
    /// A load that bypasses the caches, which is how compilers make an atomic one.
    AtomicLoad,
    Store,
    /// A read-modify-write, or an atomic store.
    Atomic,
}

impl RaceKind {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Store | Self::Atomic)
    }

    fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicLoad | Self::Atomic)
    }

    pub(crate) fn conflicts_with(self, other: Self) -> bool {
        (self.writes() || other.writes()) && !(self.is_atomic() && other.is_atomic())
    }
}

/// Consecutive bytes that one instruction of one wave touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AccessRange {
    pub(crate) start: u64,
    pub(crate) wave: u32,
    pub(crate) instruction: u32,
    pub(crate) size: u32,
    /// The number of the first wave of its workgroup.
    pub(crate) group: u32,
    pub(crate) kind: RaceKind,
    /// It follows an atomic whose result its wave saw.
    pub(crate) acquired: bool,
    /// An atomic follows it.
    pub(crate) released: bool,
    /// It lies between the signal and the wait of a split barrier.
    pub(crate) is_after_signal: bool,
}

impl AccessRange {
    pub(crate) fn end(&self) -> u64 {
        self.start + u64::from(self.size)
    }

    pub(crate) fn place(&self) -> (Space, u64) {
        (if self.start & LDS == 0 { Space::Global } else { Space::Lds }, self.start & !LDS)
    }

    /// Grows to include `other`, if the two touch.
    #[inline]
    pub(crate) fn absorb(&mut self, other: &Self) -> bool {
        let (start, end) = (self.start.min(other.start), self.end().max(other.end()));
        let size = u32::try_from(end - start).ok();
        let size = size.filter(|_| other.start <= self.end() && self.start <= other.end());
        if let Some(size) = size {
            (self.start, self.size) = (start, size);
        }
        size.is_some()
    }

    /// Everything but the bytes.
    fn origin(&self) -> impl Ord + use<> {
        (self.wave, self.instruction, self.kind, self.acquired, self.released, self.is_after_signal)
    }
}

#[derive(Default)]
pub(crate) struct AccessLog {
    ranges: Vec<AccessRange>,
    /// The ranges before this index are all released.
    released: usize,
    /// Merging freed too little room to be tried again.
    is_dense: bool,
}

impl AccessLog {
    pub(crate) fn ranges(&self) -> &[AccessRange] {
        &self.ranges
    }

    /// Returns false if there is no room, with `limit` ranges at most.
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

    /// Joins the ranges that a loop has repeated or continued.
    #[cold]
    fn merge(&mut self) {
        self.ranges.sort_unstable_by_key(|range| (range.origin(), range.start));
        self.ranges.dedup_by(|next, range| next.origin() == range.origin() && range.absorb(next));
        self.released = 0;
    }

    /// An atomic may publish every access so far.
    pub(crate) fn release(&mut self) {
        self.ranges[self.released..].iter_mut().for_each(|range| range.released = true);
        self.released = self.ranges.len();
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&mut AccessRange) -> bool) {
        self.ranges.retain_mut(keep);
        (self.released, self.is_dense) = (0, false);
    }

    pub(crate) fn take(&mut self) -> Vec<AccessRange> {
        std::mem::take(self).ranges
    }
}
