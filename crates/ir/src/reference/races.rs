//! Tells whether the accesses of different waves to one byte are ordered. Only a barrier with its
//! fences orders them, so nothing orders those of different workgroups.

/// When an access happened.
#[derive(Clone, Copy, Default, PartialEq)]
struct Moment {
    group: u32,
    /// How many barriers have been passed.
    interval: u32,
    wave: u32,
}

/// The reads of one byte, or its writes.
#[derive(Clone, Copy, Default)]
struct Accesses {
    last: Option<Moment>,
    /// Another wave made one in the interval of `last`, or in another workgroup.
    has_unordered: bool,
    has_other_group: bool,
}

impl Accesses {
    fn is_unordered_with(&self, now: Moment) -> bool {
        self.last.is_some_and(|last| {
            self.has_other_group
                || last.group != now.group
                || last.interval == now.interval && (self.has_unordered || last.wave != now.wave)
        })
    }

    fn add(&mut self, now: Moment) {
        self.has_unordered = self.is_unordered_with(now);
        self.has_other_group |= self.last.is_some_and(|last| last.group != now.group);
        self.last = Some(now);
    }
}

/// The accesses to one byte.
#[derive(Clone, Copy, Default)]
pub(super) struct History {
    reads: Accesses,
    writes: Accesses,
    /// The writes that nothing orders are all this commutative atomic.
    commutes_as: Option<u8>,
}

/// The fences that one wave still owes.
#[derive(Clone, Copy, Default)]
pub(super) struct Fencing {
    needs_release: bool,
    needs_acquire: bool,
}

#[derive(Default)]
pub(super) struct Races {
    now: Moment,
    fencing: Fencing,
    /// Some barrier lacked a fence, so it may not have ordered anything.
    is_unfenced: bool,
    /// The current instruction is an atomic that commutes with others of this number.
    pub commutes_as: Option<u8>,
    /// Unordered accesses met.
    pub has_races: bool,
    /// Another order of the waves would change a value that has already been used.
    pub is_order_dependent: bool,
    /// An access relied on a barrier that may lack a fence.
    pub relies_on_unfenced: bool,
}

impl Races {
    pub(super) fn begin_workgroup(&mut self, group: u32) {
        self.now.group = group;
    }

    /// Makes `wave` the running one, and exchanges the fences that are owed.
    pub(super) fn switch(&mut self, wave: usize, fencing: &mut Fencing) {
        self.now.wave = wave as u32;
        std::mem::swap(&mut self.fencing, fencing);
    }

    pub(super) fn fence(&mut self, releases: bool, acquires: bool) {
        self.fencing.needs_release &= !releases;
        self.fencing.needs_acquire &= !acquires;
    }

    /// The running wave signals the barrier, or only waits for it.
    pub(super) fn barrier(&mut self, signals: bool) {
        self.is_unfenced |= signals && self.fencing.needs_release;
        self.fencing.needs_acquire = true;
    }

    pub(super) fn pass_barrier(&mut self) {
        self.now.interval += 1;
    }

    /// Records a read, and returns whether it races with a write.
    pub(super) fn read(&mut self, history: &mut History, is_atomic: bool) -> bool {
        self.access(&history.writes);
        let commutes = self.commutes_as.is_some() && self.commutes_as == history.commutes_as;
        let races = !commutes && history.writes.is_unordered_with(self.now);
        if self.commutes_as.is_none() {
            history.reads.add(self.now);
        }
        self.is_order_dependent |= races && is_atomic;
        self.has_races |= races;
        races
    }

    /// Records a write, and returns whether it races with another.
    pub(super) fn write(&mut self, history: &mut History) -> bool {
        self.access(&history.writes);
        self.access(&history.reads);
        self.is_order_dependent |= history.reads.is_unordered_with(self.now);
        let races = self.commutes_as.is_none() && history.writes.is_unordered_with(self.now);
        history.writes.add(self.now);
        history.commutes_as = self.commutes_as;
        self.has_races |= races;
        races
    }

    fn access(&mut self, earlier: &Accesses) {
        self.fencing.needs_release = true;
        self.is_unfenced |= self.fencing.needs_acquire;
        let is_foreign =
            earlier.has_unordered || earlier.last.is_some_and(|last| last.wave != self.now.wave);
        self.relies_on_unfenced |= self.is_unfenced && is_foreign;
    }
}
