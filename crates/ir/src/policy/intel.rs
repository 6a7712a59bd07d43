//! Intel's policies: one mask for the whole shader, and NoMask for what feeds a derivative. That
//! mask is DMask (the dispatch mask: live lanes) or VMask (the vector mask: helper lanes too). A
//! subspan is Intel's word for a quad.

use super::marks::{MarkReason, Marks, seeds};
use super::plan::{MaskPlan, ModeReason};
use super::rules::{ExecMode, Policy, PolicyRule};
use crate::requirements::{LaneRequirement, LaneRequirements};

impl MaskPlan<'_> {
    pub(super) fn assign_intel(&mut self) {
        let is_pixel = self.function.convention == "amdgpu_ps";
        let mut sample_sources = Marks::new(self.decisions.len());
        if is_pixel {
            self.ask_for_helpers_in_wave_operations();
        }
        if is_pixel && self.follows(PolicyRule::SubspanUse) {
            sample_sources = self.mark_subspan_uses();
        }
        let wants_vmask = self.policy == Policy::IntelVmask
            || self
                .decisions
                .iter()
                .any(|decision| matches!(decision.cause, ModeReason::NeedsVectorMask(_)));
        let shader_mask = if is_pixel && wants_vmask && self.follows(PolicyRule::VectorMask) {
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
                () if own != ModeReason::Default => (shader_mask, own),
                () if !self.helper_marks.has(site) => (shader_mask, ModeReason::Default),
                () if shader_mask == ExecMode::VMask
                    && self.follows(PolicyRule::SampleSources)
                    && sample_sources.has(site)
                    && !is_in_flow() =>
                {
                    (
                        shader_mask,
                        ModeReason::Stated("VMask covers a sample's source outside control flow"),
                    )
                }
                () if instruction.loads() => (ExecMode::Predicated, ModeReason::Marked),
                () => (ExecMode::NoMask, ModeReason::Marked),
            };
            let is_zeroed = self.follows(PolicyRule::EarlyReturn)
                && instruction.opcode == "phi"
                && sample_sources.has(site)
                && !is_unconditional();
            let decision = &mut self.decisions[site];
            (decision.mode, decision.cause, decision.is_zeroed) = (mode, cause, is_zeroed);
        }
    }

    /// The site's helper-lane mode (1 includes helpers, 2 excludes them), unless that rule is off.
    fn helper_mode(&self, site: usize) -> Option<u128> {
        self.sites.all[site].helper_mode().filter(|_| self.follows(PolicyRule::HelperLaneMode))
    }

    /// Requests VMask for the wave operations that include helper lanes. AMD's intrinsics have no
    /// helper-lane mode, and express the same by feeding `wqm`.
    fn ask_for_helpers_in_wave_operations(&mut self) {
        let requirements = LaneRequirements::of(self.function);
        for (site, instruction) in self.sites.all.iter().enumerate() {
            let why = match self.helper_mode(site) {
                _ if !instruction.crosses_lanes() || instruction.only_fetches() => continue,
                Some(1) => "its helper-lane mode is 1",
                Some(2) => continue,
                _ if requirements.need(instruction.result) == LaneRequirement::WholeQuad => {
                    "it is a wave operation that feeds a derivative"
                }
                _ => continue,
            };
            self.decisions[site].cause = ModeReason::NeedsVectorMask(why);
        }
    }

    /// Marks the subspan uses: the instructions that feed a derivative. Returns the subset that
    /// feeds a sample.
    fn mark_subspan_uses(&mut self) -> Marks {
        let mut roots = self.sites.demanding(LaneRequirement::WholeQuad);
        roots.retain(|&site| match self.sites.all[site].helper_mode() {
            Some(_) => self.helper_mode(site).is_some() && self.sites.all[site].only_fetches(),
            None => true,
        });
        let (shuffles, uses): (Vec<usize>, Vec<usize>) =
            roots.iter().partition(|&&site| self.helper_mode(site).is_some());
        let samples = Vec::from_iter(
            uses.iter().copied().filter(|&site| self.sites.all[site].takes_derivatives()),
        );
        let stops =
            Vec::from_iter((0..self.decisions.len()).map(|site| self.stops_subspan_use(site)));
        let admits = |site: usize, _| match self.sites.all[site] {
            _ if stops[site].is_some() => Some(false),
            instruction
                if instruction.has_side_effect()
                    || self.uniformity.is_uniform(instruction.result?)
                    || instruction.helper_mode() == Some(2) =>
            {
                None
            }
            _ => Some(true),
        };
        let (mut all, mut sample_sources) = (Marks::new(stops.len()), Marks::new(stops.len()));
        let first = shuffles
            .into_iter()
            .map(|site| (site, MarkReason::Root))
            .chain(seeds(&self.sites, &uses));
        all.spread(&self.sites, first.collect(), admits);
        sample_sources.spread(&self.sites, seeds(&self.sites, &samples), admits);
        for (site, why) in stops.iter().enumerate().filter(|&(site, _)| all.has(site)) {
            self.decisions[site].cause =
                why.map_or(self.decisions[site].cause, ModeReason::NeedsVectorMask);
        }
        self.helper_marks = all;
        sample_sources
    }

    /// Why the instruction cannot run NoMask, if it cannot. Helper lanes must then reach it through
    /// control flow, under VMask.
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

    /// Whether the site is an atomic add whose operands, apart from the addend, are all uniform.
    fn is_scalar_atomic(&self, site: usize) -> bool {
        let instruction = self.sites.all[site];
        let block = instruction.parent_block;
        let is_uniform =
            |operand| self.uniformity.reads_uniform(self.function, &self.graph, block, operand);
        instruction.addend().is_some_and(|addend| {
            instruction
                .operands
                .iter()
                .enumerate()
                .all(|(at, operand)| at == addend || is_uniform(operand))
        })
    }
}
