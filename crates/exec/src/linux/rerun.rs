//! The commands that capture one launch of the program, and trace it.

use std::collections::BTreeMap;
use std::env;
use std::process::Command;

use quadwave_capture::CaptureOptions;
use quadwave_tools::Invocation;

use crate::options::Options;

/// How the names begin of the variables that choose or steer a driver.
const DRIVER_VARIABLES: [&str; 10] = [
    "ACO_",
    "AMD_",
    "GALLIUM_",
    "LD_LIBRARY_PATH",
    "LIBGL_",
    "MESA_",
    "NIR_",
    "RADV_",
    "RUSTICL_",
    "VK_",
];

/// The shell words with which `quadwave exec` runs the program again.
pub(super) struct Rerun {
    /// The driver's variables, `quadwave exec` and its options.
    exec: String,
    /// The program and its arguments.
    program: String,
    /// What this run captures already.
    capture: Option<CaptureOptions>,
}

impl Rerun {
    /// `command` must be as the user gave it, with no additions to its environment.
    pub(super) fn new(command: &Command, options: &Options) -> Self {
        let mut exec = driver_variables(command);
        exec.push(format!("quadwave exec --target {}", options.board.name));
        exec.extend(options.budget.map(|budget| format!("--budget {budget}")));
        let program = std::iter::once(command.get_program()).chain(command.get_args());
        let program =
            Vec::from_iter(program.map(|word| Invocation::quote(&word.to_string_lossy())));
        Self { exec: exec.join(" "), program: program.join(" "), capture: options.capture.clone() }
    }

    /// The notes that lead to a trace of the launch with this number, with these flags.
    pub(super) fn notes(&self, launch: u64, flags: &str) -> Vec<String> {
        let Self { exec, program, capture } = self;
        let trace = |file| {
            Invocation { file, options: vec![format!("--launch {launch}")] }.trace_note(flags)
        };
        if let Some(capture) = capture.as_ref().filter(|capture| capture.launches.contains(&launch))
        {
            return vec![trace(capture.path.clone())];
        }
        let file = format!("launch-{launch}.qwc");
        let capture = format!(
            "capture it: {exec} --capture {file} --launches {launch}..{launch} -- {program}"
        );
        vec![capture, trace(file.into())]
    }
}

/// Assignments of the driver's variables, which the user may have set for this command alone.
fn driver_variables(command: &Command) -> Vec<String> {
    let mut variables =
        BTreeMap::from_iter(env::vars_os().map(|(name, value)| (name, Some(value))));
    variables.extend(command.get_envs().map(|(name, value)| (name.into(), value.map(Into::into))));
    let is_plain =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let assignments = variables.iter().filter_map(|(name, value)| {
        let (name, value) = (name.to_str()?, value.as_ref()?.to_string_lossy());
        (DRIVER_VARIABLES.iter().any(|start| name.starts_with(start)) && is_plain(name))
            .then(|| format!("{name}={}", Invocation::quote(&value)))
    });
    assignments.collect()
}
