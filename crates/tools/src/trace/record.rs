//! Runs a launch, and records chosen waves.

use std::sync::Mutex;

use quadwave_isa::Operand;
use quadwave_pipeline::{Selection, Stage, Watch};
use quadwave_report::{Error, Report, words};
use quadwave_trace::{Recorder, Recording, Retention};

use super::options::TraceOptions;
use super::wave_index;
use crate::diagnostics;
use crate::execution::{Execution, JobOutput};
use crate::workload::Workload;

/// The most steps of one wave that are held in memory.
pub(crate) const KEPT_STEPS: usize = 200_000;

/// The retention for a tool that needs all of a wave's steps at once.
pub(crate) const AT_ONCE: Retention = Retention::First(KEPT_STEPS);

/// The wave that a trace's options choose.
pub(super) struct ChosenWave {
    pub recording: Recording,
    /// The lane that the options name, or that shades their pixel.
    pub lane: Option<usize>,
    /// Says which other stages there are, if the options left the choice open.
    pub remark: Option<String>,
    pub report: Report,
}

impl ChosenWave {
    pub(super) fn record(
        workload: &Workload,
        options: &TraceOptions,
        registers: &[Operand],
        retention: Retention,
    ) -> Result<Self, Error> {
        let (selection, remark) = match (options.pixel, options.wave) {
            (Some((x, y)), _) => (Selection::Pixel(x, y), None),
            (_, Some(wave)) => (only(wave), None),
            _ => first_of_stage(workload, options.stage.as_deref())?,
        };
        let (execution, mut recordings) = record(workload, selection, registers, retention)?;
        // With per-sample shading, or several primitives, one wave has several lanes for a pixel.
        let lane_of = |recording: &Recording| {
            let lanes = recording.pixels().into_iter().enumerate();
            let own = lanes.filter(|(_, pixel)| Some(*pixel) == options.pixel);
            own.map(|(lane, _)| lane).max_by_key(|&lane| recording.coverage.contains(lane))
        };
        recordings.sort_by_key(|recording| {
            lane_of(recording).map(|lane| recording.coverage.contains(lane))
        });
        let report = diagnostics::report(workload, &execution)?;
        let recording =
            recordings.pop().ok_or_else(|| no_such_wave(workload, &execution, &report, options))?;
        let lane = options.lane.map(|lane| lane as usize).or(lane_of(&recording));
        let lanes = recording.code.target().wave_size.lanes();
        if lane.is_some_and(|lane| lane >= lanes) {
            return Err(Error::usage(format!("the wave's lanes are 0 to {}", lanes - 1)));
        }
        Ok(Self { recording, lane, remark, report })
    }
}

/// Selects the first wave of the stage with this name, or else of the last stage that ran.
fn first_of_stage(
    workload: &Workload,
    name: Option<&str>,
) -> Result<(Selection, Option<String>), Error> {
    if name.is_none() && workload.stages().len() == 1 {
        return Ok((only(0), None));
    }
    let stages = wave_index::stages(workload)?;
    let described = Vec::from_iter(stages.iter().map(|stage| stage.describe())).join("; ");
    let Some(name) = name else {
        let first = stages.last().map_or(0, |stage| stage.first);
        return Ok((
            only(first),
            (stages.len() > 1).then(|| format!("the launch has {described}")),
        ));
    };
    match stages.iter().find(|stage| stage.stage.to_string() == name) {
        Some(stage) => Ok((only(stage.first), None)),
        None if stages.is_empty() => Err(Error::usage("the launch has no waves")),
        None => Err(Error::usage(format!("no wave is of the stage `{name}`; it has {described}"))),
    }
}

pub(super) fn only(wave: u64) -> Selection {
    Selection::Waves(wave..wave.saturating_add(1))
}

fn no_such_wave(
    workload: &Workload,
    execution: &Execution,
    report: &Report,
    options: &TraceOptions,
) -> Error {
    let stop = report.failures.iter().chain(&report.unknowns).next();
    match (&execution.output, stop, options.pixel) {
        (JobOutput::Stopped(stopped), Some(stop), _) => Error::usage(format!(
            "wave {} stops the launch before that wave: {}",
            stopped.wave,
            stop.message()
        ))
        .inconclusive(),
        (.., Some((x, y))) => {
            let size = workload.draw().map(|draw| draw.size);
            let passed = size.filter(|&(width, height)| x >= width || y >= height);
            let note = passed.map(|(width, height)| format!(": the picture is {width}x{height}"));
            let note = note.unwrap_or_default();
            Error::usage(format!("no triangle touches the quad of pixel {x},{y}{note}"))
        }
        (output, ..) => Error::usage(format!(
            "there is no such wave: the launch has {}",
            words::count(output.totals().waves, "wave")
        )),
    }
}

pub(crate) fn record(
    workload: &Workload,
    selection: Selection,
    registers: &[Operand],
    retention: Retention,
) -> Result<(Execution, Vec<Recording>), Error> {
    let (wanted, pixel) = match selection {
        Selection::Waves(ref waves) => (vec![waves.start], None),
        Selection::Listed(ref waves) => (waves.clone(), None),
        Selection::Pixel(x, y) if workload.draw().is_some() => (Vec::new(), Some((x, y))),
        _ => return Err(Error::usage("only a `Draw` has pixels; choose a wave or a lane instead")),
    };
    let follow = |horizon| {
        let recordings = Mutex::new(Vec::<Recording>::new());
        let keep = |recording| recordings.lock().expect("no thread panics").push(recording);
        let recorder = || Recorder::new(&wanted, registers, retention, horizon);
        let execution = workload
            .execute_and_explain(Some(Watch::new(selection.clone(), recorder, keep)), pixel)?;
        Ok::<_, Error>((execution, recordings.into_inner().expect("no thread panics")))
    };
    // Only a wave's exports show which pixels it discards, but following a long wave to its end is
    // slow. So the first run stops following early, and shows whether the wave ends at all.
    if matches!(retention, Retention::First(_)) {
        let (execution, recordings) = follow(KEPT_STEPS)?;
        let is_enough =
            |recording: &Recording| !recording.lacks_ending || recording.stage != Stage::Pixel;
        if recordings.iter().all(is_enough) {
            return Ok((execution, recordings));
        }
    }
    follow(usize::MAX)
}

/// Runs the workload and records one wave, if it has one with this number.
pub fn record_wave(workload: &Workload, number: u64) -> Result<Option<Recording>, Error> {
    Ok(record(workload, only(number), &[], AT_ONCE)?.1.pop())
}
