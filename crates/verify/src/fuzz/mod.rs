//! Verifies generated shaders, and keeps one reduced example of each kind of failure.

mod batch;
mod cause;
mod finding;
mod journal;
mod setting;
mod triage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use quadwave_report::Error;
use quadwave_scenario::Options;
use rayon::prelude::*;
use serde::Serialize;

use self::batch::BatchRecord;
use self::journal::Journal;
use self::setting::Campaign;
use crate::verification::VerifyOptions;

/// Consecutive shaders that share their flags and one call of `llc`.
const BATCH: u64 = 25;

/// What [`fuzz`] needs besides the options of [`verify`](crate::verify).
#[derive(Clone, Debug)]
pub struct FuzzOptions {
    /// With an index, it decides a shader.
    pub seed: u64,
    /// Shaders in the campaign, over all its shards.
    pub count: u64,
    /// Which part of how many to run. Part 0 is the same as the last.
    pub shard: (u64, u64),
    /// The folder for findings, and for the journal that a campaign resumes from.
    pub out: PathBuf,
    /// No batch begins after this long. Ten seconds later, the campaign stops.
    pub time_limit: Option<Duration>,
    /// Forgets what an earlier run of this campaign did.
    pub restart: bool,
    /// Set it to stop the campaign. Batches that are under way are left for the next run.
    pub stop: Arc<AtomicBool>,
}

/// What a campaign has done. It serialises as `--json` prints it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    /// Shaders that were judged, in this run or an earlier one.
    pub shaders: u64,
    /// Those that passed.
    pub pass: u64,
    /// Those that failed.
    pub fail: u64,
    /// The rest: the compiler crashed, or every input was discarded.
    pub inconclusive: u64,
    /// Failures that looked so like many others that they were not reduced. They are in no group.
    pub unreduced: u64,
    /// How many shaders an earlier run judged.
    pub resumed: u64,
    /// Shaders that are still to do.
    pub remaining: u64,
    /// How many shaders were inconclusive for each reason.
    pub reasons: BTreeMap<String, u64>,
    /// How many had each kind of statement.
    pub features: BTreeMap<String, u64>,
    /// The groups of failures, by the names of their folders. Crashes begin with `crashes/`.
    pub findings: BTreeMap<String, Discovery>,
}

/// The shaders that fail in one way.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Discovery {
    /// How many there are.
    pub shaders: u64,
    /// The lowest index among them.
    pub first: u64,
}

impl Summary {
    fn add(&mut self, record: &BatchRecord) {
        let (count, inconclusive) =
            (record.shaders.end - record.shaders.start, record.reasons.values().sum::<u64>());
        (self.shaders, self.remaining) =
            (self.shaders + count, self.remaining.saturating_sub(count));
        (self.fail, self.inconclusive) =
            (self.fail + record.fail, self.inconclusive + inconclusive);
        self.unreduced += record.unreduced.len() as u64;
        self.pass = self.shaders.saturating_sub(self.fail + self.inconclusive);
        for (sums, counts) in
            [(&mut self.reasons, &record.reasons), (&mut self.features, &record.features)]
        {
            counts.iter().for_each(|(name, count)| *sums.entry(name.clone()).or_default() += count);
        }
        for &(index, ref name) in &record.findings {
            let known =
                self.findings.entry(name.clone()).or_insert(Discovery { shaders: 0, first: index });
            (known.shaders, known.first) = (known.shaders + 1, known.first.min(index));
        }
    }
}

/// Runs a campaign, or the rest of one. `progress` is told the summary after each batch.
pub fn fuzz(
    options: &Options,
    how: &VerifyOptions,
    campaign: &FuzzOptions,
    progress: impl Fn(&Summary) + Sync,
) -> Result<Summary, Error> {
    let FuzzOptions { count, shard: (shard, shards), ref stop, .. } = *campaign;
    let start = Instant::now();
    if shards == 0 || shard > shards {
        return Err(Error::usage(format!("there is no shard {shard} of {shards}")));
    }
    let (shard, setting) =
        (shard.checked_sub(1).unwrap_or(shards - 1), Campaign::new(options, how, campaign)?);
    let (journal, earlier) = Journal::open(&setting, (shard, shards))?;
    let of_batch = |number: u64| number * BATCH..count.min((number * BATCH).saturating_add(BATCH));
    let is_own = |first: u64| first / BATCH % shards == shard;
    let whole = (count / BATCH).saturating_sub(shard).div_ceil(shards) * BATCH;
    let mut summary = Summary {
        remaining: whole + if is_own(count) { count % BATCH } else { 0 },
        ..Summary::default()
    };
    let earlier = earlier
        .into_iter()
        .filter(|it| is_own(it.shaders.start) && it.shaders == of_batch(it.shaders.start / BATCH));
    let done = BTreeMap::from_iter(
        earlier.filter(|it| it.is_saved_in(&campaign.out)).map(|it| (it.shaders.start, it)),
    );
    done.values().for_each(|record| summary.add(record));
    summary.resumed = summary.shaders;
    progress(&summary);

    let state = Mutex::new((journal, summary));
    let has_time =
        || !stop.load(Relaxed) && campaign.time_limit.is_none_or(|limit| start.elapsed() < limit);
    let batches = (shard..count.div_ceil(BATCH))
        .step_by(shards as usize)
        .map(of_batch)
        .filter(|it| !done.contains_key(&it.start));
    let run = |shaders| {
        let record = batch::run(&setting, shaders);
        // A batch that was cut short says nothing.
        if !setting.cancel.is_due() {
            let record = record?;
            let (journal, summary) = &mut *state.lock().expect("another thread panicked");
            journal.add(&record)?;
            summary.add(&record);
            progress(summary);
        }
        Ok::<_, Error>(())
    };
    batches.take_while(|_| has_time()).par_bridge().try_for_each(run)?;
    Ok(state.into_inner().expect("another thread panicked").1)
}

/// Gathers the findings and journals of several folders in `out`, and sums up all that it then holds.
pub fn merge_campaigns(
    folders: &[impl AsRef<Path>],
    out: impl AsRef<Path>,
) -> Result<Summary, Error> {
    let (out, mut summary) = (out.as_ref(), Summary::default());
    for folder in folders.iter().map(AsRef::as_ref) {
        journal::copy(folder, out, |name| finding::copy(&folder.join(name), &out.join(name)))?;
    }
    journal::records(out)?.iter().for_each(|record| summary.add(record));
    Ok(summary)
}
