//! One SIMD: sends the instructions of its waves to their pipes.

use quadwave_isa::Pipe;

use crate::Figure::*;
use crate::arbiter::{Arbiter, Port};
use crate::board::Place;
use crate::course::Bound;
use crate::memory::MemoryPaths;
use crate::op::Control;
use crate::pipes::{Queue, ScalarPipe, VectorPipe};
use crate::slot::Slot;
use crate::{Cause, Cost, Course, Issue, Machine, Op, Ops};

/// Why a SIMD stopped issuing.
pub(crate) enum Pause {
    /// Another may be due first.
    Turn,
    /// The wave in this slot signalled a barrier, or waits at one.
    Barrier(usize),
    /// Its path is at an end.
    End(usize),
}

#[derive(Clone)]
pub(crate) struct Simd<C> {
    number: usize,
    /// Oldest first.
    pub slots: Vec<Slot<C>>,
    arbiter: Arbiter,
    pipes: Pipes,
}

#[derive(Clone, Default)]
struct Pipes {
    vector: VectorPipe,
    scalar: ScalarPipe,
    memory: Queue,
}

impl<C: Course> Simd<C> {
    pub(crate) fn new(number: usize) -> Self {
        Self { number, slots: Vec::new(), arbiter: Arbiter::default(), pipes: Pipes::default() }
    }

    /// The cycle of its next issue.
    pub(crate) fn next(&self) -> u64 {
        self.arbiter.next.0
    }

    /// Follows a change of its slots.
    pub(crate) fn arbitrate(&mut self, ops: &Ops) {
        let wishes = self.slots.iter().map(|slot| slot.wish(ops[slot.step.op as usize].port));
        self.arbiter.wishes.clear();
        self.arbiter.wishes.extend(wishes);
        self.arbiter.search();
    }

    /// Issues the next instruction. If it may lead, it goes on while other SIMDs cannot notice.
    pub(crate) fn run(
        &mut self,
        (machine, ops): (&Machine, &Ops),
        paths: &mut MemoryPaths,
        log: &mut C::Log,
        may_lead: bool,
    ) -> Pause {
        let Self { number, slots, arbiter, pipes } = self;
        loop {
            let (cycle, index) = arbiter.next;
            let slot = &mut slots[index];
            let (op, after) = (&ops[slot.step.op as usize], slot.after);
            let why = slot.bound.later(arbiter.ports[op.port as usize]).cause();
            let (busy, held) = pipes.take(machine, op, slot, (cycle, &mut arbiter.ports), paths);
            slot.note_issue(machine, op, cycle, held);
            let stall = (cycle.saturating_sub(after), why);
            let issue = Issue { op: slot.step.op as usize, cycle, stall, busy, simd: *number };
            slot.course.issued(log, issue);

            let Some(next) = slot.advance((machine, ops), *number, log) else {
                return Pause::End(index);
            };
            arbiter.go_on(slot.wish(next.port));
            if op.port == Port::Barrier || slot.awaits_barrier {
                return Pause::Barrier(index);
            }
            if !(may_lead && arbiter.wishes[arbiter.next.1].1.is_private()) {
                return Pause::Turn;
            }
        }
    }
}

impl Pipes {
    /// Returns the cycles that the instruction takes of its pipe, and how long it keeps the wave.
    #[inline(always)]
    fn take<C: Course>(
        &mut self,
        machine: &Machine,
        op: &Op,
        slot: &mut Slot<C>,
        (cycle, ports): (u64, &mut [Bound]),
        paths: &mut MemoryPaths,
    ) -> (u64, Bound) {
        let mut occupy = |port: Port, cycles: u64, room: u64| {
            let free =
                Bound::new(cycle + cycles, Cause::OtherWave).later(Bound::new(room, Cause::Queue));
            ports[port as usize] = ports[port as usize].later(free);
        };
        let (half, mut busy, mut held) =
            (usize::from(slot.step.has_empty_half), 1, Bound::default());
        match op.port {
            Port::Vector | Port::Slow => {
                let (pace, is_first) =
                    (&op.pace[half], !std::mem::replace(&mut slot.has_begun, true));
                let start = self.vector.run(
                    machine,
                    (op, pace),
                    (slot.age, cycle),
                    is_first,
                    &mut slot.board,
                );
                slot.ran_vector(machine, op, cycle, pace, start + pace.ready);
                occupy(Port::Vector, pace.issue[0], self.vector.queue.room());
                occupy(Port::Slow, pace.issue[1], self.vector.queue.room());
                (busy, held) = (pace.passes, Bound::new(cycle + pace.issue[0], Cause::Issue));
                if op.pipe == Pipe::Matrix {
                    held.raise(slot.ran_matrix(machine, start + pace.last), Cause::Queue);
                }
            }
            Port::Scalar => {
                let executed = self.scalar.run(machine, op, cycle, &mut slot.board);
                if op.pipe == Pipe::Scalar {
                    slot.ran_scalar(machine, op, cycle, executed);
                } else {
                    let latency = machine[ScalarCache].max(slot.course.cost().latency.into());
                    slot.count(op, cycle + latency);
                }
                occupy(Port::Scalar, 1, self.scalar.queue.room());
            }
            Port::Branch => {
                held = Bound::new(cycle + branch(machine, op, slot.step.is_taken), Cause::Branch);
                occupy(Port::Branch, 1, 0);
            }
            Port::Memory if op.pipe == Pipe::LdsDirect => {
                slot.count(op, cycle + machine[ParameterLatency]);
                occupy(Port::Memory, 1, 0);
            }
            Port::Memory => {
                let cost = if op.accesses_memory() { slot.course.cost() } else { Cost::default() };
                let halves = op.repeats[half].into();
                let transfer = paths.run(machine, op, (slot.age, cycle, halves), cost);
                slot.board[Place::MEMORY_SOURCES] = transfer.read + machine[BusRelease];
                (slot.last_memory, busy) = (op.pipe, transfer.busy);
                slot.count(op, transfer.end);
                self.memory.enter(machine[MemoryQueue], transfer.start + machine[MemoryRelease]);
                occupy(Port::Memory, halves, self.memory.room());
            }
            Port::Barrier => {
                (slot.signals, slot.awaits_barrier) =
                    (slot.signals + 1, op.control == Control::Barrier);
                occupy(Port::Barrier, machine[BarrierInterval], 0);
            }
            Port::Sequencer => {}
        }
        (busy, held)
    }
}

fn branch(machine: &Machine, op: &Op, is_taken: bool) -> u64 {
    let is_far =
        op.target.is_none_or(|to| u64::from(to.abs_diff(op.offset)) > machine[BranchReach]);
    if is_taken {
        machine[BranchTaken] + if is_far { machine[BranchRefill] } else { 0 }
    } else {
        machine[BranchNotTaken]
    }
}
