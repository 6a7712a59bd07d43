//! A value that is not the expected one, and where a launch left it.

/// One difference between a run and what was expected of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrongResult {
    /// Absent if no single export, register or store holds the value.
    pub place: Option<ResultPlace>,
    /// The place and both values, in words.
    pub note: String,
}

/// Where a result is. Exports, registers and scratch are the first wave's, and LDS is the first
/// workgroup's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "offsets are in bytes, and the rest are numbers")]
pub enum ResultPlace {
    Export { target: usize, lane: usize },
    Vgpr { register: u8, lane: usize },
    Sgpr(u8),
    Exec { lane: usize },
    Buffer { name: String, offset: u64 },
    Lds { offset: u32 },
    Scratch { offset: u32, lane: usize },
}
