//! Builds a plan: first the strict regions, which all policies share, and then the policy's own modes.

use super::marks::{InstructionList, MarkReason, Marks, seeds};
use super::plan::{Decision, MaskPlan, ModeReason};
use super::rules::{ExecMode, Policy, PolicyRule};
use crate::cfg::Cfg;
use crate::module::Function;
use crate::requirements::LaneRequirement;
use crate::uniformity::Uniformity;

impl<'f> MaskPlan<'f> {
    /// Applies `policy`, minus the rules in `without`, to a function that parsed without error.
    pub fn new(function: &'f Function, policy: Policy, without: &[PolicyRule]) -> Self {
        let (graph, sites) = (Cfg::of(function), InstructionList::of(function));
        let (uniformity, count) = (Uniformity::of(function, &graph), sites.all.len());
        let plain = Decision {
            mode: ExecMode::Exact,
            strict: None,
            cause: ModeReason::Default,
            is_zeroed: false,
        };
        let (helper_marks, strict) = (Marks::new(count), Marks::new(count));
        let without = without.to_vec();
        let mut plan = Self {
            function,
            policy,
            without,
            graph,
            uniformity,
            sites,
            decisions: vec![plain; count],
            helper_marks,
            strict,
        };
        plan.mark_strict_regions();
        if policy == Policy::Amd {
            plan.assign_amd()
        } else {
            plan.assign_intel()
        }
        plan
    }

    /// Marks the WWM and strict WQM regions. A region begins at `set.inactive`, and does not extend
    /// back through a phi, a side effect or a loop exit.
    fn mark_strict_regions(&mut self) {
        for (need, mode) in [
            (LaneRequirement::WholeWave, ExecMode::WholeWave),
            (LaneRequirement::StrictQuad, ExecMode::StrictQuad),
        ] {
            let mut roots = self.sites.demanding(need);
            roots.retain(|&root| {
                self.follows(PolicyRule::StrictWqmExport) || !self.sites.all[root].exports_pair()
            });
            self.strict.spread(&self.sites, seeds(&self.sites, &roots), |site, link| {
                let instruction = self.sites.all[site];
                let (MarkReason::Serves(user) | MarkReason::Feeds(user)) = link else {
                    return None;
                };
                let leaves_loop = self
                    .graph
                    .loops_left(instruction.parent_block, self.sites.all[user].parent_block)
                    .next()
                    .is_some();
                let is_inside =
                    instruction.opcode != "phi" && !instruction.has_side_effect() && !leaves_loop;
                self.decisions[site].strict = is_inside.then_some(mode);
                is_inside.then(|| !instruction.calls("set.inactive"))
            });
        }
    }
}
