//! `quadwave verify`.

use std::path::{Path, PathBuf};

use quadwave::{Verdict, Verification, Verified};
use rayon::prelude::*;

use crate::common::{self, Common};
use crate::expected::{self, ExpectedVerdicts};
use crate::judging::Judging;
use crate::output::{self, FAIL, INCONCLUSIVE, PASS};
use crate::overwrite;
use crate::progress::Progress;
use crate::status::{Failure, Outcome, Status};

/// Run LLVM IR beside its machine code, on generated inputs
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadwave verify shader.ll\n  quadwave verify shader.ll --asm shader.s --save witnesses\n  quadwave verify tests/ --llc ./llc --baseline-llc llc-22 -- -global-isel\n  quadwave verify tests/ --expected verdicts.txt"
)]
pub(crate) struct Args {
    /// Files of LLVM IR or bitcode, folders to search for .ll files, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Judge this machine code, and do not call llc
    #[arg(long, value_name = "CODE.s", conflicts_with_all = ["baseline_llc", "llc_flags", "policy"])]
    asm: Option<PathBuf>,

    /// Compare a listing with this other listing of the same shader, with no IR
    #[arg(long, value_name = "B.s", conflicts_with_all = ["asm", "baseline_llc", "llc_flags", "policy"])]
    against: Option<PathBuf>,

    /// Verify only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,

    /// Report only the functions whose verdict differs from that with this llc
    #[arg(long, value_name = "OLD")]
    baseline_llc: Option<PathBuf>,

    /// Report only the verdicts that differ from those in this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline_llc", "against"])]
    expected: Option<PathBuf>,

    /// Write the verdicts to the file of --expected
    #[arg(long, requires = "expected")]
    record: bool,

    /// Fail on this kind of finding, such as `hazard`, which is otherwise a warning
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = quadwave::finding_kinds())]
    deny: Vec<String>,

    /// Do not report this kind of finding
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = quadwave::finding_kinds())]
    allow: Vec<String>,

    /// Save each counterexample in this folder, as a scenario
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,

    #[command(flatten)]
    judging: Judging,
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let files: Vec<_> =
        args.paths.iter().flat_map(|path| common::files_below(path, &["ll"])).collect();
    if (args.asm.is_some() || args.against.is_some()) && files.len() > 1 {
        return Err(Failure::Usage("--asm and --against need a single file".to_owned()));
    }
    overwrite::refuse(files.iter().flatten().cloned().chain(args.asm.clone()), &args.expected)?;
    let expected = args.expected.as_ref().map(|path| ExpectedVerdicts::open(path, args.record));
    let mut results = Results {
        args,
        is_json: common.json,
        expected: expected.transpose()?,
        statuses: Vec::new(),
        functions: 0,
        identical: 0,
        unchanged: 0,
        has_bad_usage: false,
    };
    let progress = Progress::of_files(files.len());
    // Results are printed in order, a batch at a time. With `--threads`, files run one at a time.
    let batch =
        if common.options().threads.is_some() { 1 } else { 2 * rayon::current_num_threads() };
    let mut files = files.into_iter().peekable();
    while files.peek().is_some() {
        let judge = |file: Result<PathBuf, Failure>| {
            let judged = file.map(|file| (judge(&file, args, common), file));
            progress.count_file();
            judged
        };
        let judged: Vec<_> =
            Vec::from_iter(files.by_ref().take(batch)).into_par_iter().map(judge).collect();
        progress.aside(|| {
            judged.into_iter().try_for_each(|judged| match judged {
                Ok((Ok(verification), file)) => results.add_file(&file, &verification),
                Ok((Err(failure), file)) => results.add_failure(Some(&file), failure),
                Err(failure) => results.add_failure(None, failure),
            })
        })?;
    }
    drop(progress);
    results.finish()
}

