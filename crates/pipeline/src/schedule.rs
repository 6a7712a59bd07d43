//! Spreading a launch over threads, with the same outcome on any number of them.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use quadwave_device::Memory;
use rayon::prelude::*;

use crate::group::{Group, Progress};
use crate::watch::{Report, Watchers};
use crate::{Error, Launch, Stopped, Totals, Watch};

/// How many waves run up to their first ordered atomic before they take their turns.
pub(crate) const BATCH_WAVES: usize = 128;

/// The host's memory for the scratch of all groups that are under way. One group may take it all.
const SCRATCH_BYTES: usize = 512 << 20;

/// Consecutive groups of a launch, which need nothing from the other parts.
pub(crate) trait Part: Send {
    /// The number of its first wave. This may be slow, so plain runs do not ask.
    fn first_wave(&self) -> u64;

    /// Sets up its next group, if there is one.
    fn start(&mut self, group: &mut Group) -> bool;

    /// Takes the results of a group, in the order in which they were started.
    fn retire(&mut self, _group: &Group) {}
}

/// The shape of a launch.
pub(crate) struct Plan<I> {
    pub parts: I,
    pub part_count: usize,
    pub waves_per_group: usize,
}

/// Runs every part on the current pool.
pub(crate) fn run<P: Part>(
    plan: Plan<impl Iterator<Item = P> + Send>,
    launch: &Launch,
    memory: &Memory,
    watch: Option<Watch>,
) -> Result<Totals, Error> {
    let (watchers, collect) = watch.map(|watch| (watch.watchers, watch.collect)).unzip();
    let scheduler = Scheduler {
        launch,
        memory,
        watchers: watchers.as_ref(),
        waves_per_group: plan.waves_per_group,
        most_groups: most_groups(launch, plan.waves_per_group),
        reorder_buffer: Mutex::new(ReorderBuffer {
            early: BTreeMap::new(),
            settled: 0,
            part_count: plan.part_count,
            totals: Totals::default(),
            stopped: None,
            collect,
        }),
    };
    let parts = plan.parts.take(plan.part_count).enumerate();
    if launch.program.has_ordered_atomics() {
        scheduler.run_in_batches(parts);
    } else {
        scheduler.run_freely(parts, plan.part_count);
    }
    let reorder_buffer = scheduler.reorder_buffer.into_inner().expect(NO_PANIC);
    reorder_buffer.stopped.map_or(Ok(reorder_buffer.totals), |stopped| Err(Error::Stopped(stopped)))
}

/// How many groups may be under way at once.
fn most_groups(launch: &Launch, waves_per_group: usize) -> usize {
    // A wave's scratch has 64 lanes, whatever the wave size.
    let bytes = 64 * launch.scratch_size as usize * waves_per_group;
    SCRATCH_BYTES.checked_div(bytes).unwrap_or(usize::MAX).max(1)
}

pub(crate) const NO_PANIC: &str = "another thread panicked";

struct Scheduler<'a, 'w> {
    launch: &'a Launch<'a>,
    memory: &'a Memory,
    watchers: Option<&'a Watchers<'w>>,
    waves_per_group: usize,
    most_groups: usize,
    reorder_buffer: Mutex<ReorderBuffer<'w>>,
}

/// What became of one part.
#[derive(Default)]
struct Outcome {
    /// Counts waves as they start, and the rest as they retire.
    totals: Totals,
    reports: Vec<Report>,
    /// Its wave is numbered from the part's first.
    stopped: Option<Box<Stopped>>,
}

