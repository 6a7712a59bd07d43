//! One SIMD: sends the instructions of its waves to their pipes.

use quadwave_isa::Pipe;

use crate::arbiter::{Arbiter, NEVER};
use crate::bus::Bus;
use crate::control::Control;
use crate::instr::InstrTiming;
use crate::machine::Machine;
use crate::memory::hierarchy::{Hierarchy, Level};
use crate::model::Model;
use crate::param::Param::*;
use crate::pipes::{Queue, ScalarPipe, VectorPipe};
use crate::port::Port;
use crate::ready_time::{Cause, ReadyTime};
use crate::scoreboard::ScoreboardEntry;
use crate::slot::WaveSlot;
use crate::stream::{Access, InstrStream, Issue};

/// Why a SIMD stopped issuing.
pub(crate) enum Pause {
    /// Another SIMD may have to issue first.
    Turn,
    /// The wave in this slot signalled a barrier, or waits at one.
    Barrier(usize),
    /// The wave in this slot has reached the end of its path.
    End(usize),
}

/// The cycles before which a SIMD may issue without waiting for the others.
#[derive(Clone, Copy)]
pub(crate) struct Horizon {
    /// For instructions that use what the SIMDs share.
    pub shared: u64,
    /// For the rest.
    pub private: u64,
}

/// What lies outside a SIMD: its compute unit's bus, and the caches.
type Outside<'a> = (&'a mut Bus, &'a mut Hierarchy);

pub(crate) struct Simd<C> {
    /// Its number in the work-group processor, and that of its compute unit.
    number: usize,
    pub unit: usize,
    /// The age of the last wave that it got.
    pub launched: u64,
    /// The resident waves, oldest first.
    pub slots: Vec<WaveSlot<C>>,
    arbiter: Arbiter,
    pipes: Pipes,
}

#[derive(Default)]
struct Pipes {
    vector: VectorPipe,
    scalar: ScalarPipe,
    memory: Queue,
    /// The signals that are on their way to the barriers.
    arrivals: Queue,
}

impl<C: InstrStream> Simd<C> {
    pub(crate) fn new(number: usize, unit: usize) -> Self {
        let (slots, arbiter, pipes) = Default::default();
        Self { number, unit, launched: 0, slots, arbiter, pipes }
    }

    /// The cycle of its next issue.
    pub(crate) fn next(&self) -> u64 {
        self.arbiter.next.0
    }

    /// Adds a wave, which is at its first instruction.
    pub(crate) fn add(&mut self, model: &Model, slot: WaveSlot<C>) {
        self.slots.push(slot);
        self.arbitrate(model);
    }

    /// Chooses the next wave afresh. Call it after any change to `slots`.
    pub(crate) fn arbitrate(&mut self, model: &Model) {
        let request =
            |slot: &WaveSlot<C>| slot.request(model.instrs[slot.step.instr as usize].port);
        self.arbiter.requests.clear();
        self.arbiter.requests.extend(self.slots.iter().map(request));
        self.arbiter.search();
    }

    /// Does for the wave in a slot what [`run`](Self::run) does on reaching an instruction.
    pub(crate) fn prepare(&mut self, model: &Model, outside: Outside, index: usize) {
        self.pipes.prepare(model, outside, &mut self.slots[index], &self.arbiter);
    }

