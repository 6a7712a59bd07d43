//! Follows the counters, to tell whether a result has been waited for.

mod conflict;

use quadwave_isa::{Body, Counter, Generation, Instruction, Segment, Wait};
use quadwave_wave::{AccessKind, Barrier, Effects, Space};

use crate::info::loads_into_lds;
use crate::registers::{EXEC_BITS, RegisterSet, SCC};
use crate::shadow::Event;
use crate::{Problem, halves};

/// Operations of one order write their results in the order of their issue.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Memory,
    Sampler,
    Lds,
    Parameter,
    Export,
    /// Only a count of zero covers it: scalar loads, and flat instructions on gfx9.
    None,
}

impl Order {
    /// Operations of one queue lower their counter in the order of their issue.
    fn queue(self) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Export => Some(0),
            _ => Some(1),
        }
    }
}

/// What an instruction leaves unfinished.
#[derive(Clone, Copy)]
pub(crate) struct AsyncOp {
    counter: Counter,
    order: Order,
    is_flat: bool,
    loads_into_lds: bool,
    /// The halves of its VGPRs that it writes.
    halves: u8,
}

impl AsyncOp {
    pub(crate) fn of(instruction: &Instruction, generation: Generation) -> Option<Self> {
        let counter = *instruction.counters(generation).first()?;
        let is_flat =
            matches!(&instruction.body, Body::Flat(access) if access.segment == Segment::Flat);
        let order = match &instruction.body {
            Body::Export(_) => Order::Export,
            Body::Parameter(_) => Order::Parameter,
            Body::Lds(_) => Order::Lds,
            Body::Scalar(_) | Body::ScalarMemory(_) => Order::None,
            Body::Flat(_) if is_flat && generation == Generation::Gfx9 => Order::None,
            Body::Image(access)
                if access.sampler.is_some()
                    || instruction.opcode.operation == "image_msaa_load" =>
            {
                Order::Sampler
            }
            _ => Order::Memory,
        };
        let (loads_into_lds, halves) =
            (loads_into_lds(instruction), halves::written(instruction, generation));
        Some(Self { counter, order, is_flat, loads_into_lds, halves })
    }

    /// The lanes of a flat instruction that go to LDS, and so count on the other counter.
    fn lds_lanes(self, effects: &Effects) -> u64 {
        if !self.is_flat {
            return 0;
        }
        let to_lds = effects.accesses.iter().filter(|access| access.space == Space::Lds);
        to_lds.fold(0, |lanes, access| lanes | 1 << access.lane.unwrap_or(0))
    }
}

/// An operation that may not be finished.
#[derive(Clone, Copy)]
struct Pending {
    issue: AsyncOp,
    instruction: usize,
    /// Its results, or the operands of an export.
    registers: RegisterSet,
    lanes: u64,
    /// For a load into LDS, the address of lane 0's word.
    lds_start: Option<u64>,
}

impl Pending {
    /// Whether anything can be wrong about it. The others only take a place in a counter.
    fn holds_anything(&self) -> bool {
        !self.registers.is_empty() || self.lds_start.is_some()
    }
}

#[derive(Default)]
pub(crate) struct Waits {
    /// Oldest first. The counters' sizes and the number of registers bound its length.
    pending: Vec<Pending>,
    /// The registers of all of them.
    busy: RegisterSet,
    /// One of them loads into LDS.
    is_lds_busy: bool,
}

