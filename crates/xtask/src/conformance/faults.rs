//! Runs the inputs that once got a wrong verdict, with their own runner.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::harness::program;
use crate::outside::shared;

/// The start of a row of `cases.tsv` that expects the wrong output. `CORRECTION` has its pattern
/// and the right one, and `docs/errata.md` has the evidence.
const CORRECTED_ROW: &str = "verdicts\tlistings/radv-constant-data\ttrace mesa25-navi31.txt";
const CORRECTION: (&str, &str) = (r"\(0\.1, ", r"\(0\.11, ");

pub(super) fn run() -> Result<()> {
    let (cases, folder) = (shared("faults")?, tempfile::tempdir()?);
    for entry in std::fs::read_dir(&cases)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            std::os::unix::fs::symlink(entry.path(), folder.path().join(entry.file_name()))?;
        }
    }
    let mut table = String::new();
    for row in std::fs::read_to_string(cases.join("cases.tsv"))?.split_inclusive('\n') {
        let (wrong, right) = CORRECTION;
        if row.starts_with(CORRECTED_ROW) && row.contains(wrong) {
            println!(
                "expecting /{right}/ for /{wrong}/, as docs/errata.md explains, in: {}",
                row.trim_end()
            );
            table += &row.replace(wrong, right);
        } else {
            table += row;
        }
    }
    std::fs::write(folder.path().join("cases.tsv"), table)?;
    // The runner prints each wrong row and the count. It also fails if there are no rows.
    let mut runner = Command::new(cases.join("run"));
    runner.arg(program()?).args(["verdicts", "verify"]).arg("--cases").arg(folder.path());
    let status = runner.status().context("cannot run faults/run")?;
    ensure!(status.success(), "not all rows of the topics `verdicts` and `verify` are right");
    Ok(())
}
