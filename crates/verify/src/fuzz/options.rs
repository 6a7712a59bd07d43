//! The options of a campaign.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use quadwave_generate::ProgramKind;

/// How many consecutive shaders share their flags and one call of `llc`.
pub(super) const BATCH: u64 = 25;

/// What [`fuzz`] needs besides the options of [`verify`](crate::verify).
#[derive(Clone, Debug)]
pub struct FuzzOptions {
    /// The seed. Together with an index, it determines a shader.
    pub seed: u64,
    /// Shaders in the campaign, over all its shards.
    pub count: u64,
    /// The kinds of program, which take turns. If it is empty, all that the compiler or the
    /// policies can take.
    pub programs: Vec<ProgramKind>,
    /// Files of reduced IR that show known faults. No program with the operations of one is run.
    pub known: Vec<PathBuf>,
    /// `(k, n)` runs shard `k` of `n`, counted from 1. Shard 0 is the same as shard `n`.
    pub shard: (u64, u64),
    /// The folder for findings, and for the journal that a campaign resumes from.
    pub out: PathBuf,
    /// No batch begins after this long. Ten seconds later, the campaign stops.
    pub time_limit: Option<Duration>,
    /// Discards the journal of an earlier run of this campaign.
    pub restart: bool,
    /// Set this flag to stop the campaign. Unfinished batches are left for the next run.
    pub stop: Arc<AtomicBool>,
}
