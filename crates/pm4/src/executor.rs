//! Numbers launches and runs them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use quadwave_memory::AddressSpace;
use quadwave_pipeline::{Job, Outcome, Runner, Totals};
use quadwave_wave::{CaveatHit, ProgramCache, Stop};

use crate::cause::{Cause, Severity};
use crate::error::Error;
use crate::launch::Launch;
use crate::request::LaunchKind;

/// The most instructions that one wave may execute, unless the caller sets another budget.
const DEFAULT_BUDGET: u64 = 1 << 28;

/// How one launch went.
#[derive(Clone, Debug)]
pub struct LaunchReport {
    /// Launches count from 0 in the order of execution.
    pub number: u64,
    /// Whether it was a draw or a dispatch.
    pub kind: LaunchKind,
    /// How many waves ran, up to and including one that stopped.
    pub waves: u64,
    /// Its sums, or why it did not finish.
    pub result: Result<Totals, Error>,
    /// The approximations and open cases that its shaders met, in this launch or before.
    pub caveats: Vec<CaveatHit>,
}

/// Runs launches on the current rayon pool, and keeps their decoded programs.
pub struct Executor {
    programs: Arc<ProgramCache>,
    budget: u64,
    clock: u64,
    next_number: u64,
    cancel: Arc<AtomicBool>,
}

impl Executor {
    /// Setting `cancel` stops a launch before its next workgroup or wave.
    pub fn new(cancel: Arc<AtomicBool>) -> Self {
        Self { programs: Arc::default(), budget: DEFAULT_BUDGET, clock: 0, next_number: 0, cancel }
    }

    /// A wave that executes more instructions than this is taken to be endless.
    pub fn with_budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    /// The most instructions that one wave may execute.
    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// The number that the next launch gets.
    pub fn next_number(&self) -> u64 {
        self.next_number
    }

    /// Where the next launch's shader clock starts: at the instructions of all finished launches,
    /// which is later than any reading that they took.
    pub fn clock(&self) -> u64 {
        self.clock
    }

    /// The programs that its launches have decoded.
    pub fn programs(&self) -> &Arc<ProgramCache> {
        &self.programs
    }

    /// Runs a launch to its end.
    pub fn run(&mut self, launch: &Launch, memory: &AddressSpace) -> LaunchReport {
        self.run_with(launch, |runner, job| runner.run(&[job], memory, None))
    }

    /// The same, but leaves it to `run` to pass the decoded job to the runner, perhaps with a watch.
    pub fn run_with(
        &mut self,
        launch: &Launch,
        run: impl FnOnce(&Runner, Job) -> Result<Outcome, quadwave_pipeline::Error>,
    ) -> LaunchReport {
        let runner = Runner {
            budget: self.budget,
            clock: self.clock,
            cancel: Some(&self.cancel),
            ..Runner::new(&self.programs)
        };
        let job = launch.job().map_err(|cause| Failure { cause, waves: 0 });
        let (number, kind) = (self.next_number, launch.request.kind());
        let (waves, result) = match job.and_then(|job| Ok(run(&runner, job)?.totals)) {
            Ok(totals) => {
                self.clock += totals.instructions;
                (totals.waves, Ok(totals))
            }
            Err(Failure { cause, waves }) => {
                (waves, Err(Error::new(Some(number), launch.packet, cause)))
            }
        };
        self.next_number += 1;
        LaunchReport { number, kind, waves, result, caveats: self.programs.recent_hits() }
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
