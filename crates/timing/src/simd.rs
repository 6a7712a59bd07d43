//! One SIMD: picks the oldest wave that can issue, and sends its instruction to a pipe.

use quadwave_isa::Pipe;

use crate::Figure::*;
use crate::memory::MemoryPaths;
use crate::op::Control;
use crate::pipes::{Queue, ScalarPipe, VectorPipe};
use crate::slot::{Bound, Slot};
use crate::{Cause, Course, Issue, Machine, Op, Ops, Step};

const AGE_BITS: u32 = 13;
pub(crate) const NEVER: u64 = u64::MAX >> AGE_BITS;

/// Each takes one instruction in a cycle, apart from the sequencer, which takes one of each wave.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Port {
    Vector,
    /// Vector instructions of several passes need the side unit too.
    Slow,
    Scalar,
    Memory,
    Branch,
    Barrier,
    Sequencer,
}

impl Port {
    pub(crate) fn of(pipe: Pipe, control: Control, passes: u64) -> Self {
        match pipe {
            _ if matches!(control, Control::Signal | Control::Barrier) => Self::Barrier,
            Pipe::Scalar | Pipe::ScalarMemory => Self::Scalar,
            Pipe::VectorMemory | Pipe::Lds | Pipe::LdsDirect | Pipe::Export => Self::Memory,
            Pipe::Branch => Self::Branch,
            Pipe::Control | Pipe::Message => Self::Sequencer,
            _ if passes > 1 => Self::Slow,
            _ => Self::Vector,
        }
    }
}

pub(crate) struct Simd<C> {
    number: usize,
    /// Oldest first.
    pub slots: Vec<Slot<C>>,
    /// For each of them, the earliest cycle that the wave allows, and the port that it wants.
    wishes: Vec<(u64, Port)>,
    ports: [Bound; Port::Sequencer as usize + 1],
    vector: VectorPipe,
    scalar: ScalarPipe,
    memory: Queue,
    /// The cycle of its next issue, and the slot.
    pub next: (u64, usize),
}

impl<C: Course> Simd<C> {
    pub(crate) fn new(number: usize) -> Self {
        let (ports, vector, scalar, memory) = Default::default();
        Self {
            number,
            slots: Vec::new(),
            wishes: Vec::new(),
            ports,
            vector,
            scalar,
            memory,
            next: (NEVER, 0),
        }
    }

    pub(crate) fn add(&mut self, slot: Slot<C>) -> usize {
        self.slots.push(slot);
        self.wishes.push((NEVER, Port::Sequencer));
        self.slots.len() - 1
    }

    pub(crate) fn remove(&mut self, index: usize) -> Slot<C> {
        self.wishes.remove(index);
        self.slots.remove(index)
    }

    #[inline(always)]
    pub(crate) fn note_wish(&mut self, index: usize, ops: &Ops) {
        let slot = &self.slots[index];
        self.wishes[index] = match slot.step.known {
            Some(cycle) => (cycle, Port::Sequencer),
            None => {
                (if slot.awaits_barrier { NEVER } else { slot.bound.0 }, ops[slot.step.op].port)
            }
        };
    }

    #[inline(always)]
    pub(crate) fn arbitrate(&mut self) {
        // The cycle and the age share a word, so that finding the least takes no branch.
        let key = |(index, &(ready, port)): (usize, &(u64, Port))| {
            ready.max(self.ports[port as usize].0) << AGE_BITS | index as u64
        };
        let least = self.wishes.iter().enumerate().map(key).fold(u64::MAX, u64::min);
        self.next = (least >> AGE_BITS, least as usize % (1 << AGE_BITS));
    }

