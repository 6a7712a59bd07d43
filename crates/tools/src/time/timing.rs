//! The results of timing a launch.

use std::collections::BTreeMap;

use quadwave_report::{Location, Report};

use super::timeline::Timeline;

/// How long a launch takes, and why. It prints as a report.
#[derive(Clone, Debug, Default)]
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
    pub report: Report,
    /// Empty unless it was asked for.
    pub timeline: Timeline,
}

/// A loop or a line, and the cycles that all waves together spent in it.
#[derive(Clone, Debug)]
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
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    /// The waves that were timed.
    pub waves: u64,
    /// How far the cycles may be from those of timing every wave, as a fraction.
    pub error: f64,
}

/// The vector pipes' work, in lanes multiplied by the passes of each instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Debug)]
pub struct TimedInstruction {
    /// The instruction, and where it is.
    pub location: Location,
    /// How often it ran.
    pub count: u64,
    /// The cycles for which waves waited to issue it, by cause.
    pub stalls: BTreeMap<&'static str, u64>,
}
