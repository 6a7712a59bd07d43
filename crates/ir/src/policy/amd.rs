//! AMD's policy: exact mode, with stretches of whole quad mode where helpers are needed.

use super::marks::{Link, seeds};
use super::{Cause, Mode, Plan, Rule};
use crate::modes::Need;
use crate::module::Instruction;

impl Plan<'_> {
    pub(super) fn assign_amd(&mut self) {
        if self.function.convention == "amdgpu_ps" && self.follows(Rule::WholeQuad) {
            self.mark_whole_quads();
        }
        for site in 0..self.decisions.len() {
            let instruction = self.sites.all[site];
            let decision = match self.insists_on_exact(instruction) {
                _ if self.helped.has(site) => (Mode::WholeQuad, Cause::Marked),
                Some(why) => (Mode::Exact, Cause::Stated(why)),
                None if instruction.crosses_lanes() => (
                    Mode::Exact,
                    Cause::Stated("nothing needs helpers in it, and their operands may be stale"),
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
            () if instruction.has_side_effect() && self.follows(Rule::ExactSideEffects) => {
                Some("helpers must have no side effects")
            }
            () => None,
        }
    }

    fn mark_whole_quads(&mut self) {
        let roots = self.sites.demanding(Need::WholeQuad);
        // A sample or a gradient reads lanes that are off, so only its operands need helpers.
        let is_copy = |it: &Instruction| !it.takes_derivatives() && !it.takes_gradient();
        let (copies, derivatives): (Vec<usize>, Vec<usize>) =
            roots.iter().partition(|&&it| is_copy(self.sites.all[it]));
        self.spread_whole_quads(
            copies
                .into_iter()
                .map(|it| (it, Link::Root))
                .chain(seeds(&self.sites, &derivatives))
                .collect(),
        );

        // Helpers get to a marked site only if they take every branch and kill on the way.
        let mut ahead = Vec::from_iter(
            (0..self.function.blocks.len())
                .map(|block| self.sites.in_block(block).find(|&it| self.helped.has(it))),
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
                steering.extend(next.filter(|_| steers).map(|next| (site, Link::Precedes(next))));
                next = Some(site).filter(|&it| self.helped.has(it)).or(next);
            }
        }
        self.spread_whole_quads(steering);
    }

    fn spread_whole_quads(&mut self, seeds: Vec<(usize, Link)>) {
        let is_free =
            Vec::from_iter(self.sites.all.iter().map(|it| self.insists_on_exact(it).is_none()));
        self.helped.spread(&self.sites, seeds, |site, _| is_free[site].then_some(true));
    }

    /// What has no need of its own stays in WQM between two stretches of it, to save two switches.
    fn bridge_gaps(&mut self) {
        for &block in &self.graph.order {
            let is_entered_helped =
                |before: &usize| self.helped.has(self.sites.in_block(*before).end - 1);
            let mut was_helped = self.graph.predecessors[block].iter().all(is_entered_helped);
            let mut gap = self.sites.in_block(block).start;
            for site in self.sites.in_block(block) {
                if self.decisions[site].cause != Cause::Default {
                    let is_helped = self.helped.has(site);
                    if was_helped && is_helped {
                        self.decisions[gap..site]
                            .iter_mut()
                            .for_each(|it| it.mode = Mode::WholeQuad);
                    }
                    (was_helped, gap) = (is_helped, site + 1);
                }
            }
        }
    }
}
