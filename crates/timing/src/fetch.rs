//! Instruction fetch. A launch's first miss brings the start of its code. Only code beyond that, or
//! beyond the size of the instruction cache, is fetched block by block.

use std::ops::Range;

use crate::instr::Instrs;
use crate::machine::Machine;
use crate::memory::hierarchy::{Hierarchy, Level, Request};
use crate::param::Param::*;

/// The number of the code's first line, above those of all data.
const FIRST_LINE: u64 = 1 << 62;

/// How a launch's code is cut into the blocks that are fetched.
pub(crate) struct CodeBlocks {
    /// The index of each block's first instruction. Code that never misses has none.
    starts: Vec<u32>,
    block_lines: u64,
    prefetched_lines: u64,
}

impl CodeBlocks {
    pub(crate) fn new(machine: &Machine, instrs: &Instrs) -> Self {
        let (mut starts, mut bytes) = (Vec::new(), 0);
        for (index, instr) in (0..).zip(instrs) {
            if bytes >= starts.len() as u64 * machine[FetchBytes] {
                starts.push(index);
            }
            bytes += u64::from(instr.size);
        }
        let prefetched = machine[CodePrefetch].min(machine[InstructionCacheBytes]);
        if bytes <= prefetched {
            return Self { starts: Vec::new(), block_lines: 0, prefetched_lines: 0 };
        }
        let block_lines = machine[FetchBytes].div_ceil(machine[LineBytes]);
        Self {
            starts,
            block_lines,
            prefetched_lines: prefetched / machine[FetchBytes] * block_lines,
        }
    }

    /// Puts the start of the code in a processor's cache.
    pub(crate) fn prefetch(&self, caches: &mut Hierarchy, processor: usize) {
        (0..self.prefetched_lines)
            .for_each(|line| caches.preload_code(processor, FIRST_LINE + line));
    }

    /// The cycle in which a processor's first miss is answered.
    pub(crate) fn first_miss(caches: &mut Hierarchy, request: Request) -> u64 {
        caches.read_shared(Level::L1, request, FIRST_LINE)
    }

    /// Fetches the block of an instruction. Returns the cycle in which it arrives, and the indices of
    /// the instructions that need no further fetch.
    #[cold]
    pub(crate) fn fetch(
        &self,
        caches: &mut Hierarchy,
        request: Request,
        instr: u32,
    ) -> (u64, Range<u32>) {
        let Some(block) = self.starts.partition_point(|&start| start <= instr).checked_sub(1)
        else {
            return (0, 0..u32::MAX);
        };
        let first = FIRST_LINE + block as u64 * self.block_lines;
        let lines = first..first + self.block_lines;
        let arrival = lines.map(|line| caches.read(Level::Instruction, request, line).0).max();
        let end = self.starts.get(block + 1).copied().unwrap_or(u32::MAX);
        (arrival.unwrap_or(0), self.starts[block]..end)
    }
}
