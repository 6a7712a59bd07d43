//! A wave's trace, or one page of it.

use quadwave_report::Report;
use serde::Serialize;

use super::registers::RegisterValue;
use super::rows::TraceRow;

/// The instructions that one wave executed, each with its lanes.
#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    pub(super) wave: u64,
    pub(super) wave_size: u32,
    /// The pixel of each lane, in a draw.
    pub(super) pixels: Vec<(u32, u32)>,
    /// The chosen registers at launch.
    pub(super) registers: Vec<RegisterValue>,
    pub(super) executed: usize,
    #[serde(skip)]
    pub(super) rows: Vec<TraceRow>,
    #[serde(skip)]
    pub(super) heading: String,
    #[serde(skip)]
    pub(super) marked_lane: Option<usize>,
    /// How many lanes are shown. The rest are empty.
    #[serde(skip)]
    pub(super) shown_lanes: usize,
    /// How many instructions ran past the last that was recorded.
    #[serde(skip)]
    pub(super) unrecorded: usize,
    /// Whether this is the wave's first page, and whether it is its last.
    #[serde(skip)]
    pub(super) is_first: bool,
    #[serde(skip)]
    pub(super) is_last: bool,
    #[serde(skip)]
    pub(super) report: Report,
}

impl Trace {
    /// The wave's number in launch order.
    pub fn wave(&self) -> u64 {
        self.wave
    }

    /// The pixel of each lane, in a draw.
    pub fn pixels(&self) -> &[(u32, u32)] {
        &self.pixels
    }

    /// One row for each executed instruction, up to the first 200,000.
    pub fn rows(&self) -> &[TraceRow] {
        &self.rows
    }

    /// Whether the launch ran to its end.
    pub fn report(&self) -> &Report {
        &self.report
    }
}
