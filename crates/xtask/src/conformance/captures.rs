//! Captures vkcube and the pixel cases as the suite `exec` runs them, and replays the captures.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use quadwave::{Options, Scenario, Verdict};
use tempfile::TempDir;

use super::harness::expect;
use crate::outside::{output_of, shared};

/// A pixel case's last argument ends in its name.
const WRAPPER: &str = r#"#!/bin/sh
here=${0%/*}
shift
for last; do :; done
case "$*" in
*/vkcase\ *) set -- --capture "$here/${last##*/}.qwc" "$@" ;;
*/vkcube\ *) set -- --capture "$here/vkcube.qwc" "$@" ;;
esac
exec "$here/quadwave" exec "$@"
"#;

/// The most bytes in a capture of vkcube's three frames.
const VKCUBE_BYTES: u64 = 2_000_000;

/// A folder of captures, with the script that makes them.
pub(super) struct Captures(TempDir);

impl Captures {
    pub(super) fn new(program: &Path) -> Result<Self> {
        let captures = Self(tempfile::tempdir()?);
        symlink(program, captures.0.path().join("quadwave"))?;
        // A child writes the script. Had this process opened it while another thread forks, running
        // it could fail with ETXTBSY.
        let write = r#"printf %s "$1" > "$2" && chmod +x "$2""#;
        output_of(Command::new("sh").args(["-c", write, "sh", WRAPPER]).arg(captures.wrapper()))?;
        Ok(captures)
    }

    /// Stands in for `quadwave`, as the driver suite's script calls it.
    pub(super) fn wrapper(&self) -> PathBuf {
        self.0.path().join("capturing")
    }

    /// Replays each capture, and returns how many there are.
    pub(super) fn replay(&self) -> Result<usize> {
        let mut count = 0;
        for entry in fs::read_dir(&self.0)? {
            let file = entry?.path();
            if let Some(name) =
                file.file_name().and_then(|name| name.to_str()?.strip_suffix(".qwc"))
            {
                replay(&file, name).with_context(|| format!("the capture of {name}"))?;
                count += 1;
            }
        }
        Ok(count)
    }
}

fn replay(file: &Path, name: &str) -> Result<()> {
    let mut options = Options::default();
    options.no_sanitize = true;
    let scenario = Scenario::open(file, &options)?;
    // This compares what each launch writes with what it wrote live.
    expect(&scenario.check()?, Verdict::Pass)?;

    let listing = file.with_extension("s");
    fs::write(&listing, format!("s_nop 0\n{}", scenario.captured_listing(None)?.join("\n")))?;
    (options.launch, options.shader) = (scenario.launch(), Some(listing));
    let edited = Scenario::open(file, &options)?.run()?;
    ensure!(edited.same_as_live() == Some(true), "its own listing gives {}", edited.report());

    if name == "vkcube" {
        let size = file.metadata()?.len();
        ensure!(size < VKCUBE_BYTES, "it has {size} bytes");
        return Ok(());
    }
    let (case, saved) = (shared("pixel-cases")?.join(name), file.with_extension("f32"));
    scenario.run()?.picture(0).context("its last draw has no picture")?.save(&saved)?;
    let described: serde_json::Value = serde_json::from_slice(&fs::read(case.join("case.json"))?)?;
    let tolerance = described["tolerance"].as_f64().context("the case has no tolerance")?;
    let [got, expected] = [floats(&saved)?, floats(&case.join("expected.f32"))?];
    let is_near = |(got, expected): (&f64, &f64)| (got - expected).abs() <= tolerance;
    ensure!(
        got.len() == expected.len() && got.iter().zip(&expected).all(is_near),
        "the picture differs"
    );
    Ok(())
}

fn floats(file: &Path) -> Result<Vec<f64>> {
    Ok(fs::read(file)?
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes).into())
        .collect())
}