impl Waits {
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.pending.clear();
        (self.busy, self.is_lds_busy) = Default::default();
    }

    /// Follows an executed instruction, and returns what it did too early.
    #[inline]
    pub(crate) fn follow(&mut self, event: Event) -> Option<Problem> {
        let problem = if self.is_idle() { None } else { self.check(event) };
        if let Some(issue) = event.info.issue {
            self.issue(issue, event);
        }
        problem
    }

    #[inline]
    fn check(&mut self, event: Event) -> Option<Problem> {
        let info = event.info;
        for &Wait { counter, count, register } in &info.waits {
            let most = counter.maximum(event.wave.target().generation);
            let added = register.map_or(0, |slot| event.wave.sgpr(slot) as u8 & most);
            self.wait(counter, (count + added) & most);
        }
        // A barrier's wait also covers the SCC of its `s_barrier_signal_isfirst`.
        if info.barrier == Some(Barrier::Wait) {
            self.retain(|pending| pending.registers.scalars != 1 << SCC);
        }
        let [reads, writes] = conflict::registers(event);
        if !self.is_lds_busy && self.busy.and(reads.or(writes)).is_empty() {
            return None;
        }
        conflict::find(&self.pending, event, [reads, writes])
    }

    fn issue(&mut self, issue: AsyncOp, Event { info, at, wave, effects, .. }: Event) {
        let registers = match issue.order {
            Order::Export => RegisterSet { scalars: EXEC_BITS, ..info.reads },
            _ => info.writes,
        };
        let lds_start = (effects.accesses.iter().filter(|_| issue.loads_into_lds).take(2))
            .find(|access| access.kind == AccessKind::Write)
            .map(|access| access.address.wrapping_sub(4 * u64::from(access.lane.unwrap_or(0))));
        let lanes = effects.written.bits();
        let whole = Pending { issue, instruction: at.index, registers, lanes, lds_start };
        // With nothing older to count from, an operation with no result cannot matter.
        if self.is_idle() && !whole.holds_anything() {
            return;
        }
        let generation = wave.target().generation;
        if !issue.is_flat {
            return self.push(whole, generation);
        }
        let lds_lanes = issue.lds_lanes(effects);
        let lds_order = if issue.order == Order::None { Order::None } else { Order::Lds };
        let to_lds = AsyncOp { counter: Counter::Lds.on(generation), order: lds_order, ..issue };
        for (issue, lanes) in [(issue, lanes & !lds_lanes), (to_lds, lds_lanes)] {
            let registers = if lanes == 0 { RegisterSet::default() } else { registers };
            self.push(Pending { issue, registers, lanes, ..whole }, generation);
        }
    }

    fn push(&mut self, mut new: Pending, generation: Generation) {
        let counter = new.issue.counter;
        if new.issue.order == Order::None {
            if !new.holds_anything() {
                return;
            }
            // A wait that covers the new operation covers these too, so one entry serves for both.
            self.pending.retain_mut(|old| {
                if (old.issue.order, old.issue.counter) != (Order::None, counter) {
                    return true;
                }
                if old.registers == new.registers && old.issue.halves == new.issue.halves {
                    new.lanes |= old.lanes;
                    return false;
                }
                old.registers.scalars &= !new.registers.scalars;
                old.holds_anything()
            });
        }
        self.pending.push(new);
        self.busy = self.busy.or(new.registers);
        self.is_lds_busy |= new.lds_start.is_some();
        // A counter that is full stalls the wave.
        let most = counter.maximum(generation);
        if self.pending.len() > most.into() {
            self.wait(counter, most);
        }
    }

    #[inline]
    fn wait(&mut self, counter: Counter, count: u8) {
        let queue = |pending: &Pending| {
            pending.issue.order.queue().filter(|_| pending.issue.counter == counter)
        };
        if count == 0 {
            return self.retain(|pending| pending.issue.counter != counter);
        }
        // An operation is finished if at least `count` follow it in its queue.
        let mut newer = [0; 2];
        self.pending.iter().filter_map(queue).for_each(|queue| newer[queue] += 1);
        self.retain(|pending| {
            queue(pending).is_none_or(|queue| {
                newer[queue] -= 1;
                newer[queue] < usize::from(count)
            })
        });
    }

    #[inline]
    fn retain(&mut self, keep: impl FnMut(&Pending) -> bool) {
        self.pending.retain(keep);
        (self.busy, self.is_lds_busy) = Default::default();
        for pending in &self.pending {
            self.busy = self.busy.or(pending.registers);
            self.is_lds_busy |= pending.lds_start.is_some();
        }
        if self.busy.is_empty() && !self.is_lds_busy {
            self.pending.clear();
        }
    }
}
