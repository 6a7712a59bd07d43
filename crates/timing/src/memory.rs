//! What the SIMDs of a compute unit share: the bus that carries addresses and data from their
//! VGPRs, and the LDS, memory and export units at its end.

use quadwave_isa::Pipe;

use crate::cache::AccessCost;
use crate::instr::InstrTiming;
use crate::machine::Machine;
use crate::param::Param::*;

/// Each `u64` is the cycle from which that part is free.
#[derive(Clone, Default)]
pub(crate) struct MemoryPaths {
    bus: u64,
    lds: u64,
    memory_unit: u64,
    export_unit: u64,
    /// Only in a replay.
    pub unseen_simd: Option<UnseenSimd>,
}

/// Estimates the bus traffic of the compute unit's other SIMD, which a recording does not show. Its
/// waves are assumed to use the bus as much as the recorded ones, for as long as those run in step
/// with each other. All start in step, and the first load scatters them.
#[derive(Clone, Default)]
pub(crate) struct UnseenSimd {
    /// Some recorded wave has issued a vector memory load.
    has_loaded: bool,
    /// The wave that last used the bus.
    wave: u64,
    /// The cycle in which the bus became free of the wave before `wave`.
    earlier: u64,
}

impl UnseenSimd {
    /// Waves within this many cycles count as in step. Values from 10 to 100 score nearly the same.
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

/// The cycles of one memory, LDS or export instruction.
pub(crate) struct Transfer {
    /// When its first VGPR is read.
    pub start: u64,
    /// When all its VGPRs have been read.
    pub read: u64,
    /// For how many cycles it occupies its unit.
    pub busy: u64,
    /// When its wait counter is decremented.
    pub end: u64,
}

impl MemoryPaths {
    /// Sends an instruction that `wave` issued in cycle `issue` over the bus and through its unit.
    /// `halves` is 2 if both halves of a wave64 are active, and otherwise 1.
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
            .is_some_and(|unseen| unseen.are_in_step(instr, wave, issue, self.bus));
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
