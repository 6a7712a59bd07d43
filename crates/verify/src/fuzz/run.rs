//! Runs a campaign's batches in parallel, resumes a campaign, and merges its shards.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use quadwave_report::Error;
use quadwave_scenario::Options;
use rayon::prelude::*;

use super::campaign::Campaign;
use super::journal::Journal;
use super::options::{BATCH, FuzzOptions};
use super::record::Summary;
use super::{batch, finding, journal};
use crate::verification::VerifyOptions;

/// Runs or resumes a campaign. `progress` is called with the summary after each batch.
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
    let earlier = earlier.into_iter().filter(|record| {
        is_own(record.shaders.start) && record.shaders == of_batch(record.shaders.start / BATCH)
    });
    let done = BTreeMap::from_iter(
        earlier
            .filter(|record| record.is_saved_in(&campaign.out))
            .map(|record| (record.shaders.start, record)),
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
        .filter(|batch| !done.contains_key(&batch.start));
    let run = |shaders| {
        let record = batch::run(&setting, shaders);
        // A cancelled batch may have incomplete results, so it is not recorded.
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

/// Copies the findings and journals of several folders into `out`, and summarises all that `out`
/// then holds.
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
