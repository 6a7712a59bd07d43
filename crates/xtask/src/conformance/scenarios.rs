//! Checks the pixel cases, the miscompiles' witnesses and the kernels.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use quadwave::{Options, Scenario, Verdict};

use super::harness::{expect, tally};
use crate::outside::shared_entries;

pub(super) const BUILDS: [&str; 5] =
    ["gfx900-w64", "gfx1030-w32", "gfx1030-w64", "gfx1100-w32", "gfx1100-w64"];

/// The scenario of each build of each pixel case.
pub(super) fn pixel_cases() -> Result<Vec<PathBuf>> {
    let cases = shared_entries("pixel-cases", Path::is_dir)?;
    Ok(cases
        .iter()
        .flat_map(|case| BUILDS.map(|build| case.join(format!("{build}.ron"))))
        .collect())
}

pub(super) fn with_shader(shader: PathBuf) -> Options {
    let mut options = Options::default();
    options.shader = Some(shader);
    options
}

fn check(file: &Path, options: &Options, wanted: Verdict) -> Result<()> {
    let checked = || expect(&Scenario::open(file, options)?.check()?, wanted);
    checked().with_context(|| options.shader.as_deref().unwrap_or(file).display().to_string())
}

pub(super) fn run() -> Result<()> {
    let builds = pixel_cases()?;
    let forms = builds.iter().flat_map(|file| {
        ["bin", "s"].map(|form| check(file, &with_shader(file.with_extension(form)), Verdict::Pass))
    });
    let witnesses = shared_entries("miscompiles", |case| case.join("witness.ron").exists())?;
    let witnessed = witnesses.iter().map(|case| {
        let (witness, mut bad) = (case.join("witness.ron"), with_shader(case.join("bad.s")));
        bad.no_sanitize = true;
        check(&witness, &with_shader(case.join("good.s")), Verdict::Pass)?;
        check(&witness, &bad, Verdict::Fail)
    });
    let kernels = shared_entries("kernels", |path| {
        path.extension().is_some_and(|extension| extension == "ron")
    })?;
    let listings = shared_entries("miscompiles", Path::is_dir)?
        .into_iter()
        .flat_map(|case| ["good.s", "bad.s"].map(|name| case.join(name)));
    let listings = listings.chain(builds.iter().map(|build| build.with_extension("s")));
    [
        tally("pixel-case builds pass, from .bin and from .s", forms.collect()),
        tally(
            "builds give the same bytes on one thread and on two",
            builds.iter().map(|build| same_on_two_threads(build)).collect(),
        ),
        tally("witnesses pass with good.s and fail with bad.s", witnessed.collect()),
        tally(
            "kernels pass",
            kernels
                .iter()
                .map(|kernel| check(kernel, &Options::default(), Verdict::Pass))
                .collect(),
        ),
        tally(
            "listings trace as bare shaders",
            listings
                .map(|listing| traces_bare(&listing).with_context(|| listing.display().to_string()))
                .collect(),
        ),
    ]
    .into_iter()
    .collect()
}

fn same_on_two_threads(file: &Path) -> Result<()> {
    let bytes = |threads| -> Result<_> {
        let mut options = Options::default();
        options.threads = NonZeroUsize::new(threads);
        let run = Scenario::open(file, &options)?.run()?;
        let picture = run.picture(0).context("no picture")?;
        let (width, height) = picture.size();
        let pixels =
            (0..width * height).map(|at| picture.pixel(at % width, at / width).map(f32::to_bits));
        Ok((pixels.collect::<Vec<_>>(), run.buffer("storage")))
    };
    ensure!(bytes(1)? == bytes(2)?, "{} differs", file.display());
    Ok(())
}

fn traces_bare(file: &Path) -> Result<()> {
    let trace = Scenario::open(file, &Options::default())?.trace(&Default::default())?;
    ensure!(
        trace.to_string().lines().all(|line| line.chars().count() <= 120),
        "a line is too wide"
    );
    expect(trace.report(), Verdict::Pass)
}
