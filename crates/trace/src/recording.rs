//! What is kept of a wave's run.

use quadwave_pipeline::Quad;
use quadwave_wave::LaneMask;

use crate::activity::Activity;
use crate::masks::StepId;
use crate::step::{RegisterSample, Step};

/// Everything that one wave did.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// The wave's number in launch order.
    pub number: u64,
    /// The wave's quads, in a draw.
    pub quads: Vec<Quad>,
    /// The lanes of the wave's covered pixels or work-items.
    pub coverage: LaneMask,
    /// The chosen registers at launch.
    pub samples: Vec<RegisterSample>,
    /// The first steps, as many as the `Retention` keeps.
    pub steps: Vec<Step>,
    /// How many instructions the wave executed in all.
    pub executed: usize,
    /// The wave ended after the recorder had stopped following it, so its discards are not known.
    pub lacks_ending: bool,
    /// For each covered lane that exports nothing in the end, the step that decided so.
    pub(crate) losses: Vec<(usize, StepId)>,
    pub(crate) activity: Activity,
}
