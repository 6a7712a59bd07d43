//! Marks that spread backwards from a use to what feeds it.

use super::{ExecMode, MaskPlan, PolicyRule};
use crate::modes::LaneRequirement;
use crate::module::{Instruction, Operand};
use crate::{Function, Type};

/// Every instruction of a function. A site is its number, counted block by block.
pub(super) struct InstructionList<'f> {
    function: &'f Function,
    pub all: Vec<&'f Instruction>,
    /// For each block, and for the end.
    first: Vec<usize>,
    /// For each value.
    pub is_used: Vec<bool>,
}

impl<'f> InstructionList<'f> {
    pub(super) fn of(function: &'f Function) -> Self {
        let (mut all, mut first) = (Vec::new(), vec![0]);
        for block in &function.blocks {
            all.extend(&block.instructions);
            first.push(all.len());
        }
        Self { function, all, first, is_used: function.used_values() }
    }

    pub(super) fn in_block(&self, block: usize) -> std::ops::Range<usize> {
        self.first[block]..self.first[block + 1]
    }

    pub(super) fn defining(&self, operand: &Operand) -> Option<usize> {
        self.function.definitions[operand.local()?].map(|(block, index)| self.first[block] + index)
    }

    /// The sites that define a site's operands. Only a sample's coordinates feed its derivatives.
    pub(super) fn feeding(&self, site: usize, is_root: bool) -> impl Iterator<Item = usize> {
        let instruction = self.all[site];
        let is_coordinate = |it: &&Operand| matches!(it.value_type, Type::Float(_));
        let counts =
            move |it: &&Operand| !(is_root && instruction.takes_derivatives()) || is_coordinate(it);
        instruction.operands.iter().filter(counts).filter_map(|it| self.defining(it))
    }

    /// The sites that ask this of their operands, unless optimisation would delete them.
    pub(super) fn demanding(&self, need: LaneRequirement) -> Vec<usize> {
        let asks = |it: &Instruction| {
            it.demand() == need && it.result.is_none_or(|result| self.is_used[result])
        };
        let mut roots = Vec::from_iter((0..self.all.len()).filter(|&site| asks(self.all[site])));
        if need == LaneRequirement::WholeQuad && !roots.is_empty() {
            roots.extend((0..self.all.len()).filter(|&site| self.all[site].calls("softwqm")));
        }
        roots
    }
}

/// Why a site is marked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum MarkReason {
    /// It asks for the mark itself.
    Root,
    /// It feeds a site that asks for the mark.
    Serves(usize),
    /// It feeds a site that is marked.
    Feeds(usize),
    /// It decides which lanes come to a site that is marked.
    Precedes(usize),
}

pub(super) struct Marks {
    /// For each site.
    pub links: Vec<Option<MarkReason>>,
}

impl Marks {
    pub(super) fn new(sites: usize) -> Self {
        Self { links: vec![None; sites] }
    }

    pub(super) fn has(&self, site: usize) -> bool {
        self.links[site].is_some()
    }

    /// Offers the mark to the seeds and to what feeds them, nearest first, so that chains are short.
    /// `admits` says whether a site takes it and, if so, whether it passes it on.
    pub(super) fn spread(
        &mut self,
        sites: &InstructionList,
        seeds: Vec<(usize, MarkReason)>,
        mut admits: impl FnMut(usize, MarkReason) -> Option<bool>,
    ) {
        let mut open = std::collections::VecDeque::from(seeds);
        while let Some((site, link)) = open.pop_front() {
            let Some(passes_on) = (!self.has(site)).then(|| admits(site, link)).flatten() else {
                continue;
            };
            self.links[site] = Some(link);
            open.extend(
                sites
                    .feeding(site, false)
                    .filter(|_| passes_on)
                    .map(|it| (it, MarkReason::Feeds(site))),
            );
        }
    }
}

/// The first links of the chains that begin at these sites.
pub(super) fn seeds(sites: &InstructionList, roots: &[usize]) -> Vec<(usize, MarkReason)> {
    roots
        .iter()
        .flat_map(|&root| sites.feeding(root, true).map(move |it| (it, MarkReason::Serves(root))))
        .collect()
}

impl MaskPlan<'_> {
    /// A strict region begins at `set.inactive`, and cannot reach back through a phi, an effect or a loop's exit.
    pub(super) fn mark_strict_regions(&mut self) {
        for (need, mode) in [
            (LaneRequirement::WholeWave, ExecMode::WholeWave),
            (LaneRequirement::StrictQuad, ExecMode::StrictQuad),
        ] {
            let mut roots = self.sites.demanding(need);
            roots.retain(|&it| {
                self.follows(PolicyRule::StrictWqmExport) || !self.sites.all[it].exports_pair()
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
