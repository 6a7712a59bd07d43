//! Runs the command, and checks after every run that it left no file.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Set in the copy of this binary that runs under `exec`.
const INSIDE: &str = "QUADWAVE_TEST_IS_INSIDE";

/// A working folder, with the command's temporary folder in it.
pub(crate) struct Folder(TempDir);

pub(crate) struct Outcome {
    pub stdout: String,
    pub stderr: String,
    /// The lines of the report.
    pub report: Vec<Value>,
}

impl Folder {
    pub(crate) fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.path("tmp")).unwrap();
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `quadwave exec` with these arguments.
    pub(crate) fn exec(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quadwave"));
        command.arg("exec").args(arguments).current_dir(&self.0).env("TMPDIR", self.path("tmp"));
        command
    }

    pub(crate) fn shell(&self, script: &str) -> Command {
        self.exec(&["--report", "report.jsonl", "--", "sh", "-c", script])
    }

    pub(crate) fn is_clean(&self) -> bool {
        fs::read_dir(self.path("tmp")).unwrap().next().is_none()
    }

    #[track_caller]
    pub(crate) fn run(&self, command: &mut Command, status: i32) -> Outcome {
        self.judge(command.output().unwrap(), status)
    }

    #[track_caller]
    pub(crate) fn judge(&self, output: Output, status: i32) -> Outcome {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(status), "{stdout}{stderr}");
        assert!(self.is_clean());
        let report = fs::read_to_string(self.path("report.jsonl")).unwrap_or_default();
        let report = report.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Outcome { stdout, stderr, report }
    }
}

/// Runs `program` in a copy of the current test under `exec`, which must end with `status`.
#[track_caller]
pub(crate) fn inside(options: &[&str], status: i32, program: impl FnOnce()) -> Outcome {
    inside_script(r#"exec "$@""#, options, status, program)
}

/// As [`inside`], for a shell script that starts each copy with `"$@"`.
#[track_caller]
pub(crate) fn inside_script(
    script: &str,
    options: &[&str],
    status: i32,
    program: impl FnOnce(),
) -> Outcome {
    inside_kept(script, options, status, program).0
}

/// As [`inside_script`], and returns the working folder too.
#[track_caller]
pub(crate) fn inside_kept(
    script: &str,
    options: &[&str],
    status: i32,
    program: impl FnOnce(),
) -> (Outcome, Folder) {
    if std::env::var_os(INSIDE).is_some() {
        program();
        std::process::exit(0);
    }
    let (folder, test) = (Folder::new(), std::thread::current());
    let mut command = folder.exec(options);
    command.args(["--report", "report.jsonl", "--", "sh", "-c", script, "sh"]).env(INSIDE, "1");
    command.arg(std::env::current_exe().unwrap()).args([
        "--exact",
        test.name().unwrap(),
        "--nocapture",
    ]);
    (folder.run(&mut command, status), folder)
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

#[track_caller]
pub(crate) fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}
