//! Two levels of direct-mapped cache. Accesses go through them in launch order, so hits and
//! misses do not depend on timing.

use crate::Machine;
use crate::Param::*;

/// What an access costs beyond a hit on one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct AccessCost {
    /// That of its slowest line, or zero if all hit the first level.
    pub latency: u32,
    /// How many lines it touches or, in LDS, the most words that it has in one bank.
    pub lines: u32,
}

/// The line that each place holds, plus one.
pub(crate) struct Caches {
    near: Vec<Vec<u64>>,
    shared: Vec<u64>,
    latencies: [u32; 2],
}

impl Caches {
    /// Empty ones.
    pub(crate) fn new(machine: &Machine) -> Self {
        let level = |param| vec![0; machine[param].div_ceil(machine[LineBytes]) as usize];
        Self {
            near: vec![level(L0Bytes); machine[ComputeUnits] as usize],
            shared: level(L2Bytes),
            latencies: [L2Latency, MemoryLatency].map(|it| machine[it] as u32),
        }
    }

    /// An access by a compute unit to these lines, each its address divided by the size of one.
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
