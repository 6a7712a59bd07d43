//! A wave's scoreboard: the cycle from which each register, or each kind of result, can be used.

use std::ops::{Index, IndexMut};

const ENTRIES: usize = 1024;

/// One cycle of a scoreboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScoreboardEntry(u16);

impl ScoreboardEntry {
    /// It is never written.
    pub(crate) const ZERO: Self = Self(0);
    /// It is never read.
    pub(crate) const SINK: Self = Self(1);
    /// The earliest for an instruction that the sequencer runs itself.
    pub(crate) const CONTROL: Self = Self(2);
    // When what the dependency counters count is over.
    pub(crate) const VECTOR_RESULTS: Self = Self(3);
    pub(crate) const VECTOR_MASKS: Self = Self(4);
    pub(crate) const VECTOR_VCC: Self = Self(5);
    pub(crate) const VECTOR_SOURCES: Self = Self(6);
    pub(crate) const SCALAR_RESULTS: Self = Self(7);
    pub(crate) const MEMORY_SOURCES: Self = Self(8);
    const NAMED: u16 = 9;

    pub(crate) fn named() -> impl Iterator<Item = Self> {
        (0..Self::NAMED).map(Self)
    }

    pub(crate) fn vgpr(register: u8) -> Self {
        Self(Self::NAMED + u16::from(register))
    }

    /// A scalar slot, as the scalar pipe writes it.
    pub(crate) fn scalar(slot: u8) -> Self {
        Self(Self::NAMED + 256 + u16::from(slot))
    }

    /// A scalar slot, as the vector pipe writes it.
    pub(crate) fn mask(slot: u8) -> Self {
        Self(Self::NAMED + 512 + u16::from(slot))
    }
}

#[derive(Clone)]
pub(crate) struct Scoreboard(Box<[u64; ENTRIES]>);

impl Default for Scoreboard {
    fn default() -> Self {
        Self(Box::new([0; ENTRIES]))
    }
}

impl Index<ScoreboardEntry> for Scoreboard {
    type Output = u64;

    #[inline(always)]
    fn index(&self, place: ScoreboardEntry) -> &u64 {
        &self.0[usize::from(place.0) % ENTRIES]
    }
}

impl IndexMut<ScoreboardEntry> for Scoreboard {
    #[inline(always)]
    fn index_mut(&mut self, place: ScoreboardEntry) -> &mut u64 {
        &mut self.0[usize::from(place.0) % ENTRIES]
    }
}

/// A list that is padded to its usual length. Waves take turns, so the host could not predict
/// the length of a loop.
#[derive(Clone, Debug)]
pub(crate) struct Padded<T, const USUAL: usize> {
    usual: [T; USUAL],
    rest: Box<[T]>,
}

impl<T: Copy, const USUAL: usize> Padded<T, USUAL> {
    pub(crate) fn new(items: impl IntoIterator<Item = T>, padding: T) -> Self {
        let mut items = items.into_iter().fuse();
        let usual = std::array::from_fn(|_| items.next().unwrap_or(padding));
        Self { usual, rest: items.collect() }
    }

    #[inline(always)]
    pub(crate) fn each(&self, mut visit: impl FnMut(T)) {
        for &item in &self.usual {
            visit(item);
        }
        if !self.rest.is_empty() {
            std::hint::cold_path();
            self.rest.iter().copied().for_each(visit);
        }
    }
}
