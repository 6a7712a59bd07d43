//! Follows the counters, to tell whether a result has been waited for.

use quadwave_isa::{Body, Counter, Generation, Instruction, Segment, Wait};
use quadwave_wave::{Effects, Space};

use crate::rule::{EXEC_BITS, RegisterSet, Rule};
use crate::{Problem, Register};

/// Operations of one order finish in the order of their issue.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Memory,
    Sampler,
    Lds,
    Parameter,
    Export,
    /// Scalar loads overtake each other.
    None,
}

/// What an instruction leaves unfinished.
#[derive(Clone, Copy)]
pub(crate) struct Issue {
    counter: Counter,
    order: Order,
    /// Results, or the operands of an export.
    registers: RegisterSet,
    is_flat: bool,
    /// It loads half of a register, and the other half stays usable.
    is_half: bool,
}

impl Issue {
    pub(crate) fn of(
        instruction: &Instruction,
        generation: Generation,
        reads: RegisterSet,
        writes: RegisterSet,
    ) -> Option<Self> {
        let (counter, name) =
            (*instruction.counters(generation).first()?, instruction.opcode.operation);
        let (order, registers) = match &instruction.body {
            Body::Export(_) => (Order::Export, RegisterSet { scalars: EXEC_BITS, ..reads }),
            Body::Parameter(_) => (Order::Parameter, writes),
            Body::Lds(_) => (Order::Lds, writes),
            Body::Scalar(_) | Body::ScalarMemory(_) => (Order::None, writes),
            Body::Image(access) if access.sampler.is_some() || name == "image_msaa_load" => {
                (Order::Sampler, writes)
            }
            _ => (Order::Memory, writes),
        };
        let is_flat =
            matches!(&instruction.body, Body::Flat(access) if access.segment == Segment::Flat);
        Some(Self { counter, order, registers, is_flat, is_half: name.contains("_d16") })
    }
}

struct Pending {
    issue: Issue,
    instruction: usize,
    lanes: u64,
}

#[derive(Default)]
pub(crate) struct Waits {
    /// Oldest first.
    pending: Vec<Pending>,
    /// The registers of all of them.
    pub busy: RegisterSet,
}

impl Waits {
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.pending.clear();
        self.busy = RegisterSet::default();
    }

    pub(crate) fn issue(
        &mut self,
        issue: Issue,
        instruction: usize,
        effects: &Effects,
        generation: Generation,
    ) {
        // With nothing older to count from, an operation with no result cannot matter.
        if issue.registers.is_empty() && self.pending.is_empty() {
            return;
        }
        let mut add = |counter: Counter, order, has_result: bool| {
            let registers = if has_result { issue.registers } else { RegisterSet::default() };
            self.pending.push(Pending {
                issue: Issue { counter, order, registers, ..issue },
                instruction,
                lanes: effects.written.bits(),
            });
            self.busy = self.busy.or(registers);
        };
        let reaches_lds =
            issue.is_flat && effects.accesses.first().is_some_and(|it| it.space == Space::Lds);
        add(issue.counter, issue.order, !reaches_lds);
        if issue.is_flat {
            add(Counter::Lds.on(generation), Order::Lds, reaches_lds);
        }
        // A counter that is full stalls the wave.
        let most = issue.counter.maximum(generation);
        if self.pending.len() > most.into() {
            self.wait(Wait { counter: issue.counter, count: most, register: None });
            self.pending.drain(..self.pending.len().saturating_sub(256));
        }
    }

    #[inline]
    pub(crate) fn wait(&mut self, wait: Wait) {
        if self.pending.is_empty() {
            return;
        }
        let is_ordered =
            |it: &Pending| it.issue.counter == wait.counter && it.issue.order != Order::None;
        let mut newer = if wait.count == 0 {
            0
        } else {
            self.pending.iter().filter(|it| is_ordered(it)).count()
        };
        let mut busy = RegisterSet::default();
        self.pending.retain(|pending| {
            newer = newer.saturating_sub(is_ordered(pending).into());
            let is_done = pending.issue.counter == wait.counter
                && (wait.count == 0 || is_ordered(pending) && newer >= wait.count.into());
            if !is_done {
                busy = busy.or(pending.issue.registers);
            }
            !is_done
        });
        self.busy = busy;
    }

    /// The problem with an instruction that touches a busy register in these lanes, if any.
    pub(crate) fn conflict(
        &self,
        rule: &Rule,
        instruction: &Instruction,
        lanes: u64,
        changes_exec: bool,
        generation: Generation,
    ) -> Option<Problem> {
        self.pending.iter().find_map(
            |&Pending { issue, instruction: producer, lanes: pending_lanes }| {
                let mut registers = issue.registers;
                if lanes & pending_lanes == 0 || issue.is_half && works_on_halves(instruction) {
                    registers.vectors = [0; 2];
                }
                if issue.order == Order::Export && !changes_exec {
                    registers.scalars = 0;
                }
                let keeps_order = |next: &Issue| match issue.order {
                    Order::Memory | Order::Sampler => {
                        generation < Generation::Gfx12 && next.order == issue.order
                    }
                    Order::Lds => next.order == Order::Lds || next.is_flat,
                    Order::Parameter => next.order == Order::Parameter,
                    Order::Export | Order::None => false,
                };
                let read = Some(registers.and(rule.reads))
                    .filter(|it| !it.is_empty() && issue.order != Order::Export);
                let written = Some(registers.and(rule.writes))
                    .filter(|it| !it.is_empty() && !rule.issue.as_ref().is_some_and(keeps_order));
                let set = read.or(written)?;
                let register = set
                    .vgprs()
                    .next()
                    .map_or(Register::Scalar(set.scalars.trailing_zeros() as u8), Register::Vector);
                Some(Problem::MissingWait {
                    register,
                    producer,
                    counter: issue.counter,
                    is_read: read.is_some(),
                })
            },
        )
    }
}

fn works_on_halves(instruction: &Instruction) -> bool {
    instruction.opcode.operation.contains("16")
}
