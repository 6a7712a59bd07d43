//! Atomic orderings, and a record of the accesses that they constrain.

use std::collections::BTreeMap;
use std::ops::Range;

/// The work-items with which an atomic or a fence synchronises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SyncScope {
    /// `wavefront`, or `singlethread`.
    Wavefront,
    /// `workgroup`.
    Workgroup,
    /// `agent`, or `cluster`, which is the same on chips without clusters.
    Agent,
    /// No `syncscope`.
    #[default]
    System,
}

/// The ordering and scope of an access or a fence. The default is that of a plain access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ordering {
    /// `monotonic` or stronger.
    pub is_atomic: bool,
    /// `acquire`, `acq_rel` or `seq_cst`.
    pub acquires: bool,
    /// `release`, `acq_rel` or `seq_cst`.
    pub releases: bool,
    /// `seq_cst`.
    pub is_sequential: bool,
    /// The scope.
    pub scope: SyncScope,
    /// The scope ends in `one-as`, so accesses to different address spaces stay unordered.
    pub is_one_space: bool,
    /// If a fence's `amdgpu-synchronize-as` tags name just one address space, that space.
    pub only: Option<SharedSpace>,
}

impl Ordering {
    /// Adds an ordering keyword, and ignores any other word. The two of a `cmpxchg` are merged.
    pub(crate) fn add_keyword(&mut self, word: &str) {
        self.acquires |= matches!(word, "acquire" | "acq_rel" | "seq_cst");
        self.releases |= matches!(word, "release" | "acq_rel" | "seq_cst");
        self.is_sequential |= word == "seq_cst";
        self.is_atomic |= self.acquires || self.releases || word == "monotonic";
    }

    pub(crate) fn set_scope(&mut self, name: &str) {
        let bare = name.strip_suffix("one-as");
        self.is_one_space = bare.is_some();
        self.scope = match bare.unwrap_or(name).trim_end_matches('-') {
            "" | "system" => SyncScope::System,
            "agent" | "cluster" => SyncScope::Agent,
            "workgroup" => SyncScope::Workgroup,
            _ => SyncScope::Wavefront,
        };
    }
}

/// Memory that several waves can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SharedSpace {
    /// The device's memory.
    Global,
    /// The workgroup's LDS.
    Lds,
}

/// The bytes that one lane accessed.
#[derive(Clone, Copy, Debug)]
pub struct LaneAccess {
    /// The lane.
    pub lane: u8,
    /// The memory.
    pub space: SharedSpace,
    /// The first byte's address. `None` in a variable, whose address the compiler chooses.
    pub address: Option<u64>,
    /// In bytes.
    pub size: u32,
}

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessMode {
    /// A load.
    Load,
    /// A store.
    Store,
    /// `atomicrmw` or `cmpxchg`.
    Update,
}

/// One execution of a load, a store or an atomic.
#[derive(Clone, Debug)]
pub struct SharedAccess {
    /// What it does.
    pub mode: AccessMode,
    /// Its ordering.
    pub ordering: Ordering,
    /// It is `volatile`.
    pub is_volatile: bool,
    /// It may read memory that never changes, so that a compiler may move it across a fence.
    pub is_movable: bool,
    /// Its bytes in global memory and LDS.
    pub places: Vec<LaneAccess>,
}

/// An operation that the memory model orders.
#[derive(Clone, Debug)]
pub enum OrderedOp {
    /// An access.
    Access(SharedAccess),
    /// A fence.
    Fence(Ordering),
    /// The wave arrives at its workgroup's barrier.
    BarrierSignal,
    /// The wave waits for the others to arrive.
    BarrierWait,
}

/// One execution of an [`OrderedOp`].
#[derive(Clone, Debug)]
pub struct OrderEvent {
    /// The operation.
    pub op: OrderedOp,
    /// The live lanes that ran it.
    pub lanes: u64,
    /// The byte range of the instruction in the file.
    pub span: Range<usize>,
}

/// What one wave did to the memory that it shares with others.
#[derive(Clone, Debug, Default)]
pub struct OrderLog {
    /// In program order. Empty if the module has no atomic, fence, barrier or volatile access.
    pub events: Vec<OrderEvent>,
    /// The wave ran too many operations to record them all.
    pub is_truncated: bool,
    /// The size in bytes of each variable in LDS that was given a value.
    pub written_lds_variables: BTreeMap<String, u64>,
}
