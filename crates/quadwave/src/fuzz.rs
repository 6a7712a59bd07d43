//! Campaigns that verify generated shaders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use quadwave_verify as inner;
use serde::Serialize;

use crate::error::Error;
use crate::options::Options;
use crate::verify::VerifyOptions;

/// What [`fuzz`] needs besides the options of [`verify`](crate::verify).
#[derive(Clone, Debug)]
#[non_exhaustive]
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

impl Default for FuzzOptions {
    fn default() -> Self {
        Self {
            seed: 0,
            count: 1000,
            programs: Vec::new(),
            known: Vec::new(),
            shard: (1, 1),
            out: "findings".into(),
            time_limit: None,
            restart: false,
            stop: Arc::default(),
        }
    }
}

/// What a generated program is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProgramKind {
    /// A pixel shader, with discards, derivatives and cross-lane operations.
    Pixel,
    /// A function that is called, with arithmetic in all widths, vectors and calls.
    Function,
    /// A kernel, which also has several waves, LDS and barriers.
    Kernel,
}

impl ProgramKind {
    fn to_inner(self) -> inner::ProgramKind {
        match self {
            Self::Pixel => inner::ProgramKind::Pixel,
            Self::Function => inner::ProgramKind::Function,
            Self::Kernel => inner::ProgramKind::Kernel,
        }
    }
}

/// What a campaign has done. It serialises as `--json` prints it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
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
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Discovery {
    /// How many shaders are in the group.
    pub shaders: u64,
    /// The lowest index among them.
    pub first: u64,
}

impl Summary {
    fn from_inner(summary: inner::Summary) -> Self {
        let group =
            |(name, inner::Discovery { shaders, first })| (name, Discovery { shaders, first });
        Self {
            shaders: summary.shaders,
            pass: summary.pass,
            fail: summary.fail,
            inconclusive: summary.inconclusive,
            unreduced: summary.unreduced,
            resumed: summary.resumed,
            remaining: summary.remaining,
            reasons: summary.reasons,
            features: summary.features,
            findings: summary.findings.into_iter().map(group).collect(),
        }
    }
}

/// Runs a campaign, or the rest of one. `progress` is told the summary after each batch.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// let (mut how, mut campaign) = (quadwave::VerifyOptions::default(), quadwave::FuzzOptions::default());
/// how.policies = vec!["amd".parse()?];
/// (campaign.count, campaign.out) = (10, folder.path().into());
/// let summary = quadwave::fuzz(&Default::default(), &how, &campaign, |_| {})?;
/// assert_eq!((summary.shaders, summary.fail), (10, 0));
/// # Ok::<(), quadwave::Error>(())
/// ```
pub fn fuzz(
    options: &Options,
    how: &VerifyOptions,
    campaign: &FuzzOptions,
    progress: impl Fn(&Summary) + Sync,
) -> Result<Summary, Error> {
    let FuzzOptions { seed, count, programs, known, shard, out, time_limit, restart, stop } =
        campaign.clone();
    let programs = programs.into_iter().map(ProgramKind::to_inner).collect();
    let campaign =
        inner::FuzzOptions { seed, count, programs, known, shard, out, time_limit, restart, stop };
    let progress = |summary: &inner::Summary| progress(&Summary::from_inner(summary.clone()));
    options
        .on_threads(|| inner::fuzz(&options.to_inner(), &how.to_inner(), &campaign, progress))
        .map(Summary::from_inner)
}

/// Gathers the findings and journals of several folders in `out`, and sums up all that it then holds.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let (mut how, mut campaign) = (quadwave::VerifyOptions::default(), quadwave::FuzzOptions::default());
/// (how.policies, campaign.count, campaign.out) = (vec!["amd".parse()?], 2, folder.path().join("one"));
/// quadwave::fuzz(&Default::default(), &how, &campaign, |_| {})?;
/// let summary = quadwave::merge_campaigns(&[campaign.out], folder.path().join("all"))?;
/// assert_eq!(summary.shaders, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn merge_campaigns(
    folders: &[impl AsRef<Path>],
    out: impl AsRef<Path>,
) -> Result<Summary, Error> {
    inner::merge_campaigns(folders, out).map(Summary::from_inner).map_err(Error)
}
