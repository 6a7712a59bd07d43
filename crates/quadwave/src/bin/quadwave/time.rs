//! `quadwave time`.

use std::path::{Path, PathBuf};

use quadwave::{Capture, Options, Scenario, TimeOptions, Timing, Verdict};

use crate::common::{self, Common};
use crate::progress::Progress;
use crate::status::{Failure, Outcome, Status};
use crate::{output, overwrite};

const EXAMPLES: &str = "\
Examples:
  quadwave time shader.s
  quadwave time draw.ron --against new.s
  quadwave time draw.ron --timeline waves.json
  quadwave time frame.qwc --launch 7 --against edited.s
  quadwave time --print-machine --target gfx1200 > mine.ron";

/// Run under the cycle model, and print the time and what bounds it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A scenario, a capture or a bare shader
    #[arg(required_unless_present_any = ["print_machine", "replay"])]
    file: Option<PathBuf>,
    /// Compare with another scenario, or with another shader in this one
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,
    /// Write a timeline that Perfetto opens
    #[arg(long, value_name = "OUT.json")]
    timeline: Option<PathBuf>,
    /// Time every wave of a large launch, and not a sample
    #[arg(long)]
    exact: bool,
    /// Time waves that were recorded on hardware, given as JSON, and print each one's cycles
    #[arg(long, value_name = "TASK.json", conflicts_with_all = ["against", "timeline"])]
    replay: Option<PathBuf>,
    /// Print the target's machine file, to copy and edit
    #[arg(long, conflicts_with_all = ["file", "replay"])]
    print_machine: bool,
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let mut options = common.options();
    if let Some(task) = &args.replay {
        let code = args
            .file
            .as_ref()
            .or(options.shader.as_ref())
            .ok_or(Failure::Usage("--replay needs the file of the task's code".to_owned()))?;
        let runs = quadwave::replay(code, task, &options)?
            .into_iter()
            .map(|waves| serde_json::json!({ "waves": waves }));
        output::print_json(&serde_json::json!({ "runs": Vec::from_iter(runs) }))?;
        return Ok(Status::Pass);
    }
    let Some(file) = &args.file else {
        output::print(options.machine_file().trim_end())?;
        return Ok(Status::Pass);
    };
    let mut how = TimeOptions::default();
    (how.timeline, how.exact) = (args.timeline.is_some(), args.exact);
    let scenario = Scenario::open(file, &options)?;
    let is_narrowed = options.launch.is_some() || options.shader.is_some();
    if let Some(capture) =
        scenario.capture().filter(|capture| !is_narrowed && capture.launches().len() > 1)
    {
        if args.against.is_some() || how.timeline {
            return Err(Failure::Usage(
                "--against and --timeline need one launch of a capture; name it with --launch"
                    .into(),
            ));
        }
        return time_each(&capture, options, &how, common.json);
    }
    let takes_shader = scenario.capture().is_some() || has_extension(file, "ron");
    let mut timed = vec![time(scenario, &how, args)?];
    if let Some(other) = &args.against {
        let is_replacement =
            takes_shader && !has_extension(other, "ron") && !Capture::is_named_by(other);
        options.shader = is_replacement.then(|| other.clone());
        let scenario = Scenario::open(if is_replacement { file } else { other }, &options)?;
        how.timeline = false;
        timed.push(time(scenario, &how, args)?);
    }
    let status = timed
        .iter()
        .map(|(_, timing)| timing.report.verdict().into())
        .max()
        .unwrap_or(Status::Pass);
    for (scenario, timing) in &timed {
        if common.json {
            output::print_json(&timing_json(scenario, timing))?;
            continue;
        }
        let table = if status == Status::Pass && timed.len() == 1 {
            timing.to_string()
        } else {
            String::new()
        };
        let text = common::assumptions(scenario) + &timing.report.render(true) + &table;
        Some(text.trim_end()).filter(|text| !text.is_empty()).map(output::print).transpose()?;
    }
    if let ([first, second], Status::Pass, false) = (&timed[..], status, common.json) {
        output::print(&first.1.compare(&second.1))?;
    }
    args.timeline
        .as_ref()
        .filter(|_| status == Status::Pass)
        .map(|path| timed[0].1.save_timeline(path))
        .transpose()?;
    Ok(status)
}

/// Times every launch of a capture, each on an idle GPU, and ranks them.
fn time_each(capture: &Capture, mut options: Options, how: &TimeOptions, json: bool) -> Outcome {
    let (mut worst, mut ranked) = (Status::Pass, Vec::new());
    for launch in capture.launches() {
        options.launch = Some(launch.number);
        let scenario = Scenario::of_capture(capture, &options)?;
        let timing = scenario.time(how)?;
        let verdict = timing.report.verdict();
        worst = worst.max(verdict.into());
        if json {
            output::print_json(&timing_json(&scenario, &timing))?;
        } else if verdict == Verdict::Pass {
            let Timing { microseconds, cycles, waves, bound, sampling, .. } = timing;
            let (work, mark) =
                (capture.describe(launch.number)?, if sampling.is_some() { '~' } else { ' ' });
            let rest = format!("{cycles:>12}{mark} {waves:>8}  {work}; bound by {bound}");
            ranked.push((microseconds, launch.number, rest));
        } else {
            output::print(timing.report.render(true).trim_end())?;
        }
    }
    if ranked.is_empty() {
        return Ok(worst);
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let sum: f64 = ranked.iter().map(|row| row.0).sum();
    output::print("launch  microseconds   share       cycles     waves  work")?;
    for (microseconds, number, rest) in ranked {
        let share = 100.0 * microseconds / sum.max(f64::MIN_POSITIVE);
        output::print(&format!("{number:>6} {microseconds:>13.2} {share:>6.1}% {rest}"))?;
    }
    output::print(&format!(
        "{:>6} {sum:>13.2}\n\nEach launch's last shader stage is timed alone, with cold caches. A ~ marks \
         an estimate from a sample.\n--launch N shows a launch's loops and stalls.",
        "sum"
    ))?;
    Ok(worst)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    quadwave::extension_of(path) == extension
}

fn timing_json(scenario: &Scenario, timing: &Timing) -> serde_json::Value {
    let mut object = serde_json::json!(timing);
    object["file"] = scenario.file().to_string_lossy().into();
    if let Some(launch) = scenario.launch() {
        object["launch"] = launch.into();
    }
    object["assumptions"] = scenario.assumptions().into();
    if timing.report.verdict() != Verdict::Pass {
        (object["cycles"], object["microseconds"]) = Default::default();
    }
    object
}

fn time(
    mut scenario: Scenario,
    how: &TimeOptions,
    args: &Args,
) -> Result<(Scenario, Timing), Failure> {
    overwrite::refuse(scenario.input_files(), &args.timeline)?;
    let _progress = Progress::of(&mut scenario);
    let timing = scenario.time(how)?;
    Ok((scenario, timing))
}
