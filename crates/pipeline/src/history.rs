//! What the primitives of a draw did to the [explained pixel](crate::Runner::explained_pixel).

use std::sync::Mutex;

use quadwave_device::Compare;

use crate::job::raster::Rect;

/// One primitive that covers the pixel or would have, or that has it as a helper.
#[derive(Clone, Debug, PartialEq)]
pub struct PrimitiveHistory {
    /// Its number among the primitives that the draw's shaders pass on.
    pub number: u64,
    /// `triangle`, `line`, `point` or `rectangle`.
    pub kind: &'static str,
    /// Its vertices, in order.
    pub vertices: Vec<VertexHistory>,
    /// Counted from each target's first layer.
    pub layer: u16,
    /// Why the rasteriser left the pixel out, although it lies inside the primitive.
    pub rejection: Option<Rejection>,
    /// The tests of each sample that reached them, before or after the shader.
    pub tests: Vec<SampleTests>,
    /// The lanes that ran for the pixel.
    pub fragments: Vec<Fragment>,
}

/// One vertex of a primitive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VertexHistory {
    /// As it was exported or given.
    pub position: [f32; 4],
    /// The wave and the lane that exported it. They are known only if the run is watched.
    pub origin: Option<(u32, u8)>,
}

/// A step before the depth and stencil tests that drops a primitive or one of its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// Rasterisation is off.
    RasterizerDiscard,
    /// A cull distance is negative at every vertex.
    CullDistance,
    /// A clip distance or a user clip plane.
    UserClip,
    /// The near or the far plane.
    DepthClip,
    /// Triangles that face the front are culled.
    FrontFace,
    /// Triangles that face the back are culled.
    BackFace,
    /// The pixel is inside the viewport, but outside this scissor.
    Scissor(Rect),
    /// The rule of the clip rectangles.
    ClipRects,
    /// A gap in the line's pattern.
    Stipple,
    /// The draw's sample mask.
    SampleMask,
}

/// The depth bounds, stencil and depth tests of one sample. A test that is off is absent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleTests {
    /// The sample's number.
    pub sample: u8,
    /// The least and greatest stored depth that the bounds test allows, and whether it passed.
    pub bounds: Option<([f32; 2], bool)>,
    /// The stencil test.
    pub stencil: Option<StencilOutcome>,
    /// The depth test.
    pub depth: Option<DepthOutcome>,
    /// Whether the sample passed them all.
    pub passed: bool,
}

/// One depth test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthOutcome {
    /// The fragment's depth, rounded to the target's format.
    pub value: f32,
    /// The depth that it was compared with.
    pub stored: f32,
    /// Whether the comparison held.
    pub passed: bool,
}

/// One stencil test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StencilOutcome {
    /// How the reference must compare with the stored value.
    pub compare: Compare,
    /// The reference, from the face's state or from the shader.
    pub reference: u8,
    /// The bits that are compared.
    pub mask: u8,
    /// The stored value before the test.
    pub before: u8,
    /// The stored value after its operation.
    pub after: u8,
    /// Whether the comparison held.
    pub passed: bool,
}

/// One lane that shaded a pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Fragment {
    /// The [primitive](crate::Quad::primitive) that it shaded.
    pub primitive: u32,
    /// The wave's number.
    pub wave: u64,
    /// The lane of that wave.
    pub lane: usize,
    /// The sample that it shaded, unless it shaded the whole pixel.
    pub sample_id: Option<u8>,
    /// The primitive covers one of its samples. If not, the lane was a helper.
    pub covered: bool,
    /// The lane's bit in the valid mask.
    pub valid: bool,
    /// The exported sample mask and alpha to coverage leave none of its samples.
    pub masked_out: bool,
    /// Whether any of its samples reached the colour targets.
    pub written: bool,
    /// Every colour target of the draw, with its samples resolved.
    pub targets: Vec<TargetWrite>,
    /// Each sample that the lane stands for. There are none if the targets have only one.
    pub samples: Vec<SampleOutcome>,
}

/// What a fragment did to one sample.
#[derive(Clone, Debug, PartialEq)]
pub struct SampleOutcome {
    /// The sample's number.
    pub sample: u8,
    /// How far it got.
    pub fate: SampleFate,
    /// Its colour before and after, in each of the fragment's targets.
    pub colors: Vec<[[f32; 4]; 2]>,
}

/// The first step that stopped a sample, in the order of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleFate {
    /// It is outside the primitive or the draw's sample mask, or failed a test before the shader.
    Uncovered,
    /// The shader killed its lane.
    Killed,
    /// The exported sample mask leaves it out.
    MaskedOut,
    /// Alpha to coverage leaves it out.
    AlphaToCoverage,
    /// It failed the depth bounds, stencil or depth test.
    FailedTests,
    /// It reached the colour targets.
    Written,
}

/// A fragment's effect on one colour target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TargetWrite {
    /// The target's number.
    pub target: usize,
    /// The exported channels of the colour, and of the second source if the blend reads one.
    pub sources: [[Option<f32>; 4]; 2],
    /// The pixel before the fragment.
    pub before: [f32; 4],
    /// The pixel after the fragment.
    pub after: [f32; 4],
    /// A bit for each channel of `after` that is undefined.
    pub undefined: u8,
}

/// What happens to the pixel while one scene is drawn. It all happens in one band, so in order.
pub(crate) struct PixelLog {
    pub pixel: (u32, u32),
    /// Each with the scene's index of its primitive.
    pub tests: Mutex<Vec<(u32, SampleTests)>>,
    pub fragments: Mutex<Vec<Fragment>>,
}

impl PixelLog {
    pub(crate) fn new(pixel: (u32, u32)) -> Self {
        Self { pixel, tests: Mutex::default(), fragments: Mutex::default() }
    }
}
