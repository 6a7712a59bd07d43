//! One executed instruction, as every check sees it.

use quadwave_wave::{Effects, Located, Wave};

use crate::analysis::ProgramAnalysis;
use crate::info::InstrInfo;

/// An instruction that a wave has just executed.
#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    pub analysis: &'a ProgramAnalysis<'a>,
    /// The instruction's registers and data flow.
    pub info: &'a InstrInfo,
    /// The decoded instruction, and its index in the program.
    pub at: &'a Located,
    /// The wave's state after the instruction.
    pub wave: &'a Wave,
    /// EXEC before the instruction, the lanes that it wrote and the memory that it accessed.
    pub effects: &'a Effects,
}
