//! Runs one pixel shader and one kernel from every form of file that LLVM's tools write.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use quadwave::{Options, Scenario, Verdict};
use rayon::prelude::*;

use super::harness::{expect, tally, targets};
use super::scenarios::{pixel_cases, with_shader};
use crate::outside::{output_of, project};

const PIXEL_SCENARIO: &str = r#"(
    shader: (file: "replaced"),
    launch: Wave(exec: 0xb, vgprs: {0: Words([3, 1, 2, 0])}),
    expect: [Exports(lanes: {0: [16.0], 1: [5.0], 3: [2.0]})],
)"#;

const KERNEL_SCENARIO: &str = r#"(
    shader: (file: "replaced"),
    resources: {"out": Buffer(size: 1024)},
    launch: Dispatch(groups: (2, 1, 1), group_size: (128, 1, 1), args: [Address("out"), Words([1000])]),
    expect: [Memory(buffer: "out", data: {0: Words([1127, 1126]), 508: Words([1000, 1127]), 1020: Words([1000])})],
)"#;

const SOURCES: [(&str, &str, &[&str]); 2] = [
    ("forms.ll", PIXEL_SCENARIO, &["amdgcn--", "amdgcn-mesa-mesa3d", "amdgcn-amd-amdpal"]),
    ("kernel.ll", KERNEL_SCENARIO, &["amdgcn--", "amdgcn-mesa-mesa3d", "amdgcn-amd-amdhsa"]),
];

pub(super) fn run() -> Result<()> {
    let mut builds = Vec::new();
    for (source, scenario, triples) in SOURCES {
        builds.extend(
            triples.iter().flat_map(|&triple| {
                targets().map(move |target| (source, scenario, triple, target))
            }),
        );
    }
    let outcomes = builds.into_par_iter().map(|(source, scenario, triple, target)| {
        check_forms(source, scenario, triple, target)
            .with_context(|| format!("{source} {triple} {target:?}"))
    });
    tally("builds run from IR, assembly, objects and disassembly", outcomes.collect())
}

pub(super) fn run_radv() -> Result<()> {
    let assembled = pixel_cases()?
        .into_iter()
        .map(|case| assembles_like_llvm(&case).with_context(|| case.display().to_string()));
    tally("RADV listings assemble to llvm-mc's bytes", assembled.collect())
}

fn check_forms(
    source: &str,
    scenario: &str,
    triple: &str,
    (chip, lanes): (&str, u32),
) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    let flags = [
        format!("-mtriple={triple}"),
        format!("-mcpu={chip}"),
        format!("-mattr=+wavefrontsize{lanes}"),
    ];
    let ir = std::fs::read_to_string(project().join("crates/xtask/material").join(source))?;
    std::fs::write(
        path("a.ll"),
        format!("; RUN: llc {} < %s | FileCheck %s\n{ir}", flags.join(" ")),
    )?;
    let mut forms = vec![path("a.ll")];
    for (kind, name) in [("asm", "a.s"), ("obj", "a.o")] {
        output_of(
            Command::new("llc-22")
                .args(&flags)
                .arg(path("a.ll"))
                .args(["-filetype", kind, "-o"])
                .arg(path(name)),
        )?;
        forms.push(path(name));
    }
    let check = |form: &PathBuf| {
        let mut options = with_shader(form.clone());
        options.llc = Some("llc-22".into());
        let scenario = Scenario::parse(scenario, &options)?;
        ensure!(scenario.target().to_string() == chip, "it is read as {}", scenario.target());
        // Only HSA and PAL state the wave size, and code need not show it.
        if scenario.wave_size() != lanes {
            ensure!(!triple.contains("-amd-"), "it is read as wave{}", scenario.wave_size());
            options.wave_size = Some(lanes);
        }
        Ok(options)
    };
    for form in &forms {
        let checked = || expect(&Scenario::parse(scenario, &check(form)?)?.check()?, Verdict::Pass);
        checked().with_context(|| form.extension().unwrap_or_default().display().to_string())?;
    }
    if triple == "amdgcn--" && source == "kernel.ll" {
        same_as_objdump(&path("a.o"), chip, lanes)
    } else {
        Ok(())
    }
}

fn same_as_objdump(object: &Path, chip: &str, lanes: u32) -> Result<()> {
    let listing = object.with_extension("txt");
    let features = format!("--mattr=+wavefrontsize{lanes}");
    std::fs::write(
        &listing,
        output_of(Command::new("llvm-objdump-22").args(["-d", &features]).arg(object))?,
    )?;
    let mut options = Options::default();
    options.wave_size = Some(lanes);
    let [direct, dumped] = [object, &listing].map(|file| quadwave::disassemble(file, &options));
    let direct = direct?;
    ensure!(
        !direct.is_empty() && dumped?.starts_with(&direct),
        "llvm-objdump's listing for {chip} has other instructions"
    );
    Ok(())
}

fn assembles_like_llvm(case: &Path) -> Result<()> {
    let (scenario, listing) =
        (Scenario::open(case, &Options::default())?, case.with_extension("s"));
    let folder = tempfile::tempdir()?;
    let (object, code) = (folder.path().join("a.o"), folder.path().join("a.bin"));
    let flags = [
        format!("-mcpu={}", scenario.target()),
        format!("-mattr=+wavefrontsize{}", scenario.wave_size()),
    ];
    output_of(
        Command::new("llvm-mc-22")
            .args(["-triple=amdgcn", "-filetype=obj"])
            .args(flags)
            .arg(&listing)
            .arg("-o")
            .arg(&object),
    )?;
    output_of(
        Command::new("llvm-objcopy-22")
            .args(["-O", "binary", "-j", ".text"])
            .args([&object, &code]),
    )?;
    // A listing's encodings keep bits that its text loses, so `llvm-mc` is compared on the text.
    let (text, mut options) = (folder.path().join("text.s"), Options::default());
    let lines = std::fs::read_to_string(&listing)?;
    let lines = lines.lines().map(|line| line.split_once(';').map_or(line, |parts| parts.0));
    std::fs::write(&text, Vec::from_iter(lines).join("\n"))?;
    options.target = Some(scenario.target());
    ensure!(quadwave::assemble(&text, &options)? == std::fs::read(code)?, "the bytes differ");
    let uploaded = std::fs::read(case.with_extension("bin"))?;
    ensure!(
        uploaded.starts_with(&quadwave::assemble(&listing, &Options::default())?),
        "the bytes differ from those that RADV uploaded"
    );
    Ok(())
}
