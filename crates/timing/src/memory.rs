//! What the SIMDs of a compute unit share: the path from their VGPRs, and the units at its end.

use quadwave_isa::Pipe;

use crate::Param::*;
use crate::{AccessCost, InstrTiming, Machine};

/// Each field is the cycle from which that part is free.
#[derive(Clone, Default)]
pub(crate) struct MemoryPaths {
    bus: u64,
    lds: u64,
    memory_unit: u64,
    export_unit: u64,
    pub unseen_simd: Option<UnseenSimd>,
}

/// The waves of the other SIMD, which a replay is not shown. While they are in step with these,
/// they use the bus as much. They start in step, and loads scatter them as they do these.
#[derive(Clone, Default)]
pub(crate) struct UnseenSimd {
    has_loaded: bool,
    wave: u64,
    /// When the wave before that one left the bus.
    earlier: u64,
}

impl UnseenSimd {
    /// Waves within so many cycles count as in step. From 10 to 100, the scores hardly change.
    const CLOSE: u64 = 40;

    fn are_in_step(&mut self, instr: &InstrTiming, wave: u64, issue: u64, bus_free: u64) -> bool {
        if std::mem::replace(&mut self.wave, wave) != wave {
            self.earlier = bus_free;
        }
        let are_in_step = !self.has_loaded || self.earlier + Self::CLOSE > issue;
        self.has_loaded |= instr.pipe == Pipe::VectorMemory && !instr.stores;
        are_in_step
    }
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
        instr: &InstrTiming,
        (wave, issue, halves): (u64, u64, u64),
        cost: AccessCost,
    ) -> Transfer {
        let (start, words) =
            (self.bus.max(issue + machine[BusDelay]), u64::from(instr.passes) * halves);
        let is_shared = self
            .unseen_simd
            .as_mut()
            .is_some_and(|it| it.are_in_step(instr, wave, issue, self.bus));
        self.bus = start + (words << u8::from(is_shared));
        let (unit, first, busy, latency) = match instr.pipe {
            Pipe::Lds => (
                &mut self.lds,
                start,
                words.max(cost.lines.into()),
                machine[LdsLatency] + if instr.stores { machine[LdsStore] } else { 0 },
            ),
            Pipe::Export => (
                &mut self.export_unit,
                start + words,
                machine[ExportInterval] * halves,
                machine[ExportLatency],
            ),
            _ => {
                let (least, filtering) = if instr.is_sample {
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
