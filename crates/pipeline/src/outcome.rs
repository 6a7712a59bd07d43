//! What jobs give back, besides the memory that they wrote.

use std::ops::AddAssign;

use quadwave_device::Lds;
use quadwave_wave::Wave;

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
    /// The primitive covers the pixel. If not, the lane was a helper.
    pub covered: bool,
    /// The lane's bit in the valid mask.
    pub valid: bool,
    /// The shader exported a sample mask that leaves the pixel out.
    pub masked_out: bool,
    /// The depth test after the shader, if there is one and the fragment reached it.
    pub depth: Option<DepthOutcome>,
    /// Whether the fragment reached the colour targets.
    pub written: bool,
    /// Every colour target of the draw.
    pub targets: Vec<TargetWrite>,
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
