//! Intel's policies: one mask for the whole shader, and NoMask for what feeds a derivative.

use super::marks::{MarkReason, Marks, seeds};
use super::{ExecMode, MaskPlan, ModeReason, Policy, PolicyRule};
use crate::modes::{LaneRequirement, LaneRequirements};

impl MaskPlan<'_> {
    pub(super) fn assign_intel(&mut self) {
        let is_pixel = self.function.convention == "amdgpu_ps";
        let mut sources = Marks::new(self.decisions.len());
        if is_pixel {
            self.ask_for_helpers_in_wave_operations();
        }
        if is_pixel && self.follows(PolicyRule::SubspanUse) {
            sources = self.mark_subspan_uses();
        }
        let is_asked = self.policy == Policy::IntelVmask
            || self.decisions.iter().any(|it| matches!(it.cause, ModeReason::NeedsVectorMask(_)));
        let shader = if is_pixel && is_asked && self.follows(PolicyRule::VectorMask) {
            ExecMode::VMask
        } else {
            ExecMode::DMask
        };
        for site in 0..self.decisions.len() {
            let instruction = self.sites.all[site];
            let block = instruction.parent_block;
            let is_unconditional = || self.graph.post_dominates_entry(block);
            let is_in_flow =
                || self.graph.loops_around(block).next().is_some() || !is_unconditional();
            let own = self.decisions[site].cause;
            let (mode, cause) = match () {
                () if self.follows(PolicyRule::ScalarAtomic) && self.is_scalar_atomic(site) => {
                    (ExecMode::Once, ModeReason::Stated("every lane adds at one address"))
                }
                () if instruction.has_side_effect() && self.follows(PolicyRule::DispatchMask) => {
                    (ExecMode::DMask, ModeReason::Stated("helpers must have no side effects"))
                }
                () if self.helper_mode(site) == Some(2) => {
                    (ExecMode::DMask, ModeReason::Stated("its helper-lane mode is 2"))
                }
                () if own != ModeReason::Default => (shader, own),
                () if !self.helper_marks.has(site) => (shader, ModeReason::Default),
                () if shader == ExecMode::VMask
                    && self.follows(PolicyRule::SampleSources)
                    && sources.has(site)
                    && !is_in_flow() =>
                {
                    (
                        shader,
                        ModeReason::Stated("VMask covers a sample's source outside control flow"),
                    )
                }
                () if instruction.loads() => (ExecMode::Predicated, ModeReason::Marked),
                () => (ExecMode::NoMask, ModeReason::Marked),
            };
            let is_zeroed = self.follows(PolicyRule::EarlyReturn)
                && instruction.opcode == "phi"
                && sources.has(site)
                && !is_unconditional();
            let decision = &mut self.decisions[site];
            (decision.mode, decision.cause, decision.is_zeroed) = (mode, cause, is_zeroed);
        }
    }

    fn helper_mode(&self, site: usize) -> Option<u128> {
        self.sites.all[site].helper_mode().filter(|_| self.follows(PolicyRule::HelperLaneMode))
    }

    /// AMD's cross-lane intrinsics have no mode, but say the same by feeding `wqm`.
    fn ask_for_helpers_in_wave_operations(&mut self) {
        let modes = LaneRequirements::of(self.function);
        for (site, instruction) in self.sites.all.iter().enumerate() {
            let why = match self.helper_mode(site) {
                _ if !instruction.crosses_lanes() || instruction.only_fetches() => continue,
                Some(1) => "its helper-lane mode is 1",
                Some(2) => continue,
                _ if modes.need(instruction.result) == LaneRequirement::WholeQuad => {
                    "it is a wave operation that feeds a derivative"
                }
                _ => continue,
            };
            self.decisions[site].cause = ModeReason::NeedsVectorMask(why);
        }
    }

    /// Returns those of them that are sources of samples.
    fn mark_subspan_uses(&mut self) -> Marks {
        let mut roots = self.sites.demanding(LaneRequirement::WholeQuad);
        roots.retain(|&it| match self.sites.all[it].helper_mode() {
            Some(_) => self.helper_mode(it).is_some() && self.sites.all[it].only_fetches(),
            None => true,
        });
        let (shuffles, uses): (Vec<usize>, Vec<usize>) =
            roots.iter().partition(|&&it| self.helper_mode(it).is_some());
        let samples = Vec::from_iter(
            uses.iter().copied().filter(|&it| self.sites.all[it].takes_derivatives()),
        );
        let stops =
            Vec::from_iter((0..self.decisions.len()).map(|site| self.stops_subspan_use(site)));
        let admits = |site: usize, _| match self.sites.all[site] {
            _ if stops[site].is_some() => Some(false),
            it if it.has_side_effect()
                || self.uniformity.is_uniform(it.result?)
                || it.helper_mode() == Some(2) =>
            {
                None
            }
            _ => Some(true),
        };
        let (mut all, mut sources) = (Marks::new(stops.len()), Marks::new(stops.len()));
        let first =
            shuffles.into_iter().map(|it| (it, MarkReason::Root)).chain(seeds(&self.sites, &uses));
        all.spread(&self.sites, first.collect(), admits);
        sources.spread(&self.sites, seeds(&self.sites, &samples), admits);
        for (site, why) in stops.iter().enumerate().filter(|it| all.has(it.0)) {
            self.decisions[site].cause =
                why.map_or(self.decisions[site].cause, ModeReason::NeedsVectorMask);
        }
        self.helper_marks = all;
        sources
    }

    /// Why a site cannot run NoMask, so that the helpers must really get to it.
    fn stops_subspan_use(&self, site: usize) -> Option<&'static str> {
        let instruction = self.sites.all[site];
        let result = instruction.result?;
        Some(match () {
            () if instruction.has_side_effect() => return None,
            () if self.uniformity.leaves_loop[result] => "it leaves its loop, and is a subspan use",
            () if self.decisions[site].strict.is_some() => {
                "it lies in a strict region, and is a subspan use"
            }
            () if self.uniformity.is_uniform(result) || instruction.helper_mode() == Some(2) => {
                return None;
            }
            () if instruction.opcode == "phi" => "it is a phi, and a subspan use",
            () if instruction.takes_derivatives() => "it is a sample, and a subspan use",
            () if instruction.uses_private_memory() => {
                "it loads private memory, and is a subspan use"
            }
            () if instruction.crosses_lanes() && !instruction.only_fetches() => {
                "it is a wave operation, and a subspan use"
            }
            () => return None,
        })
    }

    fn is_scalar_atomic(&self, site: usize) -> bool {
        let instruction = self.sites.all[site];
        let block = instruction.parent_block;
        let is_uniform =
            |operand| self.uniformity.reads_uniform(self.function, &self.graph, block, operand);
        instruction.addend().is_some_and(|addend| {
            instruction.operands.iter().enumerate().all(|(at, it)| at == addend || is_uniform(it))
        })
    }
}
