//! Finds out how large a launch is, by running it or a few of its workgroups at full speed.

use std::ops::Range;

use quadwave_pipeline::{Dispatch, Job, Selection, Stage, Watch, Watcher, WaveStart};
use quadwave_report::Error;
use quadwave_wave::{ExecContext, Observer, Program, Stop, Wave};

use crate::workload::Workload;

/// A dispatch with fewer workgroups is not surveyed, and so never sampled.
const FEWEST_GROUPS: u64 = 16;
/// The most instructions and workgroups that are run to estimate the size of a dispatch.
const PILOT: (u64, u64) = (4_000_000, 64);

/// The size of the timed stage of a launch.
#[derive(Default)]
pub(super) struct Survey {
    pub groups: u64,
    pub waves: u64,
    /// The waves of the largest group.
    pub group_waves: u64,
    /// An estimate, if workgroups were left out. Zero if the launch was not surveyed.
    pub instructions: u64,
    /// The number of each group's first wave. Empty if groups can be left out.
    pub first_waves: Vec<u64>,
}

impl Survey {
    /// If a wave cannot finish, the launch is not surveyed: the run that times it will say why.
    pub(super) fn of(workload: &Workload, stage: Stage) -> Result<Self, Error> {
        let unknown = match workload.launch() {
            Job::Dispatch(dispatch) if dispatch.validate().is_ok() => {
                let (groups, (waves, group_waves)) =
                    (dispatch.group_count(), dispatch.wave_counts());
                Self { groups, waves, group_waves, ..Self::default() }
            }
            Job::Draw(_) => Self { group_waves: 1, ..Self::default() },
            _ => return Ok(Self { group_waves: 1, ..Self::default() }),
        };
        let is_dispatch = workload.draw().is_none();
        if is_dispatch && unknown.groups < FEWEST_GROUPS {
            return Ok(unknown);
        }
        // Workgroups that communicate must all run.
        if !is_dispatch || workload.program.has_ordered_atomics() || workload.program.may_jump_out()
        {
            return Ok(Self::count(workload, stage)?.unwrap_or(unknown));
        }
        let mean = |count: u64| {
            let pilot = Self::count(&only(workload, spread(unknown.groups, count, count)), stage)?;
            Ok::<_, Error>(pilot.map_or(0, |pilot| pilot.instructions / count))
        };
        let mut each = mean(1)?;
        if let Some(count @ 2..) = PILOT.0.checked_div(each) {
            each = mean(count.min(PILOT.1).min(unknown.groups / 8))?;
        }
        Ok(Self { instructions: each.saturating_mul(unknown.groups), ..unknown })
    }

    fn count(workload: &Workload, stage: Stage) -> Result<Option<Self>, Error> {
        let mut survey = Self::default();
        let collect = |Size { first_wave, waves, instructions }| {
            (survey.groups, survey.waves) = (survey.groups + 1, survey.waves + waves);
            survey.group_waves = survey.group_waves.max(waves);
            survey.instructions += instructions;
            survey.first_waves.push(first_wave);
        };
        let watch =
            Watch::new(Selection::All, || Counter { stage, size: Size::default() }, collect);
        let has_ended = workload.execute(Some(watch))?.output.stopped_wave().is_none();
        Ok(has_ended.then_some(survey))
    }
}

/// A dispatch of which only these workgroups run.
pub(super) fn only(workload: &Workload, groups: Vec<Range<u64>>) -> Workload {
    let mut workload = workload.clone();
    if let Some(Job::Dispatch(Dispatch { sample, .. })) = workload.jobs.last_mut() {
        *sample = Some(groups);
    }
    workload
}

/// Chooses `count` of `total` indices, in `runs` runs. Each lies somewhere in its own equal part of
/// the whole, so that the runs do not follow the rows of a grid.
pub(super) fn spread(total: u64, count: u64, runs: u64) -> Vec<Range<u64>> {
    const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
    let part =
        |whole: u64, run: u64| (u128::from(whole) * u128::from(run) / u128::from(runs)) as u64;
    let run = |run: u64| {
        let [taken, skipped] =
            [count, total - count].map(|whole| part(whole, run)..part(whole, run + 1));
        let phase = (0.5 + run as f64 * GOLDEN_RATIO).fract();
        let before = skipped.start + ((skipped.end - skipped.start) as f64 * phase) as u64;
        before + taken.start..before + taken.end
    };
    (0..runs).map(run).collect()
}

#[derive(Default)]
struct Size {
    first_wave: u64,
    waves: u64,
    instructions: u64,
}

/// Counts the instructions of one stage's groups, without observing them.
struct Counter {
    stage: Stage,
    size: Size,
}

impl Observer for Counter {}

impl Watcher for Counter {
    type Report = Size;

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        self.size.first_wave = start.number - start.member as u64;
        self.size.waves += u64::from(start.stage == self.stage);
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        wave.run(program, context)
    }

    fn finished(&mut self, _member: usize, wave: &Wave, _stop: &Stop) {
        self.size.instructions += wave.executed();
    }

    fn report(&mut self) -> Option<Size> {
        Some(std::mem::take(&mut self.size)).filter(|size| size.waves > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_in_order_and_have_the_count() {
        for (total, count, runs) in [(1024, 22, 22), (1 << 32, 9999, 32), (33, 32, 32), (7, 1, 1)] {
            let runs = spread(total, count, runs);
            assert_eq!(runs.iter().map(|run| run.end - run.start).sum::<u64>(), count);
            assert!(runs.windows(2).all(|pair| pair[0].end <= pair[1].start));
            assert!(runs.last().unwrap().end <= total);
        }
    }
}
