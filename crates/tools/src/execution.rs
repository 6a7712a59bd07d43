//! Runs a workload once.

use std::sync::atomic::Ordering::Relaxed;

use quadwave_device::Lds;
use quadwave_memory::AddressSpace;
use quadwave_pipeline::{
    COLOR_TARGETS, ColorTarget, Draw, Error as JobError, Job, Outcome, Picture, PrimitiveHistory,
    Runner, Stopped, SurfaceView, Totals, Watch,
};
use quadwave_report::Error;
use quadwave_trace::Code;
use quadwave_wave::Wave;

use crate::workload::Workload;

/// What a draw leaves.
pub struct Frame {
    /// The colour targets, by number.
    pub colors: [Option<Picture>; COLOR_TARGETS],
    /// The depth target, in the red channel.
    pub depth: Option<Picture>,
    /// Sums over its waves.
    pub totals: Totals,
    /// The first wave that returned to an epilog. Its registers are the shader's result.
    pub returned: Option<Box<Wave>>,
}

/// A single wave after its last instruction.
pub struct Finished {
    /// Its registers and exports.
    pub wave: Box<Wave>,
    /// It returned to an epilog or a caller, so its registers are its result.
    pub returned: bool,
    /// What it did.
    pub totals: Totals,
}

/// What a launch leaves, besides memory.
pub enum JobOutput {
    /// A draw's pictures.
    Frame(Box<Frame>),
    /// A single wave's registers.
    Wave(Finished),
    /// A dispatch's counts.
    Grid(Totals),
    /// A wave could not finish.
    Stopped(Box<Stopped>),
}

/// One run of a launch.
pub struct Execution {
    /// As the last job left it. It lacks a draw's targets, unless they are a driver's.
    pub memory: AddressSpace,
    /// What the launch left besides.
    pub output: JobOutput,
    /// The primitives at the pixel that was asked about.
    pub history: Vec<PrimitiveHistory>,
    lds: Option<Lds>,
}

impl Execution {
    /// What a single wave, or the first workgroup of a dispatch, left in LDS.
    pub fn lds(&self) -> Option<&Lds> {
        self.lds.as_ref()
    }
}

impl JobOutput {
    /// Sums over the waves. They are zero if one could not finish.
    pub fn totals(&self) -> Totals {
        match self {
            Self::Frame(frame) => frame.totals,
            Self::Wave(finished) => finished.totals,
            Self::Grid(totals) => *totals,
            Self::Stopped(_) => Totals::default(),
        }
    }

    /// The number of the wave that could not finish, if there is one.
    pub fn stopped_wave(&self) -> Option<u64> {
        if let Self::Stopped(stopped) = self { Some(stopped.wave) } else { None }
    }

    /// The wave whose registers are a result: the only one, or the first that returned.
    pub fn wave(&self) -> Option<&Wave> {
        match self {
            Self::Frame(frame) => frame.returned.as_deref(),
            Self::Wave(finished) => Some(&finished.wave),
            _ => None,
        }
    }
}

impl Workload {
    /// All the launch's programs, in the order of [`reached`](Self::reached). If waves may jump
    /// from one to another, the first call runs the launch to find them.
    pub fn code(&self) -> Result<Code, Error> {
        if let Some(driver) = &self.driver
            && self.stages().iter().any(|launched| launched.program.may_jump_out())
            && !driver.has_followed_jumps.load(Relaxed)
        {
            self.execute(None)?;
            driver.has_followed_jumps.store(true, Relaxed);
        }
        let mut code = Code::default();
        for reached in self.reached() {
            code.include(&reached.program);
        }
        Ok(code)
    }

    /// Runs the jobs on fresh memory. A watch observes the launch.
    pub fn execute(&self, watch: Option<Watch>) -> Result<Execution, Error> {
        self.execute_and_explain(watch, None)
    }

    /// The same, and lists the fragments of one pixel of a draw.
    pub(crate) fn execute_and_explain(
        &self,
        watch: Option<Watch>,
        pixel: Option<(u32, u32)>,
    ) -> Result<Execution, Error> {
        let mut memory = self.memory.instantiate();
        let runner = Runner {
            settings: self.program.settings(),
            budget: self.settings.budget,
            garbage_seed: self.settings.garbage_seed,
            clock: self.settings.clock,
            progress: self.settings.progress.as_deref().map(|progress| progress as _),
            explained_pixel: pixel,
            ..Runner::new(&self.programs)
        };
        let refused = |cause: &JobError| Error::at((self.names.locate_launch)(), cause);
        let outcome = match runner.run(&self.jobs, &memory, watch) {
            Ok(outcome) => outcome,
            Err(JobError::Stopped(stopped)) => {
                let output = JobOutput::Stopped(stopped);
                return Ok(Execution { memory, output, history: Vec::new(), lds: None });
            }
            // What the pipeline finds impossible in a driver's launch, the hardware may yet define.
            Err(cause @ JobError::Invalid(_)) if self.is_from_driver() && pixel.is_none() => {
                return Err(refused(&cause).inconclusive());
            }
            Err(cause @ (JobError::Invalid(_) | JobError::Fault(_))) => {
                return Err(refused(&cause));
            }
            Err(cause @ (JobError::Unsupported(_) | JobError::Cancelled)) => {
                return Err(refused(&cause).inconclusive());
            }
        };
        let Outcome { totals, wave, lds, mut undefined, history } = outcome;
        let output = match (self.draw(), wave) {
            (Some(Draw { targets, .. }), returned) => {
                let mut take = |view: SurfaceView, components, undefined| match self.driver {
                    Some(_) => Picture::copy(&memory, &view, components, undefined),
                    None => Picture::take(&mut memory, &view.surface, undefined),
                };
                let colors = std::array::from_fn(|number| {
                    let ColorTarget { view, components, .. } = targets.colors[number]?;
                    take(view, components, std::mem::take(&mut undefined[number]))
                });
                let depth = (targets.depth)
                    .and_then(|depth| take(depth.view, [0, 1, 2, 3], Default::default()));
                JobOutput::Frame(Frame { colors, depth, totals, returned }.into())
            }
            (None, Some(wave)) if matches!(self.launch(), Job::Wave(_)) => {
                JobOutput::Wave(Finished { wave, returned: totals.returned_waves > 0, totals })
            }
            (None, _) => JobOutput::Grid(totals),
        };
        Ok(Execution { memory, output, history, lds })
    }
}
