//! Explains how one pixel got its colour.

use quadwave_pipeline::{Blend, Draw, Fragment, Job, Selection};
use quadwave_report::{Error, Report, words};
use quadwave_trace::Role;
use serde::Serialize;

use super::options::TraceOptions;
use super::page::Trace;
use super::record::{AT_ONCE, record};
use super::render;
use super::rows::TraceRow;
use super::tracer::Tracer;
use crate::diagnostics;
use crate::execution::JobOutput;
use crate::picture::file::FileType;
use crate::picture::pixel_for;
use crate::workload::Workload;

/// What covered, discarded and coloured one pixel.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pixel: (u32, u32),
    clear: [f32; 4],
    fragments: Vec<FragmentHistory>,
    /// Absent if a wave could not finish.
    color: Option<[f32; 4]>,
    #[serde(skip)]
    report: Report,
}

/// One lane that shaded the pixel.
#[derive(Clone, Debug, Serialize)]
struct FragmentHistory {
    triangle: u32,
    wave: u64,
    lane: usize,
    covered: bool,
    written: bool,
    events: Vec<String>,
    /// The deciding instructions of a covered lane.
    #[serde(serialize_with = "only_rows", rename = "rows")]
    trace: Option<Trace>,
}

fn only_rows<S: serde::Serializer>(
    trace: &Option<Trace>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(trace.iter().flat_map(Trace::rows))
}

/// Runs a draw and explains one pixel. Of the options, only the registers apply.
pub fn explain(
    workload: &Workload,
    pixel @ (x, y): (u32, u32),
    options: &TraceOptions,
) -> Result<Explanation, Error> {
    let tracer = Tracer::new(workload, options)?;
    let (execution, recordings) =
        record(workload, Selection::Pixel(x, y), &tracer.shown.operands, AT_ONCE)?;
    let draw = workload.draw().expect("only a draw records pixels");
    let history = |fragment: &Fragment| {
        let recording = recordings
            .iter()
            .find(|recording| recording.number == fragment.wave)
            .filter(|_| fragment.covered);
        let trace = recording.map(|recording| tracer.trace(recording, Some(fragment.lane)));
        let Fragment { primitive: triangle, wave, lane, covered, written, .. } = *fragment;
        FragmentHistory {
            triangle,
            wave,
            lane,
            covered,
            written,
            events: events(fragment, draw, trace.as_ref()),
            trace,
        }
    };
    let picture = if let JobOutput::Frame(frame) = &execution.output {
        frame.colors[0].as_ref()
    } else {
        None
    };
    Ok(Explanation {
        pixel,
        clear: clear_color(workload, draw).unwrap_or_default(),
        fragments: execution.fragments.iter().map(history).collect(),
        color: picture.map(|picture| pixel_for(picture, FileType::Floats, x, y)),
        report: diagnostics::report(workload, &execution)?,
    })
}

/// The colour that an earlier job cleared target 0 to.
fn clear_color(workload: &Workload, draw: &Draw) -> Option<[f32; 4]> {
    let view = draw.targets.colors[0]?.view;
    workload.jobs.iter().rev().find_map(|job| match job {
        Job::Clear(clear) if clear.view == view => Some(clear.color),
        _ => None,
    })
}

fn events(fragment: &Fragment, draw: &Draw, trace: Option<&Trace>) -> Vec<String> {
    if !fragment.covered {
        return vec!["a helper writes nothing".to_owned()];
    }
    if !fragment.valid {
        let role = |row: &TraceRow| row.role(fragment.lane as u32);
        let end = trace.and_then(|trace| trace.rows.iter().find(|row| role(row) != Role::Live));
        let how = end.map(|row| {
            format!(
                "{} at {}",
                if role(row) == Role::Demoted { "demoted" } else { "killed" },
                row.location.short()
            )
        });
        return vec![format!(
            "{}, so it writes nothing",
            how.unwrap_or("it exports no colour".to_owned())
        )];
    }
    let mut events = Vec::from_iter(
        fragment.masked_out.then(|| "its sample mask leaves the pixel out".to_owned()),
    );
    events.extend(fragment.depth.map(|test| {
        format!(
            "its depth {:?} {} the test against {:?}",
            test.value,
            if test.passed { "passes" } else { "fails" },
            test.stored
        )
    }));
    for write in fragment.targets.iter().filter(|_| fragment.written) {
        let (target, [first, second]) = (write.target, write.sources);
        let second = second
            .iter()
            .any(Option::is_some)
            .then(|| format!(" and the second source {}", words::color(&second)));
        events.push(format!(
            "exports {}{} to target {target}",
            words::color(&first),
            second.unwrap_or_default()
        ));
        if let Some(Blend { color, alpha }) =
            draw.targets.colors[target].and_then(|target| target.blend)
        {
            let [color, alpha] = [color, alpha].map(|equation| {
                format!("{:?}(source * {:?}, old * {:?})", equation.op, equation.src, equation.dst)
            });
            events.extend([
                format!("blends with the old {}", words::color(&write.before)),
                format!("  colour by {color}"),
                format!("  alpha by {alpha}"),
            ]);
        }
        let after: [_; 4] = std::array::from_fn(|channel| {
            Some(write.after[channel]).filter(|_| write.undefined >> channel & 1 == 0)
        });
        let undefined = if write.undefined == 0 {
            ""
        } else {
            ", where a dash is undefined: it was not exported"
        };
        events.push(format!("leaves {}{undefined}", words::color(&after)));
    }
    events
}

impl Explanation {
    /// The pixel's final colour in target 0, unless a wave could not finish.
    pub fn color(&self) -> Option<[f32; 4]> {
        self.color
    }

    /// Whether the launch ran to its end.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The explanation as text, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        let (x, y) = self.pixel;
        let mut text = format!("pixel {x},{y} starts as {}\n", words::color(&self.clear));
        for FragmentHistory { triangle, wave, lane, covered, events, trace, .. } in &self.fragments
        {
            let relation =
                if *covered { "covers it" } else { "covers only other pixels of its quad" };
            text += &format!("\ntriangle {triangle} {relation}: lane {lane} of wave {wave}\n");
            text.extend(trace.iter().map(|trace| render::table(trace, color) + "\n"));
            text.extend(events.iter().map(|event| format!("  {event}\n")));
        }
        if self.color.is_some() && self.fragments.iter().all(|history| !history.covered) {
            text += "no triangle covers it\n";
        }
        text.extend(
            self.color.map(|last| format!("\npixel {x},{y} ends as {}\n", words::color(&last))),
        );
        text.extend(
            self.fragments.iter().any(|history| history.trace.is_some()).then_some(render::LEGEND),
        );
        text
    }
}
