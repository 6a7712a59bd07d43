//! The stages without NGG, which gfx10.3 needs for transform feedback.

use super::shader::Shader;

/// A draw that ends on the VS stage. Its waves export vertices, and fixed-function hardware keeps
/// the primitives.
#[derive(Clone, Debug)]
pub struct Legacy {
    /// The system SGPRs of the shader on the VS stage.
    pub sgprs: LegacySgprs,
    /// Present exactly if there is a geometry shader. It then takes the VS stage.
    pub copy: Option<CopyShader>,
    /// Transform feedback.
    pub streamout: Streamout,
    /// No vertex is shared, so that each can have its primitive's ID (PRIMITIVEID_EN).
    pub primitive_ids: bool,
}

/// SPI_SHADER_PGM_RSRC2_VS. The SGPRs that are enabled follow the user SGPRs, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LegacySgprs {
    /// USER_SGPR.
    pub user_sgprs: u8,
    /// The stream with its count of vertices, and the first vertex's index in the buffers (SO_EN).
    pub streamout: bool,
    /// The offset of each buffer, in words (SO_BASE0_EN to SO_BASE3_EN).
    pub buffer_offsets: [bool; 4],
    /// The offset into the off-chip ring (OC_LDS_EN).
    pub offchip: bool,
    /// The offset into scratch (SCRATCH_EN).
    pub scratch: bool,
}

/// The shader that reads a geometry shader's vertices from the GSVS ring, and exports them.
#[derive(Clone, Debug)]
pub struct CopyShader {
    /// The code at PGM_LO_VS.
    pub shader: Shader,
    /// The size of the ring in bytes. Only the shaders know its address.
    pub ring_size: u64,
    /// Where each stream ends within one lane's words (VGT_GSVS_RING_OFFSET_1 to 3, and ITEMSIZE).
    pub stream_ends: [u32; 4],
}

/// The counters that tell the VS stage where to store its vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Streamout {
    /// For each enabled stream, a bit for each of its buffers (VGT_STRMOUT_BUFFER_CONFIG).
    pub streams: [Option<u8>; 4],
    /// The state of each buffer at the start of the draw.
    pub buffers: [StreamoutBuffer; 4],
}

/// A buffer of transform feedback. All three values are in words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StreamoutBuffer {
    /// Where the next vertex goes (VGT_STRMOUT_BUFFER_OFFSET).
    pub offset: u32,
    /// VGT_STRMOUT_BUFFER_SIZE.
    pub size: u32,
    /// VGT_STRMOUT_VTX_STRIDE.
    pub stride: u32,
}
