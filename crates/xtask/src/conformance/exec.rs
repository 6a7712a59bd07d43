//! Runs a sample of `../shared/driver/suite`: real programs on Mesa's drivers, under `exec --check`.
//!
//! The script's `setup` unpacks Mesa 25, piglit and the rest into the target folder, once. It uses
//! only Debian's stable suites. Set `QUADWAVE_DRIVER_SUITE` to use a folder that is already set up.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::captures::Captures;
use super::harness::{program, tally};
use crate::outside::{output_of, shared, shared_entries, target_dir};

const CHIPS: [&str; 3] = ["gfx1030", "gfx1100", "gfx1200"];
/// Each chip runs one in this many of piglit's tests, and no two chips the same tests.
const PIGLIT_STRIDE: usize = 12;
/// Every chip runs these too. They cover what the basic list leaves out.
const PIGLIT_RASTER: &str = include_str!("piglit-raster.txt");
/// Mesa 22.3 runs one in this many pixel cases. It does not know the last chip.
const OLD_MESA_STRIDE: usize = 5;

/// One call of the script.
struct Sample {
    suite: &'static str,
    chip: &'static str,
    mesa: &'static str,
    /// A file of tests or a folder of cases, in place of the suite's own.
    list: Option<PathBuf>,
}

pub(super) fn run() -> Result<()> {
    let (program, script, lists) = (program()?, shared("driver/suite")?, tempfile::tempdir()?);
    let installed = set_up(&script)?;
    let run = |sample: &Sample| {
        let Sample { suite, chip, mesa, list } = sample;
        let mut command = Command::new(&script);
        command.arg(&installed).args([suite, "--target", chip, "--mesa", mesa, "--jobs", "1"]);
        let captures = Captures::new(&program)?;
        // pygfx has a true finding: see `shaders/programs/sample-in-loop.ron`.
        let allowed = if *suite == "programs" { " --allow inactive-lane-read" } else { "" };
        command
            .args([&format!("--exec=--check{allowed}"), "--quadwave"])
            .arg(captures.wrapper())
            .args(list.iter().flat_map(|list| [Path::new("--list"), list]));
        let output = command.output().context("cannot run the suite's script")?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        let line = format!("{suite} on {chip}, Mesa {mesa}: {}", printed.trim_end());
        ensure!(output.status.success(), line);
        let replayed = captures.replay().context(line.clone())?;
        ensure!(
            replayed > 0 || !matches!(*suite, "programs" | "pixel-cases"),
            "{line}, and no capture"
        );
        println!("{line}; {replayed} captures replay");
        Ok(())
    };
    let outcomes = samples(lists.path())?.par_iter().with_max_len(1).map(run).collect();
    tally("samples pass on Mesa's drivers", outcomes)
}

pub(super) fn set_up(script: &Path) -> Result<PathBuf> {
    if let Some(folder) = std::env::var_os("QUADWAVE_DRIVER_SUITE") {
        return Ok(folder.into());
    }
    let folder = target_dir().join("driver-suite");
    let stamp = folder.join("complete");
    if !stamp.exists() {
        output_of(Command::new(script).arg(&folder).args(["setup", "--stable"]))?;
        fs::write(stamp, "")?;
    }
    Ok(folder)
}

/// The samples, with the longest first. Their lists are written to `folder`.
fn samples(folder: &Path) -> Result<Vec<Sample>> {
    let cases = shared_entries("pixel-cases", |path| path.join("case.json").exists())?;
    let piglit = fs::read_to_string(shared("driver/piglit-basic.txt")?)?;
    let piglit = Vec::from_iter(piglit.lines().filter(|line| !line.starts_with('#')));
    let mut samples = vec![Sample { suite: "programs", chip: "gfx1100", mesa: "25", list: None }];
    for (index, chip) in CHIPS.into_iter().enumerate() {
        let list = folder.join(format!("piglit-{chip}.txt"));
        let share = piglit.iter().copied().skip(index).step_by(PIGLIT_STRIDE);
        fs::write(&list, Vec::from_iter(share.chain(PIGLIT_RASTER.lines())).join("\n"))?;
        samples.push(Sample { suite: "piglit", chip, mesa: "25", list: Some(list) });

        let old_mesa = (index + 1 < CHIPS.len()).then_some(("22", OLD_MESA_STRIDE));
        for (mesa, stride) in [("25", CHIPS.len())].into_iter().chain(old_mesa) {
            let list = folder.join(format!("cases-{chip}-{mesa}"));
            fs::create_dir(&list)?;
            for case in cases.iter().skip(index).step_by(stride) {
                symlink(case, list.join(case.file_name().context("a case has a name")?))?;
            }
            samples.push(Sample { suite: "pixel-cases", chip, mesa, list: Some(list) });
        }
    }
    Ok(samples)
}
