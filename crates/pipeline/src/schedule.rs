//! Spreading a launch over threads, with the same outcome on any number of them.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::error::{Error, NO_PANIC, Stopped};
use crate::group::{Group, Progress};
use crate::launch::{Launch, Run};
use crate::outcome::Totals;
use crate::watch::{Collector, Report, Watchers};

/// How many waves run in parallel up to their first ordered atomic, before they take their turns.
pub(crate) const BATCH_WAVES: usize = 128;

/// The most host memory, in bytes, for the scratch of all running groups. One group may exceed it.
const SCRATCH_BYTES: usize = 512 << 20;

/// Consecutive groups of a launch, which need nothing from the other parts.
pub(crate) trait Part: Send {
    /// The number of its first wave, counted from the launch's first. Only watched runs ask.
    fn first_wave(&self) -> u64;

    /// Sets up its next group in `group`. Returns false if there is none.
    fn start(&mut self, group: &mut Group) -> bool;

    /// Takes the results of a finished group. Groups retire in the order in which they started.
    fn retire(&mut self, group: &Group, totals: &mut Totals) -> Result<(), Box<Stopped>>;
}

/// A launch that is cut into parts.
pub(crate) struct Partition<I> {
    pub parts: I,
    pub part_count: usize,
    /// The size of the largest group.
    pub waves_per_group: usize,
}

/// Runs every part on the current pool, and adds to the run's totals.
pub(crate) fn run<P: Part>(
    partition: Partition<impl Iterator<Item = P> + Send>,
    launch: &Launch,
    run: &mut Run,
) -> Result<(), Error> {
    let Partition { parts, part_count, waves_per_group } = partition;
    let (watchers, collect) =
        run.watch.as_mut().map(|watch| (&watch.watchers, &mut watch.collect)).unzip();
    let scheduler = Scheduler {
        launch,
        watchers,
        first_wave: run.outcome.totals.waves,
        waves_per_group,
        most_groups: most_groups(launch, waves_per_group),
        reorder_buffer: Mutex::new(ReorderBuffer {
            waiting: BTreeMap::new(),
            committed: 0,
            part_count,
            totals: run.outcome.totals,
            stopped: None,
            collect,
        }),
    };
    let parts = parts.take(part_count).enumerate();
    if launch.is_ordered() {
        scheduler.run_in_batches(parts);
    } else {
        scheduler.run_freely(parts, part_count);
    }
    let ReorderBuffer { totals, stopped, .. } =
        scheduler.reorder_buffer.into_inner().expect(NO_PANIC);
    run.outcome.totals = totals;
    match stopped {
        _ if launch.runner.is_cancelled() => Err(Error::Cancelled),
        Some(stopped) => Err(Error::Stopped(stopped)),
        None => Ok(()),
    }
}

/// How many groups may be running at once.
fn most_groups(launch: &Launch, waves_per_group: usize) -> usize {
    // A wave's scratch has 64 lanes, whatever the wave size.
    let bytes = 64 * launch.shader.scratch_size as usize * waves_per_group;
    SCRATCH_BYTES.checked_div(bytes).unwrap_or(usize::MAX).max(1)
}

struct Scheduler<'a, 'w> {
    launch: &'a Launch<'a>,
    watchers: Option<&'a Watchers<'w>>,
    /// The number of the launch's first wave within the run.
    first_wave: u64,
    waves_per_group: usize,
    most_groups: usize,
    reorder_buffer: Mutex<ReorderBuffer<'a, 'w>>,
}

#[derive(Default)]
struct PartOutcome {
    /// Waves are counted as they start, and the other sums as they retire.
    totals: Totals,
    reports: Vec<Report>,
    /// Its wave is numbered from the part's first.
    stopped: Option<Box<Stopped>>,
}

