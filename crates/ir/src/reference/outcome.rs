//! The results of one run of the interpreter.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::ordering::OrderLog;
use crate::scalar::{LaneValue, Scalar};

/// Why a run has no outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The IR has undefined behaviour on this input: the byte range of the instruction, and the
    /// cause.
    Undefined(Range<usize>, &'static str),
    /// The run exceeded its limit, after entering these blocks of the outermost function.
    Endless(Vec<usize>),
    /// The interpreter does not support the instruction in this byte range.
    Unsupported(Range<usize>, String),
}

pub(crate) type ExecResult<T = ()> = Result<T, Halt>;

/// The directions that one conditional branch took.
#[derive(Clone, Copy)]
pub struct BranchStats {
    /// How many successors the branch has, up to 64.
    pub successors: usize,
    /// A bit for each successor that all live lanes took together.
    pub taken_uniformly: u64,
    /// Whether the live lanes ever went different ways.
    pub has_diverged: bool,
}

/// A scalar in a buffer or image that the IR does not fix bit for bit.
#[derive(Clone, Copy)]
pub struct InexactStore {
    /// The address of the first byte.
    pub address: u64,
    /// The size in bytes.
    pub size: usize,
    /// The stored value, with its tolerance.
    pub value: Scalar,
}

/// What a wave did.
#[derive(Default)]
pub struct Outcome {
    /// The lanes that are live at the end.
    pub live: u64,
    /// The exported values, by target, word and lane. The two sources of dual-source blending are
    /// targets 0 and 1.
    pub exports: BTreeMap<(usize, usize, usize), Scalar>,
    /// The live lanes at each export.
    pub export_masks: Vec<u64>,
    /// What each lane returned, helpers included.
    pub returned: BTreeMap<usize, LaneValue>,
    /// The stored scalars that are not fixed bit for bit, sorted by address.
    pub inexact_memory: Vec<InexactStore>,
    /// How many bytes of buffers and images were stored with an exact value.
    pub exact_stores: usize,
    /// What was stored to the caller's LDS and scratch, and to `variables`.
    pub stored: Vec<LocalStore>,
    /// The name and size in bytes of each global variable that the function used and that other
    /// code can read.
    pub variables: Vec<(String, u64)>,
    /// Where and why the IR may be undefined after all, so that a mismatch proves nothing.
    pub possible_ub: Option<(Range<usize>, &'static str)>,
    /// The cross-lane operations, by byte offset, whose results may depend on
    /// [`Choices::with_helpers`].
    pub helper_dependent_ops: Vec<usize>,
    /// The first wave's fences, barriers and accesses to shared memory.
    pub order_log: OrderLog,
    /// The blocks that no lane entered.
    pub skipped_blocks: Vec<usize>,
    /// Several lanes applied an atomic to the same address, so their order may matter.
    pub has_contended_atomics: bool,
    /// A helper lane branched on an undefined value, so machine code may do anything with that lane
    /// except store.
    pub lost_a_helper: bool,
    /// The conditional branches that were reached, by byte offset in the file.
    pub branches: BTreeMap<usize, BranchStats>,
    /// The number of IR instructions executed.
    pub steps: u64,
}

/// Memory outside the buffers that a caller can read afterwards.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LocalSpace {
    /// LDS.
    Lds,
    /// The scratch of this lane.
    Stack(usize),
    /// The variable with this name.
    Variable(String),
}

/// A scalar that was stored to a [`LocalSpace`].
#[derive(Clone, Debug)]
pub struct LocalStore {
    /// The memory that was written.
    pub memory: LocalSpace,
    /// The byte offset in that memory.
    pub offset: u64,
    /// The scalar's size in bytes.
    pub size: usize,
    /// The stored value, with its tolerance.
    pub value: Scalar,
}
