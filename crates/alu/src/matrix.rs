//! Matrix operations on whole register sets.

use quadwave_isa::{Opcode, Target, VectorAlu};

/// A WMMA or SWMMAC instruction.
#[derive(Clone, Debug)]
pub struct MatrixOp {}

impl MatrixOp {
    /// Looks up the meaning of an instruction, if it is a matrix operation.
    pub fn bind(_opcode: &Opcode, _alu: &VectorAlu, _target: Target) -> Option<Self> {
        None
    }

    /// Computes every lane of each destination register, whatever EXEC holds.
    /// `read(vgpr, lane)` gives a register's word.
    pub fn run(&self, _read: &dyn Fn(usize, usize) -> u32) -> Vec<[u32; 64]> {
        Vec::new()
    }
}
