//! A wave's trace, or one page of it.

use quadwave_report::Report;
use serde::Serialize;

use super::layout::Line;
use super::loops::LoopSummary;
use super::registers::RegisterValue;
use super::rows::TraceRow;
use super::samples::LaneSamples;

/// The instructions that one wave executed, each with its lanes.
#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) launch: Option<u64>,
    pub(super) wave: u64,
    pub(super) stage: String,
    pub(super) wave_size: u32,
    /// The pixel of each lane, in a draw.
    pub(super) pixels: Vec<(u32, u32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) samples: Option<LaneSamples>,
    /// The chosen registers at launch.
    pub(super) registers: Vec<RegisterValue>,
    pub(super) executed: usize,
    pub(super) loops: Vec<LoopSummary>,
    #[serde(skip)]
    pub(super) heading: String,
    /// The lines between the heading and the table.
    #[serde(skip)]
    pub(super) remarks: Vec<String>,
    #[serde(skip)]
    pub(super) marked_lane: Option<usize>,
    /// How many lanes are shown. The rest are empty.
    #[serde(skip)]
    pub(super) shown_lanes: usize,
    /// The table has a column of source lines.
    #[serde(skip)]
    pub(super) has_source: bool,
    /// The user asked for every row in full.
    #[serde(skip)]
    pub(super) is_unfolded: bool,
    /// The text may leave out trips of loops.
    #[serde(skip)]
    pub(super) is_folded: bool,
    #[serde(skip)]
    pub(super) page: Page,
    #[serde(skip)]
    pub(super) report: Report,
}

/// Consecutive rows of a trace.
#[derive(Clone, Debug)]
pub(super) struct Page {
    pub rows: Vec<TraceRow>,
    /// What the text shows of them.
    pub lines: Vec<Line>,
    /// How many instructions ran past the last that was recorded.
    pub unrecorded: usize,
    pub is_first: bool,
    pub is_last: bool,
}

impl Page {
    /// The only page of a wave with no rows.
    pub(super) const WHOLE: Self =
        Self { rows: Vec::new(), lines: Vec::new(), unrecorded: 0, is_first: true, is_last: true };
}

impl Trace {
    /// The launch's number, in a capture.
    pub fn launch(&self) -> Option<u64> {
        self.launch
    }

    /// The name of the wave's stage, such as `pixel`.
    pub fn stage(&self) -> &str {
        &self.stage
    }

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
        &self.page.rows
    }

    /// Whether the launch ran to its end.
    pub fn report(&self) -> &Report {
        &self.report
    }
}
