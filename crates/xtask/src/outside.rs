//! Where the project, the outside material and the tools are. Anything missing is an error.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The top folder of the project.
pub(crate) fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask lies in crates/xtask")
}

/// Where cargo builds the project.
pub(crate) fn target_dir() -> PathBuf {
    project().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Whether anything lies at `../shared`. A broken link counts, so that it is an error later.
pub(crate) fn has_shared() -> bool {
    project().join("../shared").symlink_metadata().is_ok()
}

/// A file or folder of the material in `../shared`.
pub(crate) fn shared(relative: &str) -> Result<PathBuf> {
    let path = project().join("../shared").join(relative);
    ensure!(path.exists(), "{} is missing", path.display());
    Ok(path)
}

/// The entries of a folder of `../shared` that satisfy `is_wanted`, in order. There must be some.
pub(crate) fn shared_entries(
    relative: &str,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(shared(relative)?)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| is_wanted(path));
    paths.sort();
    ensure!(!paths.is_empty(), "{relative} has nothing to test");
    Ok(paths)
}

/// Runs a tool that must succeed, and returns its standard output.
pub(crate) fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let tool = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("cannot run {tool}"))?;
    ensure!(output.status.success(), "{tool} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

/// Builds the command with this profile, and returns its path.
pub(crate) fn built_program(profile: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--bin", "quadwave", "--message-format", "json", "--profile", profile]);
    // `--workspace` selects the same features as xtask's own build, so its crates are reused.
    cargo.args((profile == "dev").then_some("--workspace"));
    let messages = String::from_utf8(output_of(cargo.current_dir(project()))?)?;
    let executable = |line| {
        Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into())
    };
    messages.lines().find_map(executable).context("cargo built no program")
}

/// Writes a generated file of the project or, with `check`, fails if it is stale.
pub(crate) fn update_generated(relative: &str, text: &str, task: &str, check: bool) -> Result<()> {
    let path = project().join(relative);
    if check {
        let committed = std::fs::read_to_string(&path).with_context(|| relative.to_owned())?;
        ensure!(committed == text, "{relative} is stale: run `cargo xtask {task}`");
        return Ok(());
    }
    std::fs::write(&path, text).with_context(|| relative.to_owned())
}
