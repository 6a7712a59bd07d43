//! Gives `verify` the right and the wrong code of each miscompile, and generated programs.

use std::path::Path;

use anyhow::{Context, Result};
use quadwave::{FuzzOptions, Options, ProgramKind, Scenario, Verdict, VerifyOptions};
use rayon::prelude::*;

use super::harness::{expect, tally};
use crate::outside::shared_entries;

pub(super) fn run() -> Result<()> {
    let cases = shared_entries("miscompiles", Path::is_dir)?;
    let outcomes =
        cases.par_iter().map(|case| judge(case).with_context(|| case.display().to_string()));
    tally(
        "miscompiles pass with good.s, and fail with bad.s in a scenario that replays",
        outcomes.collect(),
    )?;
    let kinds = [ProgramKind::Function, ProgramKind::Kernel];
    let outcomes =
        kinds.par_iter().map(|&kind| generate(kind).with_context(|| format!("{kind:?}")));
    tally("kinds of generated program compile, are well defined and pass", outcomes.collect())
}

/// Runs one batch, in which `llc` 22 has no fault.
fn generate(kind: ProgramKind) -> Result<()> {
    let (folder, mut options, mut campaign) =
        (tempfile::tempdir()?, Options::default(), FuzzOptions::default());
    options.llc = Some("llc-22".into());
    (campaign.programs, campaign.count, campaign.out) = (vec![kind], 25, folder.path().into());
    let summary = quadwave::fuzz(&options, &VerifyOptions::default(), &campaign, |_| {})?;
    anyhow::ensure!(summary.pass == campaign.count, "{summary:?}");
    Ok(())
}

fn judge(case: &Path) -> Result<()> {
    let stated: serde_json::Value =
        serde_json::from_slice(&std::fs::read(case.join("case.json"))?)?;
    let mut options = Options::default();
    options.target = Some(stated["target"].as_str().context("no target")?.parse()?);
    let verify = |listing| {
        let mut how = VerifyOptions::default();
        how.asm = Some(case.join(listing));
        quadwave::verify(case.join("shader.ll"), &options, &how)?
            .functions
            .pop()
            .context("no function")
    };
    expect(&verify("good.s")?.report, Verdict::Pass)?;
    let bad = verify("bad.s")?;
    expect(&bad.report, Verdict::Fail)?;
    let text = bad.counterexample.context("no counterexample")?;
    expect(&Scenario::parse(&text, &Options::default())?.check()?, Verdict::Fail)
        .context("the replay")
}
