//! The rules by which compilers give each instruction an execution mask, and runs under them.

mod amd;
mod intel;
mod marks;
mod reason;
mod run;
mod special;

use std::ops::Range;

use self::marks::{InstructionList, Marks};
pub use self::run::{ExecutedInstruction, GARBAGE, PolicyRun};
use crate::Function;
use crate::graph::Cfg;
use crate::uniformity::Uniformity;

/// A compiler's way with masks.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Policy {
    /// Switches between WQM and exact mode.
    Amd,
    /// Runs under the dispatch mask, unless the shader needs VMask.
    IntelDispatch,
    /// Always runs under VMask.
    IntelVmask,
}

/// A part of a policy that can be switched off. `docs/policies.md` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[allow(missing_docs, reason = "the manual has them")]
pub enum PolicyRule {
    WholeQuad,
    ExactSideEffects,
    DemoteTracking,
    StrictWqmExport,
    LaneMaskMerge,
    SubspanUse,
    VectorMask,
    DispatchMask,
    SampleSources,
    EarlyReturn,
    HelperLaneMode,
    ShuffleDown,
    ScalarAtomic,
}

impl Policy {
    /// Every policy.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// Its rules.
    pub fn rules(self) -> &'static [PolicyRule] {
        use PolicyRule::*;
        match self {
            Self::Amd => {
                &[WholeQuad, ExactSideEffects, DemoteTracking, StrictWqmExport, LaneMaskMerge]
            }
            Self::IntelDispatch | Self::IntelVmask => &[
                SubspanUse,
                VectorMask,
                DispatchMask,
                SampleSources,
                EarlyReturn,
                HelperLaneMode,
                ShuffleDown,
                ScalarAtomic,
            ],
        }
    }
}

/// The lanes that run an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum ExecMode {
    /// The live lanes that control flow brought here.
    #[strum(serialize = "exact")]
    Exact,
    /// Those, and the helpers that it brought.
    #[strum(serialize = "WQM")]
    WholeQuad,
    /// Every lane of their quads.
    #[strum(serialize = "strict WQM")]
    StrictQuad,
    /// Every lane.
    #[strum(serialize = "WWM")]
    WholeWave,
    /// Intel's name for the lanes of `Exact`.
    DMask,
    /// Intel's name for the lanes of `WholeQuad`.
    VMask,
    /// Every lane, and the result replaces what the others held.
    NoMask,
    /// The same, in the quads that were dispatched.
    #[strum(serialize = "NoMask+VMask")]
    Predicated,
    /// One lane, for all that are live.
    #[strum(serialize = "one lane")]
    Once,
}

impl ExecMode {
    fn has_helpers(self) -> bool {
        !matches!(self, Self::Exact | Self::DMask | Self::Once)
    }
}

/// What a policy decided for one instruction.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// Its bytes in the file.
    pub span: Range<usize>,
    /// The mode that comes before it, if that is another.
    pub after: Option<ExecMode>,
    /// Its mode.
    pub mode: ExecMode,
    /// Why, as a clause that follows "because".
    pub reason: Option<String>,
}

/// The decision for one instruction, as a run uses it.
#[derive(Clone, Debug)]
struct Decision {
    mode: ExecMode,
    /// The strict region that it lies in, which widens the lanes of `mode`.
    strict: Option<ExecMode>,
    cause: ModeReason,
    /// A phi whose register is zeroed in every lane beforehand.
    is_zeroed: bool,
}

/// Why an instruction has its mode.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ModeReason {
    /// It has the mode of its surroundings.
    Default,
    Stated(&'static str),
    /// It feeds or precedes another site, in the chain of this mark.
    Marked,
    /// It makes the shader need VMask.
    NeedsVectorMask(&'static str),
}

/// One function under one policy.
pub struct MaskPlan<'f> {
    function: &'f Function,
    policy: Policy,
    without: Vec<PolicyRule>,
    graph: Cfg<'f>,
    uniformity: Uniformity,
    sites: InstructionList<'f>,
    /// For each site.
    decisions: Vec<Decision>,
    /// What must be computed in helper lanes, and what in a strict region.
    helper_marks: Marks,
    strict: Marks,
}

impl<'f> MaskPlan<'f> {
    /// Analyses a function that could be read.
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

    fn follows(&self, rule: PolicyRule) -> bool {
        !self.without.contains(&rule)
    }

    /// See [`Launch::keeps_helpers`](crate::Launch::keeps_helpers).
    pub fn keeps_helpers(&self) -> bool {
        self.policy != Policy::Amd
    }

    /// The cross-lane operations that it runs with helpers, as [`Choices`](crate::Choices) names them.
    pub fn with_helpers(&self) -> Vec<usize> {
        let all = self.sites.all.iter().zip(&self.decisions);
        all.filter(|(site, it)| it.mode.has_helpers() && site.crosses_lanes())
            .map(|it| it.0.span.start)
            .collect()
    }
}
