//! Makes a workload of one captured launch, unless the capture cannot tell what that would do.

use std::path::PathBuf;
use std::sync::Arc;

use quadwave_memory::{AddressSpace, FaultCause, Snapshot, TrackedSpace};
use quadwave_pipeline::{Error as JobError, Job, Runner};
use quadwave_pm4::{Cause, Severity};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Location, Report};
use quadwave_tools::{Invocation, Listings, Progress, RunSettings, Workload};
use quadwave_wave::{ProgramCache, Stop};

use crate::format::{Ending, Launch};
use crate::memory::CapturedMemory;
use crate::reader::Capture;
use crate::replace::Replacement;

/// The user's choices for a replay.
#[derive(Clone, Default)]
pub struct ReplayOptions {
    /// The launch to examine, in place of the default.
    pub launch: Option<u64>,
    /// A file to run in place of that launch's pixel or compute shader.
    pub shader: Option<PathBuf>,
    /// How to load that file.
    pub loader: quadwave_loader::Options,
    /// The most instructions that one wave may execute, in place of the live run's limit.
    pub budget: Option<u64>,
    /// Seeds the garbage in registers that nothing sets. A live run's is 0.
    pub garbage_seed: u64,
    /// A machine file for the cycle model.
    pub machine: Option<PathBuf>,
    /// A relative of the captured chip, to time its card instead.
    pub card: Option<String>,
    /// Called from any thread during each run.
    pub progress: Option<Progress>,
    /// The command's options that give these choices, but for the launch.
    pub command_line: Vec<String>,
}

/// A launch that the tools can run.
pub(crate) struct Prepared {
    pub workload: Workload,
    pub memory: CapturedMemory,
    /// It runs the captured code with the live run's garbage, so it should write the same bytes.
    pub is_unchanged: bool,
    ending: Ending,
}

/// Why a launch has no workload.
pub(crate) enum Refusal {
    /// The capture or an option is bad.
    Input(Error),
    /// The launch fails or is inconclusive, for a cause that no wave's stop explains.
    Launch(Box<Diagnostic>),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

impl Refusal {
    /// For a tool that gives a verdict.
    pub(crate) fn into_report(self) -> Result<Report, Error> {
        match self {
            Self::Input(error) => Err(error),
            Self::Launch(fault) if fault.kind() == DiagnosticKind::MemoryFault => {
                Ok(Report { failures: vec![*fault], ..Report::default() })
            }
            Self::Launch(unknown) => Ok(Report { unknowns: vec![*unknown], ..Report::default() }),
        }
    }

