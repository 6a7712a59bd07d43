//! Searches the results that the IR allows for the one nearest to what was seen.

use quadwave_device::{Access, Memory};
use quadwave_ir::{Choices, Function, Halt, Launch, Outcome, Reference};
use quadwave_scenario::prepare::Resources;

use crate::compare::Comparison;

/// The most operations with optional helpers of which every combination is tried.
const MAX_HELPER_DEPENDENT_OPS: usize = 7;

/// One function on one input.
pub(crate) struct AllowedOutcomes<'a> {
    pub reference: &'a Reference<'a>,
    pub function: &'a Function,
    pub launch: &'a Launch,
    pub resources: &'a Resources,
}

pub(crate) struct Nearest {
    pub comparison: Comparison,
    pub outcome: Outcome,
    pub uncertainty: Option<Uncertainty>,
}

/// Why a mismatch with every execution that was tried is no failure.
pub(crate) enum Uncertainty {
    /// One of the allowed executions is undefined, and so allows anything.
    Undefined(Halt),
    /// Not all of them could be tried.
    Open(&'static str),
}

impl From<Halt> for Uncertainty {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Undefined(..) => Self::Undefined(halt),
            _ => {
                Self::Open("an execution that the IR also allows could not be followed to its end")
            }
        }
    }
}

impl AllowedOutcomes<'_> {
    pub(crate) fn memory(&self) -> Memory {
        self.resources.memory(Access::ReadWrite, Access::ReadWrite)
    }

    pub(crate) fn run(&self, choices: &Choices) -> Result<(Outcome, Memory), Halt> {
        let memory = self.memory();
        self.reference
            .run(self.function, self.launch, choices, &memory)
            .map(|outcome| (outcome, memory))
    }

    /// A block that this input skips may be one that the compiler proved dead.
    pub(crate) fn nearest(
        &self,
        first: (Outcome, Memory),
        has_stopped: bool,
        compare: impl Fn(&Outcome, &Memory) -> Comparison,
    ) -> Nearest {
        let dead_blocks = first.0.skipped_blocks.clone();
        let nearest = self.search(first, &[], has_stopped, &compare);
        let is_settled = !has_stopped && nearest.comparison.differences.is_empty();
        if is_settled || !self.reference.needs_helpers_for(self.function, &dead_blocks) {
            return nearest;
        }
        let choices = Choices { dead_blocks, ..Choices::default() };
        match self
            .run(&choices)
            .map(|first| self.search(first, &choices.dead_blocks, has_stopped, &compare))
        {
            Ok(other) if !has_stopped && other.comparison.differences.is_empty() => other,
            other => {
                let uncertainty = other.map_or_else(|halt| Some(halt.into()), |it| it.uncertainty);
                Nearest { uncertainty: nearest.uncertainty.or(uncertainty), ..nearest }
            }
        }
    }

    /// If the subject stopped short, every execution is tried, as an undefined one would excuse it.
    fn search(
        &self,
        (outcome, memory): (Outcome, Memory),
        dead_blocks: &[usize],
        has_stopped: bool,
        compare: impl Fn(&Outcome, &Memory) -> Comparison,
    ) -> Nearest {
        let (mut open, mut has_orders) =
            (outcome.helper_dependent_ops.clone(), outcome.has_contended_atomics);
        let lost_helper = |outcome: &Outcome| {
            (outcome.lost_a_helper && has_stopped)
                .then_some(Uncertainty::Open("a helper lane's path is undefined"))
        };
        let uncertainty = lost_helper(&outcome);
        let (mut nearest, mut next) =
            (Nearest { comparison: compare(&outcome, &memory), outcome, uncertainty }, 0);
        while (has_stopped || !nearest.comparison.differences.is_empty())
            && open.len() <= MAX_HELPER_DEPENDENT_OPS
            && next < 2 << open.len()
        {
            // The lowest bit is the order of atomics, and the others are the open operations.
            let with_helpers = open
                .iter()
                .enumerate()
                .filter(|it| next >> it.0 & 2 != 0)
                .map(|it| *it.1)
                .collect();
            let choices = Choices {
                with_helpers,
                reverses_atomics: next & 1 != 0,
                dead_blocks: dead_blocks.to_vec(),
                ..Choices::default()
            };
            next += 1;
            if choices.reverses_atomics && !has_orders {
                continue;
            }
            let (outcome, memory) = match self.run(&choices) {
                Ok(run) => run,
                Err(halt) => {
                    nearest.uncertainty.get_or_insert(halt.into());
                    continue;
                }
            };
            open.extend(Vec::from_iter(
                outcome.helper_dependent_ops.iter().filter(|it| !open.contains(it)),
            ));
            has_orders |= outcome.has_contended_atomics;
            nearest.uncertainty = nearest.uncertainty.or(lost_helper(&outcome));
            let comparison = compare(&outcome, &memory);
            if comparison.differences.len() < nearest.comparison.differences.len() {
                (nearest.comparison, nearest.outcome) = (comparison, outcome);
            }
        }
        if open.len() > MAX_HELPER_DEPENDENT_OPS
            && (has_stopped || !nearest.comparison.differences.is_empty())
        {
            return self.without_choosing(dead_blocks, has_orders, has_stopped, compare).unwrap_or_else(|| {
                let cause = "they depend on more operations with optional helper lanes than can be tried";
                Nearest { uncertainty: Some(Uncertainty::Open(cause)), ..nearest }
            });
        }
        nearest
    }

    /// With too many choices to try, a difference still counts where no choice could change the result.
    fn without_choosing(
        &self,
        dead_blocks: &[usize],
        has_orders: bool,
        has_stopped: bool,
        compare: impl Fn(&Outcome, &Memory) -> Comparison,
    ) -> Option<Nearest> {
        let mut nearest = None;
        for reverses_atomics in [true, false].into_iter().skip(usize::from(!has_orders)) {
            let choices = Choices {
                poisons_helper_dependent: true,
                reverses_atomics,
                dead_blocks: dead_blocks.to_vec(),
                ..Choices::default()
            };
            let (outcome, memory) = self.run(&choices).ok().filter(|it| !it.0.lost_a_helper)?;
            let comparison = Some(compare(&outcome, &memory))
                .filter(|it| has_stopped || !it.differences.is_empty())?;
            nearest = Some(Nearest { comparison, outcome, uncertainty: None });
        }
        nearest
    }
}
