//! The state of one call: its values, and where its lanes are.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::aliasing::CallScope;
use super::lane_mask::has;
use super::step::{Step, WaveValue};
use crate::module::Function;
use crate::requirements::{LaneRequirement, LaneRequirements};
use crate::scalar::LaneValue;

/// The SSA values of one call.
pub(super) struct Frame<'a> {
    /// The lanes that must compute each value.
    pub requirements: Cow<'a, LaneRequirements>,
    /// For each value, what each lane computed when it last reached the definition.
    pub own: Vec<WaveValue>,
    /// For each value of a strict region, its latest result in all the lanes that the region
    /// enables.
    pub wide: Vec<WaveValue>,
    /// For each parameter, whether it is in SGPRs, so that inactive lanes can read it too.
    pub is_shared: Vec<bool>,
}

/// A call in progress. It is put aside while its wave waits at a barrier.
pub(super) struct Activation<'a> {
    pub frame: Frame<'a>,
    /// Maps a `BlockOrder` priority to a block and the lanes that wait to run it.
    pub waiting: BTreeMap<(usize, usize), (usize, u64)>,
    /// The block that each lane last branched from.
    pub came_from: [usize; 64],
    pub returned: BTreeMap<usize, LaneValue>,
    /// Where the call goes on after a barrier.
    pub resumes_at: Option<Position>,
    /// The call's promises about memory, while it is put aside.
    pub scope: Option<CallScope>,
}

/// An instruction, and the lanes that are about to run it.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub block: usize,
    pub index: usize,
    pub active: u64,
}

impl<'a> Activation<'a> {
    /// A call of `function` by the lanes of `callers`, before its first instruction.
    pub(super) fn new(
        function: &Function,
        requirements: Cow<'a, LaneRequirements>,
        mut arguments: Vec<WaveValue>,
        callers: u64,
    ) -> Self {
        let values = function.definitions.len();
        arguments.truncate(function.parameters.len());
        arguments.resize(values, WaveValue::new());
        let is_shared =
            function.parameters.iter().map(|parameter| function.is_shared(parameter)).collect();
        Self {
            frame: Frame {
                requirements,
                own: arguments,
                wide: vec![WaveValue::new(); values],
                is_shared,
            },
            waiting: [((0, 0), (0, callers))].into(),
            came_from: [0; 64],
            returned: BTreeMap::new(),
            resumes_at: None,
            scope: None,
        }
    }
}

impl Frame<'_> {
    /// Records the result of `step`: in `own` for its active lanes, and in `wide` if more lanes may
    /// have computed it.
    pub(super) fn keep(&mut self, step: &Step, lane_values: WaveValue) {
        let Some(result) = step.instruction.result else { return };
        if step.need > LaneRequirement::WholeQuad || step.lanes != step.active {
            self.wide[result].clone_from(&lane_values);
        }
        let own = &mut self.own[result];
        if own.is_empty() && step.lanes == step.active {
            *own = lane_values;
            return;
        }
        own.resize_with(own.len().max(lane_values.len()), LaneValue::new);
        for (lane, value) in
            lane_values.into_iter().enumerate().filter(|&(lane, _)| has(step.active, lane))
        {
            own[lane] = value;
        }
    }
}
