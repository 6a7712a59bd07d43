//! Calls glslang.

use std::path::Path;
use std::process::Command;

use quadwave_loader::{Cancel, child};
use quadwave_report::Error;

/// The name that glslang gives the text in its messages.
const TEXT_NAME: &str = "stdin";

/// The first error of a text.
#[derive(Clone, PartialEq)]
pub(super) struct Refusal {
    /// Counted from 1. Absent for an error of the whole shader, which comes after all others.
    pub line: Option<usize>,
    pub message: String,
}

/// The SPIR-V, or the compiler's first error. `file` is named if the compiler cannot be run.
/// `is_relaxed` allows OpenGL's loose uniforms and atomic counters.
pub(super) fn compile(
    file: &Path,
    text: &str,
    stage: &str,
    is_relaxed: bool,
) -> Result<Result<Vec<u8>, Refusal>, Error> {
    let missing = "GLSL needs glslang, but neither glslang nor glslangValidator is on PATH; \
                   install the package glslang-tools (Debian, Ubuntu) or glslang";
    let program = ["glslang", "glslangValidator"].iter().find_map(|name| which::which(name).ok());
    let program = program.ok_or_else(|| Error::in_file(file, missing))?;
    let cannot_run =
        |cause| Error::in_file(file, format!("cannot run {}: {cause}", program.display()));
    let folder = tempfile::tempdir().map_err(cannot_run)?;
    let output = folder.path().join("shader.spv");
    let mut command = Command::new(&program);
    command
        .args(["-V", "-g", "--target-env", "vulkan1.2", "--auto-map-bindings"])
        .args(["--auto-map-locations", "--stdin", "-S", stage, "-o"])
        .arg(&output)
        .args(is_relaxed.then_some("-R"));
    let child::Output { status, stdout, stderr } =
        child::run(command, text.as_bytes(), child::TIMEOUT, &Cancel::default())
            .map_err(cannot_run)?;
    let failed = |cause: String| Error::in_file(file, format!("glslang {cause}")).inconclusive();
    let status = status.map_err(|killed| failed(killed.to_string()))?;
    let messages = format!("{}{stderr}", String::from_utf8_lossy(&stdout));
    match (first_error(&messages), std::fs::read(&output)) {
        (_, Ok(spirv)) if status.success() => Ok(Ok(spirv)),
        (Some(refusal), _) => Ok(Err(refusal)),
        (None, _) => {
            Err(failed(format!("failed ({status}): {}", messages.lines().last().unwrap_or(""))))
        }
    }
}

fn first_error(messages: &str) -> Option<Refusal> {
    let error = messages.lines().find_map(|line| line.strip_prefix("ERROR: "))?;
    let place = error.strip_prefix(TEXT_NAME).or(error.strip_prefix('0'));
    let located = place.and_then(|rest| rest.strip_prefix(':')?.split_once(": "));
    let line = located.and_then(|(line, _)| line.parse().ok());
    let message = located.filter(|_| line.is_some()).map_or(error, |(_, message)| message);
    Some(Refusal { line, message: message.trim().trim_start_matches("'' :").trim().to_owned() })
}
