//! The execution mode that a policy gives each instruction of a function.

use super::marks::{InstructionList, Marks};
use super::rules::{ExecMode, Policy, PolicyRule};
use crate::cfg::Cfg;
use crate::module::Function;
use crate::uniformity::Uniformity;

/// What a policy decided for one instruction, in the form that the interpreter uses.
#[derive(Clone, Debug)]
pub(super) struct Decision {
    pub(super) mode: ExecMode,
    /// The mode of the enclosing strict region, which enables more lanes than `mode`.
    pub(super) strict: Option<ExecMode>,
    pub(super) cause: ModeReason,
    /// The instruction is a phi whose register starts as zero in every lane.
    pub(super) is_zeroed: bool,
}

/// Why an instruction has its mode.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ModeReason {
    /// The instruction has no requirement, and inherits the surrounding mode.
    Default,
    /// A rule applies directly, for the given reason.
    Stated(&'static str),
    /// The instruction is marked as needing helper lanes; the marks tell why.
    Marked,
    /// The instruction forces the whole shader to VMask, for the given reason.
    NeedsVectorMask(&'static str),
}

/// The execution mode that one policy gives each instruction of one function.
pub struct MaskPlan<'f> {
    pub(super) function: &'f Function,
    pub(super) policy: Policy,
    /// The rules that are switched off.
    pub(super) without: Vec<PolicyRule>,
    pub(super) graph: Cfg<'f>,
    pub(super) uniformity: Uniformity,
    pub(super) sites: InstructionList<'f>,
    /// Indexed by site.
    pub(super) decisions: Vec<Decision>,
    /// The instructions that must run in helper lanes.
    pub(super) helper_marks: Marks,
    /// The instructions inside a WWM or strict WQM region.
    pub(super) strict: Marks,
}

impl<'f> MaskPlan<'f> {
    pub(super) fn follows(&self, rule: PolicyRule) -> bool {
        !self.without.contains(&rule)
    }

    /// See [`Launch::keeps_helpers`](crate::Launch::keeps_helpers).
    pub fn keeps_helpers(&self) -> bool {
        self.policy != Policy::Amd
    }

    /// The cross-lane operations that run with helper lanes, by byte offset, for
    /// [`Choices`](crate::Choices).
    pub fn with_helpers(&self) -> Vec<usize> {
        let all = self.sites.all.iter().zip(&self.decisions);
        all.filter(|(instruction, decision)| {
            decision.mode.has_helpers() && instruction.crosses_lanes()
        })
        .map(|(instruction, _)| instruction.span.start)
        .collect()
    }
}
