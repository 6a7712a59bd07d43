//! One wave on a SIMD: what it has in flight, and when that lets its next instruction issue.

use std::collections::VecDeque;
use std::ops::Range;

use quadwave_isa::{Counter, Dependency, Pipe};

use crate::arbiter::{IssueRequest, NEVER};
use crate::control::Control;
use crate::instr::InstrTiming;
use crate::machine::Machine;
use crate::model::Model;
use crate::param::Param::*;
use crate::port::Port;
use crate::ready_time::{Cause, ReadyTime};
use crate::scoreboard::{Scoreboard, ScoreboardEntry};
use crate::stream::{InstrStream, Issue, StreamInstr};
use crate::vector_timing::VectorTiming;

/// A ring of the cycles of the last `N` events of one kind.
#[derive(Clone, Copy, Default)]
struct RecentCycles<const N: usize = 4>
where
    [u64; N]: Default,
{
    cycles: [u64; N],
    newest: usize,
}

impl<const N: usize> RecentCycles<N>
where
    [u64; N]: Default,
{
    fn push(&mut self, cycle: u64) {
        self.newest = (self.newest + N - 1) % N;
        self.cycles[self.newest] = cycle;
    }

    /// The cycle of the event that has `newer` events after it. 0 gives the newest.
    fn back(&self, newer: u8) -> u64 {
        self.cycles[(self.newest + usize::from(newer)) % N]
    }
}

/// The allocations of a slot, which are reused for one wave after another.
#[derive(Clone, Default)]
pub(crate) struct Storage {
    scoreboard: Scoreboard,
    counters: [VecDeque<ReadyTime>; Counter::ALL.len()],
}

pub(crate) struct WaveSlot<C> {
    pub stream: C,
    /// Lower is older, and goes first.
    pub age: u64,
    pub group: u64,
    /// The instruction that the wave issues next.
    pub step: StreamInstr,
    /// The earliest issue of `step`, as far as the wave's own dependencies go.
    pub bound: ReadyTime,
    pub scoreboard: Scoreboard,
    /// One issue interval after the wave's last issue. A stall is counted from here.
    pub after: u64,
    /// When an `s_delay_alu` that names each recent VALU instruction lets the wave go on.
    vectors: RecentCycles,
    /// As `vectors`, for transcendental instructions.
    transcendentals: RecentCycles,
    /// The cycle in which the last SALU instruction issued.
    last_scalar: u64,
    /// How many instructions remain until the second dependency of an `s_delay_alu` applies, and
    /// that dependency.
    delayed: Option<(u8, Dependency)>,
    /// When each recent matrix instruction stops counting as in flight.
    products: RecentCycles<16>,
    /// When each recent VALU result is written, for `va_vdst`.
    vector_results: RecentCycles<16>,
    /// For each wait counter, when each operation in flight ends, oldest first.
    counters: [VecDeque<ReadyTime>; Counter::ALL.len()],
    /// The pipe of the last instruction that used the bus. One for another pipe waits until that
    /// has read its VGPRs.
    pub last_memory: Pipe,
    /// How many barriers the wave has signalled.
    pub signals: u64,
    /// The wave has issued `s_barrier` or reached `s_barrier_wait`, and has not been released.
    pub awaits_barrier: bool,
    /// The wave has issued a vector instruction.
    pub has_begun: bool,
    /// The instructions that it can reach without a fetch, by index.
    pub fetched: Range<u32>,
    /// As `s_setprio` set it.
    pub priority: u8,
}

impl<C: InstrStream> WaveSlot<C> {
    pub(crate) fn new(
        stream: C,
        age: u64,
        group: u64,
        start: u64,
        Storage { scoreboard, counters }: Storage,
    ) -> Self {
        Self {
            stream,
            age,
            group,
            step: StreamInstr::default(),
            bound: ReadyTime::new(start, Cause::Issue),
            scoreboard,
            after: start,
            vectors: RecentCycles::default(),
            transcendentals: RecentCycles::default(),
            last_scalar: 0,
            delayed: None,
            products: RecentCycles::default(),
            vector_results: RecentCycles::default(),
            counters,
            last_memory: Pipe::Lds,
            signals: 0,
            awaits_barrier: false,
            has_begun: false,
            fetched: 0..0,
            priority: 0,
        }
    }

