//! Runs one piglit test, on radeonsi under `exec` or on llvmpipe, and judges it.

use std::env;
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;
use wait4::Wait4;

use super::catalogue::Test;
use super::journal::{Record, Status};

const LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";
/// Some tests allocate until the host refuses.
const MAX_DATA_BYTES: u64 = 4 << 30;
/// A test that hangs uses no CPU time, so the clock also ends it, at this multiple of the limit.
const CLOCK_FACTOR: u32 = 12;
/// The status of `timeout` when the time is up.
const TIMED_OUT: i32 = 124;
/// The signal that ends a process at its limit of CPU time.
const SIGKILL: i32 = 9;
/// The status of `exec` if no work was submitted and nothing went wrong.
const NO_WORK: i32 = 2;
/// How many lines are kept from each end of a test's output.
const KEPT_LINES: usize = 12;

pub(super) fn piglit_folder(suite: &Path) -> PathBuf {
    suite.join("bw").join(LIBRARIES).join("piglit")
}

pub(super) struct Runner<'a> {
    /// Where Mesa and piglit are unpacked.
    pub suite: &'a Path,
    pub is_opencl: bool,
    /// `quadwave exec` and its options, or `None` for llvmpipe.
    pub exec: Option<Vec<String>>,
    /// The most CPU time for one test.
    pub seconds: u32,
    pub shader_cache: &'a Path,
}

impl Runner<'_> {
    pub(super) fn run(&self, test: &Test) -> Result<Record> {
        let folder = tempfile::tempdir()?;
        let [log, report] = ["log", "report"].map(|name| folder.path().join(name));
        let mut command = self.command(test, &report)?;
        let file = File::create(&log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        let ended = command.spawn().context("cannot run timeout")?.wait4()?;
        let seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        let printed = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        let report = if report.exists() { fs::read_to_string(report)? } else { String::new() };
        let totals = report.lines().last().and_then(|line| serde_json::from_str(line).ok());
        let totals = totals.unwrap_or(Value::Null);

        let was_killed = ended.status.signal() == Some(SIGKILL)
            || [Some(TIMED_OUT), Some(128 + SIGKILL)].contains(&ended.status.code());
        let status = if was_killed || seconds > self.seconds.into() {
            Status::Timeout
        } else {
            judge(&printed, ended.status.code(), self.exec.is_some().then_some(&totals))
        };
        Ok(Record {
            name: test.name.clone(),
            status,
            seconds,
            waves: totals["waves"].as_u64().unwrap_or(0),
            command: test.command.clone(),
            output: if status == Status::Pass { String::new() } else { ends_of(&printed) },
        })
    }

    fn command(&self, test: &Test, report: &Path) -> Result<Command> {
        let piglit = piglit_folder(self.suite);
        let mesa = self.suite.join(if self.is_opencl { "m26" } else { "m25" }).join(LIBRARIES);
        let libraries = [mesa.clone(), self.suite.join("bw").join(LIBRARIES), piglit.join("lib")];
        let libraries = env::join_paths(libraries)?;

        let mut command = Command::new("timeout");
        command.args(["--kill-after=5", &(self.seconds * CLOCK_FACTOR).to_string(), "prlimit"]);
        command.arg(format!("--cpu={}", self.seconds + 1));
        command.arg(format!("--data={MAX_DATA_BYTES}")).arg("--core=0");
        if let Some(exec) = &self.exec {
            command.args(exec).args(["--threads", "1", "--report"]).arg(report).arg("--");
            // Mesa would otherwise fall back to llvmpipe without a word.
            command.env("GALLIUM_DRIVER", "none");
        }
        if self.is_opencl {
            // Mesa 26 needs the libc that was unpacked with it.
            command.arg(mesa.join("ld-linux-x86-64.so.2")).arg("--library-path").arg(libraries);
            command.env("OCL_ICD_VENDORS", mesa.join("libRusticlOpenCL.so.1"));
            command.env("RUSTICL_ENABLE", self.exec.as_ref().map_or("llvmpipe", |_| "radeonsi"));
        } else {
            command.env("LD_LIBRARY_PATH", libraries).env("LIBGL_DRIVERS_PATH", mesa.join("dri"));
        }
        let (program, arguments) = test.command.split_first().context("an empty command")?;
        command.arg(piglit.join("bin").join(program)).args(arguments).current_dir(&piglit);
        command.env("PIGLIT_PLATFORM", "surfaceless_egl").env("PIGLIT_SOURCE_DIR", &piglit);
        command.env("MESA_SHADER_CACHE_DIR", self.shader_cache).env("LP_NUM_THREADS", "0");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        Ok(command)
    }
}

/// `totals` is the last line of `exec`'s report. A test of the API alone submits no work, and
/// passes by its own word.
fn judge(printed: &str, code: Option<i32>, totals: Option<&Value>) -> Status {
    let result = printed.rsplit_once(r#"PIGLIT: {"result": ""#);
    let result = result.and_then(|(_, rest)| rest.split('"').next());
    let is_idle = totals.is_some_and(|totals| {
        let is_no_work = |unknown: &Value| {
            unknown["message"].as_str().is_some_and(|text| text.ends_with("submitted work to it"))
        };
        totals["unknowns"].as_array().is_some_and(|unknowns| unknowns.iter().all(is_no_work))
            && totals["launches"] == 0
    });
    let is_clean = is_idle || totals.is_none_or(|totals| totals["verdict"] == "pass");
    match result {
        _ if !is_clean => Status::Stopped,
        Some("pass") if code == Some(0) || (is_idle && code == Some(NO_WORK)) => Status::Pass,
        Some("skip") => Status::Skip,
        _ => Status::Fail,
    }
}

fn ends_of(printed: &str) -> String {
    let mut lines = Vec::from_iter(printed.lines());
    if lines.len() > 2 * KEPT_LINES {
        lines.splice(KEPT_LINES..lines.len() - KEPT_LINES, ["..."]);
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pass_needs_the_word_of_both_the_test_and_quadwave() {
        let said = |result| format!("PIGLIT: {{\"result\": \"{result}\" }}\n");
        let totals = |launches: u64, verdict, unknown: &[&str]| {
            let unknowns = Vec::from_iter(unknown.iter().map(|text| json!({"message": text})));
            let mut totals = json!({"launches": launches, "verdict": verdict});
            if !unknowns.is_empty() {
                totals["unknowns"] = unknowns.into();
            }
            totals
        };
        let no_work = "no process submitted work to it";
        for (result, code, totals, expected) in [
            ("pass", 0, totals(1, "pass", &[]), Status::Pass),
            ("pass", 2, totals(0, "inconclusive", &[no_work]), Status::Pass),
            ("pass", 3, totals(1, "inconclusive", &[]), Status::Stopped),
            ("skip", 3, totals(0, "inconclusive", &["not supported", no_work]), Status::Stopped),
            ("pass", 0, Value::Null, Status::Stopped),
            ("pass", 139, totals(1, "pass", &[]), Status::Fail),
            ("warn", 0, totals(1, "pass", &[]), Status::Fail),
            ("skip", 0, totals(0, "pass", &[]), Status::Skip),
        ] {
            assert_eq!(judge(&said(result), Some(code), Some(&totals)), expected, "{totals}");
        }
    }
}
