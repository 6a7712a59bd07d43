//! `quadwave verify`.

use std::path::{Path, PathBuf};

use quadwave::{Verdict, Verification, Verified};
use rayon::prelude::*;

use crate::common::{self, Common};
use crate::judging::Judging;
use crate::output::{self, FAIL, INCONCLUSIVE, PASS};
use crate::progress::Progress;
use crate::status::{Failure, Outcome, Status};

/// Run LLVM IR beside its machine code, on generated inputs
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadwave verify shader.ll\n  quadwave verify shader.ll --asm shader.s --save witnesses\n  quadwave verify tests/ --llc ./llc --baseline-llc llc-22 -- -global-isel"
)]
pub(crate) struct Args {
    /// Files of LLVM IR, or folders to search for .ll files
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

    /// Save each counterexample in this folder, as a scenario
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,

    #[command(flatten)]
    judging: Judging,
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let files: Vec<_> =
        args.paths.iter().flat_map(|path| common::files_below(path, "ll")).collect();
    if (args.asm.is_some() || args.against.is_some()) && files.len() > 1 {
        return Err(Failure::Usage("--asm and --against need a single file".to_owned()));
    }
    let (mut statuses, progress) = (Vec::new(), Progress::of_files(files.len()));
    // Results are printed in order, a batch at a time. With `--threads`, files run one at a time.
    let batch =
        if common.options().threads.is_some() { 1 } else { 2 * rayon::current_num_threads() };
    let mut files = files.into_iter().peekable();
    while files.peek().is_some() {
        let judge = |file: Result<PathBuf, Failure>| {
            let judged = file.and_then(|file| Ok((judge(&file, args, common)?, file)));
            progress.count_file();
            judged
        };
        let judged: Vec<_> =
            Vec::from_iter(files.by_ref().take(batch)).into_par_iter().map(judge).collect();
        progress.aside(|| {
            for judged in judged {
                match judged
                    .and_then(|(verification, file)| print(&file, &verification, args, common))
                {
                    Ok(each) => statuses.extend(each),
                    Err(failure @ Failure::Output(_)) => return Err(failure),
                    Err(failure) => statuses.push(failure.report()),
                }
            }
            Ok(())
        })?;
    }
    if statuses.len() != 1 && !common.json {
        output::print(&if statuses.is_empty() {
            "no verdict changed".into()
        } else {
            Status::tally(&statuses)
        })?;
    }
    Ok(statuses.into_iter().max().unwrap_or(Status::Pass))
}

/// Verifies one file. With a baseline, returns only the functions whose verdict changed.
fn judge(file: &Path, args: &Args, common: &Common) -> Result<Verification, Failure> {
    let (mut options, mut how) = (common.options(), args.judging.options()?);
    (how.asm, how.function) = (args.asm.clone(), args.function.clone());
    if let Some(other) = &args.against {
        options.entry = how.function.or(options.entry);
        let mut verification = Verification::default();
        verification.functions.push(quadwave::verify_against(file, other, &options)?);
        return Ok(verification);
    }
    let mut verification = quadwave::verify(file, &options, &how)?;
    if args.baseline_llc.is_some() {
        options.llc.clone_from(&args.baseline_llc);
        let mut before = quadwave::verify(file, &options, &how)?.functions.into_iter();
        verification.functions.retain(|now| {
            before.next().is_none_or(|old| old.report.verdict() != now.report.verdict())
        });
    }
    Ok(verification)
}

fn print(
    file: &Path,
    verification: &Verification,
    args: &Args,
    common: &Common,
) -> Result<Vec<Status>, Failure> {
    let Verification { functions, skipped, .. } = verification;
    for line in skipped.iter().filter(|_| !common.json) {
        output::print(&format!("skipped {}: {line}", file.display()))?;
    }
    if let Some(cause) = &verification.why_empty {
        output::complain(&format!(
            "{INCONCLUSIVE}inconclusive{INCONCLUSIVE:#} {}: {cause}",
            file.display()
        ));
        return Ok(vec![Status::Inconclusive]);
    }
    for verified in functions {
        let saved = args.save.as_deref().zip(verified.counterexample.as_deref());
        let saved = saved.map(|(folder, text)| save(folder, file, verified, text)).transpose()?;
        if common.json {
            let mut object = serde_json::json!(verified);
            object["file"] = file.to_string_lossy().into();
            object["counterexample"] = saved.map(|path| path.to_string_lossy().into_owned()).into();
            output::print_json(&object)?;
        } else {
            output::print(&text(file, verified, saved.as_deref()))?;
        }
    }
    Ok(functions.iter().map(|verified| verified.report.verdict().into()).collect())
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
    text += &format!("{style}{verdict}{style:#} {}", file.display());
    text.extend((!verified.function.is_empty()).then(|| format!(" @{}", verified.function)));
    text.extend(verified.flags.iter().map(|flag| format!(" {flag}")));
    text.extend(verified.policy.iter().map(|policy| format!(" under {policy}")));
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
