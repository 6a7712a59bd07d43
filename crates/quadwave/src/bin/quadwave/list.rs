//! `quadwave list`.

use std::io::Write;
use std::path::PathBuf;

use quadwave::{Capture, LaunchKind, Scenario};

use crate::common::Common;
use crate::output;
use crate::status::{Outcome, Status};

/// Print the draws and dispatches of a capture
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadwave list frame.qwc")]
pub(crate) struct Args {
    /// A file that `exec --capture` wrote
    #[arg(value_name = "FILE.qwc")]
    file: PathBuf,
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let (capture, options) = (Capture::open(&args.file)?, common.options());
    // This refuses options that contradict the capture.
    Scenario::of_capture(&capture, &options)?;
    let mut launches = capture.launches();
    launches.retain(|launch| options.launch.is_none_or(|number| number == launch.number));
    let mut out = output::stdout();
    if !common.json {
        writeln!(out, "{:>6}  {:8} {:>8}  work on {}", "launch", "kind", "waves", capture.chip())?;
    }
    for launch in launches {
        let work = capture.describe(launch.number)?;
        if common.json {
            let mut object = serde_json::json!(launch);
            object["work"] = work.into();
            writeln!(out, "{object}")?;
        } else {
            let kind = if launch.kind == LaunchKind::Draw { "draw" } else { "dispatch" };
            writeln!(out, "{:>6}  {kind:8} {:>8}  {work}", launch.number, launch.waves)?;
        }
    }
    out.flush()?;
    Ok(Status::Pass)
}
