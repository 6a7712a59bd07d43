//! A lane viewer as one page of HTML. The user's text reaches it only as JSON, and the script puts
//! that only into text nodes.

mod steps;
mod wave_index;

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use quadwave_pipeline::Selection;
use quadwave_timing::Cause;
use serde::Serialize;
use serde_json::{Value, json};

use self::steps::{Line, Listing};
use self::wave_index::WaveIndex;
use crate::picture::file;
use crate::prepare::{JobOutput, Prepared};
use crate::time::CycleModel;
use crate::{Diagnostic, Error, Picture, Report, Scenario, Verified, trace, words};

/// The most waves that a page holds for its problems, and the most others.
const NEEDED: usize = 64;
const OTHERS: u64 = 64;
/// The others hold about this many instructions together.
const STEPS: u64 = 60_000;

/// What a viewer shows besides the waves that it picks itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewOptions {
    /// The waves with these numbers.
    pub waves: Vec<u64>,
    /// The waves that shade these pixels.
    pub pixels: Vec<(u32, u32)>,
    /// The failure that the scenario is the counterexample of.
    pub verified: Option<Verified>,
}

impl Scenario {
    /// Checks the scenario, and returns a page of HTML that needs no server and no network.
    ///
    /// ```
    /// let page = quadwave::Scenario::demo(&Default::default())?.view(&Default::default())?;
    /// assert!(page.starts_with("<!doctype html>"));
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn view(&self, options: &ViewOptions) -> Result<String, Error> {
        let mut report = self.check()?;
        if let Some(verified) = &options.verified {
            report.failures.clone_from(&verified.report.failures);
        }
        let data = self.options.on_threads(|| data(&Prepared::new(self)?, &report, options))??;
        let [style, script] = [include_str!("viewer.css"), include_str!("viewer.js")];
        let page =
            include_str!("viewer.html").replace("/*style*/", style).replace("/*script*/", script);
        let data = serde_json::to_string(&data).expect("its keys are text");
        // Inside a script element, only `<` can begin markup.
        Ok(page.replace("/*data*/", &data.replace('<', "\\u003c")))
    }
}

/// The page's JSON. The large parts stay out of `json!`, which would copy them.
#[derive(Serialize)]
struct Data {
    #[serde(flatten)]
    rest: Value,
    instructions: Vec<Line>,
    waves: Vec<Value>,
}

