//! What the sanitizer found. An instruction is named by its number in the launch, which
//! `LaunchFindings::place` resolves. With only one program, that is its index.

use quadwave_isa::Counter;
use quadwave_pipeline::Quad;
use quadwave_wave::{LaneMask, Space};

use crate::kinds::{FindingKind, MergeBy};

/// The most instructions for which one kind of finding is kept.
pub const MOST_FINDINGS: usize = 1000;

/// One problem in one wave.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What is wrong.
    pub problem: Problem,
    /// The instruction at which the problem shows.
    pub instruction: usize,
    /// The wave's number in launch order.
    pub wave: u64,
    /// How many instructions the wave had executed when the problem came to light. Absent for a
    /// finding that is made after the wave has ended.
    pub step: Option<usize>,
    /// The lanes concerned. Empty if the problem concerns the wave as a whole.
    pub lanes: LaneMask,
    /// The lanes that the wave was launched with, which excludes helpers.
    pub coverage: LaneMask,
    /// The wave's quads, in a draw.
    pub quads: Vec<Quad>,
}

/// Findings with equal keys have one cause, whatever their waves and lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FindingKey {
    kind: FindingKind,
    /// The hash of the code that `instruction` is an index into. Zero for a number in the launch.
    code: u64,
    instruction: usize,
    rule: &'static str,
}

/// What is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// An export, store, address or branch depends on a poisoned value.
    Tainted(Usage, TaintOrigin),
    /// Helper or discarded lanes write memory.
    SideEffect {
        /// The instruction that demoted or killed the first of the lanes, unless it is a helper.
        discarded_by: Option<usize>,
    },
    /// A register is used while an earlier instruction is not finished with it.
    MissingWait {
        /// The register, or the byte of LDS.
        register: Storage,
        /// The earlier instruction.
        producer: usize,
        /// The counter to wait for.
        counter: Counter,
        /// True if the register is read, and false if it is overwritten.
        is_read: bool,
    },
    /// Nothing orders an access against one of another wave.
    Race {
        /// The other wave's instruction.
        other: usize,
        /// The other wave's number.
        other_wave: u64,
        /// The address space and the first byte that both access.
        place: (Space, u64),
        /// What is missing between the other access and this one.
        cause: RaceCause,
    },
    /// A rule about the distance between instructions is broken.
    Hazard {
        /// The rule's name.
        rule: &'static str,
        /// What the rule asks for.
        remedy: &'static str,
        /// The guide or compiler that states the rule.
        source: &'static str,
        /// The earlier instruction.
        producer: usize,
    },
    /// Any other rule is broken.
    Violation(Violation),
}

/// Why two accesses race.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaceCause {
    /// No barrier or atomic lies between them.
    Unordered,
    /// One does, but no wait completes the first access before it.
    Unfinished,
    /// One does, but the second access is a load that may hit a stale line of a cache.
    Stale,
    /// Benign: both are stores, of the same bytes.
    EqualStores,
    /// Benign: one is an atomic update, and the other a plain load in another workgroup.
    CounterRead,
}

/// A problem that carries its own kind and wording, so that a new rule needs no new variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The kind to report it as.
    pub kind: FindingKind,
    /// One lower-case clause, printed after the kind's name.
    pub message: &'static str,
    /// The lanes concerned. Empty if it concerns the wave as a whole.
    pub lanes: LaneMask,
    /// An earlier instruction that the report should point at.
    pub related: Option<Related>,
}

/// Another instruction that plays a part in a [`Violation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Related {
    /// Its number in the launch.
    pub instruction: usize,
    /// Its key under `related` in the JSON form, such as `producer`.
    pub role: &'static str,
    /// What it did, printed after its line number, such as `wrote the register`.
    pub note: &'static str,
}

/// A place that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A VGPR, by number.
    Vector(u8),
    /// A scalar register, by its [slot](quadwave_isa::slot).
    Scalar(u8),
    /// The scalar condition code.
    Scc,
    /// A byte of LDS, by address.
    Lds(u32),
}

/// What depends on a poisoned value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Usage {
    Export,
    Store,
    Address,
    Branch,
}

/// How a value came to be poisoned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaintOrigin {
    /// Nothing wrote this register.
    Unset(Storage),
    /// The instruction with this number read a word of LDS that nothing wrote.
    UnsetLds(usize),
    /// The value was read from a lane that had not computed it.
    Inactive(LaneRead),
    /// `v_readfirstlane_b32` read lane 0, because EXEC was zero.
    EmptyExec(LaneRead),
}

