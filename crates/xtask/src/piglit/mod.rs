//! Runs a repeatable random sample of piglit under `exec`, and compares it with llvmpipe.

mod catalogue;
mod journal;
mod runner;
mod summary;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::outside::{built_program, output_of};
use catalogue::Test;
use journal::{Journal, Status};
use runner::{Runner, piglit_folder};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder that `../shared/driver/suite DIR setup` has filled.
    suite: PathBuf,
    /// Keep the results here. A run goes on from those that the folder has.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Decides the order of the tests: one of each folder, and then the rest.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many tests to draw.
    #[arg(long)]
    count: usize,
    /// Pass over this many tests of the order, to share none with an earlier sample of this seed.
    #[arg(long, default_value_t = 0, value_name = "N")]
    skip: usize,
    /// After --skip, draw only tests whose name or command matches this regular expression.
    #[arg(long, value_name = "PATTERN")]
    only: Option<regex_lite::Regex>,
    /// Draw from the OpenCL tests, and run them on rusticl.
    #[arg(long)]
    opencl: bool,
    #[arg(long, default_value = "gfx1100", value_name = "CHIP")]
    target: String,
    /// Run every launch under the sanitizer.
    #[arg(long)]
    check: bool,
    /// The most CPU time for one test.
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..100_000))]
    seconds: u32,
    /// How many tests to run at once; one for each core by default.
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    /// llvmpipe runs every test that fails, and one in this many of those that pass.
    #[arg(long, default_value = "1", value_name = "N")]
    baseline_stride: NonZeroUsize,
    /// Mesa's list of a real card's failures, from src/gallium/drivers/radeonsi/ci.
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    /// The quadwave to run; a release build of this tree by default.
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let absolute = |path: &Path| path.canonicalize().with_context(|| path.display().to_string());
    let read =
        |path: &PathBuf| fs::read_to_string(path).with_context(|| path.display().to_string());
    let known = args.known_failures.as_ref().map(read).transpose()?;
    let suite = absolute(&args.suite)?;
    let tests = draw(&piglit_folder(&suite), args)?;
    let program = absolute(&args.program.clone().map_or_else(|| built_program("release"), Ok)?)?;
    output_of(Command::new(&program).arg("--version"))?;
    fs::create_dir_all(&args.out)?;
    let out = absolute(&args.out)?;
    claim(&out, &program, args)?;

    let program = program.to_str().context("the program's path is not UTF-8")?;
    let exec = [program, "exec", "--target", &args.target].into_iter();
    let exec = exec.chain(args.check.then_some("--check")).map(String::from).collect();
    let (is_opencl, seconds, shader_cache) = (args.opencl, args.seconds, &out.join("cache"));
    let runner = |exec| Runner { suite: &suite, is_opencl, exec, seconds, shader_cache };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.jobs.unwrap_or(0)).build()?;

    let radeonsi = pool.install(|| run_all(&runner(Some(exec)), &tests, &out, "radeonsi"))?;
    let compared =
        tests.iter().enumerate().filter(|(place, test)| match radeonsi.status(&test.name) {
            Some(Status::Skip) => false,
            Some(Status::Pass) => *place % args.baseline_stride == 0,
            _ => true,
        });
    let compared = Vec::from_iter(compared.map(|(_, test)| test.clone()));
    let llvmpipe = pool.install(|| run_all(&runner(None), &compared, &out, "llvmpipe"))?;

    let text = summary::describe(&tests, &radeonsi, &llvmpipe, known.as_deref())?;
    print!("{text}");
    Ok(fs::write(out.join("summary.txt"), text)?)
}

fn draw(piglit: &Path, args: &Args) -> Result<Vec<Test>> {
    let profiles = if args.opencl { &["cl"][..] } else { &["shader", "opengl"] };
    let lists = profiles.iter().map(|profile| catalogue::read(piglit, profile));
    let order = catalogue::order(lists.collect::<Result<Vec<_>>>()?.concat(), args.seed);
    let is_wanted = |test: &Test| {
        let mut texts = test.command.iter().chain([&test.name]);
        args.only.as_ref().is_none_or(|pattern| texts.any(|text| pattern.is_match(text)))
    };
    let drawn = order.into_iter().skip(args.skip).filter(is_wanted).take(args.count);
    let drawn = Vec::from_iter(drawn);
    ensure!(drawn.len() == args.count, "there are only {} such tests", drawn.len());
    Ok(drawn)
}

/// Refuses a folder with the results of another program or other options, which must not be mixed.
fn claim(out: &Path, program: &Path, args: &Args) -> Result<()> {
    let Args { target, check, seconds, .. } = args;
    let hash = hex::encode(Sha256::digest(fs::read(program)?));
    let settings = format!("program {hash}\ntarget {target}\ncheck {check}\nseconds {seconds}\n");
    let path = out.join("settings.txt");
    if !path.exists() {
        fs::write(&path, &settings)?;
    }
    ensure!(fs::read_to_string(&path)? == settings, "{} is of another run", path.display());
    Ok(())
}

/// Runs the tests that the driver's journal lacks, in their order.
fn run_all(runner: &Runner, tests: &[Test], out: &Path, driver: &str) -> Result<Journal> {
    let journal = Journal::open(&out.join(format!("{driver}.jsonl")))?;
    let missing = Vec::from_iter(tests.iter().filter(|test| journal.status(&test.name).is_none()));
    let journal = Mutex::new(journal);
    missing.into_iter().par_bridge().try_for_each(|test| {
        let record = runner.run(test).with_context(|| test.name.clone())?;
        journal.lock().expect("no job panics").add(record)
    })?;
    Ok(journal.into_inner().expect("no job panics"))
}
