//! What an instruction did, as observers are told.

use crate::mask::LaneMask;

/// What an instruction did, beyond what its operands show.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// EXEC before the instruction.
    pub exec: LaneMask,
    /// The lanes of the vector destination that were written. Usually the same as `exec`.
    pub written: LaneMask,
    /// The lanes whose result depends on the program's `Interpretation`.
    pub unknown: LaneMask,
    /// Where the lanes of one source came from: DPP, permlanes, swizzles and permutes.
    pub movement: Option<Movement>,
    /// The lane that `v_readlane_b32` or `v_readfirstlane_b32` read.
    pub lane_read: Option<u8>,
    /// What relative indexing added to the register number of each source.
    pub source_shift: [u32; 3],
    /// What relative indexing added to the destination's register number.
    pub destination_shift: u32,
    /// The memory accesses, in order. Those that a range check dropped are left out.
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
    /// The lanes that got the value they asked for. Any other lane that was written read zero.
    pub fetched: LaneMask,
}

/// One lane's access to consecutive bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    /// None for a scalar access.
    pub lane: Option<u8>,
    /// The memory that `address` points into.
    pub space: Space,
    /// The address of the first byte.
    pub address: u64,
    /// The size in bytes.
    pub size: u32,
    /// The first byte's register, as an index into the instruction's data registers.
    pub word: u8,
    /// Whether the bytes were read, written or both.
    pub kind: AccessKind,
}

/// A kind of memory that a wave can address.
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
    /// An atomic read-modify-write.
    Atomic,
}
