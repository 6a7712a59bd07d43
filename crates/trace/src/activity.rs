//! How long each lane went on running, which tells a demotion from a kill.

use quadwave_isa::{Body, Instruction, Location, slot};

use crate::masks::Mode;
use crate::step::Step;

/// The last sign of life of each lane. A kill may reach EXEC a few instructions after it reaches
/// the live mask. So ordinary arithmetic proves only that the lane survived the latest write of
/// EXEC, whereas a cross-lane instruction proves that it was needed at that very step.
#[derive(Clone, Debug)]
pub(crate) struct Activity {
    last_exec_write: Option<usize>,
    /// For each lane, the latest step that it is known to have outlived.
    pub runs_after: [Option<usize>; 64],
}

impl Default for Activity {
    fn default() -> Self {
        Self { last_exec_write: None, runs_after: [None; 64] }
    }
}

impl Activity {
    /// Takes in the step with this `number`. `written` lists the registers that its instruction
    /// writes.
    pub(crate) fn add(
        &mut self,
        number: usize,
        step: &Step,
        instruction: &Instruction,
        written: &[Location],
    ) {
        let computes = instruction.is_per_lane() && !matches!(instruction.body, Body::Export(_));
        if computes && step.mode != Mode::WholeWave {
            let since =
                if step.cross_lane_reads.is_empty() { self.last_exec_write } else { Some(number) };
            step.exec
                .lanes()
                .for_each(|lane| self.runs_after[lane] = since.max(self.runs_after[lane]));
        }
        if written.iter().any(
            |location| matches!(location, Location::Scalar(slots) if slots.first >= slot::EXEC),
        ) {
            self.last_exec_write = Some(number);
        }
    }
}
