//! The loops that run a wave, with or without an observer. All execute the same steps.

use std::ops::ControlFlow::{self, Break, Continue};

use quadwave_isa::{Branch, Condition, ConditionRegister, slot};
use quadwave_jit::{Compiled, Path, Purpose};
use quadwave_memory::ADDRESS_MASK;

use crate::code::{Linkage, RETURN_ADDRESS};
use crate::context::ExecContext;
use crate::located::Located;
use crate::observer::Observer;
use crate::program::Program;
use crate::step::SlowPath;
use crate::stop::Stop;
use crate::wave::Wave;

/// After this many instructions, a running wave checks whether its program has been compiled.
const JIT_CHECK_INTERVAL: u64 = 4096;

/// How a step that did not stop the wave ended.
#[derive(PartialEq)]
enum Flow {
    Next,
    Jumped,
}

impl Wave {
    /// Runs the wave at full speed until it stops.
    pub fn run(&mut self, program: &Program, context: &mut ExecContext) -> Stop {
        self.run_unwatched(program, context, None).expect("only a path can be full")
    }

    /// Runs at nearly full speed, and records the wave's control flow and EXEC in `path`. Returns
    /// `None` if `path` fills up first.
    pub fn run_recording_path(
        &mut self,
        program: &Program,
        context: &mut ExecContext,
        path: &mut Path,
    ) -> Option<Stop> {
        self.run_unwatched(program, context, Some(path))
    }

    #[inline(always)]
    fn run_unwatched(
        &mut self,
        program: &Program,
        context: &mut ExecContext,
        mut path: Option<&mut Path>,
    ) -> Option<Stop> {
        let purpose = if path.is_some() { Purpose::Marking } else { Purpose::Speed };
        loop {
            let (code, start) = (program.compiled(purpose, self.mode()), self.executed);
            let mut flow = Continue(Flow::Next);
            // To save work, `position` and `executed` are updated only at jumps and stops.
            while flow.is_continue() && self.executed < start + JIT_CHECK_INTERVAL {
                if let Some(code) = code {
                    self.run_compiled(code, program, path.as_deref_mut());
                }
                if let Some(path) = &mut path {
                    path.mark(self.step, &self.registers, self.target.wave_size).then_some(())?;
                }
                flow = self.take_step(program, context);
            }
            program.warm(purpose, self.executed.saturating_sub(start));
            if let Break(stop) = flow {
                return Some(stop);
            }
        }
    }

    #[inline(always)]
    fn run_compiled(&mut self, code: &Compiled, program: &Program, path: Option<&mut Path>) {
        // The instruction index at which straight-line code would use up the fuel. Compiled code
        // adjusts it at each jump, so its change tells how many instructions ran.
        let left = self.fuel.saturating_sub(self.executed).min(1 << 62);
        let given = left as i64 + self.position as i64;
        let mut allowance = given;
        let reached = code.run(self.step, &mut self.registers, &mut allowance, path);
        if (reached, allowance) != (self.step, given) {
            let index = program.steps.slow_paths[reached].0;
            let more = given - allowance + index as i64 - self.position as i64;
            self.executed = self.executed.wrapping_add_signed(more);
            (self.position, self.step) = (index, reached);
        }
    }

