//! Accumulates the trials of one function that did not fail, and decides whether they justify a
//! pass.

use std::collections::{BTreeMap, BTreeSet};

use quadwave_ir::{BranchStats, Function};
use quadwave_report::{Diagnostic, DiagnosticKind, Report};

use crate::findings;
use crate::input::test_input::TestInput;
use crate::trial::result::Agreement;
use crate::verification::{Coverage, Verified};

/// How many compared inputs suffice for a function with no branch or discard.
const ENOUGH_INPUTS: usize = 144;
/// The same if only its pointers and its live lanes can vary.
const ENOUGH_WITHOUT_DATA: usize = 24;

/// The search ends if this many inputs ran too long before any was compared.
const MAX_ENDLESS: usize = 12;

/// The search ends once this many inputs were inconclusive, and at least as many as were compared.
const MAX_INCONCLUSIVE: usize = 16;

/// How many compared inputs must follow the last that took a branch in a new way.
const PATIENCE: usize = 192;

/// The most block labels that a message lists.
const LISTED: usize = 6;

#[derive(Default)]
pub(crate) struct Tally {
    pub coverage: Coverage,
    branches: BTreeMap<usize, BranchStats>,
    /// How many inputs had been compared when one last took a branch in a new way.
    last_new: usize,
    /// The most IR instructions that a compared input ran.
    pub longest: u64,
    /// How many compared inputs suffice if there is no branch.
    enough: usize,
    endless: usize,
    /// Inline assembly used values that could not be observed.
    has_unobserved: bool,
    /// How many results the IR defined, and how many it left undefined.
    defined: usize,
    undefined: usize,
    has_discarded_lanes: bool,
    /// The blocks that no compared input entered.
    unentered: Option<BTreeSet<usize>>,
    first_discard: Option<Diagnostic>,
    entered_while_endless: BTreeSet<usize>,
    inconclusive: usize,
    first_inconclusive: Option<Diagnostic>,
    reliance: Option<Diagnostic>,
    remarks: Vec<Diagnostic>,
}

impl Tally {
    /// `has_data` says that the function reads values that the inputs vary.
    pub(crate) fn new(has_data: bool) -> Self {
        Self {
            enough: if has_data { ENOUGH_INPUTS } else { ENOUGH_WITHOUT_DATA },
            ..Self::default()
        }
    }

    pub(crate) fn agree(&mut self, input: &TestInput, agreement: Agreement) {
        let Agreement { outcome, comparison, reliance, remarks } = agreement;
        findings::add_new(&mut self.remarks, remarks);
        self.coverage.inputs += 1;
        self.longest = self.longest.max(outcome.steps);
        self.has_unobserved |= outcome.unobserved > 0;
        self.defined += comparison.defined;
        self.undefined += comparison.undefined;
        self.has_discarded_lanes |= outcome.live != input.coverage;
        self.reliance = self.reliance.take().or(reliance);
        let skipped = BTreeSet::from_iter(outcome.skipped_blocks);
        self.unentered =
            Some(self.unentered.take().map_or(skipped.clone(), |before| &before & &skipped));
        for (site, branch) in outcome.branches {
            let known = self.branches.entry(site).or_insert(BranchStats {
                taken_uniformly: 0,
                has_diverged: false,
                ..branch
            });
            if branch.taken_uniformly & !known.taken_uniformly != 0
                || branch.has_diverged && !known.has_diverged
            {
                self.last_new = self.coverage.inputs;
            }
            known.taken_uniformly |= branch.taken_uniformly;
            known.has_diverged |= branch.has_diverged;
        }
    }

    pub(crate) fn discard(&mut self, cause: Diagnostic) {
        self.coverage.discarded += 1;
        self.first_discard.get_or_insert(cause);
    }

    pub(crate) fn discard_endless(&mut self, entered: &[usize]) {
        self.endless += 1;
        self.entered_while_endless.extend(entered);
        self.discard(Diagnostic::new(
            DiagnosticKind::EndlessSource,
            "the IR is endless on every input tried",
        ));
    }