fn judge(file: &Path, args: &Args, common: &Common) -> Result<Verification, Failure> {
    let (mut options, mut how) = (common.options(), args.judging.options()?);
    (options.deny, options.allow) = (args.deny.clone(), args.allow.clone());
    (how.asm, how.function) = (args.asm.clone(), args.function.clone());
    if let Some(other) = &args.against {
        options.entry = how.function.or(options.entry);
        let mut verification = Verification::default();
        verification.functions.push(quadwave::verify_against(file, other, &options)?);
        return Ok(verification);
    }
    how.baseline_llc.clone_from(&args.baseline_llc);
    Ok(quadwave::verify(file, &options, &how)?)
}

/// Prints verdicts as they come, and sums them up.
struct Results<'a> {
    args: &'a Args,
    is_json: bool,
    expected: Option<ExpectedVerdicts>,
    /// The verdicts that were reported.
    statuses: Vec<Status>,
    /// Functions that got a verdict.
    functions: usize,
    /// Functions to which the baseline `llc` gives the same code.
    identical: usize,
    /// Verdicts that `--expected` allows.
    unchanged: usize,
    /// There was an error that is no verdict on a file.
    has_bad_usage: bool,
}

/// A verdict that is reported.
struct Change {
    expected: Option<Status>,
}

impl Results<'_> {
    /// Counts a verdict. `None` if `--expected` allows it. With no line there, anything but a
    /// failure or an error is allowed, so that new tests do not break the run.
    fn count(&mut self, file: &Path, build: &str, status: Status) -> Option<Change> {
        let expected = self.expected.as_mut().map(|verdicts| verdicts.note(file, build, status));
        if expected.is_some_and(|own| own.map_or(status < Status::Fail, |own| own == status)) {
            self.unchanged += 1;
            return None;
        }
        self.statuses.push(status);
        Some(Change { expected: expected.flatten() })
    }

    fn add_failure(&mut self, file: Option<&Path>, failure: Failure) -> Result<(), Failure> {
        match (file, &failure) {
            (_, Failure::Output(_)) => return Err(failure),
            // An error about the file is its verdict. One about the options or `llc` is not.
            (Some(file), Failure::Input(error)) if file.exists() && error.file() == Some(file) => {
                let status =
                    if error.is_inconclusive() { Status::Inconclusive } else { Status::BadInput };
                if self.count(file, "", status).is_some() {
                    failure.report();
                }
            }
            _ => {
                self.has_bad_usage = true;
                self.statuses.push(failure.report());
            }
        }
        Ok(())
    }

    fn add_file(&mut self, file: &Path, verification: &Verification) -> Result<(), Failure> {
        self.functions += verification.functions.len();
        self.identical += verification.identical;
        for line in verification.skipped.iter().filter(|_| !self.is_json && self.expected.is_none())
        {
            output::print(&format!("skipped {}: {line}", file.display()))?;
        }
        if let Some(cause) = &verification.why_empty
            && self.count(file, "", Status::Inconclusive).is_some()
        {
            let file = file.display();
            output::complain(&format!(
                "{INCONCLUSIVE}inconclusive{INCONCLUSIVE:#} {file}: {cause}"
            ));
        }
        for verified in &verification.functions {
            if let Some(change) =
                self.count(file, &build(verified), verified.report.verdict().into())
                && let Err(failure) = self.print(file, verified, change)
            {
                return self.add_failure(None, failure);
            }
        }
        Ok(())
    }

    fn print(&self, file: &Path, verified: &Verified, change: Change) -> Result<(), Failure> {
        let saved = self.args.save.as_deref().zip(verified.counterexample.as_deref());
        let saved = saved.map(|(folder, text)| save(folder, file, verified, text)).transpose()?;
        let expected = change.expected.map(expected::word);
        if self.is_json {
            let mut object = serde_json::json!(verified);
            object["file"] = file.to_string_lossy().into();
            object["counterexample"] = saved.map(|path| path.to_string_lossy().into_owned()).into();
            if self.expected.is_some() {
                object["expected"] = expected.into();
            }
            return Ok(output::print_json(&object)?);
        }
        let mut text = text(file, verified, saved.as_deref());
        text.extend(expected.map(|verdict| format!("; expected: {verdict}")));
        if let Some((verdict, llc)) = verified.baseline.zip(self.args.baseline_llc.as_ref()) {
            text += &format!("; with {}: {verdict}", llc.display());
        }
        Ok(output::print(&text)?)
    }

    fn finish(self) -> Outcome {
        let Self { args, statuses, identical, unchanged, .. } = &self;
        let (worst, is_whole) = (statuses.iter().copied().max(), args.function.is_none());
        let mut lines = Vec::new();
        lines.extend(
            (*identical > 0).then(|| format!("{identical} not run, as the code is identical")),
        );
        for (key, status) in
            self.expected.iter().flat_map(ExpectedVerdicts::missing).filter(|_| is_whole)
        {
            lines.push(format!("no verdict on {key}; expected: {}", expected::word(status)));
        }
        lines.extend((*unchanged > 0).then(|| format!("{unchanged} as expected")));
        lines.extend(match statuses.len() {
            0 => Some("no verdict changed".to_owned()),
            1 => None,
            _ => Some(Status::tally(statuses)),
        });
        if !lines.is_empty() && !self.is_json {
            output::print(&lines.join("\n"))?;
        }
        Ok(match (&self.expected, worst) {
            // If every file gives an error, the cause is more likely `llc` or a flag than the files.
            (_, Some(Status::BadInput)) if self.has_bad_usage || self.functions == 0 => {
                Status::BadInput
            }
            (Some(verdicts), _) if args.record => {
                verdicts.record(is_whole).map(|()| Status::Pass)?
            }
            (Some(_), Some(worst)) => worst.max(Status::Fail),
            (_, worst) => worst.unwrap_or(Status::Pass),
        })
    }
}

