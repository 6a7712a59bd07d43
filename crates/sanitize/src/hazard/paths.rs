//! The control flow among the executed instructions, and searches back along it.

use std::cell::{Cell, OnceCell};
use std::hash::Hash;

use quadwave_isa::{Op, Pipe, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exposure::Exposure;
use super::instr::HazardInstr;
use crate::analysis::ProgramAnalysis;

/// Each search adds `STEPS_PER_SEARCH` to a shared budget that starts at this, so the total time is
/// linear in the code's length.
const SPARE_STEPS: u64 = 1 << 24;
const STEPS_PER_SEARCH: u64 = 64;

/// A rule's answer for an earlier instruction that a search has come to.
pub(super) enum Visit {
    /// The instruction causes the hazard.
    Producer,
    /// The hazard has expired, so nothing earlier on this path matters.
    Expired,
    /// Go on to the instructions before this one.
    Continue,
}

/// The control-flow graph of the executed instructions.
pub(super) struct Paths<'a> {
    pub target: Target,
    pub instrs: Vec<HazardInstr<'a>>,
    /// The entry point, if the code is a function whose caller has run before it.
    callee_entry: Option<usize>,
    /// For each instruction, whether a wave executed it.
    executed: &'a [bool],
    /// The target of each executed branch, by the branch's index.
    targets: FxHashMap<usize, usize>,
    /// The executed branches to each target.
    branches: FxHashMap<usize, Vec<usize>>,
    /// One for each instruction, computed when a rule in `sgprs.rs` first needs them.
    pub exposures: OnceCell<Vec<Exposure>>,
    steps_left: Cell<u64>,
    gave_up: Cell<bool>,
}

impl<'a> Paths<'a> {
    pub(super) fn new(
        analysis: &'a ProgramAnalysis,
        executed: &'a [bool],
        is_callee: bool,
    ) -> Self {
        let (program, target) = (&analysis.program, analysis.program.target());
        let instrs = (program.instructions().iter().zip(&analysis.infos))
            .map(|(at, info)| HazardInstr::new(at, info, target.chip()))
            .collect();
        let (mut targets, mut branches) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for at in program.instructions().iter().filter(|at| executed[at.index]) {
            let offset = at.instruction.branch_target(at.offset);
            if let Some(target) = offset.and_then(|offset| program.index_of(offset)) {
                targets.insert(at.index, target);
                branches.entry(target).or_default().push(at.index);
            }
        }
        let (exposures, gave_up) = Default::default();
        let steps_left = Cell::new(SPARE_STEPS);
        let callee_entry = is_callee.then(|| program.entry());
        Self {
            target,
            instrs,
            callee_entry,
            executed,
            targets,
            branches,
            exposures,
            steps_left,
            gave_up,
        }
    }

    pub(super) fn is_executed(&self, index: usize) -> bool {
        self.executed.get(index) == Some(&true)
    }

    /// Whether the instruction was executed, and may go on to the next.
    pub(super) fn falls_through(&self, index: usize) -> bool {
        let instr = &self.instrs[index];
        self.is_executed(index) && (instr.pipe != Pipe::Branch || instr.is_conditional_branch())
    }

    /// Whether another function runs just before this instruction: a caller, or a callee.
    pub(super) fn follows_other_function(&self, index: usize) -> bool {
        let is_call =
            |index: usize| matches!(self.instrs[index].op(), Op::S_SWAPPC_B64 | Op::S_CALL_B64);
        self.callee_entry == Some(index) || index.checked_sub(1).is_some_and(is_call)
    }

    pub(super) fn target_of(&self, branch: usize) -> Option<usize> {
        self.targets.get(&branch).copied()
    }

    pub(super) fn is_target(&self, index: usize) -> bool {
        self.branches.contains_key(&index)
    }

    /// Whether some search stopped before it had an answer.
    pub(super) fn gave_up(&self) -> bool {
        self.gave_up.get()
    }

    /// Visits the instructions before `consumer` on every path, nearest first, until one is its
    /// producer. Each path has its own copy of `state`.
    pub(super) fn search<State: Copy + Eq + Hash>(
        &self,
        consumer: &HazardInstr,
        state: State,
        visit: impl Fn(&mut State, &HazardInstr) -> Visit,
    ) -> Option<usize> {
        self.steps_left.update(|steps| steps + STEPS_PER_SEARCH);
        let (mut open, mut joined) = (Vec::new(), FxHashSet::default());
        // The instruction that was just visited, whose predecessors come next, and the state to
        // give them.
        let mut passed = Some((consumer.index, state));
        loop {
            let mut next = None;
            if let Some((index, state)) = passed {
                let branches = self.branches.get(&index);
                if branches.is_none() || joined.insert((index, state)) {
                    let branches = branches.map_or(&[][..], Vec::as_slice);
                    self.spend(branches.len() as u64)?;
                    open.extend(branches.iter().map(|&branch| (branch, state)));
                    let previous = index.checked_sub(1).filter(|&index| self.falls_through(index));
                    next = previous.map(|index| (index, state));
                }
            }
            let (index, mut state) = next.or_else(|| open.pop())?;
            self.spend(1)?;
            passed = match visit(&mut state, &self.instrs[index]) {
                Visit::Producer => return Some(index),
                Visit::Expired => None,
                Visit::Continue => Some((index, state)),
            };
        }
    }

    fn spend(&self, steps: u64) -> Option<()> {
        let left = self.steps_left.get().checked_sub(steps);
        self.gave_up.update(|gave_up| gave_up || left.is_none());
        left.map(|left| self.steps_left.set(left))
    }
}
