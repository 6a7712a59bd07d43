//! The reasons to hand a vector step to the interpreter.

use quadwave_simd::Primitive::*;
use quadwave_simd::denormal;

use super::graph::{Graph, Id};

/// They are gathered over the quarters of a row.
pub(super) struct Guards {
    any: Id,
    /// A result that waits for a second, since one instruction tests two for NaNs.
    untested: Option<Id>,
    /// The greatest so far.
    rank: Option<Id>,
}

impl Guards {
    pub(super) fn new(graph: &mut Graph) -> Self {
        Self { any: graph.splat(0), untested: None, rank: None }
    }

    /// Adds a condition, a value that must be no NaN, and values that must be no denormals.
    pub(super) fn add(
        &mut self,
        graph: &mut Graph,
        active: Id,
        (condition, rounded, flushed): (Id, Option<Id>, &[Id]),
    ) {
        let condition = graph.binary(And, condition, active);
        self.any = graph.binary(Or, self.any, condition);
        if let Some(value) = rounded.map(|it| graph.binary(And, it, active)) {
            match self.untested.take() {
                None => self.untested = Some(value),
                Some(other) => {
                    let unordered = graph.binary(Unordered, other, value);
                    self.any = graph.binary(Or, self.any, unordered);
                }
            }
        }
        for &value in flushed {
            let (value, factor) = (graph.binary(And, value, active), graph.splat(denormal::FACTOR));
            let rank = graph.binary(Times, value, factor);
            self.rank = Some(self.rank.map_or(rank, |it| graph.binary(Greatest, it, rank)));
        }
    }

    pub(super) fn so_far(&self, graph: &Graph) -> impl Iterator<Item = Id> + use<> {
        let any = Some(self.any).filter(|&it| graph.word(it).is_none());
        [any, self.untested, self.rank].into_iter().flatten()
    }

    /// The condition under which to decline, unless it cannot hold.
    pub(super) fn verdict(mut self, graph: &mut Graph) -> Option<Id> {
        if let Some(rank) = self.rank {
            let least = graph.splat(denormal::LEAST_RANK);
            let raised = graph.binary(Greatest, rank, least);
            let is_denormal = graph.binary(Equals, raised, rank);
            self.any = graph.binary(Or, self.any, is_denormal);
        }
        Some(self.any).filter(|&it| graph.word(it) != Some(0))
    }
}
