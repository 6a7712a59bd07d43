//! Runs the host on a plan under `exec`, and captures the launch that RADV makes of it.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use quadwave_capture::{Capture, CaptureOptions};
use quadwave_exec::{Options, Session};
use quadwave_isa::Chip;
use quadwave_report::Error;

use crate::plan::{ANSWER_FILE, Answer, PLAN_FILE, Plan, Refusal};

const LOG_FILE: &str = "log";
const CAPTURE_FILE: &str = "launches.qwc";

/// The driver's own clears and copies get at least this many instructions a wave.
const LEAST_BUDGET: u64 = 100_000;

/// What the driver made of a plan.
pub(crate) struct Submitted {
    /// Its last launch runs the user's shader.
    pub capture: Capture,
    pub answer: Answer,
    /// What the host and the driver printed.
    pub log: String,
}

/// Errors name `file`. `budget` is the most instructions that a wave of the shader may run.
pub(crate) fn submit(
    file: &Path,
    plan: &Plan,
    chip: &'static Chip,
    budget: u64,
) -> Result<Submitted, Error> {
    let board = chip.devices.first().ok_or_else(|| {
        let chips = Chip::ALL.iter().filter(|chip| !chip.devices.is_empty());
        let names = Vec::from_iter(chips.map(ToString::to_string)).join(", ");
        Error::in_file(file, format!("a source shader cannot be run on {chip}; use one of {names}"))
    })?;
    let cannot = |cause| Error::in_file(file, format!("cannot start the Vulkan driver: {cause}"));
    let folder = tempfile::tempdir().map_err(cannot)?;
    let command = host_command(folder.path(), plan).map_err(cannot)?;
    let read = |name| fs::read(folder.path().join(name));
    let path = folder.path().join(CAPTURE_FILE);
    let options = Options {
        chip,
        board,
        budget: Some(budget.max(LEAST_BUDGET)),
        check: None,
        capture: Some(CaptureOptions { path, launches: 0..=u64::MAX, all_memory: true }),
        // The caller may itself be a task of the usual pool, which would then wait for ever.
        pool: rayon::ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .build()
            .ok(),
        signal: Default::default(),
    };
    // The first problem, and whether it is a launch's.
    let mut problem = None;
    let summary = Session::start(command, options)?.wait(|event| {
        let first = event.report.failures.iter().chain(&event.report.unknowns).next();
        problem =
            problem.take().or(first.map(|one| (one.message().to_owned(), event.launch.is_some())));
    })?;
    let answer = read(ANSWER_FILE).ok().and_then(|bytes| rmp_serde::from_slice(&bytes).ok());
    let answer = answer.unwrap_or_else(|| Err(Refusal::Failed(summary.program_status.to_string())));
    let log = String::from_utf8_lossy(&read(LOG_FILE).map_err(cannot)?).into_owned();
    let answer = match (answer, problem.filter(|_| summary.has_work)) {
        (Ok(answer), None | Some((_, true))) => answer,
        (_, Some((problem, _))) => {
            let cause = format!("the driver's set-up cannot be run: {problem}");
            return Err(Error::in_file(file, cause).inconclusive());
        }
        (Err(refusal), None) => return Err(explain(file, chip, refusal, &log)),
    };
    summary.captured.transpose()?;
    Ok(Submitted {
        capture: Capture::from_bytes(file, read(CAPTURE_FILE).map_err(cannot)?)?,
        answer,
        log,
    })
}

fn host_command(folder: &Path, plan: &Plan) -> io::Result<Command> {
    let mut command: Command = cfg_select! {
        target_os = "linux" => crate::host::command(folder)?,
        _ => Err(io::Error::other("source shaders need Linux"))?,
    };
    fs::write(folder.join(PLAN_FILE), rmp_serde::to_vec(plan).map_err(io::Error::other)?)?;
    let log = File::create(folder.join(LOG_FILE))?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    // The first would write to the user's home, and the second connect to the display.
    command.env("MESA_SHADER_CACHE_DISABLE", "true").env("NODEVICE_SELECT", "1");
    // Mesa 22 heeds a required subgroup size only in compute shaders.
    if plan.wave_size == Some(32) && plan.draw.is_some() {
        let own = std::env::var("RADV_PERFTEST").unwrap_or_default();
        command.env("RADV_PERFTEST", format!("pswave32,{own}"));
    }
    Ok(command)
}

fn explain(file: &Path, chip: &Chip, refusal: Refusal, log: &str) -> Error {
    let cause = match refusal {
        Refusal::NoLoader(why) => format!(
            "a source shader needs the Vulkan loader ({why}); install the packages libvulkan1 and \
             mesa-vulkan-drivers (Debian, Ubuntu), or vulkan-loader and vulkan-radeon"
        ),
        Refusal::NoRadv => {
            "a source shader needs RADV, but the Vulkan loader could load none; install \
             the package mesa-vulkan-drivers (Debian, Ubuntu, Fedora) or vulkan-radeon (Arch), and \
             check VK_ICD_FILENAMES and LD_LIBRARY_PATH if you have set them"
                .into()
        }
        Refusal::OldRadv => format!(
            "this RADV is too old for {chip}; install Mesa 25.0 or later, or choose one with \
             VK_ICD_FILENAMES, or name an older chip with --target"
        ),
        Refusal::Failed(how) => {
            let lines = log.lines().map(str::trim).filter(|line| !line.is_empty());
            let lines = lines.filter(|line| !line.contains("not a conformant"));
            let said = String::from_iter(lines.take(4).flat_map(|line| ["\n", line]));
            let cause = format!("RADV failed on this shader ({how}){said}");
            return Error::in_file(file, cause).inconclusive();
        }
    };
    Error::in_file(file, cause)
}
