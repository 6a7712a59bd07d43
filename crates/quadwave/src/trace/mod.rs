//! Watching one wave, lane by lane.

mod registers;
mod render;
mod rows;
mod why;

use std::fmt;
use std::sync::Mutex;

use quadwave_isa::Operand;
use quadwave_pipeline::{Selection, Watch};
use quadwave_trace::{Recorder, Recording, Roles};
use serde::Serialize;

use self::registers::Shown;
pub(crate) use self::registers::shown_name;
pub use self::rows::{Mode, Role, TraceRow};
pub use self::why::Explanation;
use crate::prepare::{Execution, Prepared, Product, Work};
use crate::run::doubts;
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
    registers: Vec<registers::Contents>,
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
            let (prepared, shown) = (Prepared::new(self)?, Shown::parse(self, &options.registers)?);
            let lanes = self.wave_size();
            if options.lane.is_some_and(|lane| lane >= lanes) {
                return Err(Error::usage(format!("the wave's lanes are 0 to {}", lanes - 1)));
            }
            let number = options.wave.unwrap_or(0);
            let selection = options
                .pixel
                .map_or(Selection::Waves(number..number.saturating_add(1)), |(x, y)| {
                    Selection::Pixel(x, y)
                });
            let (execution, mut recordings) = record(&prepared, selection, &shown.operands)?;
            let lane_of = |recording: &Recording| {
                pixels(recording).iter().rposition(|&it| Some(it) == options.pixel)
            };
            recordings.sort_by_key(|recording| {
                lane_of(recording).map(|lane| recording.coverage.contains(lane))
            });
            let report = doubts::report(&prepared, &execution)?;
            let Some(recording) = recordings.pop() else {
                return Err(no_such_wave(&execution, &report, options));
            };
            let lane = options.lane.map(|lane| lane as usize);
            let mut trace = Trace::new(&prepared, &recording, &shown, lane)?;
            (trace.marked_lane, trace.report) = (lane.or(lane_of(&recording)), report);
            Ok(trace)
        })?
    }
}

fn no_such_wave(execution: &Execution, report: &Report, options: &TraceOptions) -> Error {
    let stop = report.failures.iter().chain(&report.unknowns).next();
    match (&execution.product, stop, options.pixel) {
        (Product::Stopped(stopped), Some(stop), _) => Error::usage(format!(
            "wave {} stops the launch before that wave: {}",
            stopped.wave,
            stop.message()
        ))
        .inconclusive(),
        (.., Some((x, y))) => {
            Error::usage(format!("no triangle touches the quad of pixel {x},{y}"))
        }
        (product, ..) => Error::usage(format!(
            "there is no such wave: the launch has {}",
            words::count(product.totals().waves, "wave")
        )),
    }
}

pub(crate) fn record(
    prepared: &Prepared,
    selection: Selection,
    registers: &[Operand],
) -> Result<(Execution, Vec<Recording>), Error> {
    let (wanted, pixel) = match selection {
        Selection::Waves(ref waves) => (vec![waves.start], None),
        Selection::Listed(ref waves) => (waves.clone(), None),
        Selection::Pixel(x, y) if matches!(prepared.work, Work::Draw(_)) => {
            (Vec::new(), Some((x, y)))
        }
        _ => return Err(Error::usage("only a `Draw` has pixels; choose a wave or a lane instead")),
    };
    let recordings = Mutex::new(Vec::new());
    let keep = |recording| recordings.lock().expect("no thread panics").push(recording);
    let execution = prepared.execute_and_explain(
        Some(Watch::new(selection, || Recorder::new(&wanted, registers), keep)),
        pixel,
    )?;
    Ok((execution, recordings.into_inner().expect("no thread panics")))
}

/// One for each step, with no registers.
pub(crate) fn plain_rows(
    prepared: &Prepared,
    recording: &Recording,
) -> Result<Vec<TraceRow>, Error> {
    Ok(Trace::new(prepared, recording, &Shown::default(), None)?.rows)
}

pub(crate) fn record_wave(prepared: &Prepared, number: u64) -> Result<Option<Recording>, Error> {
    Ok(record(prepared, Selection::Waves(number..number + 1), &[])?.1.pop())
}

pub(crate) fn pixels(recording: &Recording) -> Vec<(u32, u32)> {
    recording.quads.iter().flat_map(|quad| (0..4).map(|lane| quad.pixel(lane))).collect()
}

impl Trace {
    /// With a lane, it keeps only the instructions that decided that lane's result.
    fn new(
        prepared: &Prepared,
        recording: &Recording,
        shown: &Shown,
        lane: Option<usize>,
    ) -> Result<Self, Error> {
        let (scenario, program) = (prepared.scenario, &prepared.program);
        let roles = Roles::of(recording, program, prepared.is_pixel());
        let mut rows = rows::rows(prepared, recording, &roles, shown);
        for (row, issue) in rows.iter_mut().zip(crate::time::alone(prepared, recording)?) {
            (row.cycle, row.stall) = (issue.cycle, issue.stall);
        }
        if let Some(lane) = lane {
            let deciding = quadwave_trace::deciding_steps(recording, &roles, program, lane);
            rows.retain(|row| deciding.binary_search(&row.step).is_ok());
        }
        let counts = [
            (recording.coverage, "live lane"),
            (roles.lanes(quadwave_trace::Role::Helper, 0), "helper"),
        ];
        let counts = counts.map(|(lanes, noun)| words::count(lanes.count(), noun)).join(", ");
        Ok(Self {
            wave: recording.number,
            wave_size: scenario.wave_size(),
            pixels: pixels(recording),
            registers: shown.contents(&recording.samples),
            executed: recording.executed,
            rows,
            heading: format!("wave {} ({}): {counts}", recording.number, program.target()),
            marked_lane: lane,
            shown_lanes: recording.coverage.whole_quads().lanes().last().map_or(4, |last| last + 1),
            unrecorded: recording.executed - recording.steps.len(),
            report: Report::default(),
        })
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
        &self.rows
    }

    /// Whether the launch ran to its end.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The trace as text of at most 120 columns, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        render::table(self, color) + render::LEGEND
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}
