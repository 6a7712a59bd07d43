//! Runs the outside material and prints counts.

mod c_functions;
mod encodings;
mod scenarios;
mod shader_files;
mod vectors;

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
    ("c-functions", c_functions::run),
];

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
