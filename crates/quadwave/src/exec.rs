//! Running a program with the simulator as its GPU.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use bytemuck::TransparentWrapper;
use quadwave_exec::CaptureOptions;
use quadwave_tools::check::FindingPolicy;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::error::Error;
use crate::internal::{Internal, wrap_ref};
use crate::options::Options;
use crate::report::{Report, Verdict};
use crate::target::Chip;

/// The choices that only [`Exec`] has.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExecOptions {
    /// The exact chip that the driver sees, such as `gfx1201`, in place of [`Options::chip`]. A
    /// [`Chip`] does not tell relatives with the same instructions apart, but a driver does.
    pub board: Option<String>,
    /// Runs every launch under the sanitizer. [`Options::allow`] and [`Options::deny`] then apply.
    pub check: bool,
    /// Saves the launches in this file, as a [`Capture`](crate::Capture). It appears when the
    /// program has ended, in whatever way.
    pub capture: Option<PathBuf>,
    /// The numbers of the launches to save, in place of all.
    pub launches: Option<RangeInclusive<u64>>,
    /// Store a signal's number here, as from a signal handler, to pass it to the program.
    pub signal: Arc<AtomicUsize>,
}

/// A program whose Vulkan and OpenGL drivers see quadwave as their AMD GPU. It needs Linux.
///
/// Dropping it kills the program and its children.
///
/// ```no_run
/// use quadwave::{Exec, Verdict};
///
/// let mut command = std::process::Command::new("vkcube");
/// command.args(["--c", "3"]);
/// let exec = Exec::start(command, &Default::default(), &Default::default())?;
/// let summary = exec.wait(|event| eprint!("{}", event.report().render(false)))?;
/// assert_eq!(summary.verdict(), Verdict::Pass);
/// # Ok::<(), quadwave::Error>(())
/// ```
pub struct Exec(quadwave_exec::Session);

impl Exec {
    /// Starts `command`. Of the `options`, the chip, the budget and the threads apply.
    ///
    /// This raises the calling process's limit on open files to its maximum.
    pub fn start(command: Command, options: &Options, exec: &ExecOptions) -> Result<Self, Error> {
        let name = exec.board.clone().unwrap_or_else(|| {
            options.chip.or(options.target.map(Chip::from)).unwrap_or_default().to_string()
        });
        let (chip, board) = quadwave_exec::find_board(&name).map_err(Error)?;
        let (budget, signal) = (options.budget, Arc::clone(&exec.signal));
        let pool = options.thread_pool()?;
        let check = exec.check.then(|| FindingPolicy::named(&options.allow, &options.deny));
        let check = check.transpose().map_err(Error)?;
        let launches = exec.launches.clone().unwrap_or(0..=u64::MAX);
        let capture =
            exec.capture.clone().map(|path| CaptureOptions { path, launches, all_memory: false });
        let options = quadwave_exec::Options { chip, board, budget, check, capture, pool, signal };
        quadwave_exec::Session::start(command, options).map(Self).map_err(Error)
    }

    /// Acts as the GPU until the program ends, and then ends any children that it left.
    /// `on_event` hears of each launch and each problem, in order.
    pub fn wait(self, mut on_event: impl FnMut(&ExecEvent)) -> Result<ExecSummary, Error> {
        self.0.wait(|event| on_event(wrap_ref(event))).map(ExecSummary).map_err(Error)
    }
}

impl fmt::Debug for Exec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exec").finish_non_exhaustive()
    }
}

/// Whether a launch is a draw or a dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LaunchKind {
    /// Vertex and pixel shaders.
    Draw,
    /// A compute shader.
    Dispatch,
}

/// One draw or dispatch of a program, or of its driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Launch {
    /// Launches count from 0, in the order of execution.
    #[serde(rename = "launch")]
    pub number: u64,
    /// Whether it is a draw or a dispatch.
    pub kind: LaunchKind,
    /// How many waves ran.
    pub waves: u64,
}

/// A launch that has ended, or a problem outside any launch. A launch serialises as its line in
/// `exec --report`.
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct ExecEvent(Internal<quadwave_exec::Event>);

impl ExecEvent {
    /// `None` for a problem with another packet, a submission or an ioctl.
    pub fn launch(&self) -> Option<Launch> {
        let quadwave_exec::Launch { number, is_draw, waves } = self.0.launch?;
        Some(Launch {
            number,
            kind: if is_draw { LaunchKind::Draw } else { LaunchKind::Dispatch },
            waves,
        })
    }

    /// What was found.
    pub fn report(&self) -> &Report {
        wrap_ref(&self.0.report)
    }

    /// The part of the [report](Self::report) that is worth showing: no approximation, no finding
    /// that an earlier launch has had, and only the first warning of each rule.
    pub fn news(&self) -> &Report {
        wrap_ref(&self.0.news)
    }
}

impl Serialize for ExecEvent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Line<'a> {
            #[serde(flatten)]
            launch: Option<Launch>,
            #[serde(flatten)]
            report: &'a Report,
        }
        Line { launch: self.launch(), report: self.report() }.serialize(serializer)
    }
}

/// The result of a whole program. It serialises as the last line of `exec --report`.
#[derive(Clone, Debug)]
pub struct ExecSummary(quadwave_exec::Summary);

impl ExecSummary {
    /// How many launches began.
    pub fn launches(&self) -> u64 {
        self.0.launches
    }

    /// The waves of all launches.
    pub fn waves(&self) -> u64 {
        self.0.waves
    }

    /// The worst verdict of any event, whatever the program's own status. It is inconclusive if no
    /// process submitted work.
    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.0.verdict())
    }

    /// The problems outside launches, and the first finding of each cause. A finding's details
    /// `launch` and `launches` tell which launch that was, and how many have it.
    pub fn report(&self) -> &Report {
        wrap_ref(&self.0.report)
    }

    /// If a capture was asked for: how many launches it holds, or why it was not written.
    pub fn captured(&self) -> Option<Result<usize, Error>> {
        self.0.captured.clone().map(|captured| captured.map_err(Error))
    }

    /// How the program ended.
    pub fn program_status(&self) -> ExitStatus {
        self.0.program_status
    }

    /// The exit status of `quadwave exec`.
    pub fn exit_code(&self) -> u8 {
        self.0.exit_code()
    }
}

impl Serialize for ExecSummary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("launches", &self.launches())?;
        map.serialize_entry("waves", &self.waves())?;
        map.serialize_entry("verdict", &self.verdict())?;
        let quadwave_report::Report { failures, findings, unknowns, .. } = &self.0.report;
        for (key, list) in [("failures", failures), ("findings", findings), ("unknowns", unknowns)]
        {
            if !list.is_empty() {
                map.serialize_entry(key, list)?;
            }
        }
        map.end()
    }
}
