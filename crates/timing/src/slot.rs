//! One wave on a SIMD: what it has in flight, and when that lets its next instruction issue.

use std::collections::VecDeque;

use quadwave_isa::{Counter, Depctr, Dependency, Pipe, slot};

use crate::Figure::*;
use crate::op::Control;
use crate::pipes::{Execution, Scoreboard};
use crate::{Cost, Machine, Op, Ops};

/// One instruction of a wave's path.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    /// Its index in the program.
    pub op: usize,
    /// One half of a wave64 has no lane on.
    pub has_empty_half: bool,
    /// It is a branch that is taken.
    pub is_taken: bool,
    /// What the caches make of its access.
    pub cost: Cost,
    /// The cycle in which it is known to have issued.
    pub known: Option<u64>,
}

/// Why an instruction issued later than straight after the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    /// The passes of the instruction before, or the pace of issue.
    #[default]
    Issue,
    /// Another wave had the pipe.
    OtherWave,
    /// The pipe's queue was full.
    Queue,
    /// `s_delay_alu`, or an operand that was not ready.
    Dependency,
    /// The wave's vector results were not yet written.
    VectorResult,
    /// The wave's scalar results were not yet written.
    ScalarResult,
    /// An earlier instruction had not yet read its registers.
    Source,
    /// A branch.
    Branch,
    /// `s_nop` or `s_sleep`.
    Idle,
    /// A counter of loads, samples or stores.
    Memory,
    /// The counter of LDS, which also counts scalar loads before gfx12.
    Lds,
    /// The counter of exports and parameter loads.
    Export,
    /// The rest of the workgroup.
    Barrier,
}

impl Cause {
    /// Every cause, in the order of `cause as usize`.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

/// When a step issued.
#[derive(Clone, Copy, Debug)]
pub struct Issue {
    /// Its index in the program.
    pub op: usize,
    /// The cycle.
    pub cycle: u64,
    /// The cycles that the wave waited for it, and the chief cause.
    pub stall: (u64, Cause),
    /// The cycles that it takes of its pipe.
    pub busy: u64,
    /// The SIMD of the compute unit.
    pub simd: usize,
}

/// A wave's path.
pub(crate) trait Course {
    /// The next instruction, if there is one.
    fn next(&mut self) -> Option<Step>;

    /// The step that [`next`](Self::next) gave last has issued.
    fn issued(&mut self, issue: Issue);
}

/// The cycle from which something may happen, and what decided it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bound(pub u64, pub Cause);

impl Bound {
    #[inline(always)]
    pub(crate) fn raise(&mut self, cycle: u64, cause: Cause) {
        *self = std::hint::select_unpredictable(cycle > self.0, Self(cycle, cause), *self);
    }
}

/// The cycles in which the latest things of one kind are done, newest first.
#[derive(Clone, Copy, Default)]
struct Latest<const N: usize = 4>([u64; N], usize)
where
    [u64; N]: Default;

impl<const N: usize> Latest<N>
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
pub(crate) struct Storage {
    board: Scoreboard,
    counters: [VecDeque<u64>; Counter::ALL.len()],
}

impl Storage {
    /// How many VGPRs and scalar slots a program reaches.
    pub(crate) fn size_for(ops: &Ops) -> [usize; 2] {
        ops.iter().map(Op::reach).fold([0; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])])
    }
    pub(crate) fn new([vectors, scalars]: [usize; 2]) -> Self {
        Self { board: Scoreboard::new(vectors, scalars), counters: Default::default() }
    }
}

pub(crate) struct Slot<C> {
    pub course: C,
    /// Lower is older, and goes first.
    pub age: u64,
    pub group: u64,
    pub step: Step,
    /// What the wave itself allows for `step`.
    pub bound: Bound,
    pub board: Scoreboard,
    /// The cycle after its last issue, and the earliest for the next.
    pub after: u64,
    pace: Bound,
    /// The earliest for an instruction that the sequencer runs itself.
    control: u64,
    /// For `s_delay_alu`.
    vectors: Latest,
    transcendentals: Latest,
    last_scalar: u64,
    products: Latest<16>,
    /// The second dependency of an `s_delay_alu`, and the instructions until it applies.
    delayed: Option<(u8, Dependency)>,
    /// When what the dependency counters count is over.
    vector_results: Latest<16>,
    vector_masks: u64,
    vector_vcc: u64,
    vector_sources: u64,
    scalar_results: u64,
    pub memory_sources: u64,
    /// For each counter, when each operation in flight ends.
    counters: [VecDeque<u64>; Counter::ALL.len()],
    /// The pipe of its last memory instruction. A change waits until the registers are read.
    pub last_memory: Pipe,
    pub signals: u64,
    /// It has issued a barrier, or comes to a wait for one.
    pub awaits_barrier: bool,
}

