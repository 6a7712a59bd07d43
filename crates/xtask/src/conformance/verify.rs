//! Gives `verify` the right and the wrong code of each miscompile.

use std::path::Path;

use anyhow::{Context, Result};
use quadwave::{Options, Scenario, Verdict, VerifyOptions};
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
    )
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
