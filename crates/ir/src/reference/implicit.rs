//! The implicit inputs: work-item and workgroup IDs, the dispatch packet and the implicit kernel
//! arguments.

use smallvec::smallvec;

use super::launch::{RuntimeField, Workgroup};
use super::objects::{Owner, Space};
use super::outcome::ExecResult;
use super::state::WaveState;
use super::step::{Step, WaveValue};
use crate::module::Function;
use crate::scalar::Scalar;

impl WaveState<'_> {
    pub(super) fn implicit_input(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let name = Some(&step.instruction.opcode[..]).filter(|_| step.instruction.is_amdgcn)?;
        let (input, axis) = match name.rsplit_once('.')? {
            (input @ ("workitem.id" | "workgroup.id"), axis) => (input, "xyz".find(axis)?),
            _ if matches!(name, "dispatch.id" | "dispatch.ptr" | "implicitarg.ptr") => (name, 0),
            _ => return None,
        };
        if !self.is_passed(name) {
            return Some(Err(step.undefined("this function is not given the input that it reads")));
        }
        let group = self.launch.workgroup;
        let value = match input {
            "workitem.id" => {
                let id = |lane| Ok(smallvec![self.item_id(lane)[axis].into()]);
                return Some(self.per_lane(step.lanes & self.covered, id));
            }
            "workgroup.id" => Some(self.place.group_id[axis].into()),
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
                .and_then(|value| self.per_lane(step.lanes, |_| Ok(smallvec![value]))),
        )
    }

    pub(super) fn item_id(&self, lane: usize) -> [u32; 3] {
        self.launch.workgroup.item_id(self.place.first_item + lane)
    }

    /// Whether the running function is given the input that the intrinsic `name` reads.
    pub(super) fn is_passed(&self, name: &str) -> bool {
        self.calls.iter().all(|function| self.receives(function, name))
    }

    pub(super) fn receives(&self, function: &Function, name: &str) -> bool {
        // Graphics conventions have none of these, apart from gfx12's architected workgroup ID.
        let is_architected =
            name.starts_with("workgroup.id") && self.launch.chip.has_architected_sgprs;
        // A kernel always has its IDs along x, so LLVM leaves their waivers on it.
        function.is_kernel() && name.ends_with("id.x")
            || !function.attributes.contains_key(&format!("amdgpu-no-{}", name.replace('.', "-")))
                && match &function.convention[..] {
                    "" | "amdgpu_kernel" | "spir_kernel" => true,
                    "amdgpu_cs" | "amdgpu_gfx" => is_architected,
                    _ => false,
                }
    }

    /// A pointer to a structure that the runtime fills, allocated on first use. Bytes outside
    /// `fields` are undefined.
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
                self.storage.put(Space::Global.at(start + offset as u64), size, value.into());
            }
            self.runtime_structures[number] = Some(start);
        }
        self.runtime_structures[number].map(Scalar::hidden)
    }
}
