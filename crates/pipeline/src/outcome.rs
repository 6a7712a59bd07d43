//! What jobs give back, besides the memory that they wrote.

use std::ops::AddAssign;

use quadwave_device::Lds;
use quadwave_wave::Wave;

use crate::geometry_totals::GeometryTotals;
use crate::job::pixel::COLOR_TARGETS;
use crate::undefined::UndefinedChannels;

/// The results of a run that are not in memory. Where several jobs give one, it is the last job's.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Sums over all waves.
    pub totals: Totals,
    /// A single wave after its last instruction, or a draw's first pixel wave that returned to an
    /// epilog. Its registers are the shader's result.
    pub wave: Option<Box<Wave>>,
    /// The final LDS of a single wave, or of a dispatch's first workgroup.
    pub lds: Option<Lds>,
    /// For each colour target, the channels that a draw computed from values that were not exported.
    pub undefined: [UndefinedChannels; COLOR_TARGETS],
    /// Every lane that shaded the [explained pixel](crate::Runner::explained_pixel), in the order
    /// in which they were blended.
    pub fragments: Vec<Fragment>,
}

/// Sums over waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Waves launched.
    pub waves: u64,
    /// The counts of the stages before the rasteriser.
    pub geometry: GeometryTotals,
    /// Primitives that left the clipper.
    pub clipped_primitives: u64,
    /// Covered lanes of pixel waves.
    pub pixel_invocations: u64,
    /// Instructions executed, counted once for a wave.
    pub instructions: u64,
    /// Lanes that began active: covered pixels, work-items, or vertices and primitives.
    pub covered_lanes: u64,
    /// Uncovered lanes of the quads of pixel waves.
    pub helper_lanes: u64,
    /// Waves that returned to an epilog or caller that the job lacks. Nothing that they left in
    /// registers is drawn.
    pub returned_waves: u64,
    /// Samples that passed the depth and stencil tests, as an occlusion query counts them.
    pub passed_samples: u64,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.waves += other.waves;
        self.geometry += other.geometry;
        self.clipped_primitives += other.clipped_primitives;
        self.pixel_invocations += other.pixel_invocations;
        self.instructions += other.instructions;
        self.covered_lanes += other.covered_lanes;
        self.helper_lanes += other.helper_lanes;
        self.returned_waves += other.returned_waves;
        self.passed_samples += other.passed_samples;
    }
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
    /// The depth test after the shader, of the first sample that reached one.
    pub depth: Option<DepthOutcome>,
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
    /// The depth test after the shader, if there is one and the sample reached it.
    pub depth: Option<DepthOutcome>,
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
