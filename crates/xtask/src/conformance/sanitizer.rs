//! Tests the sanitizer on real miscompiles, and on listings with one line deleted.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use quadwave::{Options, Report, Scenario, Verdict};

use super::harness::{expect, tally};
use super::scenarios::{pixel_cases, with_shader};
use crate::outside::shared;

const PASS_MARK: f64 = 0.95;

/// Each case, the kind of finding that its `bad.s` must give, and an instruction that it must blame.
const MISCOMPILES: [(&str, &str, &str); 6] = [
    ("dual-source-without-wqm", "inactive-lane-read", "v_cndmask"),
    ("store-in-wqm", "helper-side-effect", "buffer_store"),
    ("copy-moved-past-exec", "inactive-lane-read", "v_mul_f32"),
    ("readfirstlane-helper-garbage", "inactive-lane-read", "v_readfirstlane"),
    ("readfirstlane-exec0-load", "empty-exec", "v_readfirstlane"),
    ("msaa-load-wrong-counter", "missing-wait", "image_msaa_load"),
];

pub(super) fn run() -> Result<()> {
    let named =
        MISCOMPILES.map(|(case, kind, blamed)| names_the_cause(case, kind, blamed).context(case));
    let named = tally("miscompiles give a finding that names the cause", named.into());
    let (mut caught, mut missed, mut quiet) = (0, Vec::new(), Vec::new());
    for case in pixel_cases()? {
        let listing = case.with_extension("s");
        let report = Scenario::open(&case, &with_shader(listing.clone()))?.check()?;
        quiet.push(expect(&report, Verdict::Pass).with_context(|| listing.display().to_string()));
        if !["gfx900-w64.ron", "gfx1100-w32.ron"].iter().any(|build| case.ends_with(build)) {
            continue;
        }
        let text = std::fs::read_to_string(&listing)?;
        for (number, line) in text.lines().enumerate() {
            let is_wait = line.contains("s_waitcnt") && line.contains("cnt(0)");
            if !(is_wait || line.contains("s_wqm_b") && line.contains(" exec")) {
                continue;
            }
            let report = check_without(&case, &text, number)?;
            // Every wait is assumed to be needed. A redundant one can only lower the score.
            match report.findings().iter().any(|finding| finding.kind() != "hazard") {
                true => caught += 1,
                false if is_wait || report.verdict() != Verdict::Pass => {
                    missed.push(format!("{}:{}", listing.display(), number + 1))
                }
                false => {}
            }
        }
    }
    let all = caught + missed.len();
    let quiet = tally("pixel cases give no finding, not even a hazard warning", quiet);
    println!("{caught} of {all} deletions that matter give a finding");
    missed.iter().for_each(|place| println!("  missed: {place}"));
    ensure!(caught > 0 && caught as f64 >= PASS_MARK * all as f64, "too many deletions are missed");
    named.and(quiet)
}

fn check_without(case: &Path, listing: &str, deleted: usize) -> Result<Report> {
    let file = tempfile::Builder::new().suffix(".s").tempfile()?;
    let kept: Vec<_> =
        listing.lines().enumerate().filter(|line| line.0 != deleted).map(|line| line.1).collect();
    std::fs::write(&file, kept.join("\n"))?;
    Ok(Scenario::open(case, &with_shader(file.path().into()))?.check()?)
}

fn names_the_cause(case: &str, kind: &str, blamed: &str) -> Result<()> {
    let folder = shared(&format!("miscompiles/{case}"))?;
    let check = |listing: &str| match folder.join("witness.ron") {
        witness if witness.exists() => {
            Scenario::open(witness, &with_shader(folder.join(listing)))?.check()
        }
        _ => Scenario::open(folder.join(listing), &Options::default())?.check(),
    };
    expect(&check("good.s")?, Verdict::Pass)?;
    let report = check("bad.s")?;
    let finding = report.findings().iter().find(|finding| finding.kind() == kind);
    let story = serde_json::to_string(finding.with_context(|| format!("no {kind} in {report}"))?)?;
    ensure!(story.contains(blamed), "it does not blame {blamed}: {report}");
    Ok(())
}
