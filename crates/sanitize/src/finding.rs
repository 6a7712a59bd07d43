//! What the sanitizer found. Instructions are named by their index in the program.

use quadwave_isa::Counter;
use quadwave_pipeline::Quad;
use quadwave_wave::{LaneMask, Space};

/// The most instructions for which one kind of finding is kept.
pub const MOST_FINDINGS: usize = 1000;

/// Something that the sanitizer could not judge, and that the user must be told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// There were too many accesses to search them all for races.
    RaceLimit,
    /// Conflicting accesses were taken to be ordered by atomics.
    RaceOrder,
    /// Several waves ran with guessed addresses, so memory was not searched for races.
    GuessedAddresses,
    /// LDS that nothing wrote was taken as set, because the launch is guessed.
    GuessedLds,
    /// More than [`MOST_FINDINGS`] instructions may have a finding of this kind.
    FindingLimit(&'static str),
    /// A search for a hazard's producer ran out of steps.
    HazardLimit,
}

/// The kind of a finding, the instruction that causes it, and the rule that it breaks.
pub type FindingKey = (&'static str, usize, &'static str);

/// One problem in one wave.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What is wrong.
    pub problem: Problem,
    /// The instruction at which it shows.
    pub instruction: usize,
    /// The wave's number.
    pub wave: u64,
    /// The lanes concerned. None for a scalar matter.
    pub lanes: LaneMask,
    /// The wave's covered lanes.
    pub coverage: LaneMask,
    /// The wave's quads, in a draw.
    pub quads: Vec<Quad>,
}

/// A place that holds a value: a VGPR, a scalar slot, SCC or a byte of LDS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each holds its number")]
pub enum Storage {
    Vector(u8),
    Scalar(u8),
    Scc,
    Lds(u32),
}

/// What is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// A value that cannot be trusted decides something.
    Tainted(Usage, TaintOrigin),
    /// Lanes that are not live change memory.
    SideEffect {
        /// The instruction that demoted or killed the first of them, unless it is a helper.
        discarded_by: Option<usize>,
    },
    /// A register is used while an earlier instruction is not finished with it.
    MissingWait {
        /// The register.
        register: Storage,
        /// The earlier instruction.
        producer: usize,
        /// The counter to wait for.
        counter: Counter,
        /// It is read, and not overwritten.
        is_read: bool,
    },
    /// An export breaks this rule.
    BadExport(&'static str),
    /// Nothing orders an access against one of another wave.
    Race {
        /// The other instruction.
        other: usize,
        /// The other wave.
        other_wave: u64,
        /// Where they meet.
        place: (Space, u64),
    },
    /// A rule about the distance between instructions is broken.
    Hazard {
        /// The rule's name.
        rule: &'static str,
        /// What the rule asks for.
        remedy: &'static str,
        /// Who states the rule.
        source: &'static str,
        /// The earlier instruction.
        producer: usize,
    },
}

/// What a value decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each names what depends on the value")]
pub enum Usage {
    Export,
    Store,
    Address,
    Branch,
}

/// Why a value cannot be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaintOrigin {
    /// Nothing wrote this register.
    Unset(Storage),
    /// This instruction read a word of LDS that nothing wrote.
    UnsetLds(usize),
    /// It came from a lane that had no such value.
    Inactive(Source),
    /// It came from lane 0, because no lane was on.
    EmptyExec(Source),
}

/// A read of another lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// The instruction that read it.
    pub reader: usize,
    /// The lane read.
    pub lane: u8,
    /// The VGPR that lacks the value.
    pub vgpr: u8,
    /// The write that skipped the lane. With none, the lane was off at the read itself.
    pub skipped_by: Option<usize>,
    /// The instruction that had switched the lane off. With none, it was off from the launch.
    pub switched_off_by: Option<usize>,
}

impl Problem {
    /// The name that reports and scenarios use.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Tainted(_, TaintOrigin::Unset(_) | TaintOrigin::UnsetLds(_)) => "undefined-value",
            Self::Tainted(_, TaintOrigin::Inactive(_)) => "inactive-lane-read",
            Self::Tainted(_, TaintOrigin::EmptyExec(_)) => "empty-exec",
            Self::SideEffect { .. } => "helper-side-effect",
            Self::MissingWait { .. } => "missing-wait",
            Self::BadExport(_) => "bad-export",
            Self::Race { .. } => "race",
            Self::Hazard { .. } => "hazard",
        }
    }
}

impl Finding {
    pub(crate) fn of_no_lane(problem: Problem, instruction: usize, wave: u64) -> Self {
        let none = LaneMask::NONE;
        Self { problem, instruction, wave, lanes: none, coverage: none, quads: Vec::new() }
    }

    /// Findings with equal keys have one cause, whatever their waves and lanes.
    pub fn key(&self) -> FindingKey {
        let (instruction, detail) = match self.problem {
            Problem::Tainted(_, TaintOrigin::Inactive(source) | TaintOrigin::EmptyExec(source)) => {
                (source.reader, "")
            }
            Problem::MissingWait { producer, .. } => (producer, ""),
            Problem::Race { other, .. } => (self.instruction.min(other), ""),
            Problem::Hazard { rule, producer, .. } => (producer, rule),
            Problem::BadExport(rule) => (self.instruction, rule),
            _ => (self.instruction, ""),
        };
        (self.problem.kind(), instruction, detail)
    }
}
