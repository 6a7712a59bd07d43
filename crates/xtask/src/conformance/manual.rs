//! Runs each `$ command` of the manual's `console` blocks, and looks for the output that they show.
//! A line `...` stands for any lines. The commands of a page share a folder that holds `shaders`.
//! `tests/command/manual.rs` checks the links, and the commands that are not run.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::harness::{program, tally};
use crate::outside::project;

pub(super) fn run() -> Result<()> {
    let program = program()?;
    let mut pages = vec![project().join("README.md")];
    for entry in std::fs::read_dir(project().join("docs"))? {
        pages.extend(
            Some(entry?.path())
                .filter(|path| path.extension().is_some_and(|extension| extension == "md")),
        );
    }
    let outcomes =
        pages.par_iter().map(|page| follow(page, &program)).collect::<Result<Vec<_>>>()?;
    tally("commands do what the manual shows", outcomes.into_iter().flatten().collect())
}

fn follow(page: &Path, program: &Path) -> Result<Vec<Result<()>>> {
    let (text, folder) = (std::fs::read_to_string(page)?, tempfile::tempdir()?);
    symlink(project().join("shaders"), folder.path().join("shaders"))?;
    symlink(program, folder.path().join("quadwave"))?;
    let path = format!("{}:{}", folder.path().display(), std::env::var("PATH")?);
    let run = |example: &str| {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-c", command]).current_dir(&folder).env("PATH", &path).output()?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        // Only a command whose output is shown may report a failure.
        let is_allowed =
            output.status.success() || output.status.code() == Some(1) && !shown.trim().is_empty();
        ensure!(is_allowed, "{command}: {}\n{printed}", output.status);
        shown
            .split("...\n")
            .map(|part| part.trim_end_matches("...").trim_end())
            .try_fold(&printed[..], |rest, part| {
                Ok(rest
                    .split_once(part)
                    .with_context(|| format!("{command} does not print\n{part}\nbut\n{rest}"))?
                    .1)
            })
            .map(drop)
    };
    let blocks = text.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
    Ok(blocks
        .flat_map(|block| block.split("\n$ ").skip(1))
        .map(|example| run(example).context(page.display().to_string()))
        .collect())
}
