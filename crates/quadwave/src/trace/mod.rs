//! Watching one wave, lane by lane.

mod pages;
mod record;
mod registers;
mod render;
mod row_builder;
mod rows;
mod why;

use std::fmt;

use quadwave_trace::Recording;
use serde::Serialize;

use self::record::ChosenWave;
pub(crate) use self::record::{AT_ONCE, pixels, record, record_wave};
use self::registers::ShownRegisters;
pub(crate) use self::registers::shown_name;
pub(crate) use self::row_builder::RowBuilder;
pub use self::rows::{Mode, Role, TraceRow};
pub use self::why::Explanation;
use crate::prepare::Prepared;
use crate::time::CycleModel;
use crate::{Error, Report, Scenario, words};

/// Which wave to trace, and what to show of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TraceOptions {
    /// The wave with this number in launch order. The default is wave 0.
    pub wave: Option<u64>,
    /// The last wave that covers this pixel, or else the last in which it is a helper.
    pub pixel: Option<(u32, u32)>,
    /// Only the instructions that decided this lane's result.
    pub lane: Option<u32>,
    /// Registers to show wherever they are written, such as `v2`, `v[0:3]`, `s4` or `vcc`. A
    /// suffix of `:f`, `:i`, `:u` or `:x` asks for floats, integers or hexadecimal.
    pub registers: Vec<String>,
}

/// The instructions that one wave executed, each with its lanes.
#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    wave: u64,
    wave_size: u32,
    /// The pixel of each lane, in a draw.
    pixels: Vec<(u32, u32)>,
    /// The chosen registers at launch.
    registers: Vec<registers::RegisterValue>,
    executed: usize,
    #[serde(skip)]
    rows: Vec<TraceRow>,
    #[serde(skip)]
    heading: String,
    #[serde(skip)]
    marked_lane: Option<usize>,
    /// Lanes past these are empty.
    #[serde(skip)]
    shown_lanes: usize,
    /// How many instructions ran past the last that was recorded.
    #[serde(skip)]
    unrecorded: usize,
    /// Among the pages of a wave.
    #[serde(skip)]
    is_first: bool,
    #[serde(skip)]
    is_last: bool,
    #[serde(skip)]
    report: Report,
}

impl Scenario {
    /// Runs the scenario and records one wave.
    ///
    /// ```
    /// use quadwave::{Mode, Role, Scenario};
    ///
    /// let trace = Scenario::demo(&Default::default())?.trace(&Default::default())?;
    /// let row = trace.rows().iter().find(|row| row.mode() == Mode::WholeQuad).unwrap();
    /// assert!((0..32).any(|lane| row.role(lane) == Role::Helper && row.is_on(lane)));
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn trace(&self, options: &TraceOptions) -> Result<Trace, Error> {
        self.options.on_threads(|| {
            let tracer = Tracer::new(self, options)?;
            let chosen =
                ChosenWave::record(&tracer.prepared, options, &tracer.shown.operands, AT_ONCE)?;
            Ok(tracer.whole(chosen, options))
        })?
    }
}

/// What every trace of a scenario is made with.
struct Tracer<'a> {
    prepared: Prepared<'a>,
    model: CycleModel,
    shown: ShownRegisters,
}

impl<'a> Tracer<'a> {
    fn new(scenario: &'a Scenario, options: &TraceOptions) -> Result<Self, Error> {
        let (prepared, shown) =
            (Prepared::new(scenario)?, ShownRegisters::parse(scenario, &options.registers)?);
        Ok(Self { model: CycleModel::new(&prepared)?, prepared, shown })
    }

    fn whole(
        &self,
        ChosenWave { recording, lane, report }: ChosenWave,
        options: &TraceOptions,
    ) -> Trace {
        let trace = self.trace(&recording, options.lane.map(|lane| lane as usize));
        Trace { marked_lane: lane, report, ..trace }
    }

    /// With a lane, it keeps only the instructions that decided that lane's result.
    fn trace(&self, recording: &Recording, lane: Option<usize>) -> Trace {
        let Self { prepared, model, shown } = self;
        let (program, mut row_builder) =
            (&prepared.program, RowBuilder::new(prepared, model, recording));
        let mut rows = row_builder.rows(&recording.steps, shown);
        if let Some(lane) = lane {
            let deciding =
                quadwave_trace::deciding_steps(recording, &row_builder.roles, program, lane);
            rows.retain(|row| deciding.binary_search(&row.step).is_ok());
        }
        let counts = [
            (recording.coverage, "live lane"),
            (row_builder.roles.lanes(quadwave_trace::Role::Helper, 0), "helper"),
        ];
        let counts = counts.map(|(lanes, noun)| words::count(lanes.count(), noun)).join(", ");
        Trace {
            wave: recording.number,
            wave_size: prepared.scenario.wave_size(),
            pixels: pixels(recording),
            registers: shown.contents(&recording.samples),
            executed: recording.executed,
            rows,
            heading: format!("wave {} ({}): {counts}", recording.number, program.target()),
            marked_lane: lane,
            shown_lanes: recording.coverage.whole_quads().lanes().last().map_or(4, |last| last + 1),
            unrecorded: recording.executed - recording.steps.len(),
            is_first: true,
            is_last: true,
            report: Report::default(),
        }
    }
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
    /// [`Scenario::trace_in_pages`] has no such limit.
    pub fn rows(&self) -> &[TraceRow] {
        &self.rows
    }

    /// Whether the launch ran to its end.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The trace as text of at most 120 columns, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        render::table(self, color) + if self.is_last { render::LEGEND } else { "" }
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}