    pub(crate) fn count_inconclusive(&mut self, cause: Diagnostic) {
        self.coverage.discarded += 1;
        self.inconclusive += 1;
        self.first_inconclusive.get_or_insert(cause);
    }

    /// Whether one of `blocks` can reach a `ret`, and no compared input has entered it.
    pub(crate) fn lacks_any(&self, function: &Function, blocks: &[usize]) -> bool {
        let returns = function.blocks_that_return();
        blocks.iter().any(|block| {
            returns[*block] && self.unentered.as_ref().is_none_or(|all| all.contains(block))
        })
    }

    /// Whether further inputs are unlikely to tell more. Bugs in masks need rare sets of lanes, so code
    /// that `has_masks` goes on although its branches are covered.
    pub(crate) fn is_enough(&self, has_masks: bool) -> bool {
        let Coverage { inputs, discarded, .. } = self.coverage;
        let is_straight = self.branches.is_empty() && !self.has_discarded_lanes;
        inputs == 0 && self.endless >= MAX_ENDLESS
            || self.inconclusive >= MAX_INCONCLUSIVE.max(inputs)
            || inputs == 0 && discarded >= 2 * ENOUGH_INPUTS
            || inputs >= self.enough && is_straight
            || inputs >= self.last_new + PATIENCE && !has_masks
    }

    pub(crate) fn verdict(mut self, function: &Function) -> Verified {
        let branches = || self.branches.values();
        self.coverage.branches = branches().count();
        self.coverage.uniform = branches()
            .filter(|branch| branch.taken_uniformly.count_ones() as usize == branch.successors)
            .count();
        self.coverage.divergent = branches().filter(|branch| branch.has_diverged).count();
        // A block that cannot reach a `ret` is undefined or endless, so no input could have
        // compared it.
        let returns = function.blocks_that_return();
        let unentered = self.unentered.iter().flatten().filter(|&&block| returns[block]);
        let is_gap_endless =
            unentered.clone().any(|block| self.entered_while_endless.contains(block));
        let labels = Vec::from_iter(unentered.map(|&block| format!("%{}", function.label(block))));
        let more = if labels.len() > LISTED {
            format!(" and {} more", labels.len() - LISTED)
        } else {
            String::new()
        };
        let gap = (!labels.is_empty()).then(|| {
            format!(
                "no input that was compared enters {}{more}",
                labels[..labels.len().min(LISTED)].join(", ")
            )
        });
        let unknown = match &gap {
            _ if self.first_inconclusive.is_some() => self.first_inconclusive,
            _ if self.coverage.inputs == 0 => self.first_discard,
            _ if self.has_unobserved => Some(Diagnostic::new(
                DiagnosticKind::Unsupported,
                "the registers that inline assembly uses cannot be told from the listing",
            )),
            _ if self.defined == 0 && self.undefined > 0 => Some(Diagnostic::new(
                DiagnosticKind::UndefinedSource,
                "every result of the IR is undefined",
            )),
            Some(gap) if is_gap_endless => Some(Diagnostic::new(
                DiagnosticKind::EndlessSource,
                format!("some inputs run too long, and {gap}"),
            )),
            _ => None,
        };
        let mut report = Report { unknowns: Vec::from_iter(unknown), ..Report::default() };
        (report.findings, report.caveats) =
            self.remarks.into_iter().partition(|remark| remark.finding_kind().is_some());
        if report.unknowns.is_empty() {
            let nothing = "the IR has no result and no visible store, so the pass says only that the code ends and changes nothing";
            report.caveats.extend(gap.map(|gap| Diagnostic::new(DiagnosticKind::NotReached, gap)));
            report.caveats.extend(
                (self.defined == 0).then(|| Diagnostic::new(DiagnosticKind::NoResult, nothing)),
            );
            report.caveats.extend(self.reliance);
        }
        Verified {
            function: function.name.clone(),
            report,
            coverage: self.coverage,
            ..Verified::default()
        }
    }
}
