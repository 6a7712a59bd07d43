//! Which stages a launch's waves are of, and which wave shades a pixel.

use quadwave_pipeline::{Selection, Stage, Watch, Watcher, WaveStart};
use quadwave_report::{Error, words};
use quadwave_wave::{ExecContext, Observer, Program, Stop, Wave};

use crate::workload::Workload;

/// The waves of one stage. Those of other stages may come between them.
pub(crate) struct StageWaves {
    pub stage: Stage,
    pub first: u64,
    pub count: u64,
}

impl StageWaves {
    /// Counts the launch's next wave. The stages are in the order of their first waves.
    pub(crate) fn count(stages: &mut Vec<Self>, wave: u64, stage: Stage) {
        match stages.iter_mut().find(|known| known.stage == stage) {
            Some(known) => known.count += 1,
            None => stages.push(Self { stage, first: wave, count: 1 }),
        }
    }

    /// Such as `3 vertex waves, from wave 0`.
    pub(crate) fn describe(&self) -> String {
        let waves = words::count(self.count, &format!("{} wave", self.stage));
        format!("{waves}, from wave {}", self.first)
    }
}

/// Notes something about the start of each wave, and lets it run at full speed.
struct Starts<F, T> {
    note: F,
    notes: Vec<T>,
}

impl<F, T> Observer for Starts<F, T> {}

impl<F: Fn(&WaveStart) -> T + Send, T: Send + 'static> Watcher for Starts<F, T> {
    type Report = Vec<T>;

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        self.notes.push((self.note)(start));
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        wave.run(program, context)
    }

    fn report(&mut self) -> Option<Self::Report> {
        Some(std::mem::take(&mut self.notes))
    }
}

/// Runs the launch, and counts the waves of each stage.
pub(super) fn stages(workload: &Workload) -> Result<Vec<StageWaves>, Error> {
    let mut stages = Vec::new();
    let make =
        || Starts { note: |start: &WaveStart| (start.number, start.stage), notes: Vec::new() };
    let collect = |waves: Vec<_>| {
        waves.into_iter().for_each(|(wave, stage)| StageWaves::count(&mut stages, wave, stage));
    };
    workload.execute(Some(Watch::new(Selection::All, make, collect)))?;
    Ok(stages)
}

/// The last wave and lane that cover a pixel, or else the last in which it is a helper.
pub(crate) fn lane_at(
    workload: &Workload,
    pixel: (u32, u32),
) -> Result<Option<(u64, usize)>, Error> {
    let note = |start: &WaveStart| {
        let lanes = (0..4 * start.quads.len()).filter(|&lane| start.pixel(lane) == Some(pixel));
        lanes.map(|lane| (start.coverage >> lane & 1, start.number, lane)).max()
    };
    let mut best = None;
    let collect = |lanes: Vec<_>| best = lanes.into_iter().fold(best, Ord::max);
    let make = || Starts { note, notes: Vec::new() };
    workload.execute(Some(Watch::new(Selection::Pixel(pixel.0, pixel.1), make, collect)))?;
    Ok(best.map(|(_, wave, lane)| (wave, lane)))
}
