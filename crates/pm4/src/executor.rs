//! The plain launcher: it numbers launches, runs them and reports each outcome.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use quadwave_memory::AddressSpace;
use quadwave_pipeline::{Runner, Totals};
use quadwave_wave::{CaveatHit, ProgramCache, Stop};

use crate::cause::{Cause, Severity};
use crate::error::Error;
use crate::launch::{Launch, Launcher};
use crate::request::LaunchKind;

/// The most instructions that one wave may execute, unless the caller sets another budget.
const DEFAULT_BUDGET: u64 = 1 << 28;

/// How one launch went.
#[derive(Clone, Copy, Debug)]
pub struct LaunchReport<'a> {
    /// Launches count from 0 in the order of execution.
    pub number: u64,
    /// Whether it was a draw or a dispatch.
    pub kind: LaunchKind,
    /// How many waves ran, up to and including one that stopped.
    pub waves: u64,
    /// Why it did not finish.
    pub error: Option<&'a Error>,
    /// The approximations and open cases that its shaders met, in this launch or before.
    pub caveats: &'a [CaveatHit],
}

/// Runs launches on the current rayon pool, and keeps their decoded programs.
pub struct Executor {
    programs: ProgramCache,
    budget: u64,
    /// The instructions of all its finished launches. The next launch's shader clock starts here,
    /// which is later than any reading that they took.
    clock: u64,
    next_launch: Arc<AtomicU64>,
    cancel: Arc<AtomicBool>,
    report: Box<dyn FnMut(&LaunchReport) + Send>,
}

impl Executor {
    /// Executors that share `next_launch` number their launches in one sequence. Setting `cancel`
    /// stops a launch before its next workgroup or wave. `report` is told of every launch.
    pub fn new(
        next_launch: Arc<AtomicU64>,
        cancel: Arc<AtomicBool>,
        report: impl FnMut(&LaunchReport) + Send + 'static,
    ) -> Self {
        Self {
            programs: ProgramCache::default(),
            budget: DEFAULT_BUDGET,
            clock: 0,
            next_launch,
            cancel,
            report: Box::new(report),
        }
    }

    /// A wave that executes more instructions than this is taken to be endless.
    pub fn with_budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    fn run(&mut self, launch: &Launch, memory: &AddressSpace) -> Result<Totals, Failure> {
        let job = launch.job().map_err(|cause| Failure { cause, waves: 0 })?;
        let runner = Runner {
            budget: self.budget,
            clock: self.clock,
            cancel: Some(&self.cancel),
            ..Runner::new(&self.programs)
        };
        let totals = runner.run(&[job], memory, None)?.totals;
        self.clock += totals.instructions;
        Ok(totals)
    }
}

impl Launcher for Executor {
    fn launch(&mut self, launch: &Launch, memory: &AddressSpace) -> Result<Totals, Error> {
        let number = self.next_launch.fetch_add(1, Relaxed);
        let (waves, result) = match self.run(launch, memory) {
            Ok(totals) => (totals.waves, Ok(totals)),
            Err(Failure { cause, waves }) => {
                (waves, Err(Error::new(Some(number), launch.packet, cause)))
            }
        };
        let (kind, error) = (launch.request.kind(), result.as_ref().err());
        let caveats = &self.programs.recent_hits();
        (self.report)(&LaunchReport { number, kind, waves, error, caveats });
        result
    }
}

/// A launch that did not finish.
struct Failure {
    cause: Cause,
    waves: u64,
}

impl From<quadwave_pipeline::Error> for Failure {
    fn from(error: quadwave_pipeline::Error) -> Self {
        use quadwave_pipeline::Error::{Cancelled, Fault, Invalid, Stopped, Unsupported};
        let (severity, waves) = match &error {
            // What the pipeline finds impossible, the hardware may yet define.
            Invalid(_) | Unsupported(_) => (Severity::Unsupported, 0),
            Fault(_) => (Severity::Fault, 0),
            Cancelled => (Severity::Cancelled, 0),
            Stopped(stopped) => match stopped.stop {
                Stop::Fault { .. } => (Severity::Fault, stopped.wave + 1),
                _ => (Severity::Unsupported, stopped.wave + 1),
            },
        };
        Self { cause: Cause { severity, message: error.to_string() }, waves }
    }
}
