//! `quadwave time`.

use std::path::{Path, PathBuf};

use quadwave::{Options, Scenario, TimeOptions, Timing, Verdict};

use crate::common::{self, Common};
use crate::progress::Progress;
use crate::status::{Failure, Outcome, Status};
use crate::{output, overwrite};

const EXAMPLES: &str = "\
Examples:
  quadwave time shader.s
  quadwave time draw.ron --against new.s
  quadwave time draw.ron --timeline waves.json
  quadwave time --print-machine --target gfx1200 > mine.ron";

/// Run under the cycle model, and print cycles and stalls
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A scenario or a bare shader
    #[arg(required_unless_present_any = ["print_machine", "replay"])]
    file: Option<PathBuf>,
    /// Compare with another scenario, or with another shader in this one
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,
    /// Write a timeline that Perfetto opens
    #[arg(long, value_name = "OUT.json")]
    timeline: Option<PathBuf>,
    /// Take each wave's path from a scorer's task, and print the predicted cycles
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
        output::print(options.chip.unwrap_or_default().machine_file().trim_end())?;
        return Ok(Status::Pass);
    };
    let mut how = TimeOptions::default();
    how.timeline = args.timeline.is_some();
    let mut timed = vec![time(file, &options, &how, args)?];
    if let Some(other) = &args.against {
        let is_scenario = |path: &Path| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
        };
        let is_replacement = is_scenario(file) && !is_scenario(other);
        options.shader = is_replacement.then(|| other.clone());
        timed.push(time(
            if is_replacement { file } else { other },
            &options,
            &TimeOptions::default(),
            args,
        )?);
    }
    let status = timed
        .iter()
        .map(|(_, timing)| timing.report.verdict().into())
        .max()
        .unwrap_or(Status::Pass);
    for (scenario, timing) in &timed {
        if common.json {
            let mut object = serde_json::json!(timing);
            object["file"] = scenario.file().to_string_lossy().into();
            object["assumptions"] = scenario.assumptions().into();
            object["cycles"] =
                Some(timing.cycles).filter(|_| timing.report.verdict() == Verdict::Pass).into();
            output::print_json(&object)?;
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

fn time(
    file: &Path,
    options: &Options,
    how: &TimeOptions,
    args: &Args,
) -> Result<(Scenario, Timing), Failure> {
    let mut scenario = Scenario::open(file, options)?;
    overwrite::refuse(scenario.input_files(), &args.timeline)?;
    let _progress = Progress::of(&mut scenario);
    let timing = scenario.time(how)?;
    Ok((scenario, timing))
}
