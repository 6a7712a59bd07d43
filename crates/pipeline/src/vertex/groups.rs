//! Dealing a draw's primitives, and the vertices that they use, out to NGG groups.

use rustc_hash::FxHashMap;

use super::assembly::{Assembler, InputPrimitive};
use crate::error::Error;
use crate::job::geometry::VertexShader;

/// One run of the vertex shader.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct InputVertex {
    pub id: u32,
    pub instance: u32,
}

/// A primitive within its group.
pub(super) struct GroupPrimitive {
    pub input: InputPrimitive,
    /// The lane of each vertex, counted through the group's waves. Those that it lacks are zero.
    pub lanes: [u8; 3],
}

/// The inputs of one NGG group. Lane n has the nth vertex and the nth primitive, if they exist.
#[derive(Default)]
pub(super) struct InputGroup {
    pub vertices: Vec<InputVertex>,
    pub primitives: Vec<GroupPrimitive>,
}

impl InputGroup {
    /// Takes primitives of `corners` vertices each, until the next might not fit. `None` if the
    /// draw has no more.
    pub(super) fn take(
        assembler: &mut Assembler,
        shader: &VertexShader,
        corners: usize,
    ) -> Result<Option<Self>, Error> {
        let (mut group, mut lane_of) = (Self::default(), FxHashMap::default());
        while group.primitives.len() < shader.group_primitives as usize
            && group.vertices.len() + corners <= shader.group_vertices as usize
            && let Some(input) = assembler.peek()?
        {
            let mut lanes = [0; 3];
            for (lane, &id) in lanes.iter_mut().zip(&input.vertices[..corners]) {
                let vertex = InputVertex { id, instance: input.instance };
                let mut add = || {
                    group.vertices.push(vertex);
                    (group.vertices.len() - 1) as u8
                };
                *lane = match shader.reuse_vertices {
                    true => *lane_of.entry(vertex).or_insert_with(add),
                    false => add(),
                };
            }
            group.primitives.push(GroupPrimitive { input, lanes });
            assembler.advance();
        }
        Ok(Some(group).filter(|group| !group.primitives.is_empty()))
    }

    pub(super) fn wave_count(&self, lanes: usize) -> usize {
        self.vertices.len().max(self.primitives.len()).div_ceil(lanes)
    }
}
