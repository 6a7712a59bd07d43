//! Cycles and stalls.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use quadwave_tools::time as inner;
use serde::Serialize;

use crate::error::Error;
use crate::internal::wrap;
use crate::location::Location;
use crate::options::Options;
use crate::report::Report;

/// How [`Scenario::time`](crate::Scenario::time) works, and what it keeps besides its sums.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TimeOptions {
    /// Keeps each issue of the first compute unit's first waves, for [`Timing::save_timeline`].
    pub timeline: bool,
    /// Times every wave. By default a large launch is sampled.
    pub exact: bool,
}

impl TimeOptions {
    pub(crate) fn to_inner(&self) -> inner::TimeOptions {
        inner::TimeOptions { timeline: self.timeline, exact: self.exact }
    }
}

/// How long a launch takes, and why. It prints as a report, and serialises as `--json` prints it.
///
/// ```
/// # let scenario = quadwave::Scenario::demo(&Default::default())?;
/// # let folder = tempfile::tempdir()?;
/// let mut options = quadwave::TimeOptions::default();
/// options.timeline = true;
/// let timing = scenario.time(&options)?;
/// assert_eq!(timing.listing.iter().map(|row| row.count).sum::<u64>(), timing.instructions);
/// assert!(timing.compare(&timing).contains("cycles"));
/// timing.save_timeline(folder.path().join("waves.json"))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// From the first wave's launch to the last wave's end.
    pub cycles: u64,
    /// The cycles at the card's clock.
    pub microseconds: f64,
    /// The card that the machine file describes.
    pub card: &'static str,
    /// Its shader clock.
    pub clock_mhz: u64,
    /// What keeps the launch from being faster, as a phrase.
    pub bound: String,
    /// The share of the cycles for which each bandwidth and each fixed-function part was in use.
    pub throughputs: BTreeMap<&'static str, f64>,
    /// For each cache that was read, the share of the lines that it had.
    pub hit_rates: BTreeMap<&'static str, f64>,
    /// The share of the vector pipes' work that went to helper lanes and discarded pixels.
    pub helper_share: f64,
    /// The share that went to lanes which were switched off.
    pub divergence_share: f64,
    /// The hottest loops.
    pub loops: Vec<HotSpot>,
    /// The hottest lines of the source or, where there is none, instructions.
    pub lines: Vec<HotSpot>,
    /// Present if only some waves were timed. All figures but `waves` are then estimates.
    pub sampling: Option<Sampling>,
    /// Reasons to doubt that the time says much about the shader.
    pub warnings: Vec<String>,
    /// Waves launched.
    pub waves: u64,
    /// Instructions executed, counted once for a wave.
    pub instructions: u64,
    /// The compute units that had work.
    pub compute_units: u64,
    /// The waves that a SIMD can hold.
    pub occupancy: f64,
    /// The resource that limits occupancy.
    pub occupancy_limit: &'static str,
    /// The share of the cycles for which each kind of pipe was busy.
    pub pipes: BTreeMap<&'static str, f64>,
    /// The cycles for which waves waited, by cause.
    pub stalls: BTreeMap<&'static str, u64>,
    /// What the lanes of the vector pipes did.
    pub lane_cycles: LaneCycles,
    /// The machine file's assumed parameters that the launch used, by subsystem.
    pub assumed: BTreeMap<&'static str, Vec<&'static str>>,
    /// Each instruction that ran.
    pub listing: Vec<TimedInstruction>,
    /// Whether the launch ran to its end. If not, the rest is empty.
    #[serde(flatten)]
    pub report: Report,
    #[serde(skip)]
    timeline: inner::Timeline,
}

/// A loop or a line, and the cycles that all waves together spent in it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HotSpot {
    /// Its first instruction.
    pub location: Location,
    /// A loop's last instruction.
    pub end: Option<Location>,
    /// How often the first instruction ran: for a loop, its trips.
    pub count: u64,
    /// The cycles of its issues and stalls.
    pub cycles: u64,
    /// Their share of those of all instructions.
    pub share: f64,
}

/// How a large launch was sampled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sampling {
    /// The waves that were timed.
    pub waves: u64,
    /// How far the cycles may be from those of timing every wave, as a fraction.
    pub error: f64,
}

/// The vector pipes' work, in lanes multiplied by the passes of each instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LaneCycles {
    /// Pixels that are written in the end, and work-items.
    pub live: u64,
    /// Lanes that were on although nothing covers them.
    pub helper: u64,
    /// Covered pixels that the shader discards, before and after it does so.
    pub discarded: u64,
    /// Lanes that were off, in the halves of the wave that ran.
    pub off: u64,
    /// A whole wave's lanes for the issue and the stall of each instruction that writes EXEC.
    pub transitions: u64,
}

