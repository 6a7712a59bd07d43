//! The system registers that the waves before the rasteriser start with.
//!
//! The SGPRs of merged stages are in the RDNA3 and RDNA4 guides, 3.5.3.2 and 3.5.3.3, and gfx12's
//! VGPRs in the RDNA4 guide, 3.5.4. The rest are those that Mesa's shaders read.

use super::groups::{GroupPrimitive, InputGroup};
use super::input::InputVertex;
use crate::group::Member;
use crate::job::geometry::VertexShader;
use crate::launch::first_lanes;

/// The items that fall to one wave of a group, if each lane has one.
pub(super) fn of_wave<'a, T>(items: &'a [T], member: &Member, index: usize) -> &'a [T] {
    items.chunks(member.wave.lanes()).nth(index).unwrap_or_default()
}

/// Sets a VGPR in one lane for each item.
pub(super) fn fill<T>(member: &mut Member, vgpr: u8, items: &[T], value: impl Fn(&T) -> u32) {
    for (word, item) in member.preset_vgpr(vgpr, first_lanes(items.len())).iter_mut().zip(items) {
        *word = value(item);
    }
}

/// Sets s2 to s7 of a merged shader. The hardware writes zero to those that have no use.
pub(super) fn preset_merged_sgprs(member: &mut Member, [s2, s3, s4, s5]: [u32; 4]) {
    for (sgpr, word) in (2..).zip([s2, s3, s4, s5, 0, 0]) {
        member.preset_sgpr(sgpr, word);
    }
}

/// Sets the inputs of a vertex or evaluation shader, which begin at the VGPR `first`.
pub(super) fn preset_vertices(member: &mut Member, first: u8, vertices: &[InputVertex]) {
    let words = |vertex: &InputVertex| match *vertex {
        InputVertex::Indexed { id, instance } => [id, instance, 0, 0],
        InputVertex::Tessellated { coordinates: [u, v], patch_in_group, patch_id } => {
            [u, v, patch_in_group, patch_id]
        }
    };
    let vgprs: &[u8] = match vertices.first() {
        None => &[],
        Some(InputVertex::Tessellated { .. }) => &[0, 1, 2, 3],
        Some(_) if member.wave.target().chip().ngg_always_packs_primitive => &[0, 1],
        Some(_) => &[0, 3],
    };
    for (input, vgpr) in vgprs.iter().enumerate() {
        fill(member, first + vgpr, vertices, |vertex| words(vertex)[input]);
    }
}

/// Launches the waves of a group on the GS stage. `sgprs` gives s2 and s5 for each wave's index.
pub(super) fn preset_gs_stage(
    members: &mut [Member],
    shader: &VertexShader,
    group: &InputGroup,
    sgprs: impl Fn(usize) -> [u32; 2],
) {
    let wave_count = members.len();
    for (index, member) in members.iter_mut().enumerate() {
        let vertices = of_wave(&group.vertices, member, index);
        let primitives = of_wave(&group.primitives, member, index);
        let wave_info = wave_count << 28 | index << 24 | primitives.len() << 8 | vertices.len();
        let [s2, s5] = sgprs(index);
        preset_merged_sgprs(member, [s2, wave_info as u32, group.offchip(), s5]);
        let first_free = preset_primitives(member, shader, primitives);
        preset_vertices(member, first_free, vertices);
    }
}

/// Sets the VGPRs that describe each lane's primitive, and returns how many the chip has.
fn preset_primitives(
    member: &mut Member,
    shader: &VertexShader,
    primitives: &[GroupPrimitive],
) -> u8 {
    let (chip, has_gs) = (shader.shader.target.chip(), shader.geometry_shader.is_some());
    let packed = |primitive: &GroupPrimitive, first: usize| {
        let lanes = &primitive.lanes[first..first + 3];
        pack(lanes, primitive.traits.edges, chip.ngg_index_stride - 1)
    };
    if chip.ngg_always_packs_primitive {
        fill(member, 0, primitives, |primitive| primitive.invocation << 27 | packed(primitive, 0));
        fill(member, 1, primitives, |primitive| primitive.traits.id);
        if has_gs {
            fill(member, 2, primitives, |primitive| packed(primitive, 3));
        }
        return 3;
    }
    let pair = |first: usize| {
        move |&GroupPrimitive { lanes, .. }: &GroupPrimitive| {
            u32::from(lanes[first + 1]) << 16 | u32::from(lanes[first])
        }
    };
    if shader.passthrough && !has_gs {
        fill(member, 0, primitives, |primitive| packed(primitive, 0));
    } else {
        fill(member, 0, primitives, pair(0));
        fill(member, 1, primitives, pair(2));
    }
    fill(member, 2, primitives, |primitive| primitive.traits.id);
    fill(member, 3, primitives, |input| u32::from(input.traits.edges) << 8 | input.invocation);
    if has_gs {
        fill(member, 4, primitives, pair(4));
    }
    5
}

/// A primitive as `exp prim` takes it: each vertex's lane in `index_bits`, and then its edge flag.
fn pack(lanes: &[u8], edges: u8, index_bits: u32) -> u32 {
    let field = |(n, &lane): (u32, &u8)| {
        (u32::from(edges >> n & 1) << index_bits | u32::from(lane)) << (n * (index_bits + 1))
    };
    (0..).zip(lanes).map(field).sum()
}
