//! What the suites share: the command and chips under test, and the judging of their cases.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use quadwave::{Report, Verdict};
use quadwave_isa::Chip;

use crate::outside::built_program;

/// The path that `--program` gave.
pub(super) static GIVEN_PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// The command under test.
pub(super) fn program() -> Result<PathBuf> {
    GIVEN_PROGRAM.get().cloned().map_or_else(|| built_program("dev"), Ok)
}

/// Each chip's name with each of its wave sizes.
pub(super) fn targets() -> impl Iterator<Item = (&'static str, u32)> {
    Chip::ALL.iter().flat_map(|chip| {
        let sizes = chip.has_wave32.then_some(32).into_iter().chain([64]);
        sizes.map(|lanes| (chip.name, lanes))
    })
}

/// Prints how many cases passed, and fails unless all did.
pub(super) fn tally(what: &str, outcomes: Vec<Result<()>>) -> Result<()> {
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    println!("{} of {} {what}", outcomes.len() - failures.len(), outcomes.len());
    failures.iter().take(30).for_each(|failure| println!("  {failure:#}"));
    ensure!(failures.is_empty() && !outcomes.is_empty(), "not all {what}");
    Ok(())
}

/// Fails with the report unless the verdict is the wanted one. A pass must have no warning.
pub(super) fn expect(report: &Report, wanted: Verdict) -> Result<()> {
    ensure!(report.verdict() == wanted, "expected {wanted}, but got {report}");
    let is_quiet = wanted != Verdict::Pass || report.findings().is_empty();
    ensure!(is_quiet, "a warning on right code: {report}");
    Ok(())
}
