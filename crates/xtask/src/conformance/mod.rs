//! Runs the outside material and prints counts.

mod browser;
mod c_functions;
mod encodings;
mod manual;
mod policies;
mod sanitizer;
mod scenarios;
mod shader_files;
mod timing;
mod vectors;
mod verify;
mod viewer;

use std::time::Instant;

use anyhow::{Result, ensure};

/// Prints its counts, and fails if they miss its pass mark.
type Suite = fn() -> Result<()>;

const SUITES: &[(&str, Suite)] = &[
    ("tables", || crate::tables::run(true)),
    ("coverage", || crate::coverage::run(true)),
    ("encodings", encodings::run),
    ("vectors", vectors::run),
    ("shader-files", shader_files::run),
    ("scenarios", scenarios::run),
    ("sanitizer", sanitizer::run),
    ("verify", verify::run),
    ("policies", policies::run),
    ("timing", timing::run),
    ("c-functions", c_functions::run),
    ("viewer", viewer::run),
    ("manual", manual::run),
];

/// Prints how many cases passed, and fails unless all did.
fn tally(what: &str, outcomes: Vec<Result<()>>) -> Result<()> {
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    println!("{} of {} {what}", outcomes.len() - failures.len(), outcomes.len());
    failures.iter().take(30).for_each(|failure| println!("  {failure:#}"));
    ensure!(failures.is_empty() && !outcomes.is_empty(), "not all {what}");
    Ok(())
}

/// Fails with the report unless the verdict is the wanted one.
fn expect(report: &quadwave::Report, wanted: quadwave::Verdict) -> Result<()> {
    ensure!(report.verdict() == wanted, "expected {wanted}, but got {report}");
    Ok(())
}

pub(crate) fn run(chosen: &[String]) -> Result<()> {
    let names: Vec<_> = SUITES.iter().map(|&(name, _)| name).collect();
    for name in chosen {
        ensure!(names.contains(&name.as_str()), "no suite `{name}`; try {}", names.join(", "));
    }
    let mut failed = Vec::new();
    for &(name, suite) in SUITES {
        if !chosen.is_empty() && !chosen.iter().any(|wanted| wanted == name) {
            continue;
        }
        println!("== {name}");
        let start = Instant::now();
        match suite() {
            Ok(()) => println!("ok in {:.1} s", start.elapsed().as_secs_f64()),
            Err(error) => {
                println!("FAILED: {error:#}");
                failed.push(name);
            }
        }
    }
    ensure!(failed.is_empty(), "failed suites: {}", failed.join(", "));
    Ok(())
}
