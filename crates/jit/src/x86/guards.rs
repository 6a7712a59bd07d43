//! The run-time tests that hand a vector step to the interpreter.

use quadwave_simd::Primitive::*;
use quadwave_simd::denormal;

use super::graph::{Graph, Id};

/// One step's tests, accumulated over the four quarters of a row.
pub(super) struct Guards {
    /// The OR of all conditions so far.
    any: Id,
    /// A result whose NaN test is put off, because one `vcmpunordps` can test two results.
    untested: Option<Id>,
    /// The greatest denormal rank so far. Denormals rank above all other floats, so one comparison
    /// tests every value (see `quadwave_simd::denormal`).
    rank: Option<Id>,
}

impl Guards {
    pub(super) fn new(graph: &mut Graph) -> Self {
        Self { any: graph.splat(0), untested: None, rank: None }
    }

    /// Adds the tests of one quarter: in the `active` lanes, `condition` must not hold, `rounded`
    /// must not be a NaN, and none of `flushed` may be a denormal.
    pub(super) fn add(
        &mut self,
        graph: &mut Graph,
        active: Id,
        condition: Id,
        rounded: Option<Id>,
        flushed: &[Id],
    ) {
        let condition = graph.binary(And, condition, active);
        self.any = graph.binary(Or, self.any, condition);
        if let Some(value) = rounded.map(|value| graph.binary(And, value, active)) {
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
            self.rank =
                Some(self.rank.map_or(rank, |greatest| graph.binary(Greatest, greatest, rank)));
        }
    }

    /// The accumulators, which are computed after each quarter so that its values free their
    /// registers.
    pub(super) fn so_far(&self, graph: &Graph) -> impl Iterator<Item = Id> + use<> {
        let any = Some(self.any).filter(|&any| graph.word(any).is_none());
        [any, self.untested, self.rank].into_iter().flatten()
    }

    /// The condition under which the step needs the interpreter, or `None` if it never does.
    pub(super) fn verdict(mut self, graph: &mut Graph) -> Option<Id> {
        if let Some(rank) = self.rank {
            let least = graph.splat(denormal::LEAST_RANK);
            let raised = graph.binary(Greatest, rank, least);
            let is_denormal = graph.binary(Equals, raised, rank);
            self.any = graph.binary(Or, self.any, is_denormal);
        }
        Some(self.any).filter(|&any| graph.word(any) != Some(0))
    }
}
