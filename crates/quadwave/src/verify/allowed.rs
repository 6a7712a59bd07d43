//! Searches the results that the IR allows for the one nearest to what was seen.

use quadwave_device::{Access, Memory};
use quadwave_ir::{Choices, Function, Halt, Launch, Outcome, Reference};

use super::compare::Comparison;
use crate::prepare::resources::Resources;

/// With more operations whose helpers are open, a mismatch proves nothing.
const MOST_OPEN: usize = 7;

/// One function on one input.
pub(super) struct Allowed<'a> {
    pub reference: &'a Reference<'a>,
    pub function: &'a Function,
    pub launch: &'a Launch,
    pub resources: &'a Resources,
}

pub(super) struct Nearest {
    pub comparison: Comparison,
    pub outcome: Outcome,
    /// Some execution is undefined, or there are too many to try.
    pub is_unsure: bool,
}

impl Allowed<'_> {
    pub(super) fn memory(&self) -> Memory {
        self.resources.memory(Access::ReadWrite, Access::ReadWrite)
    }

    pub(super) fn run(&self, choices: &Choices) -> Result<(Outcome, Memory), Halt> {
        let memory = self.memory();
        self.reference
            .run(self.function, self.launch, choices, &memory)
            .map(|outcome| (outcome, memory))
    }

    /// A block that this input skips may be one that the compiler proved dead.
    pub(super) fn nearest(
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
            other => Nearest {
                is_unsure: nearest.is_unsure || other.map_or(true, |it| it.is_unsure),
                ..nearest
            },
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
            (outcome.open_operations.clone(), outcome.has_contended_atomics);
        let is_unsure = outcome.lost_a_helper && has_stopped;
        let (mut nearest, mut next) =
            (Nearest { comparison: compare(&outcome, &memory), outcome, is_unsure }, 0);
        while (has_stopped || !nearest.comparison.differences.is_empty())
            && open.len() <= MOST_OPEN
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
            };
            next += 1;
            if choices.reverses_atomics && !has_orders {
                continue;
            }
            let Ok((outcome, memory)) = self.run(&choices) else {
                nearest.is_unsure = true;
                continue;
            };
            open.extend(Vec::from_iter(
                outcome.open_operations.iter().filter(|it| !open.contains(it)),
            ));
            has_orders |= outcome.has_contended_atomics;
            nearest.is_unsure |= outcome.lost_a_helper && has_stopped;
            let comparison = compare(&outcome, &memory);
            if comparison.differences.len() < nearest.comparison.differences.len() {
                (nearest.comparison, nearest.outcome) = (comparison, outcome);
            }
        }
        nearest.is_unsure |= open.len() > MOST_OPEN;
        nearest
    }
}
