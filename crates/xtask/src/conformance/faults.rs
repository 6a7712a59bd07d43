//! Runs the inputs that once got a wrong verdict, with their own runner.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::program;
use crate::outside::shared;

pub(super) fn run() -> Result<()> {
    let mut runner = Command::new(shared("faults/run")?);
    // The runner prints each wrong row and the count. It also fails if the topic has no rows.
    let status =
        runner.arg(program()?).arg("verdicts").status().context("cannot run faults/run")?;
    ensure!(status.success(), "not all rows of the topic `verdicts` are right");
    Ok(())
}