/// One instruction, summed over all waves.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TimedInstruction {
    /// The instruction, and where it is.
    pub location: Location,
    /// How often it ran.
    pub count: u64,
    /// The cycles for which waves waited to issue it, by cause.
    pub stalls: BTreeMap<&'static str, u64>,
}

impl Timing {
    pub(crate) fn from_inner(timing: inner::Timing) -> Self {
        let inner::LaneCycles { live, helper, discarded, off, transitions } = timing.lane_cycles;
        let row = |inner::TimedInstruction { location, count, stalls }| TimedInstruction {
            location: wrap(location),
            count,
            stalls,
        };
        let spot = |inner::HotSpot { location, end, count, cycles, share }| HotSpot {
            location: wrap(location),
            end: end.map(wrap),
            count,
            cycles,
            share,
        };
        Self {
            cycles: timing.cycles,
            microseconds: timing.microseconds,
            card: timing.card,
            clock_mhz: timing.clock_mhz,
            bound: timing.bound,
            throughputs: timing.throughputs,
            hit_rates: timing.hit_rates,
            helper_share: timing.helper_share,
            divergence_share: timing.divergence_share,
            warnings: timing.warnings,
            loops: timing.loops.into_iter().map(spot).collect(),
            lines: timing.lines.into_iter().map(spot).collect(),
            sampling: timing
                .sampling
                .map(|inner::Sampling { waves, error }| Sampling { waves, error }),
            waves: timing.waves,
            instructions: timing.instructions,
            compute_units: timing.compute_units,
            occupancy: timing.occupancy,
            occupancy_limit: timing.occupancy_limit,
            pipes: timing.pipes,
            stalls: timing.stalls,
            assumed: timing.assumed,
            timeline: timing.timeline,
            lane_cycles: LaneCycles { live, helper, discarded, off, transitions },
            listing: timing.listing.into_iter().map(row).collect(),
            report: wrap(timing.report),
        }
    }

    /// The fields that are printed, as they are now: the caller may have changed them.
    fn to_inner(&self) -> inner::Timing {
        let LaneCycles { live, helper, discarded, off, transitions } = self.lane_cycles;
        let row = |TimedInstruction { location, count, stalls }| inner::TimedInstruction {
            location: location.inner.0,
            count,
            stalls,
        };
        let spot = |HotSpot { location, end, count, cycles, share }| inner::HotSpot {
            location: location.inner.0,
            end: end.map(|end| end.inner.0),
            count,
            cycles,
            share,
        };
        inner::Timing {
            cycles: self.cycles,
            microseconds: self.microseconds,
            card: self.card,
            clock_mhz: self.clock_mhz,
            helper_share: self.helper_share,
            divergence_share: self.divergence_share,
            bound: self.bound.clone(),
            throughputs: self.throughputs.clone(),
            hit_rates: self.hit_rates.clone(),
            warnings: self.warnings.clone(),
            loops: self.loops.iter().cloned().map(spot).collect(),
            lines: self.lines.iter().cloned().map(spot).collect(),
            sampling: self
                .sampling
                .map(|Sampling { waves, error }| inner::Sampling { waves, error }),
            waves: self.waves,
            instructions: self.instructions,
            compute_units: self.compute_units,
            occupancy: self.occupancy,
            occupancy_limit: self.occupancy_limit,
            pipes: self.pipes.clone(),
            stalls: self.stalls.clone(),
            assumed: self.assumed.clone(),
            lane_cycles: inner::LaneCycles { live, helper, discarded, off, transitions },
            listing: self.listing.iter().cloned().map(row).collect(),
            ..Default::default()
        }
    }

    /// A table of this timing's sums beside another's.
    pub fn compare(&self, other: &Self) -> String {
        self.to_inner().compare(&other.to_inner())
    }

    /// Writes the timeline in Chrome's trace format, which Perfetto opens. A cycle shows as a microsecond.
    pub fn save_timeline(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.timeline.save(path.as_ref()).map_err(Error)
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_inner().fmt(f)
    }
}

/// Predicts the cycle of each instruction, for each wave of each run of a task.
///
/// A task gives the byte offsets that each wave of one SIMD ran, and the cycles that memory decided.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let [shader, task] = ["a.s", "task.json"].map(|name| folder.path().join(name));
/// std::fs::write(&shader, "s_mov_b32 s0, 1\ns_mov_b32 s1, 2\ns_endpgm")?;
/// std::fs::write(&task, r#"{"runs": [{"waves": [{"issue": [[0, 100], [4, null]]}]}]}"#)?;
/// assert_eq!(quadwave::replay(shader, task, &Default::default())?, [[[100, 101]]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn replay(
    shader: impl AsRef<Path>,
    task: impl AsRef<Path>,
    options: &Options,
) -> Result<Vec<Vec<Vec<u64>>>, Error> {
    let machine = options.machine.as_deref();
    inner::replay(shader.as_ref(), task.as_ref(), options.for_loader()?, machine).map_err(Error)
}
