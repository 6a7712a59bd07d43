//! AMD's policy: exact mode, with regions of whole quad mode (WQM) where helper lanes are needed.

use super::marks::{MarkReason, seeds};
use super::plan::{MaskPlan, ModeReason};
use super::rules::{ExecMode, PolicyRule};
use crate::module::Instruction;
use crate::requirements::LaneRequirement;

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

    /// Why `instruction` must not run in WQM, if it must not.
    fn insists_on_exact(&self, instruction: &Instruction) -> Option<&'static str> {
        match () {
            () if instruction.helper_mode() == Some(2) => Some("its helper-lane mode is 2"),
            () if instruction.has_side_effect() && self.follows(PolicyRule::ExactSideEffects) => {
                Some("helpers must have no side effects")
            }
            () => None,
        }
    }

    /// Marks what must run in WQM: whatever feeds a derivative or `wqm`, and then whatever decides
    /// which lanes get there.
    fn mark_whole_quads(&mut self) {
        let roots = self.sites.demanding(LaneRequirement::WholeQuad);
        // A sample or a gradient reads inactive lanes, so it needs WQM only for its operands.
        let is_copy = |instruction: &Instruction| {
            !instruction.takes_derivatives() && !instruction.takes_gradient()
        };
        let (copies, derivatives): (Vec<usize>, Vec<usize>) =
            roots.iter().partition(|&&site| is_copy(self.sites.all[site]));
        self.spread_whole_quads(
            copies
                .into_iter()
                .map(|site| (site, MarkReason::Root))
                .chain(seeds(&self.sites, &derivatives))
                .collect(),
        );

        // Helper lanes reach a marked instruction only if they also run each branch and kill before
        // it. `ahead` has a marked instruction that each block leads to.
        let mut ahead = Vec::from_iter(
            (0..self.function.blocks.len())
                .map(|block| self.sites.in_block(block).find(|&site| self.helper_marks.has(site))),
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
            let mut next =
                self.graph.successors[block].iter().find_map(|&successor| ahead[successor]);
            for site in self.sites.in_block(block).rev() {
                let instruction = self.sites.all[site];
                let steers = instruction.is_terminator()
                    || instruction.calls("kill")
                    || instruction.uses_private_memory() && !instruction.loads();
                steering
                    .extend(next.filter(|_| steers).map(|next| (site, MarkReason::Precedes(next))));
                next = Some(site).filter(|&site| self.helper_marks.has(site)).or(next);
            }
        }
        self.spread_whole_quads(steering);
    }

    /// Marks `seeds` and their transitive operands for WQM, stopping at instructions that must be
    /// exact.
    fn spread_whole_quads(&mut self, seeds: Vec<(usize, MarkReason)>) {
        let allows_wqm = Vec::from_iter(
            self.sites.all.iter().map(|instruction| self.insists_on_exact(instruction).is_none()),
        );
        self.helper_marks.spread(&self.sites, seeds, |site, _| allows_wqm[site].then_some(true));
    }

    /// Keeps unconstrained instructions between two WQM instructions in WQM, which saves two mode
    /// switches.
    fn bridge_gaps(&mut self) {
        for &block in &self.graph.order {
            let ends_in_wqm =
                |before: &usize| self.helper_marks.has(self.sites.in_block(*before).end - 1);
            let mut was_wqm = self.graph.predecessors[block].iter().all(ends_in_wqm);
            let mut gap_start = self.sites.in_block(block).start;
            for site in self.sites.in_block(block) {
                if self.decisions[site].cause != ModeReason::Default {
                    let is_wqm = self.helper_marks.has(site);
                    if was_wqm && is_wqm {
                        self.decisions[gap_start..site]
                            .iter_mut()
                            .for_each(|decision| decision.mode = ExecMode::WholeQuad);
                    }
                    (was_wqm, gap_start) = (is_wqm, site + 1);
                }
            }
        }
    }
}