/// A read of another lane's VGPR, and why that lane lacked the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneRead {
    /// The instruction that read the lane.
    pub reader: usize,
    /// How many instructions the reader's wave had executed before it, modulo 2^32.
    pub step: u32,
    /// The lane that was read.
    pub lane: u8,
    /// The VGPR that lacks the value.
    pub vgpr: u8,
    /// The write that skipped the lane. `None` if the lane was off at the read itself.
    pub skipped_by: Option<usize>,
    /// The instruction that had cleared the lane's EXEC bit. `None` if it was off from the launch.
    pub switched_off_by: Option<usize>,
}

impl Violation {
    /// A violation that concerns the whole wave, and no other instruction.
    pub fn new(kind: FindingKind, message: &'static str) -> Self {
        Self { kind, message, lanes: LaneMask::NONE, related: None }
    }
}

impl Problem {
    pub(crate) fn kind(&self) -> FindingKind {
        match self {
            Self::Tainted(_, TaintOrigin::Unset(_) | TaintOrigin::UnsetLds(_)) => {
                FindingKind::UndefinedValue
            }
            Self::Tainted(_, TaintOrigin::Inactive(_)) => FindingKind::InactiveLaneRead,
            Self::Tainted(_, TaintOrigin::EmptyExec(_)) => FindingKind::EmptyExec,
            Self::SideEffect { .. } => FindingKind::HelperSideEffect,
            Self::MissingWait { .. } => FindingKind::MissingWait,
            Self::Race { cause: RaceCause::EqualStores | RaceCause::CounterRead, .. } => {
                FindingKind::BenignRace
            }
            Self::Race { .. } => FindingKind::Race,
            Self::Hazard { .. } => FindingKind::Hazard,
            Self::Violation(violation) => violation.kind,
        }
    }

    /// The other instruction that the problem blames, if there is one.
    fn origin(&self) -> Option<usize> {
        match *self {
            Self::Tainted(_, TaintOrigin::Unset(_)) => None,
            Self::Tainted(_, TaintOrigin::UnsetLds(reader)) => Some(reader),
            Self::Tainted(_, TaintOrigin::Inactive(read) | TaintOrigin::EmptyExec(read)) => {
                Some(read.reader)
            }
            Self::SideEffect { discarded_by } => discarded_by,
            Self::MissingWait { producer, .. } | Self::Hazard { producer, .. } => Some(producer),
            Self::Race { other, .. } => Some(other),
            Self::Violation(violation) => violation.related.map(|related| related.instruction),
        }
    }

    /// Tells apart the rules of one kind. Empty for a kind that has only one.
    fn rule(&self) -> &'static str {
        match self {
            Self::Hazard { rule, .. } => rule,
            Self::Violation(violation) => violation.message,
            _ => "",
        }
    }
}

impl Finding {
    /// A finding that is made after its wave has ended, when no lanes are known.
    pub(crate) fn without_lanes(problem: Problem, instruction: usize, wave: u64) -> Self {
        let none = LaneMask::NONE;
        let quads = Vec::new();
        Self { problem, instruction, wave, step: None, lanes: none, coverage: none, quads }
    }

    /// The kind to report it as.
    pub fn kind(&self) -> FindingKind {
        self.problem.kind()
    }

    /// Identifies the finding among those of the waves of one launch.
    pub(crate) fn key(&self) -> FindingKey {
        self.key_by(self.kind().row().merge_waves)
    }

    /// Identifies the finding among those of other launches of the same code. `resolve` gives the
    /// hash of an instruction's program, and its index there.
    pub(crate) fn cause(&self, resolve: impl Fn(usize) -> (u64, usize)) -> FindingKey {
        let key = self.key_by(self.kind().row().merge_launches);
        let (code, instruction) = resolve(key.instruction);
        FindingKey { code, instruction, ..key }
    }

    fn key_by(&self, merge_by: MergeBy) -> FindingKey {
        let origin = self.problem.origin().unwrap_or(self.instruction);
        let (instruction, rule) = match merge_by {
            // One read of LDS may reach every store of an unrolled loop.
            _ if matches!(self.problem, Problem::Tainted(_, TaintOrigin::UnsetLds(_))) => {
                (origin, "")
            }
            MergeBy::Instruction => (self.instruction, ""),
            MergeBy::InstructionAndRule => (self.instruction, self.problem.rule()),
            MergeBy::Origin => (origin, ""),
            MergeBy::OriginAndRule => (origin, self.problem.rule()),
            MergeBy::FirstOfPair => (self.instruction.min(origin), ""),
        };
        FindingKey { kind: self.kind(), code: 0, instruction, rule }
    }
}
