//! The inputs that a function gets without a parameter: its IDs, and what the runtime says of the grid.

use quadwave_isa::Generation;
use smallvec::smallvec;

use super::control::Step;
use super::objects::{Owner, Space};
use super::{ExecResult, WaveState, WaveValue};
use crate::Scalar;

/// The workgroup that a wave begins. It is the last of its grid along each axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Workgroup {
    /// Its place in the grid.
    pub id: [u32; 3],
    /// Work-items along each axis.
    pub size: [u32; 3],
    /// The number of the dispatch.
    pub dispatch_id: u64,
    /// The implicit arguments are those of code object version 5.
    pub has_implicit_arguments: bool,
}

/// One field of a structure that the runtime fills.
pub struct RuntimeField {
    /// In bytes.
    pub offset: usize,
    /// In bytes.
    pub size: usize,
    /// What it holds.
    pub value: u64,
}

impl Workgroup {
    /// The bytes in a dispatch packet, and in the implicit arguments.
    pub const PACKET_BYTES: usize = 64;
    /// See [`PACKET_BYTES`](Self::PACKET_BYTES).
    pub const IMPLICIT_ARGUMENT_BYTES: usize = 256;

    /// The ID of the work-item in a lane.
    pub fn item_id(&self, lane: usize) -> [u32; 3] {
        let ([width, height, _], lane) = (self.size.map(|it| it.max(1)), lane as u32);
        [lane % width, lane / width % height, lane / width / height]
    }

    /// The sizes of the workgroup and of the grid in HSA's dispatch packet.
    pub fn packet(&self) -> Vec<RuntimeField> {
        let grid = std::array::from_fn(|axis| self.size[axis].wrapping_mul(self.id[axis] + 1));
        triple(4, 2, self.size).chain(triple(12, 4, grid)).collect()
    }

    /// The counts of workgroups, their size, the remainders and the global offsets.
    pub fn implicit_arguments(&self) -> Vec<RuntimeField> {
        let counts = triple(0, 4, self.id.map(|it| it + 1));
        counts
            .chain(triple(12, 2, self.size))
            .chain(triple(18, 2, [0; 3]))
            .chain(triple(40, 8, [0; 3]))
            .collect()
    }
}

fn triple(first: usize, size: usize, values: [u32; 3]) -> impl Iterator<Item = RuntimeField> {
    (0..3).map(move |axis| RuntimeField {
        offset: first + axis * size,
        size,
        value: values[axis].into(),
    })
}

impl WaveState<'_> {
    pub(super) fn implicit_input(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let name = Some(&step.instruction.opcode[..]).filter(|_| step.instruction.is_amdgcn)?;
        let (input, axis) = match name.rsplit_once('.')? {
            (input @ ("workitem.id" | "workgroup.id"), axis) => (input, "xyz".find(axis)?),
            _ if matches!(name, "dispatch.id" | "dispatch.ptr" | "implicitarg.ptr") => (name, 0),
            _ => return None,
        };
        // Graphics conventions have none of these, apart from gfx12's architected workgroup ID.
        let is_architected = input == "workgroup.id" && self.launch.generation == Generation::Gfx12;
        let waiver = format!("amdgpu-no-{}", name.replace('.', "-"));
        let is_passed = self.calls.iter().all(|function| {
            !function.attributes.contains_key(&waiver)
                && match &function.convention[..] {
                    "" | "amdgpu_kernel" | "spir_kernel" => true,
                    "amdgpu_cs" | "amdgpu_gfx" => is_architected,
                    _ => false,
                }
        });
        if !is_passed {
            return Some(Err(step.undefined("this function is not given the input that it reads")));
        }
        let group = self.launch.workgroup;
        let value = match input {
            "workitem.id" => {
                let id = |lane| Ok(smallvec![group.item_id(lane)[axis].into()]);
                return Some(self.row(step.lanes & self.covered, id));
            }
            "workgroup.id" => Some(group.id[axis].into()),
            "dispatch.id" => Some(group.dispatch_id.into()),
            "dispatch.ptr" => self.runtime_structure(0, Workgroup::PACKET_BYTES, group.packet()),
            _ if !group.has_implicit_arguments => None,
            _ => self.runtime_structure(
                1,
                Workgroup::IMPLICIT_ARGUMENT_BYTES,
                group.implicit_arguments(),
            ),
        };
        Some(
            value
                .ok_or_else(|| step.unsupported())
                .and_then(|it| self.row(step.lanes, |_| Ok(smallvec![it]))),
        )
    }

    /// A pointer to it. Its other fields are undefined.
    fn runtime_structure(
        &mut self,
        number: usize,
        size: usize,
        fields: Vec<RuntimeField>,
    ) -> Option<Scalar> {
        if self.runtime_structures[number].is_none() {
            let start =
                self.storage.objects.allocate(Space::Global, size as u64, Owner::Runtime)?;
            for RuntimeField { offset, size, value } in fields {
                self.storage.put((Space::Global, start + offset as u64), size, value.into());
            }
            self.runtime_structures[number] = Some(start);
        }
        self.runtime_structures[number].map(Scalar::hidden)
    }
}
