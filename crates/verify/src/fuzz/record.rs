//! The record of one batch, and the summary of many.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The results of one batch. It is a line of the journal, so its field names are part of the
/// format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct BatchRecord {
    pub shaders: Range<u64>,
    pub fail: u64,
    pub reasons: BTreeMap<String, u64>,
    pub features: BTreeMap<String, u64>,
    /// The index of each shader that failed or broke the compiler, and the folder of its group.
    pub findings: Vec<(u64, String)>,
    /// The indices of the failures that are in no group.
    pub unreduced: Vec<u64>,
}

impl BatchRecord {
    /// Whether all the batch's findings are still in `out`. If one was deleted, the batch is run
    /// again.
    pub(super) fn is_saved_in(&self, out: &Path) -> bool {
        self.findings.iter().all(|(_, folder)| out.join(folder).is_dir())
    }
}

/// A campaign's progress and results.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// Shaders that were verified, in this run or an earlier one.
    pub shaders: u64,
    /// Shaders that passed.
    pub pass: u64,
    /// Shaders that failed.
    pub fail: u64,
    /// Shaders with no verdict, as when the compiler crashed or every input was discarded.
    pub inconclusive: u64,
    /// Failures that resembled many others, and so were not reduced. They are in no group.
    pub unreduced: u64,
    /// How many of the shaders an earlier run verified.
    pub resumed: u64,
    /// Shaders that have not been run yet.
    pub remaining: u64,
    /// How many shaders were inconclusive for each reason.
    pub reasons: BTreeMap<String, u64>,
    /// How many shaders had each kind of statement.
    pub features: BTreeMap<String, u64>,
    /// The groups of failures, by the names of their folders. Crashes begin with `crashes/`.
    pub findings: BTreeMap<String, Discovery>,
}

/// The shaders that fail in one way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Discovery {
    /// How many shaders are in the group.
    pub shaders: u64,
    /// The lowest index among them.
    pub first: u64,
}

impl Summary {
    pub(super) fn add(&mut self, record: &BatchRecord) {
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
