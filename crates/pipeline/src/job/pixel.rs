//! The pixel shader, and the form of its inputs and exports.

use super::samples::InputLocation;
use super::shader::Shader;

/// The number of colour targets, and of colour exports.
pub const COLOR_TARGETS: usize = 8;

/// A pixel shader and its interface registers.
#[derive(Clone, Debug)]
pub struct PixelShader {
    /// The code. Its `sgprs` say where the [primitive mask](crate::Sgpr::PrimMask) goes. Vertices
    /// are never rotated, so the SGPR of LOAD_PROVOKING_VTX is always zero.
    pub shader: Shader,
    /// The VGPRs that a wave starts with.
    pub inputs: PixelInputs,
    /// The form of the FRONT_FACE input.
    pub front_face: FrontFaceForm,
    /// POS_X_FLOAT and POS_Y_FLOAT give a pixel's upper left corner, not its centre (POS_FLOAT_ULC).
    pub position_at_corner: bool,
    /// Where the four float position inputs are evaluated (POS_FLOAT_LOCATION).
    pub position_location: InputLocation,
    /// SAMPLE_COVERAGE leaves out the samples that fail early tests
    /// (PRE_SHADER_DEPTH_COVERAGE_ENABLE).
    pub post_depth_coverage: bool,
    /// What each attribute, from `attr0`, reads (SPI_PS_INPUT_CNTL).
    pub attributes: Vec<PixelAttribute>,
    /// What each channel of a point sprite's attribute holds (PNT_SPRITE_OVRD_X and so on).
    pub sprite_channels: [SpriteChannel; 4],
    /// The sprite coordinate t is 1 at a point's top, not at its bottom (PNT_SPRITE_TOP_1).
    pub sprite_top_is_one: bool,
    /// How the shader packs each colour export (SPI_SHADER_COL_FORMAT).
    pub exports: [ExportFormat; COLOR_TARGETS],
    /// The export to `mrtz`.
    pub depth_export: DepthExport,
    /// The exports' valid mask decides which pixels are written (KILL_ENABLE). Otherwise all
    /// covered pixels are, even if the shader exports nothing.
    pub can_kill: bool,
}

impl PixelShader {
    /// A shader with no attributes, which receives the perspective barycentrics of the pixel
    /// centre, exports 32-bit floats, and may export depth or kill pixels.
    pub fn new(shader: Shader) -> Self {
        use SpriteChannel::{One, S, T, Zero};
        Self {
            shader,
            inputs: PixelInputs { address: 0b10, enabled: 0b10 },
            front_face: FrontFaceForm::Sign,
            position_at_corner: false,
            position_location: InputLocation::Center,
            post_depth_coverage: false,
            attributes: Vec::new(),
            sprite_channels: [S, T, Zero, One],
            sprite_top_is_one: false,
            exports: [ExportFormat::Float32; COLOR_TARGETS],
            depth_export: DepthExport {
                format: ExportFormat::Float32,
                depth: true,
                stencil: true,
                sample_mask: true,
            },
            can_kill: true,
        }
    }
}

/// Which VGPRs a pixel shader starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelInputs {
    /// SPI_PS_INPUT_ADDR: the inputs that take up VGPRs.
    pub address: u16,
    /// SPI_PS_INPUT_ENA: those among them that are filled.
    pub enabled: u16,
}

/// How the FRONT_FACE input tells the faces apart (SPI_BARYC_CNTL.FRONT_FACE_ALL_BITS).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrontFaceForm {
    /// 1.0 for the front and -1.0 for the back, as Mesa 25 asks for.
    Sign,
    /// 1 for the front and 0 for the back, as Mesa 22 and LLPC ask for.
    AllBits,
}

/// One SPI_PS_INPUT_CNTL register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelAttribute {
    /// Where the values come from.
    pub source: AttributeSource,
    /// Points have their sprite coordinates here instead (PT_SPRITE_TEX with PNT_SPRITE_ENA).
    pub point_sprite: bool,
    /// Each word holds two 16-bit floats, which are interpolated apart (FP16_INTERP_MODE).
    pub packed_halves: bool,
}

impl From<AttributeSource> for PixelAttribute {
    fn from(source: AttributeSource) -> Self {
        Self { source, point_sprite: false, packed_halves: false }
    }
}

/// Where an attribute's values come from. A number is that of a vertex shader's parameter (OFFSET).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AttributeSource {
    /// The first vertex's value and the differences to the others: P0, P10 and P20.
    Interpolated(u32),
    /// The provoking vertex's value (FLAT_SHADE).
    Flat(u32),
    /// Each vertex's own value, unsubtracted (FLAT_SHADE with bit 5 of OFFSET).
    PerVertex(u32),
    /// The value of the lane that exported the primitive (PRIM_ATTR or NUM_PRIM_INTERP).
    PerPrimitive(u32),
    /// DEFAULT_VAL.
    Constant([f32; 4]),
    /// A point's sprite coordinates, in z and w whatever the sprite controls say (PARAM_GEN).
    PointCoordinates,
}

/// One channel of a point sprite's attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpriteChannel {
    /// 0.0.
    Zero,
    /// 1.0.
    One,
    /// From 0 at the point's left edge to 1 at its right.
    S,
    /// From 0 to 1 between its top and bottom edges.
    T,
    /// The value that the attribute has without sprites.
    Unchanged,
}

/// The `mrtz` export. A lane that does not export an enabled value keeps the fixed-function one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DepthExport {
    /// SPI_SHADER_Z_FORMAT.
    pub format: ExportFormat,
    /// Z_EXPORT_ENABLE.
    pub depth: bool,
    /// STENCIL_TEST_VAL_EXPORT_ENABLE.
    pub stencil: bool,
    /// MASK_EXPORT_ENABLE.
    pub sample_mask: bool,
}

/// How a colour is packed into the VGPRs of an export.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExportFormat {
    /// Four words, which an integer target takes as integers.
    #[default]
    Float32,
    /// One word: red.
    Float32R,
    /// Two words: red and green.
    Float32Rg,
    /// Two words: red and alpha.
    Float32Ra,
    /// Four halves in two words.
    Float16,
    /// Four 16-bit fractions of one in two words.
    Unorm16,
    /// The same, signed.
    Snorm16,
    /// Four 16-bit integers in two words.
    Uint16,
    /// The same, signed.
    Sint16,
}

impl ExportFormat {
    /// The format that a four-bit field of SPI_SHADER_COL_FORMAT names, if any.
    pub fn from_code(code: u32) -> Option<Self> {
        use ExportFormat::*;
        let by_code =
            [Float32R, Float32Rg, Float32Ra, Float16, Unorm16, Snorm16, Uint16, Sint16, Float32];
        by_code.get(code.checked_sub(1)? as usize).copied()
    }

    /// Whether each word holds two channels.
    pub(crate) fn is_packed(self) -> bool {
        !matches!(self, Self::Float32 | Self::Float32R | Self::Float32Rg | Self::Float32Ra)
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Uint16 | Self::Sint16)
    }
}
