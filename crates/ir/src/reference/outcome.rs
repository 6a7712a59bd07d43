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

/// The cause of [`Halt::Undefined`] for an access that more memory might make valid.
pub const UNMAPPED: &str = "an address is undefined, or lies outside every object";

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

/// A call that leaves the module, or inline assembly that uses values.
pub struct Event {
    /// The instruction's byte offset in the file.
    pub site: usize,
    /// The callee's name. Empty for inline assembly.
    pub callee: String,
    /// The wave's number in launch order.
    pub wave: usize,
    /// The lanes that took part.
    pub lanes: u64,
    /// Each argument in each lane. For `byval` it is the pointee.
    pub arguments: Vec<Vec<LaneValue>>,
    /// The workgroup ID, along each axis that the callee may read.
    pub group_id: [Option<u32>; 3],
    /// The work-item ID in each lane, along each axis that the callee may read.
    pub item_ids: [Option<Vec<u32>>; 3],
}

/// How near the operands of one comparison came to each other. A *goal* is one relation between
/// them, such as being equal or differing by one.
#[derive(Default)]
pub struct Steering {
    /// A bit for each goal that some lane met.
    pub met: u64,
    /// Changes to the input that may meet the other goals.
    pub hints: Vec<Hint>,
}

/// A change to one input that may make a comparison meet a goal.
#[derive(Clone, Copy, Debug)]
pub struct Hint {
    /// The goal's bit in [`Steering::met`].
    pub goal: u32,
    /// The lane that the change was worked out for.
    pub lane: usize,
    /// The input to change.
    pub source: HintSource,
    /// Its new value.
    pub bits: u128,
}

/// An input that an operand of a comparison is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintSource {
    /// The scalar with the second index of the parameter with the first.
    Argument(usize, usize),
    /// Whatever has this value, and this size in bytes.
    Value(u128, usize),
    /// The work-item ID along this axis.
    ItemId(usize),
    /// The workgroup ID along this axis.
    GroupId(usize),
}

/// What a wave did, or all the waves of a kernel.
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
    /// The variables in LDS that were written. They are meaningful if one workgroup ran.
    pub lds_variables: Vec<LdsVariable>,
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
    /// The calls that left the module and the uses by inline assembly, in each wave's order.
    pub events: Vec<Event>,
    /// How many effects the run had that cannot be observed in the machine code.
    pub unobserved: usize,
    /// Waves accessed the same bytes with nothing to order them. What depends on that is undefined.
    pub has_races: bool,
    /// The comparisons that were reached, by byte offset, if the launch asks for them.
    pub comparisons: BTreeMap<usize, Steering>,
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

/// A variable in LDS, whose address the compiler chooses.
pub struct LdsVariable {
    /// In bytes.
    pub size: u64,
    /// What it holds at the end, by offset from its first byte.
    pub stores: Vec<LocalStore>,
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
