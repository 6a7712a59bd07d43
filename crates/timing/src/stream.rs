//! The interface between the model and the source of a wave's instructions.

use crate::ready_time::Cause;

/// One instruction of a wave's path.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StreamInstr {
    /// Its index in the program.
    pub instr: u32,
    /// One half of a wave64 has no lane on.
    pub has_empty_half: bool,
    /// It is a branch that is taken.
    pub is_taken: bool,
}

/// A [`PathAccess`](crate::PathAccess) with its lines.
#[derive(Clone, Copy, Default)]
pub(crate) struct Access<'a> {
    pub passes: u16,
    pub lines: &'a [u64],
}

/// The issue of one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Issue {
    /// Its index in the program.
    pub instr: usize,
    /// The cycle in which it issued.
    pub cycle: u64,
    /// For how many cycles the wave stalled before it, and the cause that ended last.
    pub stall: (u64, Cause),
    /// For how many cycles it occupies its pipe.
    pub busy: u64,
    /// Which SIMD of the work-group processor issued it.
    pub simd: usize,
}

/// Gives the model a wave's instructions in order, and is told when each issues.
pub(crate) trait InstrStream {
    /// What the streams of all waves report their issues to.
    type Log;

    /// Moves to the next instruction, if there is one. The other methods refer to that instruction.
    fn next(&mut self) -> Option<StreamInstr>;

    /// Its access to memory or LDS. Called once for each.
    fn access(&mut self) -> Access<'_>;

    /// The cycle in which it is known to have issued, which overrides the model.
    fn known(&self) -> Option<u64> {
        None
    }

    /// Called when it has issued.
    fn issued(&mut self, log: &mut Self::Log, issue: Issue);
}
