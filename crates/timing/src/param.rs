//! The names of the model's parameters. The machine files, in the crate `isa`, say what each means.

/// The greatest depth that a machine file may give a queue.
pub(crate) const MAX_QUEUE_DEPTH: usize = 64;

/// One parameter of a machine. Its name is part of the file format.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename = "Figure", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "the machine files explain them")]
pub enum Param {
    ComputeUnits,
    Simds,
    WaveSlots,
    Vgprs,
    VgprGranule,
    LdsBytes,
    LaunchInterval,
    IssueInterval,
    ControlDelay,
    BranchNotTaken,
    BranchTaken,
    BranchReach,
    BranchRefill,
    BranchCondition,
    Barrier,
    BarrierInterval,
    ScalarDelay,
    ScalarRead,
    ScalarLatency,
    ScalarRetire,
    ScalarQueue,
    ScalarRelease,
    VectorDelay,
    VectorRead,
    FirstRead,
    Forwarding,
    VectorLatency,
    DelayLead,
    VectorRetire,
    MaskRetire,
    MaskQueue,
    MaskRelease,
    MaskStage,
    ScalarSource,
    VectorQueue,
    VectorRelease,
    SlowQueue,
    SlowRelease,
    BankLookahead,
    OperandRelease,
    OperandBypass,
    Interlocks,
    Wave64Passes,
    SinglePass,
    Shift64Passes,
    MultiplyPasses,
    TranscendentalPasses,
    TranscendentalLatency,
    DoublePasses,
    MatrixPasses,
    Matrix8Passes,
    Matrix4Passes,
    MatrixQueue,
    MatrixRelease,
    BusDelay,
    BusRelease,
    MemoryQueue,
    MemoryRelease,
    LdsLatency,
    LdsStore,
    LdsBanks,
    ScalarCache,
    LineBytes,
    L0Bytes,
    L2Bytes,
    L0Latency,
    L2Latency,
    MemoryLatency,
    LineInterval,
    SampleInterval,
    SampleLatency,
    ParameterLatency,
    ExportInterval,
    ExportLatency,
}

/// A group of parameters. `time` lists the assumed parameters of the groups that a shader used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[allow(missing_docs, reason = "each groups some figures")]
pub enum Subsystem {
    Launch,
    Issue,
    Branch,
    Barrier,
    Scalar,
    Vector,
    Transcendental,
    Double,
    Matrix,
    Memory,
    Lds,
    ScalarMemory,
    Caches,
    Sample,
    Parameter,
    Export,
}

impl Param {
    /// Every parameter, in the order of `param as usize`.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The subsystem that the parameter belongs to.
    pub fn part(self) -> Subsystem {
        use Param::*;
        match self {
            ComputeUnits | Simds | WaveSlots | Vgprs | VgprGranule | LdsBytes | LaunchInterval => {
                Subsystem::Launch
            }
            IssueInterval | ControlDelay => Subsystem::Issue,
            BranchNotTaken | BranchTaken | BranchReach | BranchRefill | BranchCondition => {
                Subsystem::Branch
            }
            Barrier | BarrierInterval => Subsystem::Barrier,
            ScalarDelay | ScalarRead | ScalarLatency | ScalarRetire | ScalarQueue
            | ScalarRelease => Subsystem::Scalar,
            VectorDelay | VectorRead | FirstRead | Forwarding | VectorLatency | DelayLead
            | VectorRetire | MaskRetire | ScalarSource | VectorQueue | VectorRelease
            | SlowQueue | SlowRelease | BankLookahead | Interlocks | Wave64Passes | SinglePass
            | Shift64Passes | MultiplyPasses | OperandRelease | OperandBypass | MaskQueue
            | MaskRelease | MaskStage => Subsystem::Vector,
            TranscendentalPasses | TranscendentalLatency => Subsystem::Transcendental,
            DoublePasses => Subsystem::Double,
            MatrixPasses | Matrix8Passes | Matrix4Passes | MatrixQueue | MatrixRelease => {
                Subsystem::Matrix
            }
            BusDelay | BusRelease | MemoryQueue | MemoryRelease => Subsystem::Memory,
            LdsLatency | LdsStore | LdsBanks => Subsystem::Lds,
            ScalarCache => Subsystem::ScalarMemory,
            LineBytes | L0Bytes | L2Bytes | L0Latency | L2Latency | MemoryLatency
            | LineInterval => Subsystem::Caches,
            SampleInterval | SampleLatency => Subsystem::Sample,
            ParameterLatency => Subsystem::Parameter,
            ExportInterval | ExportLatency => Subsystem::Export,
        }
    }
}
