//! The IR allows several executions of one input: helper lanes are optional in some cross-lane
//! operations, and atomics have no fixed order. This searches them for the one nearest to what was
//! observed.

use quadwave_ir::{Choices, Function, Halt, Launch, Outcome, Reference};
use quadwave_memory::{Access, AddressSpace};
use quadwave_scenario::prepare::Resources;

use crate::compare::comparison::Comparison;

/// With up to this many operations whose helper lanes are optional, every combination is tried.
const MAX_HELPER_DEPENDENT_OPS: usize = 7;

/// The allowed executions of one function on one input.
pub(crate) struct AllowedOutcomes<'a> {
    pub reference: &'a Reference<'a>,
    pub function: &'a Function,
    pub launch: &'a Launch,
    pub resources: &'a Resources,
}

/// The allowed outcome with the fewest differences from the observed results.
pub(crate) struct Nearest {
    pub comparison: Comparison,
    pub outcome: Outcome,
    pub uncertainty: Option<Uncertainty>,
}

/// Why a mismatch with every execution that was tried is still not a failure.
pub(crate) enum Uncertainty {
    /// One of the allowed executions is undefined, and so allows anything.
    Undefined(Halt),
    /// Some allowed executions could not be tried, for the given reason.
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
    pub(crate) fn memory(&self) -> AddressSpace {
        self.resources.snapshot(Access::ReadWrite, Access::ReadWrite).instantiate()
    }

    pub(crate) fn run(&self, choices: &Choices) -> Result<(Outcome, AddressSpace), Halt> {
        let memory = self.memory();
        self.reference
            .run(self.function, self.launch, choices, &memory)
            .map(|outcome| (outcome, memory))
    }

    /// Searches from the execution `first`. If nothing matches, the search is repeated without the
    /// blocks that this input skipped: the compiler may have proved them dead, and dropped their
    /// need for helper lanes. `has_stopped` says that the subject faulted or did not terminate.
    pub(crate) fn nearest(
        &self,
        first: (Outcome, AddressSpace),
        has_stopped: bool,
        compare: impl Fn(&Outcome, &AddressSpace) -> Comparison,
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
                let uncertainty =
                    other.map_or_else(|halt| Some(halt.into()), |other| other.uncertainty);
                Nearest { uncertainty: nearest.uncertainty.or(uncertainty), ..nearest }
            }
        }
    }

    /// Tries the combinations of choices until one matches. If the subject stopped, all are tried,
    /// since an undefined execution would allow that.
    fn search(
        &self,
        (outcome, memory): (Outcome, AddressSpace),
        dead_blocks: &[usize],
        has_stopped: bool,
        compare: impl Fn(&Outcome, &AddressSpace) -> Comparison,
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
            // Bit 0 of `next` chooses the order of atomics, and each higher bit enables one
            // operation's helpers.
            let with_helpers = open
                .iter()
                .enumerate()
                .filter(|(bit, _)| next >> bit & 2 != 0)
                .map(|(_, &operation)| operation)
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
                outcome.helper_dependent_ops.iter().filter(|operation| !open.contains(operation)),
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

    /// For too many combinations to try: makes every value that depends on a choice undefined, and
    /// keeps the differences that remain.
    fn without_choosing(
        &self,
        dead_blocks: &[usize],
        has_orders: bool,
        has_stopped: bool,
        compare: impl Fn(&Outcome, &AddressSpace) -> Comparison,
    ) -> Option<Nearest> {
        let mut nearest = None;
        for reverses_atomics in [true, false].into_iter().skip(usize::from(!has_orders)) {
            let choices = Choices {
                poisons_helper_dependent: true,
                reverses_atomics,
                dead_blocks: dead_blocks.to_vec(),
                ..Choices::default()
            };
            let (outcome, memory) =
                self.run(&choices).ok().filter(|(outcome, _)| !outcome.lost_a_helper)?;
            let comparison = Some(compare(&outcome, &memory))
                .filter(|comparison| has_stopped || !comparison.differences.is_empty())?;
            nearest = Some(Nearest { comparison, outcome, uncertainty: None });
        }
        nearest
    }
}
