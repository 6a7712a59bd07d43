//! Runs GLSL and SPIR-V through glslang and the installed RADV.

use std::process::Command;

use anyhow::{Result, ensure};
use quadwave::{Scenario, Verdict};
use rayon::prelude::*;

use super::harness::{expect, program, tally};
use crate::outside::project;

/// Their expected values were worked out from the source, and not recorded.
const SCENARIOS: [&str; 6] = ["webgl", "material", "shadertoy", "varyings", "images", "blocks"];

/// A shell command's arguments, its exit status, and words that it must print.
const COMMANDS: &[(&str, i32, &str)] = &[
    ("$Q check branch.frag", 1, "--guess 2"),
    ("$Q check flattened.frag --guess 1", 0, "pass"),
    ("$Q check flattened.frag", 1, "branches around derivatives stay"),
    ("$Q check rows.frag", 3, "inputs that were assumed"),
    ("$Q check rows.frag --size 8x2", 0, "pass"),
    ("$Q check rows.frag --size 32x32", 1, "race"),
    ("$Q check one-wave.comp", 1, "waves have 32 lanes"),
    ("$Q check scatter.comp", 3, "inputs that were assumed"),
    ("$Q check scatter.comp --uniform divisor=128", 1, "--uniform 'divisor=128'"),
    ("$Q check scatter.comp --uniform divisor=1", 0, "pass"),
    ("$Q run scatter.comp --uniform diviser=1", 2, "which has `divisor`, `values`"),
    ("$Q run wrong.frag", 2, "wrong.glsl:3:21: glslang: 'nothing' : undeclared identifier"),
    ("PATH=/nowhere $Q run branch.frag", 2, "glslang-tools"),
    ("VK_ICD_FILENAMES=/nowhere $Q run scatter.comp", 2, "mesa-vulkan-drivers"),
    ("$Q time scatter.comp", 0, "cycles"),
    ("$Q view scatter.comp --uniform divisor=1 -o $OUT/page.html", 0, ""),
    ("$Q trace varyings.frag --save-scenario $OUT/a.ron && $Q check $OUT/a.ron", 0, "pass"),
];

pub(super) fn run() -> Result<()> {
    let (program, folder) = (program()?, project().join("crates/xtask/material/sources"));
    // Through the library, the Vulkan host is this executable.
    let scenario = |name: &&str| {
        let file = folder.join(name).with_extension("ron");
        expect(&Scenario::open(file, &Default::default())?.check()?, Verdict::Pass)
    };
    let command = |&(line, status, words): &(&str, i32, &str)| {
        let (mut shell, out) = (Command::new("sh"), tempfile::tempdir()?);
        shell.args(["-c", line]).current_dir(&folder).env("Q", &program).env("OUT", out.path());
        let output = shell.output()?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        let is_right = output.status.code() == Some(status) && printed.contains(words);
        ensure!(is_right, "{line}: {}\n{printed}", output.status);
        Ok(())
    };
    let outcomes = SCENARIOS.par_iter().map(scenario).chain(COMMANDS.par_iter().map(command));
    tally("source shaders do what they should", outcomes.collect())
}
