//! Scores the cycle model on the recorded kernels, with the recordings' own scorer.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use quadwave::Options;
use rayon::prelude::*;

use super::harness::tally;
use crate::outside::{output_of, shared};
use crate::recordings::{family, names, scorer};

/// The scores to keep, over the tuning kernels of a family, in percent: gaps predicted exactly,
/// stalls predicted exactly, and the error in cycles. The held-out kernels are only printed, so that
/// no change is chosen by them.
const SCORES: [(&str, [f64; 3]); 5] = [
    ("gfx11 compiled", [98.8, 97.5, 0.4]),
    ("gfx11 handwritten", [87.0, 70.6, 4.1]),
    ("gfx11 micro", [89.2, 79.9, 9.4]),
    ("gfx12 compiled", [95.4, 89.4, 1.4]),
    ("gfx12 handwritten", [86.3, 80.4, 2.3]),
];

pub(super) fn run() -> Result<()> {
    let (folder, names) = (tempfile::tempdir()?, names()?);
    let names = Vec::from_iter(names.iter().map(String::as_str));
    names.par_iter().try_for_each(|name| predict(name, folder.path()).context(name.to_string()))?;

    // Every fourth kernel of a family is held out.
    let mut seen = BTreeMap::<_, usize>::new();
    let (held_out, tuning): (Vec<&str>, Vec<&str>) = names.iter().partition(|name| {
        let count = seen.entry(family(name)).or_default();
        *count += 1;
        count.is_multiple_of(4)
    });
    let tuning = score(&tuning, folder.path())?;
    print!("tuning:\n{tuning}held out:\n{}", score(&held_out, folder.path())?);
    let holds = |(family, [exact, stalls, error]): (&str, [f64; 3])| {
        let line =
            tuning.lines().find(|line| line.starts_with(family)).context(family.to_owned())?;
        let now = Vec::from_iter(
            line.split_whitespace().filter_map(|word| word.strip_suffix('%')?.parse::<f64>().ok()),
        );
        ensure!(
            now.len() == 3 && now[0] >= exact && now[1] >= stalls && now[2] <= error,
            "{family} was {exact}, {stalls} and {error}"
        );
        Ok(())
    };
    tally("families keep their scores", SCORES.map(holds).into())
}

fn predict(name: &str, folder: &Path) -> Result<()> {
    let (kernel, path) = (shared("timing")?.join(name), folder.join(format!("{name}.json")));
    std::fs::create_dir_all(path.parent().context("no folder")?)?;
    std::fs::write(&path, output_of(scorer()?.arg("--task").arg(&kernel))?)?;
    let runs = quadwave::replay(kernel.join("code.s"), &path, &Options::default())?;
    let runs = Vec::from_iter(runs.into_iter().map(|waves| serde_json::json!({ "waves": waves })));
    std::fs::write(path, serde_json::json!({ "runs": runs }).to_string())?;
    // The scorer looks for the recordings beside the list of their names.
    Ok(std::os::unix::fs::symlink(kernel, folder.join(name))?)
}

fn score(names: &[&str], folder: &Path) -> Result<String> {
    let list = folder.join("list.txt");
    std::fs::write(&list, names.join("\n"))?;
    Ok(String::from_utf8(output_of(scorer()?.arg("--set").args([&list, folder]))?)?)
}
