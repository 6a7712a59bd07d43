//! The command, as users and scripts see it.

mod against;
mod bad_input;
mod campaigns;
mod captures;
#[cfg(unix)]
mod children;
mod files;
mod guesses;
mod habits;
mod hazards;
mod large;
mod listings;
mod manual;
mod memory_model;
mod outputs;
mod policies;
#[cfg(unix)]
mod regressions;
mod release;
mod sanitizer;
mod serving;
mod standard_input;
mod terminal;
mod timing;
mod traces;
mod verdicts;
mod whole_chip;

use std::path::PathBuf;
use std::process::Command;

/// A folder to run the command in.
struct Folder(tempfile::TempDir);

struct Output {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, contents)| std::fs::write(folder.path(name), contents).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quadwave"));
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0);
        command
    }

    /// Runs the command, which must end with this status.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> Output {
        self.run_as(arguments, status, |command| command)
    }

    /// The same, with further changes to the command.
    #[track_caller]
    fn run_as(
        &self,
        arguments: &str,
        status: i32,
        change: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Output {
        let output = change(&mut self.command(arguments)).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let output = Output { status: output.status.code().unwrap(), stdout, stderr };
        assert_eq!(output.status, status, "{arguments}:\n{}{}", output.stdout, output.stderr);
        output
    }
}

impl Output {
    fn json(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

/// A draw of one white triangle that covers a 4x4 picture.
fn white_draw(more: &str) -> String {
    format!(
        r#"(
    shader: (code: "v_mov_b32 v2, 1.0\nexp mrt0 v2, v2, v2, v2 done\ns_endpgm"), // white
    launch: Draw(size: (4, 4), vertices: [(position: (-1, -1, 0, 1)), (position: (3, -1, 0, 1)), (position: (-1, 3, 0, 1))]),
    {more}
)"#
    )
}

#[test]
fn the_demo_needs_no_file() {
    assert_mentions(
        &Folder::with::<&str>(&[]).run("", 0).stdout,
        &["helper lanes", "demotes", "wqm"],
    );
}
