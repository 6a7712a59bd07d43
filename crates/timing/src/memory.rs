//! What the SIMDs of a compute unit share: the path from their VGPRs, and the units at its end.

use quadwave_isa::Pipe;

use crate::Figure::*;
use crate::{Cost, Machine, Op};

/// Each field is the cycle from which that part is free.
#[derive(Default)]
pub(crate) struct MemoryPaths {
    bus: u64,
    lds: u64,
    memory_unit: u64,
    export_unit: u64,
    /// The waves of another SIMD, which the model is not shown, do as these do.
    pub has_unseen_twins: bool,
}

/// The course of one memory, LDS or export instruction.
pub(crate) struct Transfer {
    /// When its first VGPR is read, and when all are.
    pub start: u64,
    pub read: u64,
    /// The cycles that it takes of its unit.
    pub busy: u64,
    /// When its counter falls.
    pub end: u64,
}

impl MemoryPaths {
    pub(crate) fn run(
        &mut self,
        machine: &Machine,
        op: &Op,
        issue: u64,
        halves: u64,
        cost: Cost,
    ) -> Transfer {
        let (start, words) =
            (self.bus.max(issue + machine[BusDelay]), u64::from(op.passes) * halves);
        self.bus = start + (words << u8::from(self.has_unseen_twins));
        let (unit, first, busy, latency) = match op.pipe {
            Pipe::Lds => (
                &mut self.lds,
                start,
                words.max(cost.lines.into()),
                machine[LdsLatency] + if op.stores { machine[LdsStore] } else { 0 },
            ),
            Pipe::Export => (
                &mut self.export_unit,
                start + words,
                machine[ExportInterval] * halves,
                machine[ExportLatency],
            ),
            _ => {
                let (least, filtering) = if op.is_sample {
                    (machine[SampleInterval] * halves, machine[SampleLatency])
                } else {
                    (words, 0)
                };
                (
                    &mut self.memory_unit,
                    start,
                    least.max(machine[LineInterval] * u64::from(cost.lines)),
                    filtering + machine[L0Latency].max(cost.latency.into()),
                )
            }
        };
        *unit = first.max(*unit) + busy;
        Transfer { start, read: start + words, busy, end: *unit + latency }
    }
}
