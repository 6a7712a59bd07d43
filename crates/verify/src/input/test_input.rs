//! The inputs of one trial.

use std::collections::BTreeMap;

use quadwave_ir::{LaneValue, Workgroup};
use quadwave_scenario::model::{Data, DataMap, Resource};

/// The inputs of one wave, independent of where the calling convention passes them.
#[derive(Clone, Debug, Default)]
pub(crate) struct TestInput {
    pub coverage: u64,
    pub arguments: Vec<Argument>,
    pub resources: BTreeMap<String, Resource>,
    /// The initial contents of LDS, by byte offset.
    pub lds: DataMap,
    /// The initial contents of the caller's stack: one word for each lane, by byte offset.
    pub stack: BTreeMap<u32, Vec<u32>>,
    pub workgroup: Workgroup,
    pub attributes: Vec<[[f32; 4]; 3]>,
    pub garbage_seed: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Argument {
    /// The scalars of each lane.
    Values(Vec<LaneValue>),
    /// A descriptor or an address, and the stride in bytes that is added from each lane to the
    /// next.
    Handle(Data, u32),
}
