//! The front of a draw: indices, topology and the shaders before the rasteriser.

use super::legacy::Legacy;
use super::shader::{Shader, Stage};
use super::tessellation::{Tessellation, TessellatorOutput};

/// Where a draw's primitives come from.
#[derive(Clone, Debug)]
pub enum Geometry {
    /// A triangle list whose vertices are already shaded, three for each triangle.
    Triangles(Vec<Vertex>),
    /// Vertices that are assembled into primitives, and run through a vertex shader.
    Shaded(Box<VertexInput>, Box<VertexShader>),
}

/// A shaded vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vertex {
    /// The position in clip space.
    pub position: [f32; 4],
    /// The parameters that [attributes](crate::PixelAttribute) can select. Every vertex of a draw
    /// has the same number.
    pub attributes: Vec<[f32; 4]>,
}

/// The vertex IDs of a draw, and how they form primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexInput {
    /// VGT_PRIMITIVE_TYPE.
    pub topology: Topology,
    /// The number of indices in each instance.
    pub count: u32,
    /// The number of instances. Their IDs count from zero.
    pub instances: u32,
    /// Without an index buffer, the indices count from zero.
    pub indices: Option<IndexBuffer>,
    /// Added to each index to give the vertex ID (GE_INDX_OFFSET).
    pub index_offset: u32,
}

/// Indices in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexBuffer {
    /// The address of the draw's first index.
    pub address: u64,
    /// Bytes in each index: 1, 2 or 4.
    pub index_size: u8,
    /// How many indices the buffer holds from `address`. Those beyond read as zero.
    pub length: u32,
    /// The index that ends a strip, fan or loop, if primitive restart is on.
    pub restart: Option<u32>,
}

/// How consecutive vertices form primitives. Only a geometry shader gets the adjacent vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are those of DI_PT")]
pub enum Topology {
    PointList,
    LineList,
    LineStrip,
    LineLoop,
    LineListAdjacency,
    LineStripAdjacency,
    TriangleList,
    TriangleStrip,
    TriangleFan,
    TriangleListAdjacency,
    TriangleStripAdjacency,
    /// Three corners of each axis-aligned rectangle. The fourth is implied.
    RectList,
    QuadList,
    QuadStrip,
    Polygon,
    /// The control points of each patch, for [`Tessellation`].
    PatchList,
}

/// What the rasteriser receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum PrimitiveType {
    Point,
    Line,
    Triangle,
    Rectangle,
}

impl PrimitiveType {
    pub(crate) fn vertex_count(self) -> usize {
        match self {
            Self::Point => 1,
            Self::Line => 2,
            Self::Triangle | Self::Rectangle => 3,
        }
    }
}

/// The shaders before the rasteriser. They end in NGG groups, in which each lane may have a vertex
/// and a primitive, unless they are [`legacy`](Self::legacy).
#[derive(Clone, Debug)]
pub struct VertexShader {
    /// The vertex shader or, with tessellation, the evaluation shader. A geometry shader is merged
    /// into it. On the GS stage its `sgprs` are s0 and s1, and the user SGPRs from s8.
    pub shader: Shader,
    /// The most vertices in a group, up to 256 (VERTS_PER_SUBGRP).
    pub group_vertices: u32,
    /// The most primitives in a group, up to 256 (PRIMS_PER_SUBGRP).
    pub group_primitives: u32,
    /// v0 holds each primitive as `exp prim` takes it (PRIMGEN_PASSTHRU_EN). gfx12 always does so.
    pub passthrough: bool,
    /// The shader need not send GS_ALLOC_REQ, and keeps all its vertices and primitives
    /// (PRIMGEN_PASSTHRU_NO_MSG).
    pub no_alloc_message: bool,
    /// Polygon modes draw only the edges that `exp prim` flags (INDEX_BUF_EDGE_FLAG_ENA).
    /// Otherwise they draw all three.
    pub edge_flags: bool,
    /// Whether a vertex that recurs in a group is shaded once. VGT_REUSE_OFF and
    /// NGG_DISABLE_PROVOK_REUSE turn that off.
    pub reuse_vertices: bool,
    /// What the position exports after `pos0` hold.
    pub outputs: PositionOutputs,
    /// Where parameters are stored, from gfx11. Without a ring they are `param` exports.
    pub attribute_ring: Option<AttributeRing>,
    /// Present with HS_EN.
    pub tessellation: Option<Tessellation>,
    /// Present with GS_EN.
    pub geometry_shader: Option<GeometryShader>,
    /// Present without PRIMGEN_EN.
    pub legacy: Option<Legacy>,
    /// The ordered ID of the draw's first NGG group (GE_GS_ORDERED_ID_BASE).
    pub first_ordered_id: u32,
    /// GDS_STRMOUT_DWORDS_WRITTEN at the start of the draw.
    pub streamout_registers: [u32; 4],
}

