//! What is kept of a wave's run.

use quadwave_pipeline::{Quad, Stage, WaveStart};
use quadwave_wave::LaneMask;

use crate::activity::Activity;
use crate::code::Code;
use crate::loops::Loop;
use crate::masks::StepId;
use crate::step::{RegisterSample, Step};

/// Everything that one wave did.
#[derive(Clone)]
pub struct Recording {
    /// The wave's number in launch order.
    pub number: u64,
    /// The wave's shader stage.
    pub stage: Stage,
    /// The programs that the wave ran, in the order in which it entered them.
    pub code: Code,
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
    /// The wave's loops, as far as the recorder followed it.
    pub loops: Vec<Loop>,
    /// How many instructions the recorder followed.
    pub followed: usize,
    /// The wave ended after the recorder had stopped following it, so its discards are not known.
    pub lacks_ending: bool,
    /// For each covered lane that exports nothing in the end, the step that decided so.
    pub(crate) losses: Vec<(usize, StepId)>,
    pub(crate) activity: Activity,
}

impl Recording {
    /// A wave that has run nothing yet.
    pub(crate) fn new(start: &WaveStart, coverage: LaneMask, samples: Vec<RegisterSample>) -> Self {
        let mut code = Code::default();
        code.include(start.program);
        Self {
            number: start.number,
            stage: start.stage,
            code,
            quads: start.quads.to_vec(),
            coverage,
            samples,
            steps: Vec::new(),
            executed: 0,
            loops: Vec::new(),
            followed: 0,
            lacks_ending: false,
            losses: Vec::new(),
            activity: Activity::default(),
        }
    }

    /// The pixel of each lane, in a draw.
    pub fn pixels(&self) -> Vec<(u32, u32)> {
        self.quads.iter().flat_map(|quad| (0..4).map(|lane| quad.pixel(lane))).collect()
    }
}
