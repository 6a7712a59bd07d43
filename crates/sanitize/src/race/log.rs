//! A bounded record of accesses.

use quadwave_wave::Space;

/// Set in the addresses of LDS, so that one search covers both spaces.
pub(super) const LDS: u64 = 1 << 63;

/// What an access does, as far as races go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RaceKind {
    Load,
    /// A load that bypasses the caches, which is how compilers make an atomic one.
    AtomicLoad,
    Store,
    /// A read-modify-write, or an atomic store.
    Atomic,
}

impl RaceKind {
    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Store | Self::Atomic)
    }

    fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicLoad | Self::Atomic)
    }

    pub(super) fn conflicts_with(self, other: Self) -> bool {
        (self.writes() || other.writes()) && !(self.is_atomic() && other.is_atomic())
    }
}

/// Consecutive bytes that one instruction of one wave touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AccessRange {
    pub(super) start: u64,
    pub(super) wave: u32,
    pub(super) instruction: u32,
    pub(super) size: u32,
    /// The number of the first wave of its workgroup.
    pub(super) group: u32,
    pub(super) kind: RaceKind,
    /// It follows an atomic whose result its wave saw.
    pub(super) acquired: bool,
    /// An atomic follows it.
    pub(super) released: bool,
    /// It lies between the signal and the wait of a split barrier.
    pub(super) is_after_signal: bool,
}

impl AccessRange {
    pub(super) fn end(&self) -> u64 {
        self.start + u64::from(self.size)
    }

    pub(super) fn place(&self) -> (Space, u64) {
        (if self.start & LDS == 0 { Space::Global } else { Space::Lds }, self.start & !LDS)
    }

    /// Grows to include `other`, if the two touch.
    #[inline]
    pub(super) fn absorb(&mut self, other: &Self) -> bool {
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
pub(super) struct Log {
    runs: Vec<AccessRange>,
    /// The runs before this index are all released.
    released: usize,
    /// Merging freed too little room to be tried again.
    is_dense: bool,
}

impl Log {
    pub(super) fn runs(&self) -> &[AccessRange] {
        &self.runs
    }

    /// Returns false if there is no room, with `limit` runs at most.
    #[inline]
    pub(super) fn push(&mut self, run: AccessRange, limit: usize) -> bool {
        if self.runs.len() >= limit && !self.is_dense {
            self.merge();
            self.is_dense = self.runs.len() > limit / 2;
        }
        let has_room = self.runs.len() < limit;
        self.runs.extend(has_room.then_some(run));
        has_room
    }

    /// Joins the runs that a loop has repeated or continued.
    #[cold]
    fn merge(&mut self) {
        self.runs.sort_unstable_by_key(|run| (run.origin(), run.start));
        self.runs.dedup_by(|next, run| next.origin() == run.origin() && run.absorb(next));
        self.released = 0;
    }

    /// An atomic may publish every access so far.
    pub(super) fn release(&mut self) {
        self.runs[self.released..].iter_mut().for_each(|run| run.released = true);
        self.released = self.runs.len();
    }

    pub(super) fn retain(&mut self, keep: impl FnMut(&mut AccessRange) -> bool) {
        self.runs.retain_mut(keep);
        (self.released, self.is_dense) = (0, false);
    }

    pub(super) fn take(&mut self) -> Vec<AccessRange> {
        std::mem::take(self).runs
    }
}
