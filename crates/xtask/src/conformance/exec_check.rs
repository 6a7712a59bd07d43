//! Runs the programs of `tests/exec/programs` under `exec --check`, with piglit's `shader_runner`.
//!
//! Each faulty program must give its finding, and its right twin none. The commands that a finding
//! prints must work as they stand, and the capture that they make must give the same findings.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::exec::set_up;
use super::harness::{program, tally};
use crate::outside::{output_of, shared};

const LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";

/// Each program, with the kind of finding that it must have.
const PROGRAMS: [(&str, Option<&str>); 8] = [
    ("derivative-in-branch", Some("inactive-lane-read")),
    ("derivative-before-branch", None),
    ("sample-in-branch", Some("inactive-lane-read")),
    ("sample-lod-in-branch", None),
    ("missing-barrier", Some("race")),
    ("with-barrier", None),
    ("all-stages", None),
    ("transform-feedback", None),
];

/// A chip, and an OpenGL driver of Mesa 25. radeonsi compiles with LLVM. zink runs on RADV, which
/// compiles with ACO and jumps between a shader's parts. On gfx1100, RADV 25.0.7 crashes with zink's
/// shader objects for `all-stages`, before it submits any work.
const DRIVERS: [(&str, &str); 3] =
    [("gfx1030", "zink"), ("gfx1100", "radeonsi"), ("gfx1200", "zink")];

pub(super) fn run() -> Result<()> {
    let (quadwave, installed) = (program()?, set_up(&shared("driver/suite")?)?);
    let cases = DRIVERS.into_iter().flat_map(|driver| PROGRAMS.map(|program| (driver, program)));
    let run = |((chip, driver), (name, kind))| {
        let folder = tempfile::tempdir()?;
        let case = Case { quadwave: &quadwave, installed: &installed, folder: folder.path() };
        case.run(chip, driver, name, kind).with_context(|| format!("{name} on {chip}, {driver}"))
    };
    tally(
        "live programs get their verdict",
        Vec::from_iter(cases).into_par_iter().map(run).collect(),
    )
}

struct Case<'a> {
    quadwave: &'a Path,
    /// Where the suite's script has unpacked Mesa and piglit.
    installed: &'a Path,
    /// The working folder.
    folder: &'a Path,
}

impl Case<'_> {
    fn run(&self, chip: &str, driver: &str, name: &str, kind: Option<&str>) -> Result<()> {
        let output = self.exec(chip, driver, name)?.output()?;
        let printed = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.code() == Some(kind.is_some().into()),
            "{}: {printed}",
            output.status
        );
        let report = fs::read_to_string(self.folder.join("report.jsonl"))?;
        let lines: Vec<Value> =
            report.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        let Some(kind) = kind else { return Ok(()) };
        let has_kind = |line: &&Value| findings(line).any(|finding| finding["kind"] == kind);
        let live = lines.iter().find(has_kind).with_context(|| format!("no {kind}: {printed}"))?;

        for start in ["= capture it: ", "= trace it: "] {
            let command = printed.lines().find_map(|line| line.trim_start().strip_prefix(start));
            output_of(self.command("sh")?.args(["-c", command.context(start)?]))?;
        }
        let capture = format!("launch-{}.qwc", live["launch"]);
        let replay = self.command(self.quadwave)?.args(["check", "--json", &capture]).output()?;
        let replay: Value = serde_json::from_slice(&replay.stdout)?;
        let essence = |finding: &Value| {
            json!([
                finding["message"],
                finding["location"]["line"],
                finding["wave"],
                finding["count"]
            ])
        };
        ensure!(findings(live).map(essence).eq(findings(&replay).map(essence)), "{live}\n{replay}");
        Ok(())
    }

    /// `quadwave exec --check` on a program, with the variables that choose the driver.
    fn exec(&self, chip: &str, driver: &str, name: &str) -> Result<Command> {
        let [mesa, programs] = ["m25", "bw"].map(|tree| self.installed.join(tree).join(LIBRARIES));
        let (manifest, radv) = (self.folder.join("radv.json"), mesa.join("libvulkan_radeon.so"));
        let icd = json!({"library_path": radv, "api_version": "1.3.0"});
        fs::write(&manifest, json!({"file_format_version": "1.0.0", "ICD": icd}).to_string())?;
        let libraries = env::join_paths([&mesa, &programs, &programs.join("piglit/lib")])?;
        let script = format!("../../tests/exec/programs/{name}.shader_test");

        let mut command = self.command(self.quadwave)?;
        command.env("LD_LIBRARY_PATH", libraries).env("LIBGL_DRIVERS_PATH", mesa.join("dri"));
        command.env("VK_ICD_FILENAMES", manifest).env("MESA_LOADER_DRIVER_OVERRIDE", driver);
        command.args(["exec", "--check", "--report", "report.jsonl", "--target", chip, "--"]);
        command.arg(programs.join("piglit/bin/shader_runner"));
        command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(script)).args(["-auto", "-fbo"]);
        Ok(command)
    }

    /// A command in the working folder, with `quadwave` on its path.
    fn command(&self, program: impl AsRef<OsStr>) -> Result<Command> {
        let own = self.quadwave.parent().map(PathBuf::from);
        let others = env::var_os("PATH").unwrap_or_default();
        let mut command = Command::new(program);
        command.env("PATH", env::join_paths(own.into_iter().chain(env::split_paths(&others)))?);
        command.env("PIGLIT_PLATFORM", "surfaceless_egl").env("MESA_SHADER_CACHE_DISABLE", "true");
        command.current_dir(self.folder);
        Ok(command)
    }
}

fn findings(report: &Value) -> impl Iterator<Item = &Value> {
    report["findings"].as_array().into_iter().flatten()
}
