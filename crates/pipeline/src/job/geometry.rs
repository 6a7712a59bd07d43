//! The front of a draw: indices, topology and the vertex shader.

use super::shader::Shader;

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

/// How consecutive vertices form primitives. Adjacent vertices are dropped, since only a geometry
/// shader could read them.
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
}

/// A vertex shader that runs as NGG groups, in which each lane may have a vertex and a primitive.
#[derive(Clone, Debug)]
pub struct VertexShader {
    /// The code at PGM_LO_ES. Its `sgprs` are s0 and s1, and the user SGPRs from s8.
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
