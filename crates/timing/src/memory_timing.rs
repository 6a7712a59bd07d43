//! How long a memory, LDS or export instruction occupies its unit, whatever its addresses.

use quadwave_isa::{
    Addressing, Body, CacheAction, CacheLevel, Chip, Class, Coherence, Instruction, Payload, Pipe,
};

use crate::machine::Machine;
use crate::param::Param::*;
use crate::registers::RegisterUse;

/// What an instruction does in the caches or the LDS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Route {
    #[default]
    Load,
    /// A load whose cache policy makes it pass L0 and L1.
    CoherentLoad,
    Store,
    /// An atomic on global memory, which L2 performs.
    Atomic,
    /// It empties L0.
    Invalidate,
}

/// Times are in cycles, for 32 lanes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MemoryTiming {
    pub route: Route,
    /// Its passes through the unit, if its addresses are as good as can be.
    pub least: u64,
    /// For how long it keeps the LDS from the next instruction, at least.
    pub occupied: u64,
    /// From its last pass until its counter falls, besides the latency of the caches.
    pub latency: u64,
}

impl MemoryTiming {
    pub(crate) fn new(
        machine: &Machine,
        instruction: &Instruction,
        registers: &RegisterUse,
        chip: &Chip,
    ) -> Self {
        let (info, sent) = (instruction.info(), registers.vector_reads.len().max(1) as u64);
        let (route, returned) = (route(instruction, chip), registers.vector_writes.len() as u64);
        let element = match (info.payload(), info.atomic()) {
            (Some(Payload::Raw(data)), _) => u64::from(data.bytes).div_ceil(4),
            (Some(Payload::Formatted { channels, .. }), _) => channels.into(),
            (_, Some(atomic)) => 1 + u64::from(atomic.is_wide),
            _ => 1,
        };
        match (instruction.pipe(), &instruction.body) {
            (Pipe::Lds, _) => {
                let is_pair = info.memory().is_some_and(|memory| {
                    matches!(memory.addressing, Addressing::Two | Addressing::TwoStride64)
                });
                let extra = match route {
                    _ if info.cross_lane().is_some() => machine[LdsPermute],
                    Route::Load => 0,
                    _ => machine[LdsStore],
                };
                Self {
                    route: if info.writes_memory() { Route::Store } else { Route::Load },
                    least: element.next_power_of_two() << u8::from(is_pair),
                    // Four words a lane take longer to return than to read.
                    occupied: if returned == 4 { 4 + element / 2 } else { sent },
                    latency: machine[LdsLatency] + element - 1 + extra,
                }
            }
            (Pipe::Export, _) => Self {
                least: machine[ExportInterval].div_ceil(if sent > 2 { 1 } else { 2 }),
                latency: machine[ExportLatency],
                ..Self::default()
            },
            (_, Body::Image(access)) if access.sampler.is_some() => Self {
                least: machine[SampleInterval],
                latency: machine[SampleLatency],
                ..Self::default()
            },
            (_, Body::Image(_)) => Self { route, least: machine[TexelInterval], ..Self::default() },
            _ => {
                let data = (element * 128).div_ceil(machine[LineBytes]) * machine[LineInterval];
                let wide = if element > 1 { machine[TexelInterval] } else { 0 };
                let least = if info.memory().is_some() { sent.max(data).max(wide) } else { 1 };
                Self { route, least, ..Self::default() }
            }
        }
    }
}

fn route(instruction: &Instruction, chip: &Chip) -> Route {
    let (info, policy) = (instruction.info(), instruction.cache_policy());
    let reach = chip.memory_model.widest(|rules| rules.load.is_met_by(policy));
    let passes_l0 = reach > Coherence::ComputeUnit;
    match info.class {
        Class::Cache(cache) => {
            let drops =
                matches!(cache.action, CacheAction::Invalidate | CacheAction::WriteBackInvalidate);
            let is_near = match cache.level {
                CacheLevel::Scalar => false,
                CacheLevel::L0 => true,
                // A chip without work-group processors calls its first cache L1.
                CacheLevel::L1 => chip.memory_model.workgroup(true) == Coherence::ComputeUnit,
                CacheLevel::ByScope => passes_l0,
            };
            if drops && is_near { Route::Invalidate } else { Route::Load }
        }
        _ if info.atomic().is_some() => Route::Atomic,
        _ if info.writes_memory() => Route::Store,
        _ if passes_l0 && info.is_load() && instruction.pipe() == Pipe::VectorMemory => {
            Route::CoherentLoad
        }
        _ => Route::Load,
    }
}
