//! Compiles C functions for the GPU and for the CPU, and compares their words.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use quadwave::{Options, Scenario, Verdict};
use rayon::prelude::*;

use super::harness::{expect, tally, targets};
use crate::outside::{output_of, project};

const ITEMS: usize = 512;

/// Each work-item has room for this many 64-bit results.
const RESULTS: usize = 32;

/// Edge cases first, then scrambled words of every length.
fn inputs() -> Vec<u8> {
    #[rustfmt::skip]
    let edges: [u64; 12] = [
        0, 1, u64::MAX, 1 << 63, u64::MAX >> 1, 1 << 31, 0xffff_ffff, 0x7ff0_0000_7f80_0000,
        0x000f_ffff_007f_ffff, 0x3ff0_0000_3f80_3c00, 0x8000_0000_0000_8080, 0x7fef_ffff_7f7f_7bff,
    ];
    let scrambled = |index: u64| {
        (index
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(23)
            .wrapping_mul(0xd134_2543_de82_ef95))
            >> (index % 5 * 13)
    };
    let pairs = edges.into_iter().flat_map(|a| edges.map(|b| [a, b])).flatten();
    let words =
        (1..=2 * ITEMS as u64 / 64).map(scrambled).chain(pairs).chain((100..).map(scrambled));
    words.take(2 * ITEMS).flat_map(u64::to_le_bytes).collect()
}

fn clang() -> Command {
    let mut clang = Command::new("clang-22");
    clang.args(["-ffp-contract=off", "-fno-math-errno", &format!("-DITEMS={ITEMS}")]);
    clang.arg(project().join("crates/xtask/material/functions.c"));
    clang
}

pub(super) fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (input, native) = (folder.path().join("in.bin"), folder.path().join("native"));
    std::fs::write(&input, inputs())?;
    output_of(clang().args(["-O1", "-fuse-ld=lld", "-lm", "-o"]).arg(&native))?;
    let expected = output_of(Command::new(native).stdin(std::fs::File::open(input)?))?;
    let builds: Vec<_> =
        targets().flat_map(|target| ["-O0", "-O2", "-O3"].map(|level| (target, level))).collect();
    let outcomes = builds.into_par_iter().map(|(target, level)| {
        compare(folder.path(), target, level, &expected)
            .with_context(|| format!("{target:?} {level}"))
    });
    tally("builds of the C functions match the CPU", outcomes.collect())
}

fn compare(folder: &Path, (chip, lanes): (&str, u32), level: &str, expected: &[u8]) -> Result<()> {
    let name = format!("{chip}-{lanes}{level}");
    // Each optimisation level uses a different file format.
    let (form, extension) = match level {
        "-O0" => (&["-c"][..], "o"),
        "-O2" => (&["-S"][..], "s"),
        _ => (&[][..], "hsaco"),
    };
    let mut clang = clang();
    clang
        .args(["--target=amdgcn-amd-amdhsa", "-nogpulib", level, &format!("-mcpu={chip}")])
        .args(form);
    clang.args((lanes == 64).then_some("-mwavefrontsize64"));
    output_of(clang.arg("-o").arg(folder.join(format!("{name}.{extension}"))))?;
    let (groups, file) = (ITEMS / 64, folder.join(format!("{name}.ron")));
    let scenario = format!(
        r#"(shader: (file: "{name}.{extension}"),
            resources: {{"in": Buffer(data: {{0: File("in.bin")}}), "out": Buffer(size: {})}},
            launch: Dispatch(groups: ({groups}, 1, 1), group_size: (64, 1, 1), args: [Address("in"), Address("out")]))"#,
        expected.len()
    );
    std::fs::write(&file, scenario)?;
    let scenario = Scenario::open(file, &Options::default())?;
    expect(&scenario.check()?, Verdict::Pass)?;
    let actual = scenario.run()?.buffer("out").context("no result")?;
    ensure!(!expected.is_empty() && actual.len() == expected.len(), "results are missing");
    let mut words = actual.chunks(8).zip(expected.chunks(8));
    match words.position(|(actual, expected)| actual != expected) {
        Some(at) => bail!("result {} of work-item {} differs", at % RESULTS, at / RESULTS),
        None => Ok(()),
    }
}
