//! The inputs of one trial.

use std::collections::BTreeMap;

use quadwave_ir::{Function, LaneValue, Workgroup};
use quadwave_scenario::model::{Data, DataMap, Resource};
use quadwave_scenario::prepare::data::words_of;

use super::runtime;

/// The inputs of one wave or dispatch, independent of where the calling convention passes them.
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
    /// Pointers alias, or lead to memory that was added for them. The IR's attributes may forbid that.
    pub has_odd_pointers: bool,
    /// The limit on the IR instructions of all waves together, if it is not the usual one.
    pub max_steps: Option<u64>,
}

impl TestInput {
    /// Puts `new` in place of every scalar of `size` bytes that is `old`, in the arguments of `function`
    /// and in memory. Returns whether there was any.
    pub(crate) fn replace(
        &mut self,
        function: &Function,
        old: u128,
        new: u128,
        size: usize,
    ) -> bool {
        let mut is_found = false;
        for (parameter, argument) in function.parameters.iter().zip(&mut self.arguments) {
            let Argument::Values(lanes) = argument else { continue };
            let leaves = parameter.passed_type().leaves();
            let widths =
                Vec::from_iter(leaves.iter().flat_map(|(leaf, _)| vec![leaf.bits(); leaf.count()]));
            for (scalar, &width) in lanes.iter_mut().flat_map(|lane| lane.iter_mut().zip(&widths)) {
                if scalar.bits == old && width.div_ceil(8) as usize <= size.max(4) {
                    (scalar.bits, is_found) = (new & u128::MAX >> (128 - width), true);
                }
            }
        }
        let buffers = self.resources.iter_mut().filter_map(|(name, resource)| match resource {
            Resource::Buffer(buffer) if !runtime::is_runtime(name) => Some(&mut buffer.data),
            _ => None,
        });
        let (old, new) = (&old.to_le_bytes()[..size], &new.to_le_bytes()[..size]);
        for data in buffers.chain([&mut self.lds]).flat_map(|map| map.values_mut()) {
            let Data::Words(words) = data else { continue };
            let mut bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
            for scalar in bytes.chunks_exact_mut(size.max(1)).filter(|scalar| *scalar == old) {
                scalar.copy_from_slice(new);
                is_found = true;
            }
            *words = words_of(&bytes);
        }
        is_found
    }

    /// How many waves run, if this is the input of a kernel.
    pub(crate) fn waves(&self, lanes: usize) -> usize {
        self.workgroup.items().div_ceil(lanes)
            * self.workgroup.groups().iter().product::<u32>() as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Argument {
    /// The scalars of each lane.
    Values(Vec<LaneValue>),
    /// A descriptor or an address, and the stride in bytes that is added from each lane to the
    /// next.
    Handle(Data, u32),
}
