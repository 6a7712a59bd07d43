//! The system registers that the waves of an NGG group start with.
//!
//! The SGPRs are in the RDNA3 and RDNA4 guides, 3.5.3.2, and gfx12's VGPRs in the RDNA4 guide,
//! 3.5.4. The VGPRs of earlier chips are those that Mesa's shaders read.

use super::groups::{GroupPrimitive, InputGroup};
use crate::group::Member;
use crate::job::geometry::VertexShader;
use crate::launch::first_lanes;

/// The unit of an offset into the attribute ring, in bytes.
pub(super) const RING_UNIT: u64 = 512;

/// Launches a group's waves. `number` is its place in the draw, and `ring_offset` the start of its
/// share of the attribute ring, in bytes.
pub(super) fn launch(
    members: &mut [Member],
    shader: &VertexShader,
    group: &InputGroup,
    number: u64,
    ring_offset: u64,
) {
    let target = shader.shader.target;
    let (lanes, chip, wave_count) = (target.wave_size.lanes(), target.chip(), members.len());
    let ordered_id = number as usize & 0xfff;
    let group_info = group.primitives.len() << 22 | group.vertices.len() << 12 | ordered_id;
    for (index, member) in members.iter_mut().enumerate() {
        let vertices = group.vertices.chunks(lanes).nth(index).unwrap_or_default();
        let primitives = group.primitives.chunks(lanes).nth(index).unwrap_or_default();
        member.launch_lanes(first_lanes(vertices.len().max(primitives.len())));

        member.preset_shader_sgprs(&shader.shader, 0);
        let wave_info = wave_count << 28 | index << 24 | primitives.len() << 8 | vertices.len();
        // Without a ring, s5 is the wave's scratch offset, which is zero as each has its own.
        let ring_offset = (ring_offset / RING_UNIT) as u32;
        for (sgpr, word) in (2..).zip([group_info as u32, wave_info as u32, 0, ring_offset, 0, 0]) {
            member.preset_sgpr(sgpr, word);
        }

        let packed = |primitive: &GroupPrimitive| pack(primitive, chip.ngg_index_stride - 1);
        let (vertex_id, instance_id) = if chip.ngg_always_packs_primitive {
            fill(member, 0, primitives, packed);
            fill(member, 1, primitives, |primitive| primitive.input.id);
            (3, 4)
        } else {
            if shader.passthrough {
                fill(member, 0, primitives, packed);
            } else {
                let lane = |primitive: &GroupPrimitive, n: usize| u32::from(primitive.lanes[n]);
                fill(member, 0, primitives, |input| lane(input, 1) << 16 | lane(input, 0));
                fill(member, 1, primitives, |input| lane(input, 2));
            }
            fill(member, 2, primitives, |primitive| primitive.input.id);
            fill(member, 3, primitives, |primitive| u32::from(primitive.input.edges) << 8);
            (5, 8)
        };
        fill(member, vertex_id, vertices, |vertex| vertex.id);
        fill(member, instance_id, vertices, |vertex| vertex.instance);
    }
}

/// Sets a VGPR in one lane for each item.
fn fill<T>(member: &mut Member, vgpr: u8, items: &[T], value: impl Fn(&T) -> u32) {
    for (word, item) in member.preset_vgpr(vgpr, first_lanes(items.len())).iter_mut().zip(items) {
        *word = value(item);
    }
}

/// A primitive as `exp prim` takes it: each vertex's lane in `index_bits`, and then its edge flag.
fn pack(primitive: &GroupPrimitive, index_bits: u32) -> u32 {
    let field = |n: u32| {
        let edge = u32::from(primitive.input.edges >> n & 1);
        (edge << index_bits | u32::from(primitive.lanes[n as usize])) << (n * (index_bits + 1))
    };
    (0..3).map(field).sum()
}
