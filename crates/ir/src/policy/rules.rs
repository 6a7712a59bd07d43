//! The policies, their rules, and the execution modes that they assign.

/// One compiler's set of rules for execution masks.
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

    /// The rules that make up this policy.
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
    /// The live lanes and the helper lanes that control flow brought here.
    #[strum(serialize = "WQM")]
    WholeQuad,
    /// Every lane of each quad that has an active lane.
    #[strum(serialize = "strict WQM")]
    StrictQuad,
    /// Every lane of the wave.
    #[strum(serialize = "WWM")]
    WholeWave,
    /// Intel's name for the lanes of `Exact`.
    DMask,
    /// Intel's name for the lanes of `WholeQuad`.
    VMask,
    /// Every lane. The result overwrites the register in inactive lanes too.
    NoMask,
    /// As `NoMask`, but only in the quads that were dispatched.
    #[strum(serialize = "NoMask+VMask")]
    Predicated,
    /// One lane acts on behalf of all live lanes.
    #[strum(serialize = "one lane")]
    Once,
}

impl ExecMode {
    pub(super) fn has_helpers(self) -> bool {
        !matches!(self, Self::Exact | Self::DMask | Self::Once)
    }
}
