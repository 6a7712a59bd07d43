//! Opens any file that the tools take.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use quadwave_capture::{Capture, Replay, ReplayOptions};
use quadwave_isa::Chip;
use quadwave_report::{Error, Report};
use quadwave_scenario::Scenario;
use quadwave_tools::check::FindingPolicy;
use quadwave_tools::run::{Run, run};
use quadwave_tools::time::{Timing, time};
use quadwave_tools::{Progress, Workload};

use crate::options::Options;

#[derive(Clone)]
pub(crate) enum Input {
    /// A scenario, or a shader whose launch is worked out.
    Described(Box<Scenario>),
    Captured(Box<Replay>),
}

impl Input {
    pub(crate) fn open(file: &Path, options: &Options) -> Result<Self, Error> {
        match Capture::is_named_by(file) {
            true => Self::captured(Capture::open(file)?.into(), options),
            false => Self::described(Scenario::open(file, &options.to_inner())?, options),
        }
    }

    pub(crate) fn described(scenario: Scenario, options: &Options) -> Result<Self, Error> {
        match options.launch {
            Some(_) => {
                Err(Error::in_file(scenario.file(), "only a capture has launches to choose from"))
            }
            None => Ok(Self::Described(scenario.into())),
        }
    }

    pub(crate) fn captured(capture: Arc<Capture>, options: &Options) -> Result<Self, Error> {
        if options.guess.is_some() {
            let cause = "this is a capture, and only a bare shader's inputs are guessed";
            return Err(Error::in_file(capture.file(), cause));
        }
        let inner = options.to_inner();
        let options = ReplayOptions {
            launch: options.launch,
            loader: inner.for_loader()?,
            command_line: inner.command_line(),
            shader: inner.shader,
            budget: inner.budget,
            garbage_seed: inner.garbage_seed.unwrap_or(0),
            machine: inner.machine,
            progress: None,
        };
        Ok(Self::Captured(Replay::new(capture, options)?.into()))
    }

    pub(crate) fn replay(&self) -> Option<&Replay> {
        if let Self::Captured(replay) = self { Some(replay) } else { None }
    }

    /// The scenario, for what only a scenario can do. `action` completes "a capture cannot".
    pub(crate) fn scenario(&self, action: &str) -> Result<&Scenario, Error> {
        match self {
            Self::Described(scenario) => Ok(scenario),
            Self::Captured(_) => {
                Err(Error::in_file(self.file(), format!("a capture cannot {action}")))
            }
        }
    }

    pub(crate) fn file(&self) -> &Path {
        match self {
            Self::Described(scenario) => scenario.file(),
            Self::Captured(replay) => replay.capture.file(),
        }
    }

    pub(crate) fn chip(&self) -> &'static Chip {
        match self {
            Self::Described(scenario) => scenario.shader.target.chip(),
            Self::Captured(replay) => replay.capture.chip(),
        }
    }

    pub(crate) fn wave_size(&self) -> u32 {
        match self {
            Self::Described(scenario) => scenario.wave_size(),
            Self::Captured(replay) => {
                replay.wave_size().unwrap_or(self.chip().default_wave_size()).lanes() as u32
            }
        }
    }

    pub(crate) fn assumptions(&self) -> &[String] {
        match self {
            Self::Described(scenario) => &scenario.assumptions,
            Self::Captured(_) => &[],
        }
    }

    pub(crate) fn input_files(&self) -> Vec<PathBuf> {
        match self {
            Self::Described(scenario) => scenario.input_files(),
            Self::Captured(replay) => {
                let ReplayOptions { shader, machine, loader, .. } = &replay.options;
                let named = [shader, machine, &loader.llc].into_iter().flatten().cloned();
                [self.file().to_owned()].into_iter().chain(named).collect()
            }
        }
    }

    pub(crate) fn set_progress(&mut self, progress: Progress) {
        match self {
            Self::Described(scenario) => scenario.progress = Some(progress),
            Self::Captured(replay) => replay.options.progress = Some(progress),
        }
    }

    /// Of a capture with no launch chosen, it is the last draw that shaded `pixel`.
    pub(crate) fn workload(&self, pixel: Option<(u32, u32)>) -> Result<Workload, Error> {
        match self {
            Self::Described(scenario) => scenario.workload(),
            Self::Captured(replay) => replay.workload(pixel),
        }
    }

    pub(crate) fn run(&self) -> Result<Run, Error> {
        match self {
            Self::Described(scenario) => run(&scenario.workload()?),
            Self::Captured(replay) => replay.run(),
        }
    }

    pub(crate) fn time(&self, keeps_timeline: bool) -> Result<Timing, Error> {
        match self {
            Self::Described(scenario) => time(&scenario.workload()?, keeps_timeline),
            Self::Captured(replay) => replay.time(keeps_timeline),
        }
    }

    pub(crate) fn check(&self, options: &Options) -> Result<Report, Error> {
        match self {
            Self::Described(scenario) => scenario.check(),
            Self::Captured(replay) => {
                let named = FindingPolicy::named(&options.allow, &options.deny)?;
                replay.check(&FindingPolicy { no_sanitize: options.no_sanitize, ..named })
            }
        }
    }
}
