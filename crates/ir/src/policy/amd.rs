//! AMD's policy: exact mode, with stretches of whole quad mode where helpers are needed.

use super::marks::{MarkReason, seeds};
use super::{ExecMode, MaskPlan, ModeReason, PolicyRule};
use crate::modes::LaneRequirement;
use crate::module::Instruction;

impl MaskPlan<'_> {
    pub(super) fn assign_amd(&mut self) {
        if self.function.convention == "amdgpu_ps" && self.follows(PolicyRule::WholeQuad) {
            self.mark_whole_quads();
        }
        for site in 0..self.decisions.len() {
            let instruction = self.sites.all[site];
            let decision = match self.insists_on_exact(instruction) {
                _ if self.helper_marks.has(site) => (ExecMode::WholeQuad, ModeReason::Marked),
                Some(why) => (ExecMode::Exact, ModeReason::Stated(why)),
                None if instruction.crosses_lanes() => (
                    ExecMode::Exact,
                    ModeReason::Stated(
                        "nothing needs helpers in it, and their operands may be stale",
                    ),
                ),
                None => continue,
            };
            (self.decisions[site].mode, self.decisions[site].cause) = decision;
        }
        self.bridge_gaps();
    }

    fn insists_on_exact(&self, instruction: &Instruction) -> Option<&'static str> {
        match () {
            () if instruction.helper_mode() == Some(2) => Some("its helper-lane mode is 2"),
            () if instruction.has_side_effect() && self.follows(PolicyRule::ExactSideEffects) => {
                Some("helpers must have no side effects")
            }
            () => None,
        }
    }

    fn mark_whole_quads(&mut self) {
        let roots = self.sites.demanding(LaneRequirement::WholeQuad);
        // A sample or a gradient reads lanes that are off, so only its operands need helpers.
        let is_copy = |it: &Instruction| !it.takes_derivatives() && !it.takes_gradient();
        let (copies, derivatives): (Vec<usize>, Vec<usize>) =
            roots.iter().partition(|&&it| is_copy(self.sites.all[it]));
        self.spread_whole_quads(
            copies
                .into_iter()
                .map(|it| (it, MarkReason::Root))
                .chain(seeds(&self.sites, &derivatives))
                .collect(),
        );

        // Helpers get to a marked site only if they take every branch and kill on the way.
        let mut ahead = Vec::from_iter(
            (0..self.function.blocks.len())
                .map(|block| self.sites.in_block(block).find(|&it| self.helper_marks.has(it))),
        );
        let mut open = Vec::from_iter(
            self.graph.order.iter().copied().filter(|&block| ahead[block].is_some()),
        );
        while let Some(block) = open.pop() {
            for &before in &self.graph.predecessors[block] {
                if ahead[before].is_none() {
                    ahead[before] = ahead[block];
                    open.push(before);
                }
            }
        }
        let mut steering = Vec::new();
        for &block in &self.graph.order {
            let mut next = self.graph.successors[block].iter().find_map(|&it| ahead[it]);
            for site in self.sites.in_block(block).rev() {
                let instruction = self.sites.all[site];
                let steers = instruction.is_terminator()
                    || instruction.calls("kill")
                    || instruction.uses_private_memory() && !instruction.loads();
                steering
                    .extend(next.filter(|_| steers).map(|next| (site, MarkReason::Precedes(next))));
                next = Some(site).filter(|&it| self.helper_marks.has(it)).or(next);
            }
        }
        self.spread_whole_quads(steering);
    }

    fn spread_whole_quads(&mut self, seeds: Vec<(usize, MarkReason)>) {
        let is_free =
            Vec::from_iter(self.sites.all.iter().map(|it| self.insists_on_exact(it).is_none()));
        self.helper_marks.spread(&self.sites, seeds, |site, _| is_free[site].then_some(true));
    }

    /// What has no need of its own stays in WQM between two stretches of it, to save two switches.
    fn bridge_gaps(&mut self) {
        for &block in &self.graph.order {
            let is_entered_helped =
                |before: &usize| self.helper_marks.has(self.sites.in_block(*before).end - 1);
            let mut was_helped = self.graph.predecessors[block].iter().all(is_entered_helped);
            let mut gap = self.sites.in_block(block).start;
            for site in self.sites.in_block(block) {
                if self.decisions[site].cause != ModeReason::Default {
                    let is_helped = self.helper_marks.has(site);
                    if was_helped && is_helped {
                        self.decisions[gap..site]
                            .iter_mut()
                            .for_each(|it| it.mode = ExecMode::WholeQuad);
                    }
                    (was_helped, gap) = (is_helped, site + 1);
                }
            }
        }
    }
}