    /// Issues the next instruction, and those that follow it before the horizon.
    pub(crate) fn run(
        &mut self,
        model: &Model,
        (bus, caches): Outside,
        log: &mut C::Log,
        horizon: Horizon,
    ) -> Pause {
        let (Self { number, slots, arbiter, pipes, .. }, machine) = (self, model.machine);
        loop {
            let (cycle, index) = arbiter.next;
            let slot = &mut slots[index];
            let (instr, after) = (&model.instrs[slot.step.instr as usize], slot.after);
            let why = slot.bound.later(arbiter.ports[instr.port as usize]).cause();
            let (busy, held) =
                pipes.take(machine, instr, slot, (cycle, &mut arbiter.ports), (bus, caches));
            slot.note_issue(machine, instr, cycle, held);
            let stall = (cycle.saturating_sub(after), why);
            let issue =
                Issue { instr: slot.step.instr as usize, cycle, stall, busy, simd: *number };
            slot.stream.issued(log, issue);

            let Some(next) = slot.advance(model, *number, log) else {
                return Pause::End(index);
            };
            if next.port == Port::Memory || !slot.fetched.contains(&slot.step.instr) {
                pipes.prepare(model, (bus, caches), slot, arbiter);
            }
            arbiter.go_on(slot.request(next.port));
            if instr.port == Port::Barrier || slot.awaits_barrier {
                return Pause::Barrier(index);
            }
            let (cycle, index) = arbiter.next;
            if cycle >= horizon.shared
                && (cycle >= horizon.private || !arbiter.requests[index].port.is_private())
            {
                return Pause::Turn;
            }
        }
    }
}

impl Pipes {
    /// Fetches the instruction that a wave has reached. If it will use the bus, reserves its banks
    /// now, since it takes them even from vector instructions that issue before it.
    #[inline(never)]
    fn prepare<C: InstrStream>(
        &mut self,
        model: &Model,
        (bus, caches): Outside,
        slot: &mut WaveSlot<C>,
        arbiter: &Arbiter,
    ) {
        let instr = &model.instrs[slot.step.instr as usize];
        if !slot.fetched.contains(&slot.step.instr) {
            let request = bus.request(slot.after, slot.after);
            let (arrival, fetched) = model.blocks.fetch(caches, request, slot.step.instr);
            slot.fetched = fetched;
            slot.bound.raise(arrival, Cause::Fetch);
        }
        let issue =
            slot.request(instr.port).cycle.max(arbiter.ports[Port::Memory as usize].cycle());
        if instr.uses_bus() && model.machine[BusBank] != 0 && issue < NEVER {
            self.vector
                .banks
                .reserve(&instr.registers.vector_reads, issue + model.machine[BusBank]);
        }
    }

    /// Sends an instruction that issues in `cycle` to its pipe. Returns for how many cycles it
    /// occupies the pipe, and when its wave may issue again.
    #[inline(always)]
    fn take<C: InstrStream>(
        &mut self,
        machine: &Machine,
        instr: &InstrTiming,
        slot: &mut WaveSlot<C>,
        (cycle, ports): (u64, &mut [ReadyTime]),
        (bus, caches): Outside,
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
                occupy(
                    Port::Slow,
                    timing.next_slow_issue,
                    self.vector.queue.room().max(self.vector.slow.room()),
                );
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
                    let (request, lines) = (bus.request(cycle, cycle), slot.stream.access().lines);
                    let ends =
                        lines.iter().map(|&line| caches.read(Level::Scalar, request, line).0);
                    let end = ends.fold(cycle + machine[ScalarCache], u64::max);
                    slot.add_in_flight(instr, end);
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
                busy = 1 + u64::from(!slot.step.has_empty_half);
                let read = bus.read_parameters(cycle, busy);
                slot.add_in_flight(instr, read + machine[ParameterLatency]);
                occupy(Port::Memory, 1, 0);
            }
            Port::Memory => {
                let access =
                    if instr.accesses_memory() { slot.stream.access() } else { Access::default() };
                let halves = instr.repeats[half].into();
                let transfer = bus.run((machine, caches), instr, (cycle, halves), access);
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
                self.arrivals.enter(machine[BarrierQueue], cycle + machine[BarrierRelease]);
                occupy(Port::Barrier, machine[BarrierInterval], self.arrivals.room());
            }
            Port::Sequencer => {
                if let Control::Priority(priority) = instr.control {
                    slot.priority = priority;
                }
            }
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
