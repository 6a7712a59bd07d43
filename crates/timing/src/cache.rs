//! Two levels of direct-mapped cache. Accesses go through them in launch order, so hits and
//! misses do not depend on timing.

use crate::machine::Machine;
use crate::param::Param::*;

/// What an access costs beyond a hit on one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct AccessCost {
    /// In cycles, the latency of the slowest line. Zero if all lines hit L0.
    pub latency: u32,
    /// How many cache lines the access touches or, for LDS, the most words that it has in one bank.
    pub lines: u32,
}

/// The tags of the caches. Each entry holds a line's number plus one, or zero if it is empty.
pub(crate) struct Caches {
    /// The L0 of each compute unit.
    near: Vec<Vec<u64>>,
    /// The L2.
    shared: Vec<u64>,
    /// In cycles: of a hit in L2, and of a miss.
    latencies: [u32; 2],
}

impl Caches {
    /// Cold caches.
    pub(crate) fn new(machine: &Machine) -> Self {
        let level = |param| vec![0; machine[param].div_ceil(machine[LineBytes]) as usize];
        Self {
            near: vec![level(L0Bytes); machine[ComputeUnits] as usize],
            shared: level(L2Bytes),
            latencies: [L2Latency, MemoryLatency].map(|param| machine[param] as u32),
        }
    }

    /// Sends one access of compute unit `unit` through the caches. Each of `lines` is an address
    /// divided by the line size.
    pub(crate) fn access(&mut self, unit: usize, lines: &[u64]) -> AccessCost {
        let hits = |level: &mut [u64], line: u64| {
            let place = (line % level.len() as u64) as usize;
            std::mem::replace(&mut level[place], line + 1) == line + 1
        };
        let latency = |&line: &u64| {
            if hits(&mut self.near[unit], line) {
                0
            } else {
                self.latencies[usize::from(!hits(&mut self.shared, line))]
            }
        };
        AccessCost {
            latency: lines.iter().map(latency).max().unwrap_or(0),
            lines: lines.len() as u32,
        }
    }
}
