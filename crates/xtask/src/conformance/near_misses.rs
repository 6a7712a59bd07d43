//! Holds functions to the code of twins that differ from them only on rare inputs.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use quadwave::{Options, Verdict, VerifyOptions};

use super::harness::{expect, tally};
use crate::outside::output_of;

const PAIRS: &str = include_str!("../../material/near-misses.txt");
const CHIP: &str = "gfx1100";

pub(super) fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [right, wrong] = ["right.ll", "wrong.ll"].map(|name| folder.path().join(name));
    std::fs::write(&right, choose(|right, _| right)?)?;
    std::fs::write(&wrong, choose(|_, wrong| wrong)?)?;
    tally("functions pass with their own code", judge(&right, &right, Verdict::Pass)?)?;
    tally("functions fail with their twin's code", judge(&right, &wrong, Verdict::Fail)?)
}

/// The IR with one side of each `{{right|wrong}}`.
fn choose(side: for<'a> fn(&'a str, &'a str) -> &'a str) -> Result<String> {
    let mut parts = PAIRS.split("{{");
    let mut ir = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (choice, rest) = part.split_once("}}").context("a choice does not end")?;
        let (right, wrong) = choice.split_once('|').context("a choice has one side")?;
        ir.extend([side(right, wrong), rest]);
    }
    Ok(ir)
}

/// Verifies each function of `ir` against the code that `llc` makes of `compiled`.
fn judge(ir: &Path, compiled: &Path, wanted: Verdict) -> Result<Vec<Result<()>>> {
    let mut llc = Command::new("llc-22");
    output_of(llc.args(["-mtriple=amdgcn-amd-amdhsa", "-mcpu", CHIP]).arg(compiled))?;
    let (mut options, mut how) = (Options::default(), VerifyOptions::default());
    (options.target, how.asm) = (Some(CHIP.parse()?), Some(compiled.with_extension("s")));
    let functions = quadwave::verify(ir, &options, &how)?.functions;
    Ok(Vec::from_iter(functions.iter().map(|verified| {
        expect(&verified.report, wanted).with_context(|| format!("@{}", verified.function))
    })))
}
