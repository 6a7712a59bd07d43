//! One SIMD: sends the instructions of its waves to their pipes.

use quadwave_isa::Pipe;

use crate::arbiter::Arbiter;
use crate::cache::AccessCost;
use crate::control::Control;
use crate::instr::{InstrTiming, Instrs};
use crate::machine::Machine;
use crate::memory::MemoryPaths;
use crate::param::Param::*;
use crate::pipes::{Queue, ScalarPipe, VectorPipe};
use crate::port::Port;
use crate::ready_time::{Cause, ReadyTime};
use crate::scoreboard::ScoreboardEntry;
use crate::slot::WaveSlot;
use crate::stream::{InstrStream, Issue};

/// Why a SIMD stopped issuing.
pub(crate) enum Pause {
    /// Another SIMD may have to issue first.
    Turn,
    /// The wave in this slot signalled a barrier, or waits at one.
    Barrier(usize),
    /// The wave in this slot has reached the end of its path.
    End(usize),
}

#[derive(Clone)]
pub(crate) struct Simd<C> {
    number: usize,
    /// The resident waves, oldest first.
    pub slots: Vec<WaveSlot<C>>,
    arbiter: Arbiter,
    pipes: Pipes,
}

#[derive(Clone, Default)]
struct Pipes {
    vector: VectorPipe,
    scalar: ScalarPipe,
    memory: Queue,
}

impl<C: InstrStream> Simd<C> {
    pub(crate) fn new(number: usize) -> Self {
        Self { number, slots: Vec::new(), arbiter: Arbiter::default(), pipes: Pipes::default() }
    }

    /// The cycle of its next issue.
    pub(crate) fn next(&self) -> u64 {
        self.arbiter.next.0
    }

    /// Chooses the next wave afresh. Call it after any change to `slots`.
    pub(crate) fn arbitrate(&mut self, instrs: &Instrs) {
        let requests =
            self.slots.iter().map(|slot| slot.request(instrs[slot.step.instr as usize].port));
        self.arbiter.requests.clear();
        self.arbiter.requests.extend(requests);
        self.arbiter.search();
    }

    /// Issues the next instruction. With `may_run_ahead`, goes on issuing for as long as the
    /// instructions use nothing that other SIMDs share.
    pub(crate) fn run(
        &mut self,
        (machine, instrs): (&Machine, &Instrs),
        paths: &mut MemoryPaths,
        log: &mut C::Log,
        may_run_ahead: bool,
    ) -> Pause {
        let Self { number, slots, arbiter, pipes } = self;
        loop {
            let (cycle, index) = arbiter.next;
            let slot = &mut slots[index];
            let (instr, after) = (&instrs[slot.step.instr as usize], slot.after);
            let why = slot.bound.later(arbiter.ports[instr.port as usize]).cause();
            let (busy, held) = pipes.take(machine, instr, slot, (cycle, &mut arbiter.ports), paths);
            slot.note_issue(machine, instr, cycle, held);
            let stall = (cycle.saturating_sub(after), why);
            let issue =
                Issue { instr: slot.step.instr as usize, cycle, stall, busy, simd: *number };
            slot.stream.issued(log, issue);

            let Some(next) = slot.advance((machine, instrs), *number, log) else {
                return Pause::End(index);
            };
            arbiter.go_on(slot.request(next.port));
            if instr.port == Port::Barrier || slot.awaits_barrier {
                return Pause::Barrier(index);
            }
            if !(may_run_ahead && arbiter.requests[arbiter.next.1].port.is_private()) {
                return Pause::Turn;
            }
        }
    }
}

impl Pipes {
    /// Sends an instruction that issues in `cycle` to its pipe. Returns for how many cycles it
    /// occupies the pipe, and when its wave may issue again.
    #[inline(always)]
    fn take<C: InstrStream>(
        &mut self,
        machine: &Machine,
        instr: &InstrTiming,
        slot: &mut WaveSlot<C>,
        (cycle, ports): (u64, &mut [ReadyTime]),
        paths: &mut MemoryPaths,
    ) -> (u64, ReadyTime) {
        let mut occupy = |port: Port, cycles: u64, room: u64| {
            let free = ReadyTime::new(cycle + cycles, Cause::OtherWave)
                .later(ReadyTime::new(room, Cause::Queue));
            ports[port as usize] = ports[port as usize].later(free);
        };
        let (half, mut busy, mut held) =
            (usize::from(slot.step.has_empty_half), 1, ReadyTime::default());
        match instr.port {
            Port::Vector | Port::Slow => {
                let (timing, is_first) =
                    (&instr.vector_timing[half], !std::mem::replace(&mut slot.has_begun, true));
                let start = self.vector.run(
                    machine,
                    (instr, timing),
                    (slot.age, cycle),
                    is_first,
                    &mut slot.scoreboard,
                );
                slot.ran_vector(machine, instr, cycle, timing, start + timing.ready);
                occupy(Port::Vector, timing.next_issue, self.vector.queue.room());
                occupy(Port::Slow, timing.next_slow_issue, self.vector.queue.room());
                (busy, held) =
                    (timing.passes, ReadyTime::new(cycle + timing.next_issue, Cause::Issue));
                if instr.pipe == Pipe::Matrix {
                    held.raise(slot.ran_matrix(machine, start + timing.last), Cause::Queue);
                }
            }
            Port::Scalar => {
                let executed = self.scalar.run(machine, instr, cycle, &mut slot.scoreboard);
                if instr.pipe == Pipe::Scalar {
                    slot.ran_scalar(machine, instr, cycle, executed);
                } else {
                    let latency = machine[ScalarCache].max(slot.stream.cost().latency.into());
                    slot.add_in_flight(instr, cycle + latency);
                }
                occupy(Port::Scalar, 1, self.scalar.queue.room());
            }
            Port::Branch => {
                held = ReadyTime::new(
                    cycle + branch(machine, instr, slot.step.is_taken),
                    Cause::Branch,
                );
                occupy(Port::Branch, 1, 0);
            }
            Port::Memory if instr.pipe == Pipe::LdsDirect => {
                slot.add_in_flight(instr, cycle + machine[ParameterLatency]);
                occupy(Port::Memory, 1, 0);
            }
            Port::Memory => {
                let cost = if instr.accesses_memory() {
                    slot.stream.cost()
                } else {
                    AccessCost::default()
                };
                let halves = instr.repeats[half].into();
                let transfer = paths.run(machine, instr, (slot.age, cycle, halves), cost);
                slot.scoreboard[ScoreboardEntry::MEMORY_SOURCES] =
                    transfer.read + machine[BusRelease];
                (slot.last_memory, busy) = (instr.pipe, transfer.busy);
                slot.add_in_flight(instr, transfer.end);
                self.memory.enter(machine[MemoryQueue], transfer.start + machine[MemoryRelease]);
                occupy(Port::Memory, halves, self.memory.room());
            }
            Port::Barrier => {
                (slot.signals, slot.awaits_barrier) =
                    (slot.signals + 1, instr.control == Control::Barrier);
                occupy(Port::Barrier, machine[BarrierInterval], 0);
            }
            Port::Sequencer => {}
        }
        (busy, held)
    }
}

/// The cycles from a branch's issue to that of the next instruction.
fn branch(machine: &Machine, instr: &InstrTiming, is_taken: bool) -> u64 {
    let is_far =
        instr.target.is_none_or(|to| u64::from(to.abs_diff(instr.offset)) > machine[BranchReach]);
    if is_taken {
        machine[BranchTaken] + if is_far { machine[BranchRefill] } else { 0 }
    } else {
        machine[BranchNotTaken]
    }
}
