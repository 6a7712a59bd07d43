//! Sums over the issues of a launch.

use crate::instr::InstrTiming;
use crate::path::{InstrRun, WavePath};
use crate::ready_time::Cause;
use crate::stream::Issue;

/// The sums of one instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InstrTotals {
    /// How often it ran.
    pub count: u64,
    /// For how many cycles it occupied its pipe.
    pub busy: u64,
    /// The cycles for which waves stalled before it, indexed by [`Cause`].
    pub stalls: [u64; Cause::ALL.len()],
}

/// What the waves of a launch did, in sum.
pub struct LaunchTotals {
    /// One for each instruction of the program.
    pub rows: Vec<InstrTotals>,
    /// The vector ALU's cycles times lanes, for live, helper, discarded and inactive lanes in that
    /// order.
    pub lane_cycles: [u64; 4],
    /// Prefix sums of [`InstrTiming::lane_cycles`] over the program.
    cycles_before: Vec<u64>,
}

impl LaunchTotals {
    pub(crate) fn new(instrs: &[InstrTiming]) -> Self {
        let mut cycles_before = vec![0; instrs.len() + 1];
        for (index, instr) in instrs.iter().enumerate() {
            cycles_before[index + 1] = cycles_before[index] + instr.lane_cycles();
        }
        Self {
            rows: vec![InstrTotals::default(); instrs.len()],
            lane_cycles: [0; 4],
            cycles_before,
        }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, issue: &Issue) {
        let row = &mut self.rows[issue.instr];
        row.count += 1;
        row.busy += issue.busy;
        row.stalls[issue.stall.1 as usize] += issue.stall.0;
    }

    pub(crate) fn add_lanes(&mut self, path: &WavePath) {
        // Counting lanes is slow, so cycles are summed until EXEC changes.
        let (mut last, mut cycles) = (InstrRun::default(), 0);
        for run in &path.runs {
            let [from, to] =
                [run.first, run.first + run.count].map(|index| self.cycles_before[index as usize]);
            if to > from && run.exec != last.exec {
                self.add_under(
                    path,
                    std::mem::replace(&mut last, *run),
                    std::mem::take(&mut cycles),
                );
            }
            cycles += to - from;
        }
        self.add_under(path, last, cycles);
    }

    fn add_under(&mut self, path: &WavePath, run: InstrRun, cycles: u64) {
        let [live, helper, discarded] = [path.kept, !path.coverage, path.coverage & !path.kept]
            .map(|lanes| (run.exec & lanes).count_ones());
        let off = if run.has_empty_half() { 32 } else { 64 } - live - helper - discarded;
        for (sum, lanes) in self.lane_cycles.iter_mut().zip([live, helper, discarded, off]) {
            *sum += cycles * u64::from(lanes);
        }
    }
}