    /// Issues what [`arbitrate`](Self::arbitrate) chose.
    pub(crate) fn issue(&mut self, machine: &Machine, ops: &Ops, paths: &mut MemoryPaths) {
        let (cycle, slot) = (self.next.0, &mut self.slots[self.next.1]);
        let (step, after, mut why) = (slot.step, slot.after, slot.bound);
        let (op, ports) = (&ops[step.op], &mut self.ports);
        let port = op.port;
        why.raise(ports[port as usize].0, ports[port as usize].1);
        let mut take = |port: Port, cycles: u64, room: u64| {
            ports[port as usize].raise(cycle + cycles, Cause::OtherWave);
            ports[port as usize].raise(room, Cause::Queue);
        };
        let repeats = if step.has_empty_half && op.repeats == 2 { 1 } else { op.repeats.into() };
        let (mut busy, mut held) = (1, (1, Cause::Issue));
        match port {
            Port::Vector | Port::Slow => {
                let execution =
                    self.vector.run(machine, op, (slot.age, cycle, repeats), &mut slot.board);
                busy = u64::from(op.passes) * repeats;
                slot.ran_vector(machine, op, cycle, busy, execution);
                let (main, side) = vector_issue(machine, op, repeats);
                take(Port::Vector, main, self.vector.queue.room());
                take(Port::Slow, side, self.vector.queue.room());
                held.0 = main;
                if op.pipe == Pipe::Matrix {
                    let room = slot.ran_matrix(machine, execution.last);
                    held = if room > cycle + main { (room - cycle, Cause::Queue) } else { held };
                }
            }
            Port::Scalar => {
                let executed = self.scalar.run(machine, op, cycle, &mut slot.board);
                if op.pipe == Pipe::Scalar {
                    slot.ran_scalar(machine, op, cycle, executed);
                }
                slot.count(op, cycle + machine[ScalarCache].max(step.cost.latency.into()));
                take(port, 1, self.scalar.queue.room());
            }
            Port::Memory if op.pipe == Pipe::LdsDirect => {
                slot.count(op, cycle + machine[ParameterLatency]);
                take(port, 1, 0);
            }
            Port::Memory => {
                let transfer = paths.run(machine, op, (slot.age, cycle, repeats), step.cost);
                (slot.memory_sources, slot.last_memory, busy) =
                    (transfer.read + machine[BusRelease], op.pipe, transfer.busy);
                slot.count(op, transfer.end);
                self.memory.enter(machine[MemoryQueue], transfer.start + machine[MemoryRelease]);
                take(port, repeats, self.memory.room());
            }
            Port::Barrier => {
                (slot.signals, slot.awaits_barrier) =
                    (slot.signals + 1, op.control == Control::Barrier);
                take(port, machine[BarrierInterval], 0);
            }
            Port::Branch => {
                held = (branch(machine, op, step), Cause::Branch);
                take(port, 1, 0);
            }
            Port::Sequencer => {}
        }
        slot.pace(machine, op, cycle, held);
        slot.course.issued(Issue {
            op: step.op,
            cycle,
            stall: (cycle.saturating_sub(after), why.1),
            busy,
            simd: self.number,
        });
    }
}

/// The cycles until the next vector instruction can issue, and the next of several passes.
fn vector_issue(machine: &Machine, op: &Op, repeats: u64) -> (u64, u64) {
    // Longer operations wait in the queue, and not at issue.
    let passes =
        u64::from(op.passes).min(machine[MultiplyPasses].max(machine[TranscendentalPasses]));
    match op.pipe {
        Pipe::Matrix => (1, 1),
        Pipe::Transcendental if machine[TranscendentalLatency] > 1 => {
            (passes * (repeats - 1) + 1, passes * repeats)
        }
        _ => (passes * repeats, passes * repeats),
    }
}

fn branch(machine: &Machine, op: &Op, step: Step) -> u64 {
    let is_far =
        op.target.is_none_or(|to| u64::from(to.abs_diff(op.offset)) > machine[BranchReach]);
    if step.is_taken {
        machine[BranchTaken] + if is_far { machine[BranchRefill] } else { 0 }
    } else {
        machine[BranchNotTaken]
    }
}
