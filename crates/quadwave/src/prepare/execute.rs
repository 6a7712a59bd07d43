//! Runs a prepared launch.

use std::sync::OnceLock;

use quadwave_device::{Lds, Memory};
use quadwave_loader::Stage;
use quadwave_pipeline::{Finished, Fragment, Frame, Launch, Stopped, Totals, Watch};
use quadwave_wave::Wave;

use super::{Prepared, Work};
use crate::Error;
use crate::scenario::outline::ValuePath;

/// What a launch leaves, besides memory.
pub(crate) enum JobOutput {
    Frame(Box<Frame>),
    Wave(Box<Finished>),
    Grid(Totals),
    /// A wave could not finish.
    Stopped(Box<Stopped>),
}

/// One run of a launch.
pub(crate) struct Execution {
    pub memory: Memory,
    pub product: JobOutput,
    /// Those of the pixel that was asked about.
    pub fragments: Vec<Fragment>,
    /// That of a dispatch's first workgroup.
    first_lds: Option<Lds>,
}

impl Execution {
    /// What a lone wave, or the first workgroup of a dispatch, left in LDS.
    pub(crate) fn lds(&self) -> Option<&Lds> {
        match &self.product {
            JobOutput::Wave(finished) => Some(&finished.lds),
            _ => self.first_lds.as_ref(),
        }
    }
}

impl JobOutput {
    pub(crate) fn totals(&self) -> Totals {
        match self {
            Self::Frame(frame) => frame.totals,
            Self::Wave(finished) => finished.totals,
            Self::Grid(totals) => *totals,
            Self::Stopped(_) => Totals::default(),
        }
    }

    /// The number of the wave that could not finish, if there is one.
    pub(crate) fn stopped_wave(&self) -> Option<u64> {
        if let Self::Stopped(stopped) = self { Some(stopped.wave) } else { None }
    }

    /// The wave whose registers are a result: the only one, or the first that returned.
    pub(crate) fn wave(&self) -> Option<&Wave> {
        match self {
            Self::Frame(frame) => frame.returned.as_deref(),
            Self::Wave(finished) => Some(&finished.wave),
            _ => None,
        }
    }
}

impl Prepared<'_> {
    /// Whether its waves have helper lanes.
    pub(crate) fn is_pixel(&self) -> bool {
        match &self.work {
            Work::Draw(_) => true,
            Work::Wave(wave) => !wave.compute,
            Work::Dispatch(_) => false,
        }
    }

    pub(crate) fn execute(&self, watch: Option<Watch>) -> Result<Execution, Error> {
        self.execute_and_explain(watch, None)
    }

    pub(crate) fn execute_and_explain(
        &self,
        watch: Option<Watch>,
        pixel: Option<(u32, u32)>,
    ) -> Result<Execution, Error> {
        let refused = |cause: &str| self.scenario.source.error(&ValuePath::top("launch"), cause);
        let (first_lds, mut memory, mut fragments) = (OnceLock::new(), self.memory(), Vec::new());
        let launch = Launch { first_lds: Some(&first_lds), ..self.launch() };
        let product = match (&self.work, pixel) {
            (Work::Draw(_), _) if self.abi.kernel.is_some() => {
                return Err(refused("a kernel needs a `Dispatch`, not a `Draw`"));
            }
            (Work::Dispatch(_), _) if self.abi.stage == Some(Stage::Pixel) => {
                return Err(refused("a pixel shader needs a `Draw` or a `Wave`, not a `Dispatch`"));
            }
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
        let product = match product {
            Ok(product) => product,
            Err(quadwave_pipeline::Error::Stopped(stopped)) => JobOutput::Stopped(stopped),
            Err(quadwave_pipeline::Error::Invalid(cause)) => return Err(refused(&cause)),
        };
        Ok(Execution { memory, product, fragments, first_lds: first_lds.into_inner() })
    }
}
