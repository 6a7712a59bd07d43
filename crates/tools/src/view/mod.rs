//! A lane viewer as one page of HTML. The user's text reaches it only as JSON, and the script puts
//! that only into text nodes.

mod steps;

use std::collections::BTreeSet;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use quadwave_pipeline::Selection;
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report, words};
use quadwave_timing::Cause;
use serde::Serialize;
use serde_json::{Value, json};

use self::steps::{Line, Listing};
use crate::execution::JobOutput;
use crate::names::Names;
use crate::picture::file::{self, FileType};
use crate::picture::pixel_for;
use crate::trace::{self, WaveIndex};
use crate::workload::Workload;

/// The most waves that a page holds because they have problems.
const NEEDED: usize = 64;
/// The most other waves, which are spread over the launch.
const OTHERS: u64 = 64;
/// The other waves hold about this many instructions together.
const STEPS: u64 = 60_000;

/// What a viewer shows besides the waves that it picks itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct ViewOptions<'a> {
    /// The waves with these numbers.
    pub waves: &'a [u64],
    /// The waves that shade these pixels.
    pub pixels: &'a [(u32, u32)],
    /// The file that the page is named after, if it is not the workload's own.
    pub title: Option<&'a Path>,
}

/// A page of HTML that shows a workload and the report on it, with no server and no network.
pub fn view(workload: &Workload, report: &Report, options: &ViewOptions) -> Result<String, Error> {
    let data = serde_json::to_string(&data(workload, report, options)?).expect("its keys are text");
    let [style, script] = [include_str!("viewer.css"), include_str!("viewer.js")];
    let page =
        include_str!("viewer.html").replace("/*style*/", style).replace("/*script*/", script);
    // Inside a script element, only `<` can begin markup.
    Ok(page.replace("/*data*/", &data.replace('<', "\\u003c")))
}

/// The page's JSON. The large parts stay out of `json!`, which would copy them.
#[derive(Serialize)]
struct Data {
    #[serde(flatten)]
    rest: Value,
    instructions: Vec<Line>,
    waves: Vec<Value>,
}

fn data(workload: &Workload, report: &Report, options: &ViewOptions) -> Result<Data, Error> {
    let problems =
        Vec::from_iter(report.findings.iter().chain(&report.failures).chain(&report.unknowns));
    let pixels = Vec::from_iter(
        options.pixels.iter().copied().chain(problems.iter().filter_map(|problem| problem.pixel())),
    );
    let endless = report.unknowns.iter().find(|unknown| unknown.kind() == DiagnosticKind::Budget);
    let (wave_index, output) =
        WaveIndex::take(workload, &pixels, endless.and_then(Diagnostic::wave))?;
    let wave_of = |problem: &Diagnostic| match (problem.wave(), problem.pixel()) {
        (Some(number), _) => Some(number),
        (_, Some(pixel)) => wave_index.lane_at(pixel).map(|(wave, _)| wave),
        _ => (wave_index.waves == 1).then_some(0),
    };
    let mut asked = Vec::from_iter(options.waves.iter().map(|&wave| (wave, 0)));
    if let Some(number) = options.waves.iter().find(|&&number| number >= wave_index.waves) {
        return Err(Error::usage(format!(
            "there is no wave {number}: the launch has {}",
            words::count(wave_index.waves, "wave")
        )));
    }
    for &(x, y) in options.pixels {
        asked.push(wave_index.lane_at((x, y)).ok_or_else(|| {
            Error::usage(format!("no triangle touches the quad of pixel {x},{y}"))
        })?);
    }
    let needed = BTreeSet::from_iter(problems.iter().filter_map(|problem| wave_of(problem)));
    let others = (STEPS * wave_index.waves / wave_index.instructions.max(1))
        .clamp(u64::from(needed.is_empty() && asked.is_empty()), OTHERS)
        .min(wave_index.waves);
    let spread = (0..others).map(|index| index * wave_index.waves / others);
    // The first wave of each stage is held, however few the stage has.
    let stages = wave_index.stages.iter().filter(|_| wave_index.stages.len() > 1);
    let wanted = asked.iter().map(|&(wave, _)| wave).chain(needed.into_iter().take(NEEDED));
    let mut wanted = BTreeSet::from_iter(wanted.chain(spread).chain(stages.map(|own| own.first)));

    let (listing, mut waves) = (Listing::new(workload)?, Vec::new());
    // A run records one wave of each workgroup.
    while !wanted.is_empty() {
        let selection = Selection::Listed(Vec::from_iter(wanted.iter().copied()));
        let (_, recordings) =
            trace::record(workload, selection, &listing.registers, trace::AT_ONCE)?;
        if recordings.iter().filter(|recording| wanted.remove(&recording.number)).count() == 0 {
            break;
        }
        for recording in recordings {
            waves.push((recording.number, listing.wave(workload, &recording)?));
        }
    }
    waves.sort_by_key(|(number, _)| *number);

    let Names { invocation, assumptions, .. } = &workload.names;
    let problem = |problem: &&Diagnostic| problem_json(&listing, problem, wave_of(problem));
    let rest = json!({
        "title": options.title.unwrap_or(&invocation.file).to_string_lossy(),
        "summary": summary(workload, &wave_index),
        "verdict": report.verdict(),
        "command": invocation.command("view", "-o lanes.html"),
        "assumptions": &assumptions[..],
        "total": wave_index.waves,
        "opens": asked.first(),
        "first": wave_index.stages.last().map(|stage| stage.first),
        "causes": Vec::from_iter(Cause::ALL.iter().map(<&str>::from)),
        "problems": Vec::from_iter(problems.iter().map(problem)),
        "picture": picture(output, &wave_index, report),
        "registers": listing.names,
        "programs": Vec::from_iter(listing.files.iter().map(|file| file.to_string_lossy())),
        "sources": listing.sources,
    });
    let waves = waves.into_iter().map(|(_, wave)| wave).collect();
    Ok(Data { rest, instructions: listing.instructions, waves })
}

