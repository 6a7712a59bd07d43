//! Runs a workload once.

use std::sync::OnceLock;

use quadwave_device::{Lds, Memory};
use quadwave_pipeline::{Finished, Fragment, Frame, Launch, Stopped, Totals, Watch};
use quadwave_report::Error;
use quadwave_wave::Wave;

use crate::workload::{Work, Workload};

/// What a launch leaves, besides memory.
pub enum JobOutput {
    /// A draw's pictures.
    Frame(Box<Frame>),
    /// A single wave's registers.
    Wave(Box<Finished>),
    /// A dispatch's counts.
    Grid(Totals),
    /// A wave could not finish.
    Stopped(Box<Stopped>),
}

/// One run of a launch.
pub struct Execution {
    /// As the last job left it.
    pub memory: Memory,
    /// What the launch left besides.
    pub output: JobOutput,
    /// Those of the pixel that was asked about.
    pub fragments: Vec<Fragment>,
    /// That of a dispatch's first workgroup.
    first_lds: Option<Lds>,
}

impl Execution {
    /// What a lone wave, or the first workgroup of a dispatch, left in LDS.
    pub fn lds(&self) -> Option<&Lds> {
        match &self.output {
            JobOutput::Wave(finished) => Some(&finished.lds),
            _ => self.first_lds.as_ref(),
        }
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
        let refused = |cause: &str| Error::at((self.names.locate_launch)(), cause);
        let (first_lds, mut memory, mut fragments) = (OnceLock::new(), (self.memory)(), Vec::new());
        let launch = Launch {
            program: &self.program,
            sgprs: self.sgprs.clone(),
            mode: self.mode,
            lds_size: self.lds_size,
            scratch_size: self.scratch_size,
            budget: self.settings.budget,
            garbage_seed: self.settings.garbage_seed,
            first_lds: Some(&first_lds),
            progress: self.settings.progress.as_deref().map(|progress| progress as _),
        };
        let output = match (&self.work, pixel) {
            (Work::Draw(draw), Some(pixel)) => {
                draw.explain(pixel, &launch, &memory, watch).map(|(frame, history)| {
                    fragments = history;
                    JobOutput::Frame(frame.into())
                })
            }
            (Work::Draw(draw), None) => {
                draw.run(&launch, &memory, watch).map(|it| JobOutput::Frame(it.into()))
            }
            (Work::Wave(wave), _) => {
                wave.run(&launch, &memory, watch).map(|it| JobOutput::Wave(it.into()))
            }
            (Work::Dispatch(dispatch), _) => {
                dispatch.run(&launch, &mut memory, watch).map(JobOutput::Grid)
            }
        };
        let output = match output {
            Ok(output) => output,
            Err(quadwave_pipeline::Error::Stopped(stopped)) => JobOutput::Stopped(stopped),
            Err(quadwave_pipeline::Error::Invalid(cause)) => return Err(refused(&cause)),
        };
        Ok(Execution { memory, output, fragments, first_lds: first_lds.into_inner() })
    }
}
