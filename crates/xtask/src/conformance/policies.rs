//! Judges the mask policies on the outside shaders.

use std::path::Path;

use anyhow::{Context, Result};
use quadwave::{Options, Policy, Verdict, VerifyOptions};
use rayon::prelude::*;

use super::harness::{expect, tally};
use crate::outside::shared_entries;

pub(super) fn run() -> Result<()> {
    let rules = shared_entries("mask-rules", |path| {
        path.extension().is_some_and(|extension| extension == "ll")
    })?;
    let needs_its_rule = |shader: &Path| {
        let rule = shader.file_stem().context("no name")?.to_string_lossy();
        judge(shader, Policy::all(), Verdict::Pass)?;
        judge(shader, vec!["amd".parse::<Policy>()?.without(&rule)?], Verdict::Fail)
    };
    tally(
        "shaders pass under every policy, and fail without their rule",
        rules.par_iter().map(|shader| needs_its_rule(shader)).collect(),
    )?;
    let cases = shared_entries("miscompiles", Path::is_dir)?;
    tally(
        "miscompiled shaders pass under every policy",
        cases
            .par_iter()
            .map(|case| judge(&case.join("shader.ll"), Policy::all(), Verdict::Pass))
            .collect(),
    )
}

fn judge(shader: &Path, policies: Vec<Policy>, wanted: Verdict) -> Result<()> {
    let mut how = VerifyOptions::default();
    how.policies = policies;
    let functions = quadwave::verify(shader, &Options::default(), &how)?.functions;
    anyhow::ensure!(functions.len() >= how.policies.len(), "a policy gave no verdict");
    functions
        .iter()
        .try_for_each(|function| expect(&function.report, wanted))
        .context(shader.display().to_string())
}
