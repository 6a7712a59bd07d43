//! The surfaces that a draw tests and writes, and clears of them.

use quadwave_device::{Compare, Surface};

use super::blend::Blend;
use super::pixel::COLOR_TARGETS;
use super::samples::AlphaToCoverage;

/// The state of the depth and colour blocks (DB and CB).
#[derive(Clone, Debug, Default)]
pub struct Targets {
    /// The colour targets, by number.
    pub colors: [Option<ColorTarget>; COLOR_TARGETS],
    /// The colour that the `Constant` blend factors read (CB_BLEND_RED and so on).
    pub blend_constants: [f32; 4],
    /// Present if the depth test or the depth bounds test is on.
    pub depth: Option<DepthTarget>,
    /// Present if the stencil test is on.
    pub stencil: Option<StencilTarget>,
    /// The depth and stencil tests, and their writes, come before the pixel shader, which then
    /// runs only for quads that pass (DEPTH_BEFORE_SHADER, or an early Z_ORDER).
    pub early_tests: bool,
    /// Present with ALPHA_TO_MASK_ENABLE.
    pub alpha_to_coverage: Option<AlphaToCoverage>,
    /// Present in a resolve pass, which has no pixel shader and no other targets.
    pub resolve: Option<Resolve>,
}

impl Targets {
    /// Every surface that the draw tests or writes.
    pub fn views(&self) -> impl Iterator<Item = SurfaceView> {
        let colors = self.colors.iter().flatten().map(|color| color.view);
        colors
            .chain(self.depth.map(|depth| depth.view))
            .chain(self.stencil.map(|stencil| stencil.view))
            .chain(self.resolve.map(|resolve| resolve.destination))
    }
}

/// Writes the mean of each covered pixel's samples to another surface (CB_RESOLVE, before gfx11).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resolve {
    /// Colour target 0.
    pub source: SurfaceView,
    /// Colour target 1. It has one sample, and the source's channel widths.
    pub destination: SurfaceView,
}

/// Some layers of one mip level of a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SurfaceView {
    /// The whole surface.
    pub surface: Surface,
    /// MIP_LEVEL.
    pub level: u32,
    /// The layer that a primitive's layer index counts from (SLICE_START).
    pub first_layer: u32,
    /// Greater layers are clamped to this one (SLICE_MAX).
    pub last_layer: u32,
}

impl From<Surface> for SurfaceView {
    /// The first layer of the first level.
    fn from(surface: Surface) -> Self {
        Self { surface, level: 0, first_layer: 0, last_layer: 0 }
    }
}

/// A surface that a colour export is written to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorTarget {
    /// Where the pixels are.
    pub view: SurfaceView,
    /// The number of the export that feeds it. The second source of a dual-source blend is the next.
    pub export: u8,
    /// For each channel of the format, from the low bits, the component that it stores: 0 for red
    /// to 3 for alpha (COMP_SWAP). Entries past the format's channels are ignored.
    pub components: [u8; 4],
    /// The components that are written, red in bit 0 (CB_TARGET_MASK). By default, those that the
    /// shader exports.
    pub write_mask: Option<u8>,
    /// Without a blend or a logic operation, the exported colour replaces the pixel.
    pub blend: Option<Blend>,
    /// A logic operation on the stored bits, which replaces blending (the low half of ROP3). Bit
    /// `2 * source + destination` is the result for those two bits, so 0b1100 is a copy. Float and
    /// sRGB targets ignore it.
    pub logic_op: Option<u8>,
    /// Blending reads the pixel's alpha as 1 (FORCE_DST_ALPHA_1).
    pub opaque_destination: bool,
    /// Floats of fewer than 32 bits are rounded towards zero (ROUND_MODE).
    pub truncates: bool,
}

impl ColorTarget {
    /// A target that export number `export` replaces, with red in its first channel.
    pub fn new(view: impl Into<SurfaceView>, export: u8) -> Self {
        Self {
            view: view.into(),
            export,
            components: [0, 1, 2, 3],
            write_mask: None,
            blend: None,
            logic_op: None,
            opaque_destination: false,
            truncates: false,
        }
    }
}

/// A depth surface and its tests (DB_DEPTH_CONTROL).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthTarget {
    /// Its format is `D16_UNORM`, `D24_UNORM` or `R32_FLOAT`.
    pub view: SurfaceView,
    /// How the new depth must compare with the stored one (ZFUNC).
    pub compare: Compare,
    /// Whether a depth that passes is stored (Z_WRITE_ENABLE).
    pub write: bool,
    /// The least and greatest stored depth at which a pixel is drawn (DB_DEPTH_BOUNDS).
    pub bounds: Option<[f32; 2]>,
}

/// A stencil surface and its test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StencilTarget {
    /// Its format is `R8_UINT`.
    pub view: SurfaceView,
    /// For triangles that face the front, and for points and lines.
    pub front: StencilFace,
    /// For triangles that face the back.
    pub back: StencilFace,
}

/// The stencil test of one face (DB_STENCIL_CONTROL and DB_STENCILREFMASK).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StencilFace {
    /// How the reference must compare with the stored value (STENCILFUNC).
    pub compare: Compare,
    /// STENCILTESTVAL, which a shader's stencil export replaces.
    pub reference: u8,
    /// The bits that are compared (STENCILMASK).
    pub compare_mask: u8,
    /// The bits that are written (STENCILWRITEMASK).
    pub write_mask: u8,
    /// The second operand of the operations that have one (STENCILOPVAL).
    pub operand: u8,
    /// Applied if the stencil test fails.
    pub fail: StencilOp,
    /// Applied if the stencil test passes and the depth test fails.
    pub depth_fail: StencilOp,
    /// Applied if both pass.
    pub pass: StencilOp,
}

/// The hardware's stencil operations, in the order of their codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are those of DB_STENCIL_CONTROL")]
pub enum StencilOp {
    Keep,
    Zero,
    Ones,
    ReplaceTest,
    ReplaceOp,
    AddClamp,
    SubClamp,
    Invert,
    AddWrap,
    SubWrap,
    And,
    Or,
    Xor,
    Nand,
    Nor,
    Xnor,
}

/// Sets every texel of a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clear {
    /// The texels to set.
    pub view: SurfaceView,
    /// The value of each channel, converted to the surface's format. Depth and stencil are the first.
    pub color: [f32; 4],
}
