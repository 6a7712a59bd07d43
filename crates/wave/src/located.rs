//! An instruction with its position in a program.

use quadwave_isa::Instruction;

/// A decoded instruction and its position in its program.
#[derive(Clone, Debug)]
pub struct Located {
    /// The index in `Program::instructions`.
    pub index: usize,
    /// The byte offset from the program's base address.
    pub offset: u32,
    /// The instruction.
    pub instruction: Instruction,
    /// Waves must execute this instruction in launch order; see `Wave::grant_turn`.
    pub(crate) takes_turn: bool,
}

impl Located {
    /// The byte offset just past the instruction.
    pub(crate) fn end(&self) -> u32 {
        self.offset + u32::from(self.instruction.size)
    }
}
