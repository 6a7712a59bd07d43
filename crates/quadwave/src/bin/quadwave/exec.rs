//! `quadwave exec`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use quadwave::{Exec, ExecEvent, ExecOptions, ExecSummary, Verdict};
use serde::Serialize;

use crate::common::Common;
use crate::status::Failure;
use crate::{output, overwrite};

const EXAMPLES: &str = "\
Examples:
  quadwave exec -- vkcube --c 10
  quadwave exec --check -- ./my-vulkan-test
  quadwave exec --capture frame.qwc --launches 10..14 -- vkcube --c 10
  quadwave exec --target gfx1200 --report launches.jsonl -- ./my-vulkan-test

Exit status:
  The program's own if that is not 0. Otherwise 1 for a memory fault or a finding, 3 if something
  was unsupported or did not end, and 2 if no process submitted work to the GPU";

/// Run a Vulkan or OpenGL program on Mesa's AMD drivers, with quadwave as the GPU
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Run every launch under the sanitizer
    #[arg(long)]
    check: bool,

    /// Fail on this kind of finding, such as `hazard`, which is otherwise a warning
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = quadwave::finding_kinds())]
    #[arg(requires = "check")]
    deny: Vec<String>,

    /// Do not report this kind of finding
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = quadwave::finding_kinds())]
    #[arg(requires = "check")]
    allow: Vec<String>,

    /// Write one JSON object for each launch, and then a summary
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Save the launches, with the program's data that they touch, to replay them without it
    #[arg(long, value_name = "FILE.qwc")]
    capture: Option<PathBuf>,

    /// Capture only these launches. LAST is included, and either end may be left out
    #[arg(long, value_name = "FIRST..LAST", requires = "capture", value_parser = launch_range)]
    launches: Option<RangeInclusive<u64>>,

    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

fn launch_range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
    let number = |text: &str, open| match text {
        "" => Ok(open),
        _ => text.parse().map_err(|_| "expected numbers of launches, such as 3..7, 3.. or 3"),
    };
    let range = number(first, 0)?..=number(last, u64::MAX)?;
    if range.is_empty() { Err("FIRST is after LAST") } else { Ok(range) }
}

pub(crate) fn run(args: &Args, common: &Common) -> Result<ExitCode, Failure> {
    refuse_unused_options(common)?;
    // An argument that names the report is more likely to be read later than to be an input.
    overwrite::refuse([PathBuf::from(&args.command[0])], args.report.iter().chain(&args.capture))?;
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]);
    let mut options = ExecOptions::default();
    options.board = common.target_name().map(str::to_owned);
    options.check = args.check;
    (options.capture, options.launches) = (args.capture.clone(), args.launches.clone());
    let mut choices = common.options();
    (choices.allow, choices.deny) = (args.allow.clone(), args.deny.clone());
    #[cfg(target_os = "linux")]
    catch_signals(&options)?;

    let mut file = args.report.as_deref().map(ReportFile::open).transpose()?;
    let exec = Exec::start(command, &choices, &options)?;
    file.iter_mut().for_each(ReportFile::begin);
    let mut noted = HashSet::new();
    let summary = exec.wait(|event| {
        show(event, &mut noted);
        file.iter_mut().filter(|_| event.launch().is_some()).for_each(|file| file.add(event));
    })?;
    conclude(&summary, args.check);
    conclude_capture(&summary);
    file.iter_mut().for_each(|file| file.add(&summary));
    match file.map_or(Ok(()), ReportFile::finish) {
        Err(failure) if summary.program_status().success() => return Err(failure),
        Err(failure) => drop(failure.report()),
        Ok(()) => {}
    }
    Ok(summary.exit_code().into())
}

/// The driver compiles the shaders and sets their inputs, so most common options cannot apply.
fn refuse_unused_options(common: &Common) -> Result<(), Failure> {
    let options = common.options();
    let given = [
        ("--wave-size", options.wave_size.is_some(), "; the driver chooses it"),
        ("--launch", options.launch.is_some(), "; use --launches with --capture"),
        ("--shader", options.shader.is_some(), ""),
        ("--entry", options.entry.is_some(), ""),
        ("--llc", options.llc.is_some(), ""),
        ("--garbage-seed", options.garbage_seed.is_some(), ""),
        ("--guess", options.guess.is_some(), ""),
        ("--machine", options.machine.is_some(), ""),
        ("--json", common.json, "; use --report FILE"),
    ];
    match given.into_iter().find(|&(_, is_given, _)| is_given) {
        Some((name, _, hint)) => {
            Err(Failure::Usage(format!("{name} does not apply to `exec`{hint}")))
        }
        None => Ok(()),
    }
}

