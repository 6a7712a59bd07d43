//! What all parts of a simulation read and none changes.

use std::collections::BTreeSet;

use crate::control::Control;
use crate::fetch::CodeBlocks;
use crate::instr::{InstrTiming, Instrs};
use crate::machine::Machine;
use crate::scoreboard::ScoreboardEntry;

/// A machine, and a launch's code on it.
pub(crate) struct Model<'a> {
    pub machine: &'a Machine,
    pub instrs: &'a Instrs,
    pub blocks: CodeBlocks,
    pub has_barriers: bool,
    /// The scoreboard entries that the code can write, which must be cleared between waves.
    pub written: Vec<ScoreboardEntry>,
}

impl<'a> Model<'a> {
    pub(crate) fn new(machine: &'a Machine, instrs: &'a Instrs) -> Self {
        let waits =
            |instr: &InstrTiming| matches!(instr.control, Control::Barrier | Control::BarrierWait);
        let written = instrs.iter().flat_map(InstrTiming::written).chain(ScoreboardEntry::named());
        Self {
            machine,
            instrs,
            blocks: CodeBlocks::new(machine, instrs),
            has_barriers: instrs.iter().any(waits),
            written: Vec::from_iter(BTreeSet::from_iter(written)),
        }
    }
}
