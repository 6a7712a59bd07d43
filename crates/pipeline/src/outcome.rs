//! What jobs give back, besides the memory that they wrote.

use std::ops::AddAssign;

use quadwave_device::Lds;
use quadwave_wave::Wave;

use crate::geometry_totals::GeometryTotals;
use crate::history::PrimitiveHistory;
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
    /// Each primitive at the [explained pixel](crate::Runner::explained_pixel), in the order in
    /// which they were drawn.
    pub history: Vec<PrimitiveHistory>,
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
