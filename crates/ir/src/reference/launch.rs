//! The inputs of one run of the interpreter.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use quadwave_isa::Chip;

use super::meter::Meter;
use crate::outside::Outside;
use crate::scalar::LaneValue;

/// The inputs of one wave, or of the workgroups of a kernel.
pub struct Launch {
    /// The chip, which decides the layout of descriptors and the reach of permutes.
    pub chip: &'static Chip,
    /// Lanes in the wave: a multiple of four, up to 64.
    pub lanes: usize,
    /// A bit for each covered pixel or launched work-item.
    pub coverage: u64,
    /// For each parameter, each lane's value of its [passed type](crate::Parameter::passed_type).
    pub arguments: Vec<Vec<LaneValue>>,
    /// Each attribute's value at the three vertices.
    pub attributes: Vec<[[f32; 4]; 3]>,
    /// The workgroup that the implicit inputs describe.
    pub workgroup: Workgroup,
    /// The LDS and scratch that the caller owns.
    pub local_memory: LocalMemory,
    /// Helpers and discarded lanes may run on although nothing needs them, as on Intel's GPUs.
    pub keeps_helpers: bool,
    /// A run whose waves together exceed this many IR instructions counts as non-terminating.
    pub max_steps: u64,
    /// Receives the cost of each run.
    pub meter: Meter,
    /// How the code outside the module behaves.
    pub outside: Arc<Outside>,
    /// The outcome is to say how other inputs could meet each comparison.
    pub steers: bool,
}

/// One way to resolve the behaviour that the IR leaves unspecified.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// The cross-lane operations, by byte offset in the file, in which optional helper lanes take
    /// part.
    pub with_helpers: Vec<usize>,
    /// Ignores `with_helpers`, and makes every value that depends on such a choice undefined.
    pub poisons_helper_dependent: bool,
    /// Atomics are applied from the highest lane down.
    pub reverses_atomics: bool,
    /// Blocks that are treated as deleted, so that they require no helper lanes.
    pub dead_blocks: Vec<usize>,
}

/// The LDS and scratch that the caller passes pointers to, with their initial contents.
#[derive(Clone, Debug, Default)]
pub struct LocalMemory {
    /// The byte range of each object in LDS.
    pub lds_objects: Vec<Range<u32>>,
    /// The initial contents of LDS: runs of words, by byte offset.
    pub lds: BTreeMap<u32, Vec<u32>>,
    /// The byte range of each object on the caller's stack.
    pub stack_objects: Vec<Range<u32>>,
    /// The initial contents of the stack: one word for each lane, by byte offset.
    pub stack: BTreeMap<u32, Vec<u32>>,
}

/// The workgroups that run. The grid ends with them along each axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Workgroup {
    /// The ID of the first.
    pub id: [u32; 3],
    /// How many more of a kernel's workgroups follow the first along each axis.
    pub further: [u32; 3],
    /// For a function, the number within its workgroup of the work-item in lane 0.
    pub first_item: u32,
    /// Work-items along each axis.
    pub size: [u32; 3],
    /// The value of `llvm.amdgcn.dispatch.id`.
    pub dispatch_id: u64,
    /// Whether implicit kernel arguments are passed, in the layout of code object version 5.
    pub has_implicit_arguments: bool,
}

/// One field of a structure that the runtime fills.
pub struct RuntimeField {
    /// The field's byte offset.
    pub offset: usize,
    /// The field's size in bytes.
    pub size: usize,
    /// The field's value.
    pub value: u64,
}

impl Workgroup {
    /// The size of an HSA dispatch packet.
    pub const PACKET_BYTES: usize = 64;
    /// The size of the implicit kernel arguments.
    pub const IMPLICIT_ARGUMENT_BYTES: usize = 256;

    /// The ID of the work-item that comes `number` places after the first.
    pub fn item_id(&self, number: usize) -> [u32; 3] {
        let ([width, height, _], item) =
            (self.size.map(|extent| extent.max(1)), self.first_item + number as u32);
        [item % width, item / width % height, item / width / height]
    }

    /// How many workgroups run along each axis.
    pub fn groups(&self) -> [u32; 3] {
        self.further.map(|further| further + 1)
    }

    /// The work-items in one workgroup.
    pub fn items(&self) -> usize {
        self.size.iter().map(|&extent| extent as usize).product()
    }

    /// The workgroups in the whole grid, along each axis.
    fn grid(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.id[axis] + self.groups()[axis])
    }

    fn grid_size(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.size[axis].wrapping_mul(self.grid()[axis]))
    }

    /// The fields of the HSA dispatch packet that are modelled: the workgroup size and the grid
    /// size.
    pub fn packet(&self) -> Vec<RuntimeField> {
        triple(4, 2, self.size).chain(triple(12, 4, self.grid_size())).collect()
    }

    /// The implicit arguments that are modelled: block counts, group sizes, remainders, global
    /// offsets and the number of dimensions.
    pub fn implicit_arguments(&self) -> Vec<RuntimeField> {
        let dimensions = self.grid_size().iter().rposition(|&items| items > 1).unwrap_or(0) + 1;
        triple(0, 4, self.grid())
            .chain(triple(12, 2, self.size))
            .chain(triple(18, 2, [0; 3]))
            .chain(triple(40, 8, [0; 3]))
            .chain([RuntimeField { offset: 64, size: 2, value: dimensions as u64 }])
            .collect()
    }
}

/// Consecutive fields for x, y and z, of `size` bytes each, from byte offset `first`.
fn triple(first: usize, size: usize, values: [u32; 3]) -> impl Iterator<Item = RuntimeField> {
    (0..3).map(move |axis| RuntimeField {
        offset: first + axis * size,
        size,
        value: values[axis].into(),
    })
}
