//! `quadwave run`.

use std::ops::Range;
use std::path::PathBuf;

use quadwave::{Run, Scenario, TraceOptions, Verdict};

use crate::common::{self, Common};
use crate::output;
use crate::overwrite;
use crate::progress::Progress;
use crate::status::{Failure, Outcome};

/// Run at full speed, with no sanitizer and no expectations
#[derive(clap::Args, Default)]
#[command(
    after_help = "Examples:\n  quadwave run draw.ron -o picture.png\n  quadwave run frame.qwc --launch 7 -o picture.png"
)]
pub(crate) struct Args {
    /// A scenario, a capture or a bare shader [default: the built-in demo]
    file: Option<PathBuf>,

    /// Save the picture as .png, .exr or .f32
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// The colour target to save
    #[arg(long, value_name = "N", default_value_t = 0, requires = "output")]
    color_target: u32,

    /// Save the final bytes of a buffer or image, or of what a captured dispatch wrote at an address
    #[arg(long, value_name = "NAME=OUT", value_parser = name_and_path)]
    save_buffer: Vec<(String, PathBuf)>,

    /// Write a bare shader's set-up as a scenario to edit
    #[arg(long, value_name = "OUT.ron", requires = "file")]
    save_scenario: Option<PathBuf>,
}

fn name_and_path(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=').map(|(name, path)| (name.into(), path.into())).ok_or("expected NAME=OUT")
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let mut scenario = common.open(args.file.as_deref())?;
    let buffers = args.save_buffer.iter().map(|(_, path)| path);
    let outputs = args.output.iter().chain(buffers).chain(&args.save_scenario);
    overwrite::refuse(scenario.input_files(), outputs)?;
    let progress = Progress::of(&mut scenario);
    let run = scenario.run()?;
    drop(progress);
    let verdict = run.report().verdict();
    // A set-up that does not run is the one most worth editing.
    args.save_scenario.as_ref().map(|path| scenario.save_set_up(path)).transpose()?;
    if verdict == Verdict::Pass {
        save(&scenario, &run, args)?;
    }
    if common.json {
        let mut object = common::report_json(&scenario, run.report());
        if let Some(launch) = scenario.launch() {
            object["launch"] = launch.into();
            object["same_as_live"] = run.same_as_live().into();
            let range = |range: &Range<u64>| serde_json::json!({ "address": format!("{:#x}", range.start), "size": range.end - range.start });
            object["written"] = run.written().iter().map(range).collect();
        }
        object["statistics"] = serde_json::json!(run.statistics());
        object["exports"] = serde_json::json!(run.exports());
        object["returned"] = run
            .returned_registers()
            .iter()
            .map(|(name, words)| (name.clone(), words.clone()))
            .collect();
        output::print_json(&object)?;
        return Ok(verdict.into());
    }
    let mut text = common::assumptions(&scenario);
    if args.file.is_none() && verdict == Verdict::Pass {
        text += &demo(&scenario, &run)?;
    }
    let summary = if verdict == Verdict::Pass { run.to_string() } else { verdict.to_string() };
    output::print(&format!(
        "{text}{}{}: {summary}",
        run.report().render(true),
        common::title(&scenario)
    ))?;
    Ok(verdict.into())
}

fn save(scenario: &Scenario, run: &Run, args: &Args) -> Result<(), Failure> {
    let missing = |name: &str| {
        Failure::Usage(match scenario.launch() {
            Some(launch) => {
                format!("`{name}` is not an address that `run` prints for launch {launch}")
            }
            None => format!("the scenario has no buffer or image named `{name}`"),
        })
    };
    let buffers = args
        .save_buffer
        .iter()
        .map(|(name, path)| Ok((run.buffer(name).ok_or_else(|| missing(name))?, path)));
    let buffers = buffers.collect::<Result<Vec<_>, Failure>>()?;
    if let Some(path) = &args.output {
        let missing = || {
            let target = args.color_target;
            Failure::Usage(match scenario.launch() {
                Some(launch) => format!(
                    "there is no picture to save: launch {launch} has no colour target {target}"
                ),
                None => format!(
                    "there is no picture to save: that needs a `Draw` with colour target {target}"
                ),
            })
        };
        run.picture(args.color_target).ok_or_else(missing)?.save(path)?;
    }
    Ok(buffers.iter().try_for_each(|(bytes, path)| {
        quadwave::write_atomically(path, |out| out.write_all(bytes))
    })?)
}

/// The demo's picture in characters, and the trace of a wave at the triangle's edge.
fn demo(scenario: &Scenario, run: &Run) -> Result<String, Failure> {
    let mut text =
        "A triangle with a hole. Each pixel's shade is a derivative, so it needs its neighbours,\n\
                    even where they lie outside the triangle or in the hole.\n\n"
            .to_owned();
    if let Some(picture) = run.picture(0) {
        let (width, height) = picture.size();
        let shade = |x, y| {
            [" .", "::", "++", "##"][(picture.pixel(x, y)[0] * 3.0).ceil().clamp(0.0, 3.0) as usize]
        };
        text.extend(
            (0..height).map(|y| (0..width).map(|x| shade(x, y)).collect::<String>() + "\n"),
        );
    }
    let mut options = TraceOptions::default();
    options.pixel = Some((8, 5));
    Ok(format!("{text}\n{}\n", scenario.trace(&options)?.render(output::has_color())))
}
