//! A wave's scoreboard: the cycle from which each register, or each kind of result, can be used.

use std::ops::{Index, IndexMut};

const ENTRIES: usize = 1024;

/// An index into a [`Scoreboard`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScoreboardEntry(u16);

impl ScoreboardEntry {
    /// Never written, so waiting for it costs nothing. It pads lists of sources.
    pub(crate) const ZERO: Self = Self(0);
    /// Never read. It pads lists of results.
    pub(crate) const SINK: Self = Self(1);
    /// The earliest cycle for an instruction that uses no pipe, such as a wait or `s_nop`.
    pub(crate) const CONTROL: Self = Self(2);
    // The cycles in which the dependency counters reach zero. In order: `va_vdst`, `va_sdst`,
    // `va_vcc`, `va_ssrc`, `sa_sdst` and `vm_vsrc`.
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
    fn index(&self, entry: ScoreboardEntry) -> &u64 {
        &self.0[usize::from(entry.0) % ENTRIES]
    }
}

impl IndexMut<ScoreboardEntry> for Scoreboard {
    #[inline(always)]
    fn index_mut(&mut self, entry: ScoreboardEntry) -> &mut u64 {
        &mut self.0[usize::from(entry.0) % ENTRIES]
    }
}