impl<C: Course> Slot<C> {
    pub(crate) fn new(
        course: C,
        age: u64,
        group: u64,
        start: u64,
        Storage { board, counters }: Storage,
    ) -> Self {
        Self {
            course,
            age,
            group,
            step: Step::default(),
            bound: Bound::default(),
            board,
            after: start,
            pace: Bound(start, Cause::Issue),
            control: 0,
            vectors: Latest::default(),
            transcendentals: Latest::default(),
            last_scalar: 0,
            products: Latest::default(),
            delayed: None,
            vector_results: Latest::default(),
            vector_masks: 0,
            vector_vcc: 0,
            vector_sources: 0,
            scalar_results: 0,
            memory_sources: 0,
            counters,
            last_memory: Pipe::Lds,
            signals: 0,
            awaits_barrier: false,
        }
    }

    /// Gives back the course, and blank storage.
    pub(crate) fn vacate(self) -> (C, Storage) {
        let Self { course, mut board, mut counters, .. } = self;
        board.clear();
        counters.iter_mut().for_each(VecDeque::clear);
        (course, Storage { board, counters })
    }

    /// Goes on to the next instruction that takes a cycle. Returns `false` at the end of the path.
    #[inline(always)]
    pub(crate) fn advance(&mut self, machine: &Machine, ops: &Ops, simd: usize) -> bool {
        let mut bound = self.pace;
        while let Some(step) = self.course.next() {
            let op = &ops[step.op];
            if op.control != Control::Folded {
                self.bound = self.bound_of(machine, op, bound);
                self.awaits_barrier |= op.control == Control::BarrierWait;
                self.step = step;
                return true;
            }
            // It is decoded beside an instruction that goes to a pipe, and else takes the cycle after.
            if self.control <= self.after && bound.0 <= self.after {
                bound.raise(self.after + 1, Cause::Dependency);
            }
            if let Some(delay) = op.delay {
                bound.raise(self.delay(machine, delay.first), Cause::Dependency);
                self.delayed = Some((delay.skip, delay.second));
            }
            op.depctr.inspect(|it| self.wait_for_dependencies(it, &mut bound));
            self.course.issued(Issue {
                op: step.op,
                cycle: self.after,
                stall: (0, Cause::Issue),
                busy: 0,
                simd,
            });
        }
        // The path may go on later.
        self.pace = bound;
        false
    }

    fn delay(&self, machine: &Machine, dependency: Dependency) -> u64 {
        match dependency {
            Dependency::None => 0,
            Dependency::Valu(back) => self.vectors.back(back - 1),
            Dependency::Transcendental(back) => self.transcendentals.back(back - 1),
            Dependency::FmaAccumulate => self.after + machine[IssueInterval],
            Dependency::SaluCycles(cycles) => self.last_scalar + 1 + u64::from(cycles),
        }
    }

    fn wait_for_dependencies(&self, depctr: &Depctr, bound: &mut Bound) {
        let Depctr { va_vdst, va_sdst, va_ssrc, vm_vsrc, va_vcc, sa_sdst, .. } = *depctr;
        bound.raise(va_vdst.map_or(0, |left| self.vector_results.back(left)), Cause::VectorResult);
        bound.raise(va_sdst.map_or(0, |_| self.vector_masks), Cause::VectorResult);
        bound.raise(va_vcc.map_or(0, |_| self.vector_vcc), Cause::VectorResult);
        bound.raise(va_ssrc.map_or(0, |_| self.vector_sources), Cause::Source);
        bound.raise(vm_vsrc.map_or(0, |_| self.memory_sources), Cause::Source);
        bound.raise(sa_sdst.map_or(0, |_| self.scalar_results), Cause::ScalarResult);
    }

