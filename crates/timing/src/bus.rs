//! What the SIMDs of a compute unit share: the bus that carries addresses and data from their
//! VGPRs, and the LDS, memory and export units at its end.

use std::collections::VecDeque;

use quadwave_isa::Pipe;

use crate::instr::InstrTiming;
use crate::machine::Machine;
use crate::memory::hierarchy::{Hierarchy, Level, Request};
use crate::memory_timing::{MemoryTiming, Route};
use crate::param::Param::*;
use crate::pipes::Queue;
use crate::stream::Access;

/// A unit at the end of the bus, which works on one instruction at a time.
#[derive(Default)]
struct Unit {
    /// The cycle from which it is free.
    free: u64,
    queue: Queue,
}

#[derive(Default)]
pub(crate) struct Bus {
    /// The numbers on the chip of the work-group processor and the compute unit.
    processor: usize,
    unit: usize,
    /// The cycle from which the bus is free.
    free: u64,
    lds: Unit,
    memory: Unit,
    export_free: u64,
    /// When each of the last lines that went past L0 is answered, oldest first.
    misses: VecDeque<u64>,
    /// When the last load returns.
    returned: u64,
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

impl Bus {
    pub(crate) fn new(processor: usize, unit: usize) -> Self {
        Self { processor, unit, ..Self::default() }
    }

    /// A request of this compute unit.
    pub(crate) fn request(&self, issue: u64, sent: u64) -> Request {
        Request { processor: self.processor, unit: self.unit, issue, sent }
    }

    /// Gives the LDS to a parameter load, which needs no bus. Returns the cycle of its first pass.
    pub(crate) fn read_parameters(&mut self, issue: u64, passes: u64) -> u64 {
        let first = issue.max(self.lds.free);
        self.lds.free = first + passes;
        first
    }

    /// Sends an instruction that issued in cycle `issue` over the bus and through its unit. `halves`
    /// is 2 if both halves of a wave64 are active, and otherwise 1.
    pub(crate) fn run(
        &mut self,
        (machine, caches): (&Machine, &mut Hierarchy),
        instr: &InstrTiming,
        (issue, halves): (u64, u64),
        access: Access,
    ) -> Transfer {
        let room = match instr.pipe {
            Pipe::Lds => self.lds.queue.room(),
            Pipe::VectorMemory => self.memory.queue.room(),
            _ => 0,
        };
        let (start, words) =
            (self.free.max(issue + machine[BusDelay]).max(room), u64::from(instr.passes) * halves);
        self.free = start + words;
        let MemoryTiming { least, occupied, latency, .. } = instr.memory;
        let (busy, end) = match instr.pipe {
            Pipe::Lds => {
                let first = start.max(self.lds.free);
                // A store's address goes ahead of its data.
                let address = u64::from(instr.memory.route == Route::Store);
                let passes = (least * halves).max(access.passes.into()) + address * halves;
                let busy = passes.max(occupied * halves);
                self.lds.free = first + busy;
                self.lds.queue.enter(machine[LdsQueue], first);
                (busy, first + passes + latency)
            }
            Pipe::Export => {
                self.export_free = self.free.max(self.export_free) + least * halves;
                (least * halves, self.export_free + latency)
            }
            _ => {
                let first = start.max(self.memory.free);
                // A sample reads only a few texels of each line.
                let each = if instr.is_sample { 1 } else { machine[LineInterval] };
                let lines = each * access.lines.len() as u64;
                let busy = lines.max(least * halves * u64::from(access.passes.max(1)));
                self.memory.queue.enter(machine[AccessQueue], first);
                self.memory.free = first + busy;
                (busy, self.access(machine, caches, instr.memory, issue, access.lines))
            }
        };
        Transfer { start, read: self.free, busy, end }
    }

    /// Sends the lines of the instruction that is in the memory unit to the caches. Returns the cycle
    /// in which it ends.
    fn access(
        &mut self,
        machine: &Machine,
        caches: &mut Hierarchy,
        MemoryTiming { route, latency, .. }: MemoryTiming,
        issue: u64,
        lines: &[u64],
    ) -> u64 {
        let mut end = self.memory.free + machine[L0Latency];
        if route == Route::Invalidate {
            caches.invalidate(self.unit);
        }
        for &line in lines {
            // With too many lines on their way, the unit stalls. This is how full links behind it
            // hold back the waves, even for stores that nothing waits for.
            if self.misses.len() as u64 >= machine[MissQueue] {
                self.memory.free = self.memory.free.max(self.misses.pop_front().unwrap_or(0));
            }
            let request = self.request(issue, self.memory.free);
            let (answered, is_miss) = match route {
                Route::Load | Route::Invalidate => caches.read(Level::L0, request, line),
                Route::CoherentLoad => (caches.read_shared(Level::L2, request, line), true),
                Route::Store => (caches.write(request, line), true),
                Route::Atomic => {
                    let read = caches.read_shared(Level::L2, request, line);
                    (read.max(caches.write(request, line)), true)
                }
            };
            self.misses.extend(is_miss.then_some(answered));
            end = end.max(answered);
        }
        if route != Route::Store && machine[OrderedReturns] != 0 {
            end = end.max(self.returned + 1);
            self.returned = end;
        }
        end + latency
    }
}
