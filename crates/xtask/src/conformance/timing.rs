//! Scores the cycle model on the recorded kernels, with the recordings' own scorer.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use quadwave::Options;
use rayon::prelude::*;

use super::harness::tally;
use crate::outside::{output_of, shared};

/// The scores to keep, over all kernels of a family, in percent: gaps predicted exactly, stalls
/// predicted exactly, and the error in cycles. A change may only improve them.
const SCORES: [(&str, [f64; 3]); 5] = [
    ("gfx11 compiled", [99.1, 98.1, 0.4]),
    ("gfx11 handwritten", [83.5, 34.4, 5.5]),
    ("gfx11 micro", [85.8, 71.7, 8.3]),
    ("gfx12 compiled", [96.4, 91.6, 1.0]),
    ("gfx12 handwritten", [88.4, 71.4, 13.7]),
];

pub(super) fn run() -> Result<()> {
    let (folder, listed) =
        (tempfile::tempdir()?, std::fs::read_to_string(shared("timing/shown.txt")?)?);
    let mut names = Vec::from_iter(listed.split_whitespace());
    names.sort();
    names.par_iter().try_for_each(|name| predict(name, folder.path()).context(name.to_string()))?;

    // Every fourth kernel of a family is held out: the model is not tuned on it.
    let mut seen = BTreeMap::<_, usize>::new();
    let (held_out, tuning): (Vec<&str>, Vec<&str>) = names.iter().partition(|name| {
        let count = seen.entry(family(name)).or_default();
        *count += 1;
        count.is_multiple_of(4)
    });
    println!(
        "tuning:\n{}held out:\n{}",
        score(&tuning, folder.path())?,
        score(&held_out, folder.path())?
    );
    let all = score(&names, folder.path())?;
    print!("all:\n{all}");
    let holds = |(family, [exact, stalls, error]): (&str, [f64; 3])| {
        let line = all.lines().find(|line| line.starts_with(family)).context(family.to_owned())?;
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

/// A kernel's family, as the scorer groups kernels: its generation, whether it is a microbenchmark,
/// and whether it is compiled.
fn family(name: &str) -> (&str, bool, bool) {
    let is_compiled = ["/tg_E", "/tg_r_", "/radv_"].iter().any(|part| name.contains(part));
    (&name[..5], name.contains("/mb_"), is_compiled)
}

fn scorer() -> Result<Command> {
    let mut command = Command::new("python3");
    command.args(["-B", "-S"]).arg(shared("timing/score.py")?);
    Ok(command)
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
