//! Propagates marks backwards from a use to the instructions that compute its operands.

use crate::module::{Function, Instruction, Operand};
use crate::requirements::LaneRequirement;
use crate::types::Type;

/// A function's instructions in one list, block by block. An index into the list is called a site.
pub(super) struct InstructionList<'f> {
    function: &'f Function,
    pub all: Vec<&'f Instruction>,
    /// The first site of each block, followed by the number of sites.
    first: Vec<usize>,
    /// For each value, whether an instruction with an effect depends on it.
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

    /// The sites that define the operands of `site`. For a sample that is the root of a chain, only
    /// the coordinates count.
    pub(super) fn feeding(&self, site: usize, is_root: bool) -> impl Iterator<Item = usize> {
        let instruction = self.all[site];
        let is_coordinate = |operand: &&Operand| matches!(operand.value_type, Type::Float(_));
        let counts = move |operand: &&Operand| {
            !(is_root && instruction.takes_derivatives()) || is_coordinate(operand)
        };
        instruction.operands.iter().filter(counts).filter_map(|operand| self.defining(operand))
    }

    /// The sites that require their operands in the lanes of `need`, apart from dead ones.
    /// `softwqm` counts as requiring WQM only if something else does.
    pub(super) fn demanding(&self, need: LaneRequirement) -> Vec<usize> {
        let asks = |instruction: &Instruction| {
            instruction.demand() == need
                && instruction.result.is_none_or(|result| self.is_used[result])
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
    /// The site itself requires the mark.
    Root,
    /// The site computes an operand of the given site, which requires the mark of its operands.
    Serves(usize),
    /// The site computes an operand of the given marked site.
    Feeds(usize),
    /// The site controls which lanes reach the given marked site.
    Precedes(usize),
}

pub(super) struct Marks {
    /// For each site, why it is marked, if it is.
    pub links: Vec<Option<MarkReason>>,
}

impl Marks {
    pub(super) fn new(sites: usize) -> Self {
        Self { links: vec![None; sites] }
    }

    pub(super) fn has(&self, site: usize) -> bool {
        self.links[site].is_some()
    }

    /// Marks `seeds` and their transitive operands, breadth first so that the explanations are
    /// short. `admits` returns `None` to leave a site unmarked, and otherwise whether to go on to
    /// its operands.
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
                    .map(|source| (source, MarkReason::Feeds(site))),
            );
        }
    }
}

/// The sites that directly feed `roots`, as seeds for [`Marks::spread`].
pub(super) fn seeds(sites: &InstructionList, roots: &[usize]) -> Vec<(usize, MarkReason)> {
    roots
        .iter()
        .flat_map(|&root| {
            sites.feeding(root, true).map(move |source| (source, MarkReason::Serves(root)))
        })
        .collect()
}