impl VertexShader {
    /// A vertex shader alone, in NGG groups of 128 lanes that pass their primitives through.
    pub fn new(shader: Shader) -> Self {
        Self {
            shader,
            group_vertices: 128,
            group_primitives: 128,
            passthrough: true,
            no_alloc_message: false,
            edge_flags: true,
            reuse_vertices: true,
            outputs: PositionOutputs::default(),
            attribute_ring: None,
            tessellation: None,
            geometry_shader: None,
            legacy: None,
            first_ordered_id: 0,
            streamout_registers: [0; 4],
        }
    }

    /// The stage of the waves that run [`shader`](Self::shader).
    pub fn stage(&self) -> Stage {
        match (&self.geometry_shader, &self.tessellation) {
            (Some(_), _) => Stage::Geometry,
            (None, Some(_)) => Stage::Domain,
            (None, None) => Stage::Vertex,
        }
    }

    /// Every shader, in pipeline order.
    pub fn shaders(&self) -> impl Iterator<Item = (Stage, &Shader)> {
        let hull = self.tessellation.iter().map(|tessellation| (Stage::Hull, &tessellation.hull));
        let copy = self.legacy.iter().flat_map(|legacy| &legacy.copy);
        hull.chain([(self.stage(), &self.shader)])
            .chain(copy.map(|copy| (Stage::Copy, &copy.shader)))
    }

    /// The primitives that leave the last stage, when the draw has this topology.
    pub fn output_type(&self, topology: Topology) -> PrimitiveType {
        use Topology::*;
        if let Some(geometry_shader) = self.geometry_shader {
            return geometry_shader.output;
        }
        let tessellated = self.tessellation.as_ref().map(|stage| stage.tessellator.output);
        match (tessellated, topology) {
            (Some(TessellatorOutput::Points), _) | (None, PointList) => PrimitiveType::Point,
            (Some(TessellatorOutput::Lines), _)
            | (None, LineList | LineStrip | LineLoop | LineListAdjacency | LineStripAdjacency) => {
                PrimitiveType::Line
            }
            (None, RectList) => PrimitiveType::Rectangle,
            _ => PrimitiveType::Triangle,
        }
    }
}

/// The state of a geometry shader. Each of its lanes has one instance of one primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GeometryShader {
    /// What its strips consist of (VGT_GS_OUT_PRIM_TYPE).
    pub output: PrimitiveType,
    /// The most vertices that one lane emits (VGT_GS_MAX_VERT_OUT).
    pub max_vertices: u32,
    /// How often it runs for each primitive (VGT_GS_INSTANCE_CNT).
    pub instances: u32,
    /// Each instance has an NGG group of its own (EN_MAX_VERT_OUT_PER_GS_INSTANCE).
    pub group_per_instance: bool,
}

/// PA_CL_VS_OUT_CNTL. The vectors that exist take consecutive position exports from `pos1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PositionOutputs {
    /// The vector of point size, edge flag, layer and viewport exists (VS_OUT_MISC_VEC_ENA).
    pub misc_vector: bool,
    /// The vectors of distances 0 to 3 and 4 to 7 exist (VS_OUT_CCDIST0_VEC_ENA, and 1).
    pub distance_vectors: [bool; 2],
    /// USE_VTX_POINT_SIZE.
    pub point_size: bool,
    /// USE_VTX_RENDER_TARGET_INDX.
    pub layer: bool,
    /// USE_VTX_VIEWPORT_INDX.
    pub viewport: bool,
    /// A bit for each distance that clips (CLIP_DIST_ENA).
    pub clip_distances: u8,
    /// A bit for each distance that culls (CULL_DIST_ENA).
    pub cull_distances: u8,
}

/// The memory that vertex shaders store their parameters to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttributeRing {
    /// SPI_ATTRIBUTE_RING_BASE, as a byte address.
    pub address: u64,
    /// The size in bytes.
    pub size: u64,
    /// How many 16-byte parameters each lane has room for: VS_EXPORT_COUNT + 1 + PRIM_EXPORT_COUNT.
    pub parameters: u32,
}