impl<'w> Scheduler<'_, 'w> {
    /// Lets each thread take whole parts.
    fn run_freely<P: Part>(&self, parts: impl Iterator<Item = (usize, P)> + Send, count: usize) {
        let parts = Mutex::new(parts);
        // Parts after one that stopped are dropped. Those before it go on, as one may stop too.
        let first_stopped = AtomicUsize::new(usize::MAX);
        let next_part = || parts.lock().expect(NO_PANIC).next();
        let work = || {
            let mut group = Group::new(self.launch);
            while let Some((index, mut part)) = next_part() {
                let mut outcome = PartOutcome::default();
                while index < first_stopped.load(Relaxed)
                    && self.start(&mut part, &mut group, &mut outcome)
                {
                    let progress = group.run(true);
                    if !retire(&mut part, &mut group, progress, &mut outcome) {
                        first_stopped.fetch_min(index, Relaxed);
                    }
                }
                self.reorder_buffer.lock().expect(NO_PANIC).insert(index, outcome, self.launch);
                if index >= first_stopped.load(Relaxed) || self.launch.runner.is_cancelled() {
                    return;
                }
            }
        };
        // Asking for the number of threads starts the global pool, which one part does not need.
        let threads = if count > 1 { rayon::current_num_threads().min(count) } else { 1 };
        match threads.min(self.most_groups) {
            1 => work(),
            threads => (0..threads).into_par_iter().with_max_len(1).for_each(|_| work()),
        }
    }

    /// Takes the parts in order. Their groups run in parallel up to their first ordered atomic or
    /// coherent load, and one by one from there.
    fn run_in_batches<P: Part>(&self, parts: impl Iterator<Item = (usize, P)>) {
        let mut batch = Vec::new();
        for (index, mut part) in parts {
            let mut outcome = PartOutcome::default();
            while self.run_batch(&mut part, &mut batch, &mut outcome) {}
            let has_stopped = outcome.stopped.is_some();
            self.reorder_buffer.lock().expect(NO_PANIC).insert(index, outcome, self.launch);
            if has_stopped || self.launch.runner.is_cancelled() {
                return;
            }
        }
    }

    /// Runs a part's next groups in `batch`. Returns whether the part may have more.
    fn run_batch<'s>(
        &'s self,
        part: &mut impl Part,
        batch: &mut Vec<(Group<'s, 'w>, Progress)>,
        outcome: &mut PartOutcome,
    ) -> bool {
        let capacity = BATCH_WAVES.div_ceil(self.waves_per_group).min(self.most_groups);
        let mut started = 0;
        while started < capacity {
            if started == batch.len() {
                batch.push((Group::new(self.launch), Progress::Parked));
            }
            if !self.start(part, &mut batch[started].0, outcome) {
                break;
            }
            started += 1;
        }
        let first_stopped = AtomicUsize::new(usize::MAX);
        let run_ahead = |(index, (group, progress)): (usize, &mut (Group, Progress))| {
            if index < first_stopped.load(Relaxed) {
                *progress = group.run(false);
                if matches!(progress, Progress::Stopped(_)) {
                    first_stopped.fetch_min(index, Relaxed);
                }
            }
        };
        match &mut batch[..started] {
            [only] => run_ahead((0, only)),
            several => several.par_iter_mut().enumerate().for_each(run_ahead),
        }
        for (group, progress) in &mut batch[..started] {
            let progress = match std::mem::replace(progress, Progress::Parked) {
                Progress::Parked => group.run(true),
                finished => finished,
            };
            if !retire(part, group, progress, outcome) {
                return false;
            }
        }
        started == capacity
    }

    /// Sets up and numbers a part's next group. Returns false if there is none.
    fn start<'s>(
        &'s self,
        part: &mut impl Part,
        group: &mut Group<'s, 'w>,
        outcome: &mut PartOutcome,
    ) -> bool {
        if self.launch.runner.is_cancelled() || !part.start(group) {
            return false;
        }
        group.first_wave = outcome.totals.waves;
        outcome.totals.waves += group.members.len() as u64;
        if let Some(watchers) = self.watchers {
            group.watch(watchers, self.first_wave + part.first_wave() + group.first_wave);
        }
        true
    }
}

/// Adds a group's results to those of its part. Returns false if the group stops the launch.
fn retire(
    part: &mut impl Part,
    group: &mut Group,
    progress: Progress,
    outcome: &mut PartOutcome,
) -> bool {
    outcome.reports.extend(group.report());
    outcome.stopped = match progress {
        Progress::Stopped(stopped) => Some(stopped),
        Progress::Done | Progress::Parked => {
            group.add_to(&mut outcome.totals);
            part.retire(group, &mut outcome.totals).err()
        }
    };
    outcome.stopped.is_none()
}

/// Commits the outcomes of parts in launch order, up to the first that stopped.
struct ReorderBuffer<'a, 'w> {
    /// Outcomes that wait for an earlier one, by the index of their part.
    waiting: BTreeMap<usize, PartOutcome>,
    committed: usize,
    part_count: usize,
    totals: Totals,
    stopped: Option<Box<Stopped>>,
    collect: Option<&'a mut Collector<'w>>,
}

impl ReorderBuffer<'_, '_> {
    fn insert(&mut self, index: usize, outcome: PartOutcome, launch: &Launch) {
        self.waiting.insert(index, outcome);
        while self.stopped.is_none()
            && let Some(outcome) = self.waiting.remove(&self.committed)
        {
            if let Some(collect) = &mut self.collect {
                outcome.reports.into_iter().for_each(collect);
            }
            self.stopped = outcome.stopped;
            if let Some(stopped) = &mut self.stopped {
                stopped.wave += self.totals.waves;
            }
            self.totals += outcome.totals;
            self.committed += 1;
            if let Some(progress) =
                launch.runner.progress.filter(|_| !launch.stage.is_geometry_engine())
            {
                progress(self.committed as u64, self.part_count as u64);
            }
        }
    }
}