impl<'w> Scheduler<'_, 'w> {
    /// Each thread takes whole parts.
    fn run_freely<P: Part>(&self, parts: impl Iterator<Item = (usize, P)> + Send, count: usize) {
        let parts = Mutex::new(parts);
        // Parts after one that stopped are dropped. Those before it go on, as one may stop too.
        let first_stopped = AtomicUsize::new(usize::MAX);
        let next_part = || parts.lock().expect(NO_PANIC).next();
        let work = || {
            let mut group = Group::new(self.launch, self.waves_per_group);
            while let Some((index, mut part)) = next_part() {
                let mut outcome = Outcome::default();
                while index < first_stopped.load(Relaxed)
                    && self.start(&mut part, &mut group, &mut outcome)
                {
                    let progress = group.run(self.memory, true);
                    if !retire(&mut part, &mut group, progress, &mut outcome) {
                        first_stopped.fetch_min(index, Relaxed);
                    }
                }
                self.reorder_buffer.lock().expect(NO_PANIC).enter(index, outcome, self.launch);
                if index >= first_stopped.load(Relaxed) {
                    return;
                }
            }
        };
        match if count > 1 {
            rayon::current_num_threads().min(count).min(self.most_groups)
        } else {
            1
        } {
            1 => work(),
            threads => (0..threads).into_par_iter().with_max_len(1).for_each(|_| work()),
        }
    }

    /// Groups run side by side up to their first ordered atomic or coherent load, and one by one from there.
    fn run_in_batches<P: Part>(&self, parts: impl Iterator<Item = (usize, P)>) {
        let mut batch = Vec::new();
        for (index, mut part) in parts {
            let mut outcome = Outcome::default();
            while self.run_batch(&mut part, &mut batch, &mut outcome) {}
            let stopped = outcome.stopped.is_some();
            self.reorder_buffer.lock().expect(NO_PANIC).enter(index, outcome, self.launch);
            if stopped {
                return;
            }
        }
    }

    /// Returns whether the part goes on.
    fn run_batch<'s>(
        &'s self,
        part: &mut impl Part,
        batch: &mut Vec<(Group<'s, 'w>, Progress)>,
        outcome: &mut Outcome,
    ) -> bool {
        let capacity = BATCH_WAVES.div_ceil(self.waves_per_group).min(self.most_groups);
        let mut started = 0;
        while started < capacity {
            if started == batch.len() {
                batch.push((Group::new(self.launch, self.waves_per_group), Progress::Parked));
            }
            if !self.start(part, &mut batch[started].0, outcome) {
                break;
            }
            started += 1;
        }
        let first_stopped = AtomicUsize::new(usize::MAX);
        let run_ahead = |(index, (group, progress)): (usize, &mut (Group, Progress))| {
            if index < first_stopped.load(Relaxed) {
                *progress = group.run(self.memory, false);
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
                Progress::Parked => group.run(self.memory, true),
                over => over,
            };
            if !retire(part, group, progress, outcome) {
                return false;
            }
        }
        started == capacity
    }

    fn start<'s>(
        &'s self,
        part: &mut impl Part,
        group: &mut Group<'s, 'w>,
        sum: &mut Outcome,
    ) -> bool {
        if !part.start(group) {
            return false;
        }
        group.place = sum.totals.waves;
        sum.totals.waves += self.waves_per_group as u64;
        if let Some(watchers) = self.watchers {
            group.watch(watchers, part.first_wave() + group.place);
        }
        true
    }
}

/// Returns whether the group ran to its end.
fn retire(part: &mut impl Part, group: &mut Group, progress: Progress, sum: &mut Outcome) -> bool {
    sum.reports.extend(group.report());
    if let Progress::Stopped(stopped) = progress {
        sum.stopped = Some(stopped);
        return false;
    }
    group.add_to(&mut sum.totals);
    part.retire(group);
    true
}

/// Puts the outcomes of parts back in launch order.
struct ReorderBuffer<'w> {
    /// Outcomes that wait for an earlier one.
    early: BTreeMap<usize, Outcome>,
    settled: usize,
    part_count: usize,
    totals: Totals,
    stopped: Option<Box<Stopped>>,
    collect: Option<Box<dyn FnMut(Report) + Send + 'w>>,
}

impl ReorderBuffer<'_> {
    fn enter(&mut self, index: usize, outcome: Outcome, launch: &Launch) {
        self.early.insert(index, outcome);
        while self.stopped.is_none()
            && let Some(outcome) = self.early.remove(&self.settled)
        {
            if let Some(collect) = &mut self.collect {
                outcome.reports.into_iter().for_each(collect);
            }
            self.stopped = outcome.stopped;
            if let Some(stopped) = &mut self.stopped {
                stopped.wave += self.totals.waves;
            }
            self.totals += outcome.totals;
            self.settled += 1;
            if let Some(progress) = launch.progress {
                progress(self.settled as u64, self.part_count as u64);
            }
        }
    }
}
