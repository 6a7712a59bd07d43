//! `quadwave trace`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use quadwave::{Report, TraceOptions};

use crate::common::{self, Common};
use crate::output;
use crate::overwrite;
use crate::status::{Failure, Outcome};

const EXAMPLES: &str = "\
Examples:
  quadwave trace shader.s
  quadwave trace draw.ron --pixel 3,4 --show v0,v2:f,vcc
  quadwave trace shader.frag --pixel 9,5
  quadwave trace draw.ron --why 3,4
  quadwave trace frame.qwc --launch 7 --stage vertex";

/// Print the instructions of one wave, with its lanes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A scenario, a capture, GLSL, SPIR-V or a bare shader
    file: PathBuf,

    /// The wave that shades this pixel
    #[arg(long, value_name = "X,Y", value_parser = pixel, group = "choice")]
    pixel: Option<(u32, u32)>,

    /// The wave with this number [default: the first of the last stage]
    #[arg(long, value_name = "N", group = "choice")]
    wave: Option<u64>,

    /// The first wave of this stage, such as vertex
    #[arg(long, value_name = "NAME", group = "choice")]
    stage: Option<String>,

    /// Explain one pixel: the fate of each fragment, and the instructions that decided it
    /// [default: that of --pixel]
    #[arg(long, value_name = "X,Y", value_parser = pixel, conflicts_with_all = ["wave", "stage"])]
    why: Option<Option<(u32, u32)>>,

    /// Only the instructions that decided this lane's result
    #[arg(long, value_name = "N", conflicts_with = "why")]
    lane: Option<u32>,

    /// Registers to show when written; add :f, :i, :u or :x to choose the format
    #[arg(long, value_name = "REGISTERS", value_delimiter = ',')]
    show: Vec<String>,

    /// Print every trip of every loop and, with --why, every fragment
    #[arg(long)]
    unfold: bool,

    /// Write a bare shader's set-up as a scenario to edit
    #[arg(long, value_name = "OUT.ron")]
    save_scenario: Option<PathBuf>,
}

pub(crate) fn pixel(text: &str) -> Result<(u32, u32), &'static str> {
    let parse = |(x, y): (&str, &str)| x.trim().parse().ok().zip(y.trim().parse().ok());
    text.trim_matches(['(', ')'])
        .split_once(',')
        .and_then(parse)
        .ok_or("expected a pixel such as 3,4")
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let explained = args.why.map(|own| {
        let usage = "--why takes one pixel: write --why X,Y or --pixel X,Y --why";
        own.xor(args.pixel).ok_or_else(|| Failure::Usage(usage.into()))
    });
    let explained = explained.transpose()?;
    let scenario = common.open(Some(&args.file))?;
    overwrite::refuse(scenario.input_files(), &args.save_scenario)?;
    let mut options = TraceOptions::default();
    (options.wave, options.pixel, options.lane) = (args.wave, args.pixel, args.lane);
    (options.stage, options.unfold) = (args.stage.clone(), args.unfold);
    options.registers.clone_from(&args.show);
    let (color, mut report, mut printed) = (output::has_color(), None, Ok(()));
    // Only the first page, before a report has been kept, gets the heading.
    let mut print = |own: &Report, heading: String, body: String| {
        let heading = if report.replace(own.clone()).is_none() { heading } else { String::new() };
        printed = output::write(&(heading + &body));
        if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let assumptions = || common::assumptions(&scenario);
    if let Some(pixel) = explained {
        let story = scenario.explain(pixel, &options)?;
        let _ = match common.json {
            true => print(story.report(), String::new(), json(&story)),
            false => print(story.report(), assumptions(), story.render(color)),
        };
    } else {
        scenario.trace_in_pages(&options, |page| match common.json {
            true => print(page.report(), json(page), page.rows().iter().map(json).collect()),
            false => print(page.report(), assumptions(), page.render(color)),
        })?;
    }
    output::unless_closed(printed)?;
    args.save_scenario.as_ref().map(|path| scenario.save_set_up(path)).transpose()?;
    let report = report.expect("a trace has a page");
    let ending = match common.json {
        true => common::report_json(&scenario, &report).to_string(),
        false => report.render(color),
    };
    if !ending.is_empty() {
        output::print(ending.trim_end())?;
    }
    Ok(report.verdict().into())
}

/// A value as one line of JSON.
fn json(object: &impl serde::Serialize) -> String {
    serde_json::to_string(object).expect("traces have only plain keys") + "\n"
}