/// Such as `launch 7, gfx1100, 1 vertex wave, 90 pixel waves`, or `gfx1100 wave32, 4 waves`.
fn summary(workload: &Workload, wave_index: &WaveIndex) -> String {
    let target = workload.program.target();
    let launch = workload.names.launch.map(|launch| format!("launch {launch}, "));
    let [_, _, ..] = wave_index.stages[..] else {
        let waves = words::count(wave_index.waves, "wave");
        return format!("{}{target}, {waves}", launch.unwrap_or_default());
    };
    let counts = wave_index.stages.iter();
    let counts = counts.map(|own| words::count(own.count, &format!("{} wave", own.stage)));
    format!(
        "{}{}, {}",
        launch.unwrap_or_default(),
        target.chip(),
        Vec::from_iter(counts).join(", ")
    )
}

/// A diagnostic, with the instructions and lanes that the page marks for it.
fn problem_json(listing: &Listing, problem: &Diagnostic, wave: Option<u64>) -> Value {
    let finding = problem.finding();
    let related = finding.iter().flat_map(|finding| &finding.related);
    let places = related.map(|(role, location)| (*role, location));
    let marks =
        places.chain(problem.location().map(|own| ("here", own))).filter_map(|(role, at)| {
            Some(json!({ "role": role, "instruction": listing.index_of(at)? }))
        });
    json!({
        "message": problem.message(),
        "notes": problem.clone().without_commands().notes(),
        "wave": wave,
        "marks": Vec::from_iter(marks),
        "lanes": Vec::from_iter(finding.iter().flat_map(|finding| finding.lanes.lanes())),
        "source": finding.and_then(|finding| finding.source_lane),
    })
}

fn picture(output: JobOutput, wave_index: &WaveIndex, report: &Report) -> Option<Value> {
    let JobOutput::Frame(frame) = output else { return None };
    let color = frame.colors.into_iter().flatten().next()?;
    let size @ (width, height) = color.size();
    let address = |size, pixels: &[[u8; 4]]| {
        let mut bytes = Vec::new();
        file::write_png(&mut bytes, size, pixels).expect("a picture has pixels");
        format!("data:image/png;base64,{}", STANDARD.encode(bytes))
    };
    let opaque = |x, y| {
        let [red, green, blue, _] = file::to_bytes(pixel_for(&color, FileType::Floats, x, y));
        [red, green, blue, 255]
    };
    let colors = Vec::from_iter((0..height).flat_map(|y| (0..width).map(move |x| opaque(x, y))));
    let helpers = Vec::from_iter(
        wave_index
            .has_helper
            .iter()
            .map(|&is_helper| if is_helper { [86, 180, 233, 200] } else { [0; 4] }),
    );
    let difference = report.difference.as_ref().map(|image| address(image.size, &image.pixels));
    Some(
        json!({ "color": address(size, &colors), "helpers": address(size, &helpers), "difference": difference }),
    )
}
