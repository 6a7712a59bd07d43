//! Counts a run's results, and compares its misses with a real card's.

use std::collections::HashSet;
use std::fmt::Write;

use anyhow::Result;

use super::catalogue::Test;
use super::journal::{Journal, Record, Status};

/// `known` is one of Mesa's lists of failures, with a line `NAME,RESULT` for each test or subtest.
pub(super) fn describe(
    tests: &[Test],
    radeonsi: &Journal,
    llvmpipe: &Journal,
    known: Option<&str>,
) -> Result<String> {
    let records = Vec::from_iter(tests.iter().filter_map(|test| radeonsi.records.get(&test.name)));
    let with = |statuses: &[Status]| {
        Vec::from_iter(records.iter().copied().filter(|record| statuses.contains(&record.status)))
    };
    let baseline = |record: &Record| llvmpipe.status(&record.name);
    let is_counted = |record: &&Record| baseline(record) == Some(Status::Pass);
    let passes = with(&[Status::Pass]);
    let failures = with(&[Status::Fail, Status::Stopped, Status::Timeout]);
    let compared = passes.iter().filter(|record| baseline(record).is_some()).count();
    let hits = passes.iter().copied().filter(is_counted).count();
    let misses = Vec::from_iter(failures.iter().copied().filter(is_counted));
    let folders = HashSet::<_>::from_iter(tests.iter().map(Test::folder)).len();
    let seconds = |journal: &Journal| journal.records.values().map(|r| r.seconds).sum::<f64>();

    let mut text = format!("{} tests of {folders} folders\n", records.len());
    writeln!(text, "radeonsi skips {}", with(&[Status::Skip]).len())?;
    let with_waves = passes.iter().filter(|record| record.waves > 0).count();
    writeln!(text, "{} pass, {with_waves} of them with waves", passes.len())?;
    writeln!(text, "  llvmpipe ran {compared} of those, and passes {hits}")?;
    writeln!(text, "{} do not pass; llvmpipe passes {} of those", failures.len(), misses.len())?;
    // Passes that llvmpipe did not run can only raise the share.
    let bound = if compared < passes.len() { "at least " } else { "" };
    let counted = hits + misses.len();
    let share = 100.0 * hits as f64 / counted.max(1) as f64;
    writeln!(text, "of those that llvmpipe passes: {hits} of {counted}, {bound}{share:.2}%")?;
    writeln!(
        text,
        "CPU seconds: {:.0}, and {:.0} on llvmpipe",
        seconds(radeonsi),
        seconds(llvmpipe)
    )?;

    let listed = known.into_iter().flat_map(str::lines).filter_map(|line| line.rsplit_once(','));
    let listed = HashSet::<_>::from_iter(listed.map(|(name, _)| name));
    let is_listed = |record: &&&Record| listed.contains(&*record.name);
    if known.is_some() {
        let [passed, failed] = [&passes, &failures].map(|all| all.iter().filter(is_listed).count());
        writeln!(text, "of the real card's failures, {failed} fail here too and {passed} pass")?;
    }
    for miss in &misses {
        let note = if is_listed(&miss) { " (and on the real card)" } else { "" };
        writeln!(text, "{:?}: {}{note}", miss.status, miss.name)?;
    }
    Ok(text)
}