fn data(prepared: &Prepared, report: &Report, options: &ViewOptions) -> Result<Data, Error> {
    let problems =
        Vec::from_iter(report.findings.iter().chain(&report.failures).chain(&report.unknowns));
    let pixels = Vec::from_iter(
        options.pixels.iter().copied().chain(problems.iter().filter_map(|it| it.pixel)),
    );
    let endless = report.unknowns.iter().find(|it| it.kind() == "budget");
    let (wave_index, product) =
        WaveIndex::take(prepared, &pixels, endless.and_then(|it| it.detail("wave")?.as_u64()))?;
    let wave_of = |problem: &Diagnostic| match (problem.detail("wave"), problem.pixel) {
        (Some(number), _) => number.as_u64(),
        (_, Some(pixel)) => wave_index.wave_at(pixel),
        _ => (wave_index.waves == 1).then_some(0),
    };
    let mut asked = options.waves.clone();
    if let Some(number) = asked.iter().find(|&&it| it >= wave_index.waves) {
        return Err(Error::usage(format!(
            "there is no wave {number}: the launch has {}",
            words::count(wave_index.waves, "wave")
        )));
    }
    for &(x, y) in &options.pixels {
        asked.push(wave_index.wave_at((x, y)).ok_or_else(|| {
            Error::usage(format!("no triangle touches the quad of pixel {x},{y}"))
        })?);
    }
    let needed = BTreeSet::from_iter(problems.iter().filter_map(|it| wave_of(it)));
    let others = (STEPS * wave_index.waves / wave_index.instructions.max(1))
        .clamp(u64::from(needed.is_empty() && asked.is_empty()), OTHERS)
        .min(wave_index.waves);
    let spread = (0..others).map(|it| it * wave_index.waves / others);
    let mut wanted = BTreeSet::from_iter(
        asked.iter().copied().chain(needed.into_iter().take(NEEDED)).chain(spread),
    );

    let (listing, model, mut waves) =
        (Listing::new(prepared), CycleModel::new(prepared)?, Vec::new());
    // A run records one wave of each workgroup.
    while !wanted.is_empty() {
        let selection = Selection::Listed(Vec::from_iter(wanted.iter().copied()));
        let (_, recordings) =
            trace::record(prepared, selection, &listing.registers, trace::AT_ONCE)?;
        if recordings.iter().filter(|it| wanted.remove(&it.number)).count() == 0 {
            break;
        }
        for recording in recordings {
            waves.push((recording.number, listing.wave(prepared, &model, &recording)));
        }
    }
    waves.sort_by_key(|it| it.0);

    let scenario = prepared.scenario;
    let source = options
        .verified
        .as_ref()
        .and_then(|it| it.report.failures.first()?.location())
        .map_or(scenario.file(), |it| it.file());
    let problem = |it: &&Diagnostic| {
        let notes = Vec::from_iter(it.notes().iter().filter(|note| !note.starts_with("trace it:")));
        let related = it.detail("related").and_then(Value::as_object).into_iter().flatten();
        let related = related
            .map(|(role, place)| (&role[..], place["offset"].as_u64()))
            .chain([("here", it.location().and_then(|it| it.offset()).map(u64::from))]);
        let marks = related.filter_map(|(role, offset)| {
            Some(json!({ "role": role, "instruction": prepared.program.index_of(offset? as u32)? }))
        });
        let lanes = it.detail("lanes").cloned().unwrap_or(json!([]));
        json!({ "message": it.message(), "notes": notes, "wave": wave_of(it), "marks": Vec::from_iter(marks), "lanes": lanes, "source": it.detail("source_lane") })
    };
    let rest = json!({
        "title": source.to_string_lossy(),
        "summary": format!("{}, {}", prepared.program.target(), words::count(wave_index.waves, "wave")),
        "verdict": report.verdict(),
        "command": scenario.command("view", "-o lanes.html"),
        "assumptions": scenario.assumptions(),
        "lanes": scenario.wave_size(),
        "total": wave_index.waves,
        "opens": asked.first(),
        "causes": Vec::from_iter(Cause::ALL.iter().map(<&str>::from)),
        "problems": Vec::from_iter(problems.iter().map(problem)),
        "picture": picture(product, &wave_index, report),
        "registers": listing.names,
    });
    let waves = waves.into_iter().map(|it| it.1).collect();
    Ok(Data { rest, instructions: listing.instructions, waves })
}

fn picture(product: JobOutput, wave_index: &WaveIndex, report: &Report) -> Option<Value> {
    let JobOutput::Frame(frame) = product else { return None };
    let color = Picture(frame.colors.into_iter().flatten().next()?);
    let size @ (width, height) = color.size();
    let address = |size, pixels: &[[u8; 4]]| {
        let mut bytes = Vec::new();
        file::write_png(&mut bytes, size, pixels).expect("a picture has pixels");
        format!("data:image/png;base64,{}", STANDARD.encode(bytes))
    };
    let opaque = |x, y| {
        let [red, green, blue, _] = file::to_bytes(color.pixel(x, y));
        [red, green, blue, 255]
    };
    let colors = Vec::from_iter((0..height).flat_map(|y| (0..width).map(move |x| opaque(x, y))));
    let helpers = Vec::from_iter(
        wave_index.has_helper.iter().map(|&it| if it { [86, 180, 233, 200] } else { [0; 4] }),
    );
    let difference = report.difference.as_ref().map(|it| address(it.size, &it.pixels));
    Some(
        json!({ "color": address(size, &colors), "helpers": address(size, &helpers), "difference": difference }),
    )
}
