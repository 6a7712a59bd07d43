//! Measures how many random edits of right machine code `verify` catches.

mod extract;
mod mutate;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use quadwave_isa::Chip;
use quadwave_loader::{Build, Options};
use rayon::prelude::*;

use self::extract::Test;
use self::mutate::{Kind, Listing, Opcodes};
use crate::llvm_tests::{CHIPS, ll_files, shuffled};
use crate::outside::{built_program, project};

/// How many edits are drawn for one mutant before its kind is given up, and how many of those may
/// fail to assemble.
const DRAWS: usize = 40;
const REFUSALS: usize = 4;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to search for .ll files.
    tests: PathBuf,
    /// Keep the summary here, and a folder for each function with its mutants that were not caught.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Decides the files, the functions and the edits.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many mutants to make.
    #[arg(long)]
    count: usize,
    /// How many to make of one function. Each file gives at most one function.
    #[arg(long, default_value_t = 2, value_name = "N")]
    per_function: usize,
    /// The time limit for one run of `verify`.
    #[arg(long, default_value_t = 30)]
    seconds: u32,
    /// The quadwave to run; a release build of this tree by default.
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// The compiler that makes the right code.
    #[arg(long, default_value = "llc-22", value_name = "PATH")]
    llc: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Caught,
    /// `verify` gave no verdict, or ran out of time.
    Inconclusive,
    Survived,
}

struct Outcome {
    kind: Kind,
    fate: Fate,
    /// The mutant's file, its origin and its edit.
    description: String,
}

/// One function of a test, compiled for one chip.
struct Subject {
    folder: PathBuf,
    function: String,
    chip: &'static str,
    wave_size: Option<usize>,
    listing: String,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    ensure!(
        args.count > 0 && args.per_function > 0,
        "--count and --per-function must be at least 1"
    );
    let program = args.program.clone().map_or_else(|| built_program("release"), Ok)?;
    let files = Vec::from_iter(shuffled(ll_files(&args.tests)?, args.seed).into_iter().enumerate());
    let mut outcomes = Vec::new();
    for batch in files.chunks(4 * rayon::current_num_threads()) {
        let of_file = |(position, file): &(usize, PathBuf)| {
            mutants(args, &program, *position, file).with_context(|| file.display().to_string())
        };
        let found: Vec<_> = batch.par_iter().with_max_len(1).map(of_file).collect::<Result<_>>()?;
        outcomes.extend(found.into_iter().flatten());
        if outcomes.len() >= args.count {
            break;
        }
    }
    ensure!(outcomes.len() >= args.count, "the tests gave only {} mutants", outcomes.len());
    let text = summary(&outcomes[..args.count], args.seed)?;
    print!("{text}");
    Ok(std::fs::write(args.out.join("summary.md"), text)?)
}

/// The mutants of one random function of `file`. There are none unless its own code passes.
fn mutants(args: &Args, program: &Path, position: usize, file: &Path) -> Result<Vec<Outcome>> {
    let rng = &mut Rng::with_seed(args.seed << 32 | position as u64);
    let Some(subject) = Subject::draw(args, position, file, rng)? else { return Ok(Vec::new()) };
    let mut outcomes = Vec::new();
    if subject.verify(args, program, "right.s", &subject.listing)? == Some(Fate::Survived) {
        let table = project().join(format!("crates/isa/tables/{}.txt", subject.chip));
        let opcodes = Opcodes::new(&std::fs::read_to_string(table)?);
        let listing = Listing::new(&subject.listing, &subject.function);
        let mut kinds = Kind::ALL;
        rng.shuffle(&mut kinds);
        for &kind in kinds.iter().cycle().take(kinds.len() * args.per_function) {
            let name = format!("mutant-{}.s", outcomes.len());
            for mutant in
                (0..DRAWS).filter_map(|_| listing.mutate(kind, &opcodes, rng)).take(REFUSALS)
            {
                let Some(fate) = subject.verify(args, program, &name, &mutant.text)? else {
                    continue;
                };
                let Subject { function, chip, .. } = &subject;
                let origin = format!("{} @{function} on {chip}", file.display());
                let description = format!("{position}/{name}, {origin}, {}", mutant.edit);
                outcomes.push(Outcome { kind, fate, description });
                break;
            }
            if outcomes.len() == args.per_function {
                break;
            }
        }
    }
    if outcomes.iter().all(|outcome| outcome.fate == Fate::Caught) {
        std::fs::remove_dir_all(&subject.folder)?;
    }
    Ok(outcomes)
}