/// The function and the way in which it was compiled, as a verdict names them after the file.
fn build(verified: &Verified) -> String {
    let mut text = String::new();
    text.extend((!verified.function.is_empty()).then(|| format!(" @{}", verified.function)));
    text.extend(verified.flags.iter().map(|flag| format!(" {flag}")));
    text.extend(verified.edits.iter().map(|edit| format!(" after {edit}")));
    text.extend(verified.policy.iter().map(|policy| format!(" under {policy}")));
    text
}

/// Saves a counterexample under a name that no other file has.
fn save(folder: &Path, file: &Path, verified: &Verified, text: &str) -> Result<PathBuf, Failure> {
    let name =
        format!("{}-{}", file.file_stem().unwrap_or_default().to_string_lossy(), verified.function);
    let name: String = name
        .chars()
        .take(100)
        .map(|letter| if letter.is_ascii_alphanumeric() || letter == '_' { letter } else { '-' })
        .collect();
    std::fs::create_dir_all(folder)
        .map_err(|error| Failure::Usage(format!("{}: {error}", folder.display())))?;
    let mut paths = (1..).map(|number| folder.join(format!("{name}-{number}.ron")));
    let path = paths.find(|path| !path.exists()).expect("the numbers never end");
    quadwave::write_atomically(&path, |out| writeln!(out, "{text}"))?;
    Ok(path)
}

fn text(file: &Path, verified: &Verified, saved: Option<&Path>) -> String {
    let (verdict, coverage) = (verified.report.verdict(), verified.coverage);
    let style = match verdict {
        Verdict::Pass => PASS,
        Verdict::Fail => FAIL,
        Verdict::Inconclusive => INCONCLUSIVE,
    };
    let mut text = verified.report.render(true);
    text.extend(verified.trace.iter().map(|trace| format!("{}\n", trace.trim_end())));
    text += &match saved {
        Some(path) => format!("wrote {}\n", path.display()),
        None if verified.counterexample.is_some() => {
            "note: --save DIR writes this input as a scenario for `check` and `trace`\n".into()
        }
        None => String::new(),
    };
    text += &format!("{style}{verdict}{style:#} {}{}", file.display(), build(verified));
    if verdict == Verdict::Pass {
        text += &format!(" (inputs: {}, discarded: {}", coverage.inputs, coverage.discarded);
        if coverage.branches > 0 {
            text += &format!(
                "; branches: {}, taken each way: {}, divergent: {}",
                coverage.branches, coverage.uniform, coverage.divergent
            );
        }
        text += ")";
    }
    text
}
