//! Vector operations on 32 lanes at a time.

use quadwave_isa::{Opcode, Target, VectorAlu};

use crate::Mode;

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

/// A vector operation with its modifiers.
#[derive(Clone, Debug)]
pub struct VectorOp {}

impl VectorOp {
    /// Looks up the meaning of an instruction, if it has one.
    pub fn bind(_opcode: &Opcode, _alu: &VectorAlu, _target: Target) -> Option<Self> {
        None
    }

    /// The bits to put in every lane of a source, if it is a constant.
    pub fn constant(&self, _source: usize) -> Option<u64> {
        None
    }

    /// Computes 32 lanes.
    pub fn run(&self, _inputs: &VectorInputs, _outputs: &mut VectorOutputs) {}
}