impl Subject {
    /// Compiles a random function of `file`, as `verify` would. `None` if `llc` does not.
    fn draw(args: &Args, position: usize, file: &Path, rng: &mut Rng) -> Result<Option<Self>> {
        let text = String::from_utf8_lossy(&std::fs::read(args.tests.join(file))?).into_owned();
        let (test, chip) = (Test::new(&text), CHIPS[position % CHIPS.len()]);
        let Some(definition) = rng.choice(&test.definitions) else { return Ok(None) };
        let options = Options {
            chip: Chip::named(chip).ok(),
            llc: Some(args.llc.clone()),
            ..Options::default()
        };
        let cut = test.with_only(definition);
        let build = Build::all_of(&cut, &options).0.remove(0);
        let Ok(ir) = build.source(&cut, file) else { return Ok(None) };
        let Ok((_, Some(listing))) = build.compile(&ir, file) else { return Ok(None) };
        let folder = args.out.join(position.to_string());
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join("source.ll"), &*ir)?;
        let (function, wave_size) =
            (definition.name.into(), build.wave_size().map(|size| size.lanes()));
        Ok(Some(Self { folder, function, chip, wave_size, listing }))
    }

    /// Saves `code` under `name`, and verifies it. `None` if it is refused, as invalid assembly is.
    fn verify(&self, args: &Args, program: &Path, name: &str, code: &str) -> Result<Option<Fate>> {
        std::fs::write(self.folder.join(name), code)?;
        let mut command = Command::new("timeout");
        command.arg("--kill-after=5").arg(args.seconds.to_string()).arg(program);
        command
            .arg("verify")
            .arg(self.folder.join("source.ll"))
            .arg("--asm")
            .arg(self.folder.join(name));
        command.args(["--function", &self.function, "--target", self.chip, "--deny", "hazard"]);
        command.args(self.wave_size.map(|lanes| format!("--wave-size={lanes}")));
        command.env("RAYON_NUM_THREADS", "1").stdin(Stdio::null());
        let output = command.output().context("cannot run timeout")?;
        Ok(match output.status.code() {
            Some(0) => Some(Fate::Survived),
            Some(1) => Some(Fate::Caught),
            Some(2) => None,
            Some(3 | 124) => Some(Fate::Inconclusive),
            _ => anyhow::bail!(
                "verify crashed on {name}: {}",
                String::from_utf8_lossy(&output.stderr)
            ),
        })
    }
}

fn summary(outcomes: &[Outcome], seed: u64) -> Result<String> {
    let mut text = format!("{} mutants, seed {seed}.\n\n", outcomes.len());
    text += "| Edit | Caught | Inconclusive | Survived |\n|---|---|---|---|\n";
    for kind in Kind::ALL.map(Some).into_iter().chain([None]) {
        let own = || outcomes.iter().filter(|outcome| kind.is_none_or(|kind| outcome.kind == kind));
        let [caught, inconclusive, survived] = [Fate::Caught, Fate::Inconclusive, Fate::Survived]
            .map(|fate| own().filter(|outcome| outcome.fate == fate).count());
        let name = kind.map_or("All".to_owned(), |kind| format!("{kind:?}"));
        writeln!(text, "| {name} | {caught} | {inconclusive} | {survived} |")?;
    }
    for fate in [Fate::Inconclusive, Fate::Survived] {
        writeln!(text, "\n{fate:?}:\n")?;
        for outcome in outcomes.iter().filter(|outcome| outcome.fate == fate) {
            writeln!(text, "- {:?}: {}", outcome.kind, outcome.description)?;
        }
    }
    Ok(text)
}
