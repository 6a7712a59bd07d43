//! Times a large launch by a sample of its workgroups.
//!
//! The sample is runs of consecutive workgroups from all over the launch. If the workgroups are
//! short, it runs on the whole chip for fewer rounds. If they are long, it runs on some of the
//! processors, which get their share of the caches and of each bandwidth.

use std::collections::HashSet;
use std::ops::Range;

use quadwave_pipeline::{Selection, Watch};
use quadwave_report::Error;
use quadwave_timing::{LaunchResult, Machine, Occupancy, Share};

use super::path::PathBuilder;
use super::recorder::{GroupPaths, Limits, PathRecorder, Quota};
use super::survey::{Survey, only, spread};
use crate::workload::Workload;

/// A wave's launch is as much work for the model as this many instructions.
const WAVE_WORK: u64 = 100;
/// A sample has about this much work. A launch with over twice as much is sampled.
pub(super) const SAMPLE_WORK: u64 = 16_000_000;
/// How many times over a sample should fill its processors, to get past the start.
const ROUNDS: u64 = 6;
/// The most runs of consecutive workgroups in a sample.
const RUNS: u64 = 32;
/// The error that is allowed for running on part of the chip, or for part of the time.
const SCALING_ERROR: f64 = 0.05;

pub(super) struct Sample {
    /// The indices of its groups.
    runs: Vec<Range<u64>>,
    pub share: Share,
    /// How many times more groups a processor gets in the whole launch.
    rounds_scale: f64,
    /// The waves and instructions of each group so far.
    sizes: Vec<(u64, u64)>,
}

/// What a sample says about the whole launch.
pub(super) struct Estimate {
    pub cycles: u64,
    /// The factor on the sample's sums.
    pub scale: f64,
    /// A bound on the relative error in `cycles`, against timing every wave.
    pub error: f64,
}

impl Sample {
    /// A sample of about `work`, unless the launch is small enough to time whole.
    pub(super) fn plan(
        machine: &Machine,
        survey: &Survey,
        occupancy: Occupancy,
        work: u64,
    ) -> Option<Self> {
        let whole = survey.instructions.saturating_add(WAVE_WORK * survey.waves);
        if survey.instructions == 0 || whole <= 2 * work {
            return None;
        }
        let (each, of) = (whole / survey.groups, machine.processors().min(survey.groups));
        let (resident, hosts) =
            (occupancy.processor_groups, occupancy.processor_groups / occupancy.groups);
        // The groups of the busiest processor, whose compute units each get as many.
        let all = match survey.groups.div_ceil(of) {
            1 => 1,
            groups => groups.next_multiple_of(hosts),
        };
        let least = (5 * work / 2 / each).clamp(2 * resident, ROUNDS * resident);
        let least = all.min(least.next_multiple_of(hosts));
        let processors = (work / each / least).clamp(1, of);
        let taken = least.max(work / each / of / hosts * hosts);
        let count = processors * taken;
        (count < survey.groups).then(|| Self {
            runs: spread(survey.groups, count, count.min(RUNS)),
            share: Share { processors, of, sharers: 1.0, has_all_capacity: true },
            rounds_scale: all as f64 / taken as f64,
            sizes: Vec::new(),
        })
    }

    /// The workload to run, and the waves of it to watch.
    pub(super) fn select(&self, workload: &Workload, survey: &Survey) -> (Workload, Selection) {
        if survey.first_waves.is_empty() {
            return (only(workload, self.runs.clone()), Selection::All);
        }
        let groups = self.runs.iter().cloned().flatten();
        let waves = groups.map(|group| survey.first_waves[group as usize]);
        (workload.clone(), Selection::Listed(waves.collect()))
    }

    /// Finds how much the rest of the chip would share the lines of a sample that runs on part of
    /// it. For that, it runs the start of each workgroup that the whole chip holds at first.
    pub(super) fn measure_sharing(
        &mut self,
        (workload, survey): (&Workload, &Survey),
        builder: &PathBuilder,
        occupancy: Occupancy,
        work: u64,
    ) -> Result<(), Error> {
        let Share { processors, of, .. } = self.share;
        if processors == of || !survey.first_waves.is_empty() {
            return Ok(());
        }
        let groups = survey.groups.min(of * occupancy.processor_groups);
        let own_groups = (groups * processors / of).max(1);
        let own_runs = spread(groups, own_groups, own_groups.min(RUNS / ROUNDS + 1));
        let (mut all, mut own, mut group) = (HashSet::<u64>::new(), HashSet::<u64>::new(), 0);
        let collect = |GroupPaths { waves, .. }| {
            let lines = waves.iter().flat_map(|path| &path.lines);
            if own_runs.iter().any(|run| run.contains(&group)) {
                own.extend(lines.clone());
            }
            all.extend(lines);
            group += 1;
        };
        let (quota, length) = (Quota::new(usize::MAX), work / 4 / groups / survey.group_waves);
        let limits = Limits { group_steps: u64::MAX, wave_instructions: length };
        let watch =
            Watch::new(Selection::All, || PathRecorder::new(builder, &quota, limits), collect);
        // A wave may fault once the others of its workgroup are cut short. What came before counts.
        only(workload, spread(groups, groups, 1)).execute(Some(watch))?;
        let parts = group as f64 / own_groups as f64;
        self.share.sharers = (parts * own.len() as f64 / all.len().max(1) as f64).max(1.0);
        self.share.has_all_capacity = false;
        Ok(())
    }

    /// Notes the size of the sample's next group.
    pub(super) fn add(&mut self, waves: u64, instructions: u64) {
        self.sizes.push((waves, instructions));
    }

    pub(super) fn estimate(&self, survey: &Survey, result: &LaunchResult) -> Estimate {
        let (waves, instructions) =
            self.sizes.iter().fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1));
        let by_waves = survey.waves as f64 / waves as f64;
        // If all instructions were counted, they correct the sample's mean, and the correction shows
        // how unlike the whole it is. Otherwise its runs must show that.
        let (scale, unlikeness) = if survey.first_waves.is_empty() {
            (by_waves, 2.0 * self.standard_error())
        } else {
            let by_instructions = survey.instructions as f64 / instructions as f64;
            (by_instructions, (by_instructions / by_waves - 1.0).abs())
        };
        let more = result.steady_cycles * (self.rounds_scale * scale / by_waves - 1.0);
        let cycles = (result.cycles as f64 + more) as u64;
        Estimate { cycles, scale, error: SCALING_ERROR + unlikeness }
    }

    /// The relative standard error of a group's mean work, with each run as one observation.
    fn standard_error(&self) -> f64 {
        let mut sizes = self.sizes.iter();
        let means = Vec::from_iter(self.runs.iter().map(|run| {
            let own = sizes.by_ref().take((run.end - run.start) as usize);
            let work: u64 = own.map(|(waves, instructions)| instructions + WAVE_WORK * waves).sum();
            work as f64 / (run.end - run.start) as f64
        }));
        let count = means.len() as f64;
        let mean = means.iter().sum::<f64>() / count;
        let variance =
            means.iter().map(|own| (own - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
        (variance / count).sqrt() / mean
    }
}
