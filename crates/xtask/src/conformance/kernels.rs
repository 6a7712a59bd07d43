//! Compiles everyday OpenCL and HIP kernels, each of which `verify` must pass.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use quadwave::{Options, Verdict, VerifyOptions};
use rayon::prelude::*;

use super::harness::{expect, tally};
use crate::outside::{output_of, project, shared};

pub(super) fn run_opencl() -> Result<()> {
    let flags = ["-cl-std=CL2.0", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100"];
    run(&shared("faults/unjudged/kernels.cl")?, &flags, "gfx1100")
}

pub(super) fn run_hip() -> Result<()> {
    let flags = ["--cuda-device-only", "-nogpuinc", "--offload-arch=gfx1200"];
    run(&project().join("crates/xtask/material/kernels.hip"), &flags, "gfx1200")
}

fn run(source: &Path, flags: &[&str], chip: &str) -> Result<()> {
    let mut outcomes = Vec::new();
    for level in ["-O0", "-O2"] {
        let mut clang = Command::new("clang-22");
        clang.args(flags).args([level, "-nogpulib", "-S", "-emit-llvm", "-o", "-"]).arg(source);
        let ir = String::from_utf8(output_of(&mut clang)?)?;
        let file = tempfile::Builder::new().suffix(".ll").tempfile()?;
        std::fs::write(&file, &ir)?;
        let kernels = Vec::from_iter(ir.lines().filter_map(kernel_name));
        outcomes.par_extend(kernels.into_par_iter().map(|name| {
            judge(file.path(), name, chip, level).with_context(|| format!("@{name} {level}"))
        }));
    }
    tally("builds of kernels pass", outcomes)
}

/// The kernel that a line of IR begins, if any.
fn kernel_name(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("amdgpu_kernel void @")?;
    rest.split('(').next()
}

fn judge(file: &Path, name: &str, chip: &str, level: &str) -> Result<()> {
    let (mut options, mut how) = (Options::default(), VerifyOptions::default());
    (options.target, options.llc) = (Some(chip.parse()?), Some("llc-22".into()));
    (how.function, how.llc_flags) = (Some(name.into()), vec![level.into()]);
    let verified = quadwave::verify(file, &options, &how)?.functions.pop().context("no verdict")?;
    expect(&verified.report, Verdict::Pass)?;
    let is_vacuous = verified.report.caveats().iter().any(|note| note.kind() == "no-result");
    ensure!(!is_vacuous, "no result was compared");
    Ok(())
}
