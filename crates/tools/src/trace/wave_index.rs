//! Which waves a launch has, and where their helper lanes lie.

use quadwave_pipeline::{Quad, Selection, Stage, Watch, Watcher, WaveStart};
use quadwave_report::{Error, words};
use quadwave_wave::{ExecContext, Observer, Program, Stop, Wave};

use crate::execution::JobOutput;
use crate::workload::Workload;

type Pixel = (u32, u32);

pub(crate) struct WaveIndex {
    pub waves: u64,
    /// In the order of their first waves.
    pub stages: Vec<StageWaves>,
    /// The instructions that all waves ran, even if the launch stopped.
    pub instructions: u64,
    /// For each pixel of a draw, whether it is a helper in some wave.
    pub has_helper: Vec<bool>,
    /// Each pixel that was asked about, and the last lane that covers it or else is its helper:
    /// whether it covers, its wave, and its index there.
    found: Vec<(Pixel, Option<(bool, u64, usize)>)>,
}

/// The waves of one stage. Those of other stages may come between them.
pub(crate) struct StageWaves {
    pub stage: Stage,
    pub first: u64,
    pub count: u64,
}

impl StageWaves {
    /// Such as `3 vertex waves, from wave 0`.
    pub(crate) fn describe(&self) -> String {
        let waves = words::count(self.count, &format!("{} wave", self.stage));
        format!("{waves}, from wave {}", self.first)
    }
}

/// Records the start of each wave, and lets it run at full speed.
#[derive(Default)]
struct Counter {
    /// The number, stage, coverage and quads of each wave.
    waves: Vec<(u64, Stage, u64, Vec<Quad>)>,
    instructions: u64,
    /// A wave that is known to use up its budget. Its group is not run again.
    endless: Option<u64>,
}

impl Observer for Counter {}

impl Watcher for Counter {
    type Report = Self;

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        self.waves.push((start.number, start.stage, start.coverage, start.quads.to_vec()));
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        if self
            .endless
            .is_some_and(|endless| self.waves.iter().any(|(number, ..)| *number == endless))
        {
            self.instructions = wave.fuel().saturating_mul(self.waves.len() as u64);
            return Stop::OutOfFuel;
        }
        let before = wave.executed();
        let stop = wave.run(program, context);
        self.instructions += wave.executed() - before;
        stop
    }

    fn report(&mut self) -> Option<Self::Report> {
        Some(std::mem::replace(self, Self { endless: self.endless, ..Self::default() }))
    }
}

impl WaveIndex {
    pub(crate) fn take(
        workload: &Workload,
        pixels: &[(u32, u32)],
        endless: Option<u64>,
    ) -> Result<(Self, JobOutput), Error> {
        let (width, height) = workload.draw().map_or((0, 0), |draw| draw.size);
        let found = pixels.iter().map(|&pixel| (pixel, None)).collect();
        let mut wave_index = Self {
            waves: 0,
            stages: Vec::new(),
            instructions: 0,
            has_helper: vec![false; width as usize * height as usize],
            found,
        };
        let collect = |Counter { waves, instructions, .. }| {
            wave_index.instructions = wave_index.instructions.saturating_add(instructions);
            for (number, stage, coverage, quads) in waves {
                wave_index.count(number, stage);
                for (lane, (x, y)) in
                    quads.iter().flat_map(|quad| (0..4).map(|lane| quad.pixel(lane))).enumerate()
                {
                    let is_covered = coverage >> lane & 1 != 0;
                    if !is_covered && x < width && y < height {
                        wave_index.has_helper[y as usize * width as usize + x as usize] = true;
                    }
                    wave_index.found.iter_mut().filter(|(pixel, _)| *pixel == (x, y)).for_each(
                        |(_, wave)| *wave = (*wave).max(Some((is_covered, number, lane))),
                    );
                }
            }
        };
        let counter = || Counter { endless, ..Counter::default() };
        let output = workload.execute(Some(Watch::new(Selection::All, counter, collect)))?.output;
        Ok((wave_index, output))
    }

    fn count(&mut self, wave: u64, stage: Stage) {
        self.waves = wave + 1;
        match self.stages.iter_mut().find(|known| known.stage == stage) {
            Some(known) => known.count += 1,
            None => self.stages.push(StageWaves { stage, first: wave, count: 1 }),
        }
    }

    /// The wave and the lane that last shaded a pixel that was asked about.
    pub(crate) fn lane_at(&self, pixel: Pixel) -> Option<(u64, usize)> {
        let (_, wave, lane) = self.found.iter().find(|(asked, _)| *asked == pixel)?.1?;
        Some((wave, lane))
    }
}
