//! `quadwave check`.

use std::path::{Path, PathBuf};

use quadwave::{Options, Scenario, Verdict};

use crate::common::{self, Common};
use crate::output::{self, FAIL, INCONCLUSIVE, PASS};
use crate::overwrite;
use crate::progress::Progress;
use crate::status::{Failure, Outcome, Status};

/// Run scenarios, captures or bare shaders under the sanitizer, and test their expectations
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadwave check scenarios/\n  quadwave check --all shaders/\n  quadwave check witness.ron --shader new.s"
)]
pub(crate) struct Args {
    /// Scenarios, captures, bare shaders, or folders to search for .ron files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Search folders for bare shaders and captures too
    #[arg(long, conflicts_with = "record")]
    all: bool,

    /// Test the expectations alone
    #[arg(long)]
    no_sanitize: bool,

    /// Fail on this kind of finding, such as `hazard`, which is otherwise a warning
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = quadwave::finding_kinds())]
    deny: Vec<String>,

    /// Do not report this kind of finding
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = quadwave::finding_kinds())]
    allow: Vec<String>,

    /// Save a picture of the wrong pixels of one scenario
    #[arg(long, value_name = "OUT.png")]
    diff: Option<PathBuf>,

    /// Record the present result as the expected one
    #[arg(long)]
    record: bool,
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let mut options = common.options();
    (options.no_sanitize, options.deny, options.allow) =
        (args.no_sanitize, args.deny.clone(), args.allow.clone());
    let files: Vec<_> = args.paths.iter().flat_map(|path| files_of(path, args.all)).collect();
    if args.diff.is_some() && files.len() > 1 {
        return Err(Failure::Usage("--diff needs a single scenario".to_owned()));
    }
    let mut statuses = Vec::new();
    for file in files {
        statuses.push(match file.and_then(|file| check(&file, &options, args, common.json)) {
            Err(failure @ Failure::Output(_)) => return Err(failure),
            outcome => outcome.unwrap_or_else(|failure| failure.report()),
        });
    }
    if statuses.len() > 1 && !common.json {
        output::print(&Status::tally(&statuses))?;
    }
    Ok(statuses.into_iter().max().unwrap_or(Status::Pass))
}

/// The files that a path stands for.
fn files_of(path: &Path, takes_all: bool) -> Vec<Result<PathBuf, Failure>> {
    const ALL: [&str; 16] = [
        "ron", "qwc", "s", "asm", "isa", "ll", "bc", "o", "co", "hsaco", "elf", "frag", "fs",
        "fsh", "comp", "spv",
    ];
    if !takes_all || !path.is_dir() {
        return common::files_below(path, &["ron"]);
    }
    let doubtful = common::files_below(path, &["bin", "glsl"]).into_iter().flatten().count();
    if doubtful > 0 {
        output::complain(&format!(
            "note: .bin and .glsl files may be data or includes, and are checked only if named; {} \
             has {doubtful}",
            path.display()
        ));
    }
    common::files_below(path, &ALL)
}

fn check(file: &Path, options: &Options, args: &Args, json: bool) -> Outcome {
    let checked = (|| {
        let recorded =
            if args.record { Scenario::open(file, options)?.record()? } else { Vec::new() };
        let mut scenario = Scenario::open(file, options)?;
        let _progress = Progress::of(&mut scenario);
        Ok::<_, quadwave::Error>((scenario.check()?, scenario, recorded))
    })();
    let (report, scenario, recorded) = match checked {
        Err(error) if json && error.is_inconclusive() => {
            output::print_json(&common::inconclusive_json(file, &error))?;
            return Ok(Status::Inconclusive);
        }
        checked => checked?,
    };
    overwrite::refuse(scenario.input_files(), &args.diff)?;
    let difference = args
        .diff
        .as_ref()
        .map(|path| Ok::<_, Failure>(report.save_difference(path)?.then_some(path)));
    let written = recorded.iter().chain(difference.transpose()?.flatten());
    let verdict = report.verdict();
    let launch = scenario.launch().filter(|_| options.launch.is_some() || options.shader.is_some());
    if json {
        let mut object = common::report_json(&scenario, &report);
        if let Some(launch) = launch {
            object["launch"] = launch.into();
        }
        output::print_json(&object)?;
    } else {
        let style = match verdict {
            Verdict::Pass => PASS,
            Verdict::Fail => FAIL,
            Verdict::Inconclusive => INCONCLUSIVE,
        };
        let written: String = written.map(|path| format!("wrote {}\n", path.display())).collect();
        let (assumed, details) = (common::assumptions(&scenario), report.render(true));
        let ran =
            report.code_coverage().map(|coverage| format!("{coverage}\n")).unwrap_or_default();
        output::print(&format!(
            "{assumed}{details}{ran}{written}{style}{verdict}{style:#} {}",
            launch.map_or(file.display().to_string(), |_| common::title(&scenario))
        ))?;
    }
    Ok(verdict.into())
}
