//! One wave on a SIMD: what it has in flight, and when that lets its next instruction issue.

use std::collections::VecDeque;

use quadwave_isa::{Counter, Dependency, Pipe};

use crate::Param::*;
use crate::arbiter::{IssueRequest, NEVER, Port};
use crate::instr::Control;
use crate::scoreboard::{Scoreboard, ScoreboardEntry};
use crate::stream::ReadyTime;
use crate::vector_timing::VectorTiming;
use crate::{Cause, InstrStream, InstrTiming, Instrs, Issue, Machine, StreamInstr};

/// The cycles in which the latest things of one kind are done, newest first.
#[derive(Clone, Copy, Default)]
struct RecentCycles<const N: usize = 4>([u64; N], usize)
where
    [u64; N]: Default;

impl<const N: usize> RecentCycles<N>
where
    [u64; N]: Default,
{
    fn push(&mut self, cycle: u64) {
        self.1 = (self.1 + N - 1) % N;
        self.0[self.1] = cycle;
    }

    fn back(&self, newer: u8) -> u64 {
        self.0[(self.1 + usize::from(newer)) % N]
    }
}

/// The parts of a slot that are used again, for one wave after another.
#[derive(Clone, Default)]
pub(crate) struct Storage {
    scoreboard: Scoreboard,
    counters: [VecDeque<ReadyTime>; Counter::ALL.len()],
}

#[derive(Clone)]
pub(crate) struct WaveSlot<C> {
    pub stream: C,
    /// Lower is older, and goes first.
    pub age: u64,
    pub group: u64,
    pub step: StreamInstr,
    /// What the wave itself allows for `step`.
    pub bound: ReadyTime,
    pub scoreboard: Scoreboard,
    /// The cycle after its last issue, and the earliest for the next.
    pub after: u64,
    /// For `s_delay_alu`.
    vectors: RecentCycles,
    transcendentals: RecentCycles,
    last_scalar: u64,
    /// The second dependency of an `s_delay_alu`, and the instructions until it applies.
    delayed: Option<(u8, Dependency)>,
    products: RecentCycles<16>,
    vector_results: RecentCycles<16>,
    /// For each counter, when each operation in flight ends, and its kind.
    counters: [VecDeque<ReadyTime>; Counter::ALL.len()],
    /// The pipe of its last memory instruction. A change waits until the registers are read.
    pub last_memory: Pipe,
    pub signals: u64,
    /// It has issued a barrier, or comes to a wait for one.
    pub awaits_barrier: bool,
    /// It has issued a vector instruction.
    pub has_begun: bool,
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
        }
    }

    /// Gives back the course, and storage that is blank if the wave wrote only these places.
    pub(crate) fn vacate(self, written: &[ScoreboardEntry]) -> (C, Storage) {
        let Self { stream, mut scoreboard, mut counters, .. } = self;
        written.iter().for_each(|&place| scoreboard[place] = 0);
        counters.iter_mut().for_each(VecDeque::clear);
        (stream, Storage { scoreboard, counters })
    }

    /// Goes on to the next instruction that takes a cycle, if the path has one.
    #[inline(always)]
    pub(crate) fn advance<'a>(
        &mut self,
        (machine, instrs): (&Machine, &'a Instrs),
        simd: usize,
        log: &mut C::Log,
    ) -> Option<&'a InstrTiming> {
        loop {
            self.step = self.stream.next()?;
            let instr = &instrs[self.step.instr as usize];
            let mut bound = self.bound;
            instr.interlocks.each(|interlock| {
                bound = bound.later(interlock.bound.from(self.scoreboard[interlock.place]))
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

    /// What the arbiter needs to know, once it has come to an instruction for this port.
    #[inline(always)]
    pub(crate) fn request(&self, port: Port) -> IssueRequest {
        match self.stream.known() {
            Some(cycle) => (cycle, Port::Sequencer),
            None => (if self.awaits_barrier { NEVER } else { self.bound.cycle() }, port),
        }
    }

    /// Waits for the instruction's holds, which end at `held`, and for everything else.
    #[inline(never)]
    fn wait(&mut self, machine: &Machine, instr: &InstrTiming, held: ReadyTime) {
        if instr.control == Control::Folded {
            // It is decoded beside an instruction that goes to a pipe, and else takes the cycle after.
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

    /// Notes an issue that keeps the wave until that bound.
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

    /// The last wave of its group came to the barrier in this cycle.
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
        vector_timing: &VectorTiming,
        ready: u64,
    ) {
        let soonest = issue + vector_timing.delay;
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

    /// Returns the cycle from which it has few enough matrix products in flight to go on.
    pub(crate) fn ran_matrix(&mut self, machine: &Machine, last_pass: u64) -> u64 {
        self.products.push(last_pass + machine[MatrixRelease]);
        self.products.back(machine[MatrixQueue] as u8 - 1)
    }

    /// An operation that its counters count ends then.
    pub(crate) fn count(&mut self, instr: &InstrTiming, end: u64) {
        // One counter serves several kinds: `lgkmcnt` has scalar loads, and `expcnt` LDS loads.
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

    /// When everything that it began is over.
    pub(crate) fn end(&self) -> u64 {
        self.counters
            .iter()
            .flatten()
            .map(|end| end.cycle())
            .fold(self.after.max(self.vector_results.back(0)), u64::max)
    }
}
