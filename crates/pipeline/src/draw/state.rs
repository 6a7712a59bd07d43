//! What a draw is told: geometry, targets and fixed-function state.

use quadwave_device::{Compare, Format};
use quadwave_loader::PixelInputs;

use crate::launch::require;
use crate::{Blend, Error};

/// The largest width and height of a draw.
pub const MAX_SIZE: u32 = 16384;

/// The number of colour targets.
pub const COLOR_TARGETS: usize = 8;

/// A triangle list and the state that it is drawn with. There is one sample per pixel, and no
/// culling. The viewport and the scissor rectangle are the whole picture.
#[derive(Clone, Debug)]
pub struct Draw {
    /// Width and height in pixels, each from 1 to [`MAX_SIZE`].
    pub size: (u32, u32),
    /// Three for each triangle.
    pub vertices: Vec<Vertex>,
    /// The attributes that take the first vertex's value.
    pub flat: Vec<u32>,
    /// The VGPRs that a wave starts with.
    pub inputs: PixelInputs,
    /// By the number of the export that feeds each.
    pub targets: [Option<ColorTarget>; COLOR_TARGETS],
    /// How the shader packs each colour export.
    pub exports: [ExportFormat; COLOR_TARGETS],
    /// How it packs the export of depth, stencil and sample mask.
    pub depth_export: ExportFormat,
    /// The colour that the `Constant` blend factors read.
    pub blend_constants: [f32; 4],
    /// Without one there is no depth picture.
    pub depth: Option<DepthTest>,
    /// Which quads share a wave.
    pub packing: Packing,
}

impl Draw {
    /// A draw into one `Rgba32Float` target that starts as zero. The shader receives the
    /// perspective barycentrics of the pixel centre.
    pub fn new(size: (u32, u32), vertices: Vec<Vertex>) -> Self {
        Self {
            size,
            vertices,
            flat: Vec::new(),
            inputs: PixelInputs { address: 0b10, enabled: 0b10 },
            targets: std::array::from_fn(|target| (target == 0).then(ColorTarget::default)),
            exports: [ExportFormat::Float32; COLOR_TARGETS],
            depth_export: ExportFormat::Float32,
            blend_constants: [0.0; 4],
            depth: None,
            packing: Packing::Dense,
        }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let (width, height) = self.size;
        require!(
            [width, height].iter().all(|length| (1..=MAX_SIZE).contains(length)),
            "the picture is {width}x{height}; each side must be from 1 to {MAX_SIZE} pixels"
        );
        let count = self.vertices.len();
        require!(count.is_multiple_of(3), "{count} vertices do not make whole triangles");
        let attributes = self.vertices.first().map_or(0, |vertex| vertex.attributes.len());
        for (index, vertex) in self.vertices.iter().enumerate() {
            let finite = vertex.position.iter().all(|it| it.is_finite());
            require!(finite, "the position of vertex {index} is not finite");
            require!(
                vertex.attributes.len() == attributes,
                "vertex {index} has {} attributes, but vertex 0 has {attributes}",
                vertex.attributes.len()
            );
        }
        (0..COLOR_TARGETS).try_for_each(|number| self.validate_target(number))
    }

    fn validate_target(&self, number: usize) -> Result<(), Error> {
        let Some(ColorTarget { format, blend, .. }) = self.targets[number] else { return Ok(()) };
        let export = self.exports[number];
        if format.is_integer() {
            require!(blend.is_none(), "target {number} holds integers, which cannot be blended");
            require!(
                !export.is_packed() || export.is_integer(),
                "target {number} holds integers, but its export is {export:?}"
            );
        }
        if blend.is_some_and(|blend| blend.is_dual_source()) {
            require!(
                self.targets[1..].iter().all(Option::is_none),
                "dual-source blending works only with target 0 alone"
            );
        }
        Ok(())
    }
}

/// A corner of a triangle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vertex {
    /// In clip space.
    pub position: [f32; 4],
    /// Every vertex of a draw has the same number.
    pub attributes: Vec<[f32; 4]>,
}

/// A picture that exports are written to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorTarget {
    /// How its pixels are stored.
    pub format: Format,
    /// Every pixel's colour before the draw.
    pub clear: [f32; 4],
    /// Bit 0 is red. By default, the channels that the shader exports.
    pub write_mask: Option<u8>,
    /// Without it, the exported colour replaces the pixel.
    pub blend: Option<Blend>,
}

impl Default for ColorTarget {
    fn default() -> Self {
        Self { format: Format::RGBA32_FLOAT, clear: [0.0; 4], write_mask: None, blend: None }
    }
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

/// A test of each pixel's depth, made after the shader has run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthTest {
    /// Every pixel's depth before the draw.
    pub clear: f32,
    /// How the new depth must compare with the stored one.
    pub compare: Compare,
    /// Whether a depth that passes is stored.
    pub write: bool,
}

/// Which quads share a wave. Hardware's choice is not documented, so a correct shader gives the
/// same picture under each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Packing {
    /// Waves are filled, whichever primitives the quads belong to.
    #[default]
    Dense,
    /// Each primitive begins a new wave.
    ByPrimitive,
    /// Each wave takes a number of quads that this seed decides.
    Ragged(u64),
}
