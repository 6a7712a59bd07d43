//! The hull shader, its rings and the tessellator.

use super::shader::Shader;

/// Patches run through a hull shader, and are then cut into primitives.
#[derive(Clone, Debug)]
pub struct Tessellation {
    /// The vertex and control shaders, merged. Its `sgprs` are s0 and s1, and the user SGPRs from s8.
    pub hull: Shader,
    /// The vertices of a patch before the control shader, from 1 to 32 (HS_NUM_INPUT_CP).
    pub input_points: u32,
    /// The lanes that the control shader has for a patch, from 1 to 32 (HS_NUM_OUTPUT_CP).
    pub output_points: u32,
    /// The most patches in a group (NUM_PATCHES).
    pub group_patches: u32,
    /// The address of the ring from which the tessellator reads its factors (VGT_TF_MEMORY_BASE).
    pub factor_ring: u64,
    /// The size of that ring in bytes.
    pub factor_ring_size: u32,
    /// How many groups have room in the off-chip ring, through which a hull group passes its
    /// outputs on (OFFCHIP_BUFFERING + 1). Only the shaders know the ring's address.
    pub offchip_buffers: u32,
    /// The bytes of that ring for each group (OFFCHIP_GRANULARITY).
    pub offchip_buffer_size: u32,
    /// VGT_TF_PARAM.
    pub tessellator: Tessellator,
}

/// How a patch's factors become primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tessellator {
    /// TYPE.
    pub domain: Domain,
    /// PARTITIONING.
    pub spacing: Spacing,
    /// TOPOLOGY.
    pub output: TessellatorOutput,
}

/// The shape of a patch, and the order of its factors in the ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// The segments of each line, and the number of lines.
    Isolines,
    /// The edges u = 0, v = 0 and w = 0, and the inside.
    Triangles,
    /// The edges u = 0, v = 0, u = 1 and v = 1, and the inside along u and along v.
    Quads,
}

impl Domain {
    pub(crate) fn factor_count(self) -> usize {
        match self {
            Self::Isolines => 2,
            Self::Triangles => 4,
            Self::Quads => 6,
        }
    }
}

/// How a factor divides an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// Into equal segments, as many as the factor rounded up.
    Equal,
    /// Into an odd number of segments, two of which grow with the factor.
    FractionalOdd,
    /// Into an even number of segments, two of which grow with the factor.
    FractionalEven,
}

/// The primitives that the tessellator makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TessellatorOutput {
    /// Each vertex once.
    Points,
    /// The segments of isolines.
    Lines,
    /// Triangles that are clockwise with u to the right and v down.
    Clockwise,
    /// Triangles of the other winding.
    CounterClockwise,
}