    /// For a tool that needs waves to show.
    pub(crate) fn into_error(self) -> Error {
        match self {
            Self::Input(error) => error,
            Self::Launch(cause) => {
                let at = cause.location().expect("a refusal names its launch").clone();
                Error::at(at, cause.message()).inconclusive()
            }
        }
    }
}

/// What messages call a launch.
pub(crate) fn label(capture: &Capture, number: u64) -> String {
    format!("{} launch {number}", capture.file().display())
}

/// Decodes a launch's registers.
pub(crate) fn job(capture: &Capture, launch: &Launch) -> Result<Job, Cause> {
    quadwave_pm4::saved_job(capture.chip(), &launch.registers, launch.request.into())
}

impl Prepared {
    pub(crate) fn new(
        capture: &Capture,
        number: u64,
        options: &ReplayOptions,
    ) -> Result<Self, Refusal> {
        let (launch, label) = (capture.launch(number)?, label(capture, number));
        let refusal = |kind, message: String| {
            Refusal::Launch(Diagnostic::new(kind, message).at(Location::whole_file(&label)).into())
        };
        let mut job =
            job(capture, &launch).map_err(|Cause { severity, message }| match severity {
                Severity::Fault => refusal(DiagnosticKind::MemoryFault, message),
                _ => refusal(DiagnosticKind::Unsupported, message),
            })?;
        let memory = CapturedMemory::load(capture, &launch)?;
        let (replacement, snapshot) = match &options.shader {
            Some(file) => {
                let (replacement, snapshot) =
                    Replacement::install(file, &options.loader, &mut job, &memory)?;
                (Some(replacement), snapshot)
            }
            None => (None, memory.snapshot.clone()),
        };
        let settings = RunSettings {
            budget: options.budget.unwrap_or(launch.budget),
            garbage_seed: options.garbage_seed,
            clock: launch.clock,
            machine: options.machine.clone(),
            card: Some(options.card.as_deref().unwrap_or(capture.board()).into()),
            progress: options.progress.clone(),
        };
        let is_unchanged = replacement.is_none() && options.garbage_seed == 0;
        let (ending, repeated) = (launch.ending, Some(launch.ending).filter(|_| is_unchanged));
        if !matches!(repeated, Some(Ending::Finished(_)))
            && let Some((kind, message)) = obstacle(&job, &snapshot, &settings, &memory, repeated)
        {
            return Err(refusal(kind, message));
        }
        let options =
            [format!("--launch {number}")].into_iter().chain(options.command_line.clone());
        let invocation = Invocation { file: capture.file().into(), options: options.collect() };
        let listings = Arc::new(Listings::new(label));
        let mut workload = Workload::of_driver(job, snapshot, listings, invocation, settings)?;
        workload.names.launch = Some(number);
        if let Some(replacement) = replacement {
            workload.set_listing(replacement.listing(&workload.program));
        }
        Ok(Self { workload, memory, is_unchanged, ending })
    }

    /// Whether a run that has ended left the bytes that the live launch did. `None` if that
    /// did not finish.
    pub(crate) fn matches_live_run(&self, memory: &AddressSpace) -> Option<bool> {
        let Ending::Finished(written) = self.ending else { return None };
        Some(self.memory.is_as_live(memory, written))
    }
}

/// Runs a launch that may go where the live one did not, and says why the tools cannot have it: it
/// needs memory that the capture lacks, or it fails outside its waves. `repeated` is how the live
/// launch ended, if this is the same launch.
fn obstacle(
    job: &Job,
    snapshot: &Snapshot,
    settings: &RunSettings,
    memory: &CapturedMemory,
    repeated: Option<Ending>,
) -> Option<(DiagnosticKind, String)> {
    let repeats_fault = repeated == Some(Ending::Faulted);
    let (tracked, programs) = (TrackedSpace::new(&snapshot.instantiate()), ProgramCache::default());
    let &RunSettings { budget, garbage_seed, clock, .. } = settings;
    let runner = Runner { budget, garbage_seed, clock, ..Runner::new(&programs) };
    let error = runner.run(std::slice::from_ref(job), tracked.memory(), None).err();
    let stop = error.as_ref().and_then(|error| match error {
        JobError::Stopped(stopped) => Some(&stopped.stop),
        _ => None,
    });
    let unmapped = stop.and_then(|stop| match stop {
        Stop::Fault { fault, .. } if matches!(fault.cause(), FaultCause::Unmapped(_)) => {
            Some(fault.address())
        }
        _ => None,
    });
    // Which waves run beyond one that stops depends on the threads, and so do the pages they touch.
    let lacking = match (stop, &error) {
        (Some(Stop::Fault { .. }), _) | (_, Some(JobError::Fault(_))) if repeats_fault => None,
        (Some(Stop::OutOfFuel | Stop::Unsupported(_)), _) if repeated.is_some() => None,
        _ => (memory.first_lacking(&tracked))
            .or(unmapped.filter(|&address| memory.may_have_been_mapped(address))),
    };
    if let Some(address) = lacking {
        let message = format!(
            "this run touches memory at {address:#x} that the live launch did not, so the capture lacks it"
        );
        return Some((DiagnosticKind::NoResult, message));
    }
    match error? {
        JobError::Stopped(_) => None,
        JobError::Fault(message) if repeats_fault => Some((DiagnosticKind::MemoryFault, message)),
        other => Some((DiagnosticKind::Unsupported, other.to_string())),
    }
}
