//! The loops that run a wave. All take the same steps.

use std::ops::ControlFlow::{self, Break, Continue};

use quadwave_device::{ADDRESS_MASK, Lds, Memory};
use quadwave_jit::{Compiled, Path};

use crate::step::Detour;
use crate::{Observer, Program, RETURN_ADDRESS, Stop, Wave};

/// What a wave shares with others.
pub struct Surroundings<'a> {
    /// The device's memory.
    pub memory: &'a Memory,
    /// The workgroup's LDS.
    pub lds: &'a mut Lds,
}

/// Where a wave goes after a detour.
#[derive(PartialEq)]
enum Flow {
    Next,
    Jumped,
}

impl Wave {
    /// Runs at full speed.
    pub fn run(&mut self, program: &Program, surroundings: &mut Surroundings) -> Stop {
        self.run_unwatched(program, surroundings, None).expect("only a path can be full")
    }

    /// Runs at nearly that speed, and marks its way. It gives up when `path` is full.
    pub fn run_marking(
        &mut self,
        program: &Program,
        surroundings: &mut Surroundings,
        path: &mut Path,
    ) -> Option<Stop> {
        self.run_unwatched(program, surroundings, Some(path))
    }

    #[inline(always)]
    fn run_unwatched(
        &mut self,
        program: &Program,
        surroundings: &mut Surroundings,
        mut path: Option<&mut Path>,
    ) -> Option<Stop> {
        /// After so many instructions, a wave looks again for compiled code.
        const SPELL: u64 = 4096;
        loop {
            let (code, start) = (program.compiled(path.is_some(), self.mode()), self.executed);
            let mut flow = Continue(Flow::Next);
            // `position` stays at the start of a straight run, which is counted when it ends.
            while flow.is_continue() && self.executed < start + SPELL {
                if let Some(code) = code {
                    self.run_compiled(code, program, path.as_deref_mut());
                }
                if let Some(path) = &mut path {
                    path.mark(self.step, &self.registers, self.target.wave_size).then_some(())?;
                }
                flow = self.take_step(program, surroundings);
            }
            program.warm(path.is_some(), self.executed.saturating_sub(start));
            if let Break(stop) = flow {
                return Some(stop);
            }
        }
    }

    #[inline(always)]
    fn run_compiled(&mut self, code: &Compiled, program: &Program, path: Option<&mut Path>) {
        // This is the index at which a straight run would have used up the fuel.
        let left = self.fuel.saturating_sub(self.executed).min(1 << 62);
        let given = left as i64 + self.position as i64;
        let mut allowance = given;
        let reached = code.run(self.step, &mut self.registers, &mut allowance, path);
        if (reached, allowance) != (self.step, given) {
            let index = program.steps.detours[reached].0;
            let more = given - allowance + index as i64 - self.position as i64;
            self.executed = self.executed.wrapping_add_signed(more);
            (self.position, self.step) = (index, reached);
        }
    }

    /// Runs with the same result, and shows each instruction to `observer`.
    pub fn run_observed(
        &mut self,
        program: &Program,
        surroundings: &mut Surroundings,
        observer: &mut (impl Observer + ?Sized),
    ) -> Stop {
        // A barrier may have steps left that lead on to the next instruction.
        if let Break(stop) =
            self.run_until(program.steps.first[self.position], program, surroundings)
        {
            return stop;
        }
        self.observed = true;
        let stop = loop {
            if let Break(stop) = self.observe_one(program, surroundings, observer) {
                break stop;
            }
        };
        self.observed = false;
        stop
    }

    #[inline(always)]
    fn observe_one(
        &mut self,
        program: &Program,
        surroundings: &mut Surroundings,
        observer: &mut (impl Observer + ?Sized),
    ) -> ControlFlow<Stop> {
        let at = &program.instructions()[self.position];
        if at.takes_turn && !self.has_turn {
            return Break(Stop::OrderedAtomic);
        }
        if let count @ 1.. = observer.leap(at, self) {
            let exec = self.exec();
            let flow = self.run_up_to(at.index + count, program, surroundings);
            observer.landed(at, exec, self);
            return flow;
        }
        observer.before(at, self);
        self.effects.begin(self.exec());
        if let Some(describe) = &program.steps.describers[at.index] {
            describe(&self.registers, &mut self.effects);
        }
        let flow = self.run_up_to(at.index + 1, program, surroundings);
        observer.after(at, self, &self.effects);
        flow
    }

    /// Runs until it comes to the instruction with this index, or jumps.
    #[inline(always)]
    fn run_up_to(
        &mut self,
        index: usize,
        program: &Program,
        surroundings: &mut Surroundings,
    ) -> ControlFlow<Stop> {
        if self.run_until(program.steps.first[index], program, surroundings)? == Flow::Next {
            self.count_to(index);
        }
        Continue(())
    }

    #[inline(always)]
    fn run_until(
        &mut self,
        end: usize,
        program: &Program,
        surroundings: &mut Surroundings,
    ) -> ControlFlow<Stop, Flow> {
        while self.step < end {
            if self.take_step(program, surroundings)? == Flow::Jumped {
                return Continue(Flow::Jumped);
            }
        }
        Continue(Flow::Next)
    }

    #[inline(always)]
    fn take_step(
        &mut self,
        program: &Program,
        surroundings: &mut Surroundings,
    ) -> ControlFlow<Stop, Flow> {
        if !program.steps.quick[self.step](&mut self.registers) {
            return self.take_detour(program, surroundings);
        }
        self.step += 1;
        Continue(Flow::Next)
    }

    #[inline(always)]
    fn take_detour(
        &mut self,
        program: &Program,
        surroundings: &mut Surroundings,
    ) -> ControlFlow<Stop, Flow> {
        let &(index, ref detour) = &program.steps.detours[self.step];
        let target = match detour {
            Detour::Jump(target) => *target,
            Detour::Act(action) => {
                if let Err(stop) = action(self, surroundings) {
                    return Break(self.leave(index, stop));
                }
                self.step += 1;
                return Continue(Flow::Next);
            }
            Detour::JumpTo(address) => match locate(program, address.read(&self.registers)) {
                Ok(target) => target,
                Err(stop) => return Break(self.leave(index, stop)),
            },
            Detour::Leave(stop) => return Break(self.leave(index, stop.clone())),
            Detour::None => unreachable!("a step with no detour always goes on"),
        };
        self.count_to(index + 1);
        (self.position, self.step) = (target, program.steps.first[target]);
        if self.executed >= self.fuel { Break(Stop::OutOfFuel) } else { Continue(Flow::Jumped) }
    }

    /// Counts the straight run up to the instruction with this index.
    #[inline(always)]
    fn count_to(&mut self, index: usize) {
        self.executed += index.saturating_sub(self.position) as u64;
        self.position = index;
    }

    fn leave(&mut self, index: usize, stop: Stop) -> Stop {
        self.count_to(index + usize::from(stop.completes()));
        match stop {
            Stop::Barrier(_) => self.step += 1,
            _ => self.position = index,
        }
        stop
    }
}

/// The index of the instruction at an address.
fn locate(program: &Program, address: u64) -> Result<usize, Stop> {
    if address & ADDRESS_MASK == RETURN_ADDRESS {
        return Err(Stop::Returned);
    }
    let offset = address.wrapping_sub(program.address) & ADDRESS_MASK;
    u32::try_from(offset).ok().and_then(|offset| program.index_of(offset)).ok_or_else(|| {
        Stop::Unsupported(format!("it jumps to {address:#x}, where the program has no instruction"))
    })
}