    /// Returns the stream, and storage for the next wave. `written` lists the scoreboard entries to
    /// clear.
    pub(crate) fn vacate(self, written: &[ScoreboardEntry]) -> (C, Storage) {
        let Self { stream, mut scoreboard, mut counters, .. } = self;
        written.iter().for_each(|&entry| scoreboard[entry] = 0);
        counters.iter_mut().for_each(VecDeque::clear);
        (stream, Storage { scoreboard, counters })
    }

    /// Moves to the next instruction that takes a cycle of its own, and works out when it may
    /// issue. `None` at the end of the path.
    #[inline(always)]
    pub(crate) fn advance<'a>(
        &mut self,
        &Model { machine, instrs, .. }: &Model<'a>,
        simd: usize,
        log: &mut C::Log,
    ) -> Option<&'a InstrTiming> {
        loop {
            self.step = self.stream.next()?;
            let instr = &instrs[self.step.instr as usize];
            let mut bound = self.bound;
            instr.interlocks.each(|interlock| {
                bound = bound.later(interlock.bound.from(self.scoreboard[interlock.entry]))
            });
            if instr.is_simple && self.delayed.is_none() {
                self.bound = bound;
                return Some(instr);
            }
            self.wait(machine, instr, bound);
            if instr.control != Control::Folded {
                return Some(instr);
            }
            let (instr, stall) = (self.step.instr as usize, (0, Cause::Issue));
            self.stream.issued(log, Issue { instr, cycle: self.after, stall, busy: 0, simd });
        }
    }

    /// The request to the arbiter for the next instruction, which needs `port`.
    #[inline(always)]
    pub(crate) fn request(&self, port: Port) -> IssueRequest {
        let (cycle, port) = match self.stream.known() {
            Some(cycle) => (cycle, Port::Sequencer),
            None => (if self.awaits_barrier { NEVER } else { self.bound.cycle() }, port),
        };
        IssueRequest { cycle, port, priority: self.priority }
    }

    /// Raises `bound` to `held`, when the instruction's interlocks end, and past any delay, counter
    /// wait or idle time.
    #[inline(never)]
    fn wait(&mut self, machine: &Machine, instr: &InstrTiming, held: ReadyTime) {
        if instr.control == Control::Folded {
            // It is free if it follows an instruction that went to a pipe, or if the wave is
            // stalled anyway. Otherwise it costs one cycle.
            if self.scoreboard[ScoreboardEntry::CONTROL] <= self.after
                && !self.bound.is_after(self.after)
            {
                self.bound.raise(self.after + 1, Cause::Dependency);
            }
            if let Some(delay) = instr.delay {
                self.delay(machine, delay.first);
                self.delayed = Some((delay.skip, delay.second));
            }
        } else {
            match self.delayed.take() {
                Some((0, dependency)) => self.delay(machine, dependency),
                later => self.delayed = later.map(|(skip, dependency)| (skip - 1, dependency)),
            }
        }
        self.bound = self.bound.later(held);
        for wait in &instr.waits {
            let pending = &mut self.counters[wait.counter as usize];
            while pending.len() > wait.count.into() {
                self.bound = self.bound.later(pending.pop_front().unwrap_or_default());
            }
        }
        if let Some(left) = instr.results_left {
            self.bound.raise(self.vector_results.back(left), Cause::VectorResult);
        }
        if instr.uses_bus() && instr.pipe != self.last_memory {
            self.bound.raise(self.scoreboard[ScoreboardEntry::MEMORY_SOURCES] + 1, Cause::Source);
        }
        if let Control::Idle(cycles) = instr.control {
            self.bound.raise(self.scoreboard[ScoreboardEntry::MEMORY_SOURCES], Cause::Source);
            let end = self.bound.cycle() + u64::from(cycles) * machine[IssueInterval];
            self.bound.raise(end, Cause::Idle);
        }
        self.awaits_barrier |= instr.control == Control::BarrierWait;
    }

    fn delay(&mut self, machine: &Machine, dependency: Dependency) {
        let cycle = match dependency {
            Dependency::None => 0,
            Dependency::Valu(back) => self.vectors.back(back - 1),
            Dependency::Transcendental(back) => self.transcendentals.back(back - 1),
            Dependency::FmaAccumulate => self.after + machine[IssueInterval],
            Dependency::SaluCycles(cycles) => self.last_scalar + 1 + u64::from(cycles),
        };
        self.bound.raise(cycle, Cause::Dependency);
    }

    /// Records an issue in `cycle`, after which the wave cannot issue again until `held`.
    #[inline(always)]
    pub(crate) fn note_issue(
        &mut self,
        machine: &Machine,
        instr: &InstrTiming,
        cycle: u64,
        held: ReadyTime,
    ) {
        self.after = cycle + machine[IssueInterval];
        self.bound = ReadyTime::new(self.after, Cause::Issue).later(held);
        self.scoreboard[instr.delays_control] = cycle + machine[ControlDelay];
    }

    /// Releases the wave from a barrier at which the last wave of its workgroup arrived in `cycle`.
    pub(crate) fn release(&mut self, machine: &Machine, cycle: u64) {
        self.awaits_barrier = false;
        self.bound.raise(cycle + machine[Barrier].saturating_sub(1), Cause::Barrier);
    }

    #[inline(always)]
    pub(crate) fn ran_scalar(
        &mut self,
        machine: &Machine,
        instr: &InstrTiming,
        issue: u64,
        executed: u64,
    ) {
        self.last_scalar = issue;
        self.scoreboard[instr.counted] = executed + machine[ScalarRetire];
    }

    #[inline(always)]
    pub(crate) fn ran_vector(
        &mut self,
        machine: &Machine,
        instr: &InstrTiming,
        issue: u64,
        timing: &VectorTiming,
        ready: u64,
    ) {
        let soonest = issue + timing.delay;
        match instr.pipe {
            Pipe::Transcendental => self.transcendentals.push(soonest),
            _ => self.vectors.push(soonest.max(ready.saturating_sub(machine[DelayLead]))),
        }
        let retired =
            self.scoreboard[ScoreboardEntry::VECTOR_RESULTS].max(ready + machine[VectorRetire]);
        self.vector_results.push(retired);
        self.scoreboard[ScoreboardEntry::VECTOR_RESULTS] = retired;
        self.scoreboard[instr.counted] = issue + machine[ScalarSource];
    }

    /// Records a matrix instruction. Returns the cycle from which the wave has few enough of them
    /// in flight to issue again.
    pub(crate) fn ran_matrix(&mut self, machine: &Machine, last_pass: u64) -> u64 {
        self.products.push(last_pass + machine[MatrixRelease]);
        self.products.back(machine[MatrixQueue] as u8 - 1)
    }

    /// Records that `instr` decrements its wait counters (such as `vmcnt`) at cycle `end`.
    pub(crate) fn add_in_flight(&mut self, instr: &InstrTiming, end: u64) {
        // The cause comes from the pipe, since a counter serves several: `lgkmcnt` also counts
        // scalar loads, and `expcnt` parameter loads.
        let cause = match instr.pipe {
            Pipe::Lds | Pipe::LdsDirect => Cause::Lds,
            Pipe::Export => Cause::Export,
            _ => Cause::Memory,
        };
        for &counter in &instr.counters {
            let pending = &mut self.counters[counter as usize];
            if pending.len() > 64 {
                pending.pop_front();
            }
            pending.push_back(ReadyTime::new(end, cause));
        }
    }

    /// The cycle in which everything that the wave has issued is finished.
    pub(crate) fn end(&self) -> u64 {
        self.counters
            .iter()
            .flatten()
            .map(|end| end.cycle())
            .fold(self.after.max(self.vector_results.back(0)), u64::max)
    }
}