    #[inline(always)]
    fn bound_of(&mut self, machine: &Machine, op: &Op, mut bound: Bound) -> Bound {
        match self.delayed.take() {
            Some((0, dependency)) => {
                bound.raise(self.delay(machine, dependency), Cause::Dependency)
            }
            later => self.delayed = later.map(|(skip, dependency)| (skip - 1, dependency)),
        }
        for wait in &op.waits {
            let pending = &mut self.counters[wait.counter as usize];
            let over = pending.len().saturating_sub(wait.count.into());
            let cause = match wait.counter {
                Counter::Lds => Cause::Lds,
                Counter::Export => Cause::Export,
                _ => Cause::Memory,
            };
            bound.raise(pending.drain(..over).max().unwrap_or(0), cause);
        }
        op.depctr.inspect(|it| self.wait_for_dependencies(it, &mut bound));
        // The pipes are ordered against each other by counts, and not by registers.
        let uses_vcc = op.uses_vcc;
        match op.pipe {
            Pipe::Control | Pipe::Message => {
                bound.raise(self.control, Cause::Issue);
                if let Control::Idle(cycles) = op.control {
                    bound.raise(self.memory_sources, Cause::Source);
                    bound.raise(bound.0 + u64::from(cycles) * machine[IssueInterval], Cause::Idle);
                }
            }
            Pipe::Scalar | Pipe::ScalarMemory => {
                bound.raise(
                    self.vector_masks.max(if uses_vcc { self.vector_vcc } else { 0 }),
                    Cause::VectorResult,
                );
                bound.raise(self.vector_sources, Cause::Source);
                bound.raise(
                    if op.pipe == Pipe::Scalar { 0 } else { self.scalar_results },
                    Cause::ScalarResult,
                );
            }
            Pipe::Branch if op.scalar_reads.is_empty() => {}
            Pipe::Branch => {
                bound.raise(self.scalar_results + machine[BranchCondition], Cause::ScalarResult);
                let vector = if uses_vcc {
                    self.vector_vcc
                } else if op.scalar_reads.iter().any(|&it| it != crate::op::SCC) {
                    self.vector_masks
                } else {
                    0
                };
                bound.raise(vector, Cause::VectorResult);
            }
            _ if op.is_vector() => {
                bound.raise(self.memory_sources, Cause::Source);
                bound.raise(
                    if op.scalar_writes.is_empty() { 0 } else { self.scalar_results },
                    Cause::ScalarResult,
                );
                if machine[Interlocks] != 0 {
                    let ready =
                        op.vector_reads.iter().map(|it| self.board.vectors[usize::from(*it)]).max();
                    bound.raise(
                        ready
                            .unwrap_or(0)
                            .saturating_sub(machine[VectorDelay] + machine[VectorRead]),
                        Cause::Dependency,
                    );
                }
            }
            Pipe::LdsDirect => {}
            _ => {
                if op.pipe != self.last_memory {
                    bound.raise(self.memory_sources + 1, Cause::Source);
                }
                bound.raise(self.vector_results.back(0), Cause::VectorResult);
                bound.raise(
                    if op.scalar_reads.is_empty() { 0 } else { self.scalar_results },
                    Cause::ScalarResult,
                );
            }
        }
        bound
    }

    /// Notes an issue that keeps the wave for so many cycles.
    #[inline(always)]
    pub(crate) fn pace(
        &mut self,
        machine: &Machine,
        op: &Op,
        cycle: u64,
        (held, cause): (u64, Cause),
    ) {
        (self.after, self.pace) =
            (cycle + machine[IssueInterval], Bound(cycle + machine[IssueInterval], Cause::Issue));
        self.pace.raise(cycle + held, cause);
        if !matches!(op.pipe, Pipe::Control | Pipe::Message) || op.control == Control::Signal {
            self.control = cycle + machine[ControlDelay];
        }
    }

    /// The last wave of its group came to the barrier in this cycle.
    pub(crate) fn release(&mut self, machine: &Machine, cycle: u64) {
        self.awaits_barrier = false;
        self.bound.raise(cycle + machine[Barrier].saturating_sub(1), Cause::Barrier);
    }

    #[inline(always)]
    pub(crate) fn ran_scalar(&mut self, machine: &Machine, op: &Op, issue: u64, executed: u64) {
        self.last_scalar = issue;
        if !op.scalar_writes.is_empty() {
            self.scalar_results = executed + machine[ScalarRetire];
        }
    }

    #[inline(always)]
    pub(crate) fn ran_vector(
        &mut self,
        machine: &Machine,
        op: &Op,
        issue: u64,
        passes: u64,
        Execution { last, ready }: Execution,
    ) {
        match op.pipe {
            Pipe::Transcendental => {
                self.transcendentals.push(issue + machine[TranscendentalLatency])
            }
            _ => self.vectors.push(
                (issue + passes - 1 + machine[VectorLatency])
                    .max(ready.saturating_sub(machine[DelayLead])),
            ),
        }
        self.vector_results.push(self.vector_results.back(0).max(ready + machine[VectorRetire]));
        if !op.scalar_reads.is_empty() {
            self.vector_sources = issue + machine[ScalarSource];
        }
        for &written in &op.scalar_writes {
            *if written & !1 == slot::VCC {
                &mut self.vector_vcc
            } else {
                &mut self.vector_masks
            } = last + machine[MaskRetire];
        }
    }

    /// Returns the cycle from which it has few enough matrix products in flight to go on.
    pub(crate) fn ran_matrix(&mut self, machine: &Machine, last_pass: u64) -> u64 {
        self.products.push(last_pass + machine[MatrixRelease]);
        self.products.back(machine[MatrixQueue] as u8 - 1)
    }

    /// An operation that its counters count ends then.
    #[inline(always)]
    pub(crate) fn count(&mut self, op: &Op, end: u64) {
        for &counter in &op.counters {
            let pending = &mut self.counters[counter as usize];
            if pending.len() > 64 {
                pending.pop_front();
            }
            pending.push_back(end);
        }
    }

    /// When everything that it began is over.
    pub(crate) fn end(&self) -> u64 {
        self.counters
            .iter()
            .flatten()
            .copied()
            .fold(self.after.max(self.vector_results.back(0)), u64::max)
    }
}
