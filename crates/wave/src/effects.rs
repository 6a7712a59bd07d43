//! What an instruction did, as observers are told.

use crate::mask::LaneMask;

/// What an instruction did that its operands do not show.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// EXEC as the instruction found it.
    pub exec: LaneMask,
    /// The lanes of its vector destination that it wrote. Mostly the same as `exec`.
    pub written: LaneMask,
    /// The lanes whose result depends on the program's `Interpretation`.
    pub unknown: LaneMask,
    /// Where the lanes of one source came from: DPP, permlanes, swizzles and permutes.
    pub movement: Option<Movement>,
    /// The lane that `v_readlane_b32` or `v_readfirstlane_b32` read.
    pub lane_read: Option<u8>,
    /// What relative indexing added to the register number of each source.
    pub source_shift: [u32; 3],
    /// What it added to the destination's.
    pub destination_shift: u32,
    /// Its accesses to memory, in the order that it made them. Dropped ones are left out.
    pub accesses: Vec<MemoryAccess>,
}

impl Effects {
    #[inline]
    pub(crate) fn begin(&mut self, exec: LaneMask) {
        (self.exec, self.written, self.unknown) = (exec, exec, LaneMask::NONE);
        (self.movement, self.lane_read) = (None, None);
        (self.source_shift, self.destination_shift) = ([0; 3], 0);
        self.accesses.clear();
    }
}

/// A read of one register across lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Movement {
    /// The VGPR read.
    pub register: u8,
    /// The lane that each lane asked for, if its pattern names one.
    pub from: [Option<u8>; 64],
    /// The lanes that got that lane's value. Other written lanes read zero.
    pub fetched: LaneMask,
}

/// One lane's access to consecutive bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    /// None for a scalar access.
    pub lane: Option<u8>,
    /// What `address` counts in.
    pub space: Space,
    /// The first byte.
    pub address: u64,
    /// How many bytes.
    pub size: u32,
    /// Which register of the instruction's data the first byte belongs to, counted from its first.
    pub word: u8,
    /// What was done.
    pub kind: AccessKind,
}

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// The device's memory.
    Global,
    /// The workgroup's LDS.
    Lds,
    /// The lane's own scratch.
    Scratch,
}

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    /// A load.
    Read,
    /// A store.
    Write,
    /// Both at once.
    Atomic,
}
