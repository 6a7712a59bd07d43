//! What a vector operation reads and writes, for 32 lanes.

use crate::mode::Mode;

/// One register of 32 lanes.
pub type Row = [u32; 32];

/// What a vector operation may read.
#[derive(Clone, Copy, Debug)]
pub struct VectorInputs<'a> {
    /// The low and high register of each source, as raw words.
    pub sources: [[&'a Row; 2]; 3],
    /// The destination's value, which a partial result is merged into.
    pub old: &'a Row,
    /// The lane mask that the instruction reads.
    pub mask: u32,
    /// The lanes whose results matter.
    pub active: u32,
    /// The number of the first lane: 0, or 32 for the upper half of a wave64.
    pub first_lane: u32,
    /// The float mode.
    pub mode: Mode,
}

/// What a vector operation writes. Lanes that are not active may hold anything.
#[derive(Clone, Copy, Debug, Default)]
pub struct VectorOutputs {
    /// The destination's low and high register.
    pub value: [Row; 2],
    /// The lane mask that the instruction writes.
    pub mask: u32,
}
