//! Primitives whose vertices are not yet shaded.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::error::Error;
use crate::mesh::ALL_EDGES;

/// The inputs of one run of a vertex, evaluation or copy shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum InputVertex {
    Indexed {
        id: u32,
        instance: u32,
    },
    Tessellated {
        /// The bits of u and v, as floats.
        coordinates: [u32; 2],
        /// The patch's place in its hull group.
        patch_in_group: u32,
        patch_id: u32,
    },
}

/// A primitive or a patch before its vertices are shaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct InputPrimitive {
    pub vertices: SmallVec<[InputVertex; 3]>,
    pub traits: PrimitiveTraits,
}

/// What a primitive has besides its vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PrimitiveTraits {
    /// The primitive ID, which counts from zero in each instance. All triangles of one quad or
    /// polygon have the same, and so have all primitives of one patch.
    pub id: u32,
    /// Bit n says that the edge from vertex n to the next is no diagonal of a quad or polygon.
    pub edges: u8,
    pub starts_strip: bool,
    /// Where its patch's hull group left its outputs in the off-chip ring, in bytes.
    pub offchip: u32,
}

impl Default for PrimitiveTraits {
    fn default() -> Self {
        Self { id: 0, edges: ALL_EDGES, starts_strip: true, offchip: 0 }
    }
}

/// Primitives in the order in which they are drawn, made as they are needed.
pub(super) trait PrimitiveSource {
    /// The next primitives, for the caller to take from the front. It is empty only if no more
    /// can be made without running a shader.
    fn ready(&mut self) -> Result<&mut VecDeque<InputPrimitive>, Error>;
}

impl PrimitiveSource for VecDeque<InputPrimitive> {
    fn ready(&mut self) -> Result<&mut VecDeque<InputPrimitive>, Error> {
        Ok(self)
    }
}

/// The places in a strip of the corners of its `n`th triangle. They keep the winding, and have the
/// provoking vertex first or last.
pub(super) fn strip_triangle(n: u32, provoking_vertex_is_last: bool) -> [u32; 3] {
    match (n.is_multiple_of(2), provoking_vertex_is_last) {
        (true, _) => [n, n + 1, n + 2],
        (false, true) => [n + 1, n, n + 2],
        (false, false) => [n, n + 2, n + 1],
    }
}