/// Signals go to the program, so that the report still gets its last line. One that is ignored, as
/// under `nohup`, stays so.
#[cfg(target_os = "linux")]
fn catch_signals(options: &ExecOptions) -> io::Result<()> {
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0);
    // While SIGCHLD is ignored, the kernel discards the program's exit status.
    signal_hook::flag::register(SIGCHLD, Default::default())?;
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        if ignored >> (signal - 1) & 1 == 0 {
            signal_hook::flag::register_usize(signal, options.signal.clone(), signal as usize)?;
        }
    }
    Ok(())
}

/// Prints every new problem, and each caveat of the launches that pass once.
fn show(event: &ExecEvent, noted: &mut HashSet<String>) {
    let report = event.news();
    if report.verdict() != Verdict::Pass || !report.findings().is_empty() {
        return output::complain(&format!("quadwave: {}", report.render(true).trim_end()));
    }
    for caveat in report.caveats() {
        if let Some(launch) = event.launch()
            && noted.insert(caveat.message().to_owned())
        {
            output::complain(&format!(
                "quadwave: note: launch {}: {}",
                launch.number,
                caveat.message()
            ));
        }
    }
}

/// Prints how often each finding came, and the verdict. A plain run that passes is silent.
fn conclude(summary: &ExecSummary, is_checked: bool) {
    let findings = summary.report().findings().iter();
    let (errors, warnings): (Vec<_>, Vec<_>) = findings.partition(|finding| finding.is_error());
    for finding in &errors {
        let count = |key| finding.detail(key).and_then(|count| count.as_u64()).unwrap_or(1);
        let (launches, waves, kind) = (count("launches"), count("count"), finding.kind());
        if let Some(location) = finding.location().filter(|_| launches > 1) {
            output::complain(&format!(
                "quadwave: {location}: {kind}: {launches} launches do this, in {waves} waves"
            ));
        }
    }
    let (verdict, launches, waves) = (summary.verdict(), summary.launches(), summary.waves());
    let findings = match (errors.len(), warnings.len()) {
        _ if !is_checked => String::new(),
        (errors, 0) => format!(", findings: {errors}"),
        (errors, warnings) => format!(", findings: {errors}, warnings: {warnings}"),
    };
    if is_checked || verdict != Verdict::Pass {
        output::complain(&format!(
            "quadwave: {verdict} (launches: {launches}, waves: {waves}{findings})"
        ));
    }
}

/// A capture that holds a launch needs no comment.
fn conclude_capture(summary: &ExecSummary) {
    match summary.captured() {
        Some(Err(error)) => output::complain(&format!("quadwave: {}", error.render(true))),
        Some(Ok(0)) => output::complain(&format!(
            "quadwave: warning: the capture is empty (the program's launches: {})",
            summary.launches()
        )),
        _ => {}
    }
}

/// The file of `--report`. It is opened before the program starts, so that a bad path is found
/// first, but is left as it was if the program cannot start.
struct ReportFile<'a> {
    path: &'a Path,
    file: File,
    /// Whether the file was created for a program that has not started.
    is_provisional: bool,
    /// The first failure to write.
    written: io::Result<()>,
}

impl<'a> ReportFile<'a> {
    fn open(path: &'a Path) -> Result<Self, Failure> {
        let is_provisional = path.symlink_metadata().is_err();
        let file = File::options().append(true).create(true).open(path);
        Ok(Self {
            path,
            file: file.map_err(|cause| unwritable(path, &cause))?,
            is_provisional,
            written: Ok(()),
        })
    }

    fn begin(&mut self) {
        self.is_provisional = false;
        if self.file.metadata().is_ok_and(|file| file.is_file()) {
            self.written = self.file.set_len(0);
        }
    }

    /// Each line is one write, so that a reader never sees half of one.
    fn add(&mut self, object: &impl Serialize) {
        if self.written.is_ok() {
            let line = serde_json::to_string(object).map_err(io::Error::from);
            self.written = line.and_then(|line| self.file.write_all((line + "\n").as_bytes()));
        }
    }

    fn finish(self) -> Result<(), Failure> {
        self.written.as_ref().copied().map_err(|cause| unwritable(self.path, cause))
    }
}

impl Drop for ReportFile<'_> {
    fn drop(&mut self) {
        if self.is_provisional {
            let _ = fs::remove_file(self.path);
        }
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Failure {
    Failure::Usage(format!("{}: cannot write the report: {cause}", path.display()))
}