    /// Runs with the same result as [`run`](Self::run), and shows each instruction to `observer`.
    pub fn run_observed(
        &mut self,
        program: &Program,
        context: &mut ExecContext,
        observer: &mut (impl Observer + ?Sized),
    ) -> Stop {
        if !observer.enter_program(program) {
            return Stop::unsupported("this tool cannot follow a jump into another program");
        }
        // A wave that resumes after a barrier may still have steps of that instruction to run.
        if let Break(stop) =
            self.run_until(program.steps.first[self.position], program, None, context)
        {
            return stop;
        }
        self.observed = true;
        let stop = loop {
            let (code, start) = (program.compiled(Purpose::Leaping, self.mode()), self.executed);
            let mut flow = Continue(());
            while flow.is_continue() && self.executed < start + JIT_CHECK_INTERVAL {
                flow = self.observe_one(program, code, context, observer);
            }
            program.warm(Purpose::Leaping, self.executed.saturating_sub(start));
            if let Break(stop) = flow {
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
        code: Option<&Compiled>,
        context: &mut ExecContext,
        observer: &mut (impl Observer + ?Sized),
    ) -> ControlFlow<Stop> {
        let at = &program.instructions()[self.position];
        if at.takes_turn && !self.has_turn {
            return Break(Stop::OrderedAtomic);
        }
        if let count @ 1.. = observer.skip_block(at, self) {
            let exec = self.exec();
            let flow = self.run_up_to(at.index + count, program, code, context);
            observer.after_block(at, exec, self);
            return flow;
        }
        observer.before(at, self);
        self.effects.begin(self.exec());
        if let Some(describe) = &program.steps.describers[at.index] {
            describe(&self.registers, &mut self.effects);
        }
        let flow = self.run_up_to(at.index + 1, program, None, context);
        observer.after(at, self, &self.effects);
        flow
    }

    /// Runs until the wave reaches the instruction at `index`, or takes a jump.
    #[inline(always)]
    fn run_up_to(
        &mut self,
        index: usize,
        program: &Program,
        code: Option<&Compiled>,
        context: &mut ExecContext,
    ) -> ControlFlow<Stop> {
        if self.run_until(program.steps.first[index], program, code, context)? == Flow::Next {
            self.count_to(index);
        }
        Continue(())
    }

    #[inline(always)]
    fn run_until(
        &mut self,
        end: usize,
        program: &Program,
        code: Option<&Compiled>,
        context: &mut ExecContext,
    ) -> ControlFlow<Stop, Flow> {
        while self.step < end {
            if let Some(code) = code.filter(|code| code.block_end(self.step) <= end) {
                let reached = code.run(self.step, &mut self.registers, &mut 0, None);
                if std::mem::replace(&mut self.step, reached) != reached {
                    continue;
                }
            }
            if self.take_step(program, context)? == Flow::Jumped {
                return Continue(Flow::Jumped);
            }
        }
        Continue(Flow::Next)
    }

    #[inline(always)]
    fn take_step(
        &mut self,
        program: &Program,
        context: &mut ExecContext,
    ) -> ControlFlow<Stop, Flow> {
        if !program.steps.fast_path[self.step]
            .as_ref()
            .is_some_and(|fast_path| fast_path(&mut self.registers))
        {
            return self.take_slow_path(program, context);
        }
        self.step += 1;
        Continue(Flow::Next)
    }

    #[inline(always)]
    fn take_slow_path(
        &mut self,
        program: &Program,
        context: &mut ExecContext,
    ) -> ControlFlow<Stop, Flow> {
        let &(index, ref slow_path) = &program.steps.slow_paths[self.step];
        let target = match slow_path {
            SlowPath::Jump(target) => Ok(*target),
            SlowPath::Act(action) => match action(self, context) {
                Ok(()) => {
                    self.step += 1;
                    return Continue(Flow::Next);
                }
                Err(stop) => Err(stop),
            },
            rare => rare_target(rare, program, self),
        };
        let target = match target {
            Ok(target) => target,
            Err(stop) => return Break(self.leave(index, stop)),
        };
        self.count_to(index + 1);
        (self.position, self.step) = (target, program.steps.first[target]);
        if self.executed >= self.fuel { Break(Stop::OutOfFuel) } else { Continue(Flow::Jumped) }
    }

    /// Whether `at`, which the wave has just executed, is a branch that was taken.
    pub fn has_branched(&self, at: &Located) -> bool {
        match at.instruction.info().branch() {
            // These may be taken and still lead to the next instruction.
            Some(Branch::Always) => true,
            Some(Branch::If(Condition { register, if_zero })) => {
                let is_zero = match register {
                    ConditionRegister::Scc => !self.scc(),
                    ConditionRegister::Vcc => self.mask(slot::VCC).is_empty(),
                    ConditionRegister::Exec => self.exec().is_empty(),
                };
                is_zero == if_zero
            }
            _ => self.position > at.index + 1 || self.position < at.index,
        }
    }

    /// Counts the straight-line code from `position` up to `index` as executed, and moves there.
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

/// Handles the uncommon slow paths. It is not inlined, because a jump table over all of them would
/// cost the hot loop more than two comparisons do.
#[inline(never)]
fn rare_target(slow_path: &SlowPath, program: &Program, wave: &Wave) -> Result<usize, Stop> {
    match slow_path {
        SlowPath::JumpTo(address) => locate(program, address.read(&wave.registers)),
        SlowPath::Leave(stop) => Err(stop.clone()),
        _ => unreachable!("a step with no detour always goes on"),
    }
}

/// The index of the instruction that a jump through a register leads to.
fn locate(program: &Program, address: u64) -> Result<usize, Stop> {
    let is_file = program.linkage == Linkage::File;
    if is_file && address & ADDRESS_MASK == RETURN_ADDRESS {
        return Err(Stop::Returned);
    }
    program.index_at(address).ok_or_else(|| match is_file {
        true => Stop::Unsupported(format!(
            "it jumps to {address:#x}, where the program has no instruction"
        )),
        false => Stop::LeftProgram(address),
    })
}
