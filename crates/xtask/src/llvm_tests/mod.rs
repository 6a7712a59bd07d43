//! Runs `quadwave verify` on a repeatable random sample of LLVM's codegen tests.

mod case;
mod summary;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::outside::{built_program, output_of};
pub(crate) use case::CHIPS;
use case::Case;
use summary::{Outcome, Summary};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to search for .ll files.
    tests: PathBuf,
    /// Keep each run's output here, as CHIP/FILE.jsonl, .stderr and .status.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Decides the order of the files.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many files to draw.
    #[arg(long)]
    count: usize,
    /// Pass over this many files of the order, to share none with an earlier sample of this seed.
    #[arg(long, default_value_t = 0, value_name = "N")]
    skip: usize,
    /// Run each file on all four chips. By default the chips take turns.
    #[arg(long)]
    all_chips: bool,
    /// The time limit for one file on one chip.
    #[arg(long, default_value_t = 120)]
    seconds: u32,
    /// How many files to run at once; one for each core by default.
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    /// The quadwave to run; a release build of this tree by default.
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// The compiler under test.
    #[arg(long, default_value = "llc-22", value_name = "PATH")]
    llc: PathBuf,
    /// Keep the results that are already in the output folder.
    #[arg(long)]
    resume: bool,
    /// With --resume, repeat the runs that had a failure, an error or a timeout.
    #[arg(long, requires = "resume")]
    retry: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let order = shuffled(ll_files(&args.tests)?, args.seed);
    let cases = draw(&order, args.skip, args.count, args.all_chips)?;
    let program = args.program.clone().map_or_else(|| built_program("release"), Ok)?;
    for tool in [&program, &args.llc] {
        output_of(Command::new(tool).arg("--version"))?;
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.jobs.unwrap_or(0)).build()?;
    let outcomes: Vec<Outcome> = pool.install(|| {
        let outcome = |case: &Case| {
            verify(case, &program, args).with_context(|| case.file.display().to_string())
        };
        cases.par_iter().with_max_len(1).map(outcome).collect::<Result<_>>()
    })?;
    let mut summary = Summary::default();
    cases.iter().zip(&outcomes).for_each(|(case, outcome)| summary.add(case, outcome));
    let (first, last) = (args.skip + 1, args.skip + args.count);
    let text = format!("Files {first} to {last} of {}, seed {}.\n\n", order.len(), args.seed);
    let text = text + &summary.to_string();
    print!("{text}");
    Ok(std::fs::write(args.out.join("summary.md"), text)?)
}

pub(crate) fn ll_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "ll") {
            files.push(path.strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}

/// Sorting by a hash gives the same order on every file system and with every random-number crate.
pub(crate) fn shuffled(mut files: Vec<PathBuf>, seed: u64) -> Vec<PathBuf> {
    files.sort_by_cached_key(|file| Sha256::digest(format!("{seed}:{}", file.display())).to_vec());
    files
}

fn draw(order: &[PathBuf], skip: usize, count: usize, all_chips: bool) -> Result<Vec<Case>> {
    ensure!(count > 0, "--count must be at least 1");
    ensure!(skip.saturating_add(count) <= order.len(), "there are only {} .ll files", order.len());
    let cases = order.iter().enumerate().skip(skip).take(count).flat_map(|(position, file)| {
        let turn = position % CHIPS.len();
        let chips = if all_chips { &CHIPS[..] } else { &CHIPS[turn..=turn] };
        chips.iter().map(|chip| Case { file: file.clone(), chip })
    });
    Ok(cases.collect())
}

fn verify(case: &Case, program: &Path, args: &Args) -> Result<Outcome> {
    let base = args.out.join(case.chip).join(&case.file);
    let [lines, errors, status] =
        ["jsonl", "stderr", "status"].map(|extension| base.with_extension(extension));
    let text = |path| Ok::<_, anyhow::Error>(String::from_utf8_lossy(&std::fs::read(path)?).into());
    let read = || -> Result<Outcome> {
        let [status, lines, errors]: [String; 3] = [text(&status)?, text(&lines)?, text(&errors)?];
        Outcome::parse(status.trim().parse().ok(), &lines, &errors)
    };
    // The status file is written last, so it marks a finished run.
    if status.exists() {
        if args.resume {
            let earlier = read()?;
            if !(args.retry && earlier.needs_reading()) {
                return Ok(earlier);
            }
        }
        std::fs::remove_file(&status)?;
    }
    std::fs::create_dir_all(base.parent().context("no folder")?)?;
    let mut command = Command::new("timeout");
    command.arg("--kill-after=5").arg(args.seconds.to_string()).arg(program);
    command.arg("verify").arg(args.tests.join(&case.file)).arg("--llc").arg(&args.llc);
    // One core for each job, so that the time limit means the same for any number of jobs.
    command.args(["--target", case.chip, "--json", "--threads", "1"]).env("RAYON_NUM_THREADS", "1");
    command.stdin(Stdio::null()).stdout(File::create(&lines)?).stderr(File::create(&errors)?);
    let ended = command.status().context("cannot run timeout")?;
    std::fs::write(
        &status,
        ended.code().map_or(ended.to_string(), |code| code.to_string()) + "\n",
    )?;
    read()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names() -> Vec<PathBuf> {
        (0..20).map(|number| format!("{number}.ll").into()).collect()
    }

    #[test]
    fn the_order_depends_on_the_seed_alone() {
        let reversed = names().into_iter().rev().collect();
        assert_eq!(shuffled(names(), 1), shuffled(reversed, 1));
        assert_ne!(shuffled(names(), 1), shuffled(names(), 2));
    }

    #[test]
    fn a_sample_with_skip_continues_the_earlier_one() {
        let sample = |skip, count| draw(&names(), skip, count, false).unwrap();
        let mut parts = sample(0, 7);
        parts.extend(sample(7, 13));
        assert_eq!(parts, sample(0, 20));
        assert_eq!(parts.iter().filter(|case| case.chip == "gfx1200").count(), 5);
        assert_eq!(draw(&names(), 7, 3, true).unwrap().len(), 12);
        assert!(draw(&names(), 8, 13, false).is_err());
    }
}
