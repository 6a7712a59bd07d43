//! Opens any file that the tools take.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use quadwave_capture::{Capture, Replay, ReplayOptions};
use quadwave_isa::Chip;
use quadwave_report::{Error, Report, files};
use quadwave_scenario::{Scenario, ScenarioText};
use quadwave_source::{SourceOptions, SourceScenario, is_source};
use quadwave_tools::check::FindingPolicy;
use quadwave_tools::run::{Run, run};
use quadwave_tools::time::{TimeOptions, Timing, time};
use quadwave_tools::trace::{Explanation, TraceOptions, explain, explain_draws};
use quadwave_tools::{Progress, Workload};

use crate::options::Options;

#[derive(Clone)]
pub(crate) enum Input {
    /// A scenario, or a shader whose launch is worked out.
    Described(Box<Scenario>),
    /// GLSL or SPIR-V, or a scenario that names it.
    Source(Box<SourceScenario>),
    Captured(Box<Replay>),
}

impl Input {
    pub(crate) fn open(file: &Path, options: &Options) -> Result<Self, Error> {
        if is_source(file) {
            let open = |inner: &_, own: &_| SourceScenario::of_shader(file, inner, own);
            Self::source(file, options, open)
        } else if Capture::is_named_by(file) {
            Self::captured(Capture::open(file)?.into(), options)
        } else if files::extension(file) == "ron" {
            Self::written(ScenarioText::read(file)?, options)
        } else {
            Self::described(Scenario::open(file, &options.to_inner())?, options)
        }
    }

    pub(crate) fn written(text: ScenarioText, options: &Options) -> Result<Self, Error> {
        if !SourceScenario::is_described_by(&text) {
            return Self::described(Scenario::from_source(text, &options.to_inner())?, options);
        }
        let file = text.path.clone();
        Self::source(&file, options, |inner, own| SourceScenario::of_text(text, inner, own))
    }

    fn described(scenario: Scenario, options: &Options) -> Result<Self, Error> {
        refuse_launch(scenario.file(), options)?;
        refuse_source_options(scenario.file(), options)?;
        Ok(Self::Described(scenario.into()))
    }

    fn source(
        file: &Path,
        options: &Options,
        open: impl FnOnce(&quadwave_scenario::Options, &SourceOptions) -> Result<SourceScenario, Error>
        + Send,
    ) -> Result<Self, Error> {
        refuse_launch(file, options)?;
        let opened = options.on_threads(|| open(&options.to_inner(), &options.for_source()));
        Ok(Self::Source(opened.map_err(|error| error.0)?.into()))
    }

    pub(crate) fn captured(capture: Arc<Capture>, options: &Options) -> Result<Self, Error> {
        if options.guess.is_some() {
            let cause = "this is a capture, and only a bare shader's inputs are guessed";
            return Err(Error::in_file(capture.file(), cause));
        }
        refuse_source_options(capture.file(), options)?;
        let inner = options.to_inner();
        let options = ReplayOptions {
            launch: options.launch,
            loader: inner.for_loader()?,
            command_line: inner.command_line(),
            shader: inner.shader,
            budget: inner.budget,
            garbage_seed: inner.garbage_seed.unwrap_or(0),
            machine: inner.machine,
            card: inner.card,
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
            Self::Source(source) => Ok(&source.scenario),
            Self::Captured(_) => {
                Err(Error::in_file(self.file(), format!("a capture cannot {action}")))
            }
        }
    }

    pub(crate) fn save_set_up(&self, path: &Path) -> Result<(), Error> {
        match self {
            Self::Source(source) => source.save_set_up(path),
            _ => self.scenario("be saved as a scenario")?.save_set_up(path),
        }
    }

    pub(crate) fn file(&self) -> &Path {
        match self {
            Self::Described(scenario) => scenario.file(),
            Self::Source(source) => source.scenario.file(),
            Self::Captured(replay) => replay.capture.file(),
        }
    }

    pub(crate) fn chip(&self) -> &'static Chip {
        match self {
            Self::Described(scenario) => scenario.shader.target.chip(),
            Self::Source(source) => source.scenario.shader.target.chip(),
            Self::Captured(replay) => replay.capture.chip(),
        }
    }

    pub(crate) fn wave_size(&self) -> u32 {
        match self {
            Self::Described(scenario) => scenario.wave_size(),
            Self::Source(source) => source.scenario.wave_size(),
            Self::Captured(replay) => {
                replay.wave_size().unwrap_or(self.chip().default_wave_size()).lanes() as u32
            }
        }
    }

    pub(crate) fn assumptions(&self) -> &[String] {
        match self {
            Self::Described(scenario) => &scenario.assumptions,
            Self::Source(source) => &source.scenario.assumptions,
            Self::Captured(_) => &[],
        }
    }

    pub(crate) fn input_files(&self) -> Vec<PathBuf> {
        match self {
            Self::Described(scenario) => scenario.input_files(),
            Self::Source(source) => source.scenario.input_files(),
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
            Self::Source(source) => source.scenario.progress = Some(progress),
            Self::Captured(replay) => replay.options.progress = Some(progress),
        }
    }

    /// Of a capture with no launch chosen, it is the last draw that shaded `pixel`.
    pub(crate) fn workload(&self, pixel: Option<(u32, u32)>) -> Result<Workload, Error> {
        match self {
            Self::Described(scenario) => scenario.workload(),
            Self::Source(source) => source.scenario.workload(),
            Self::Captured(replay) => replay.workload(pixel),
        }
    }

    pub(crate) fn run(&self) -> Result<Run, Error> {
        match self {
            Self::Described(scenario) => run(&scenario.workload()?),
            Self::Source(source) => run(&source.scenario.workload()?),
            Self::Captured(replay) => replay.run(),
        }
    }

    pub(crate) fn explain(
        &self,
        pixel: (u32, u32),
        options: &TraceOptions,
    ) -> Result<Explanation, Error> {
        match self {
            Self::Captured(replay) if !replay.is_one_launch() => {
                let draws = replay.capture.launches().filter(|launch| launch.is_draw);
                explain_draws(draws.map(|draw| replay.workload_of(draw.number)), pixel, options)
            }
            _ => explain(&self.workload(Some(pixel))?, pixel, options),
        }
    }

    pub(crate) fn time(&self, options: TimeOptions) -> Result<Timing, Error> {
        match self {
            Self::Described(scenario) => time(&scenario.workload()?, options),
            Self::Source(source) => time(&source.scenario.workload()?, options),
            Self::Captured(replay) => replay.time(options),
        }
    }

    pub(crate) fn check(&self, options: &Options) -> Result<Report, Error> {
        match self {
            Self::Described(scenario) => scenario.check(),
            Self::Source(source) => source.check(),
            Self::Captured(replay) => {
                let named = FindingPolicy::named(&options.allow, &options.deny)?;
                replay.check(&FindingPolicy { no_sanitize: options.no_sanitize, ..named })
            }
        }
    }
}

fn refuse_launch(file: &Path, options: &Options) -> Result<(), Error> {
    let cause = "only a capture has launches to choose from";
    options.launch.map_or(Ok(()), |_| Err(Error::in_file(file, cause)))
}

fn refuse_source_options(file: &Path, options: &Options) -> Result<(), Error> {
    let Some(option) = options.for_source().command_line().into_iter().next() else {
        return Ok(());
    };
    Err(Error::in_file(file, format!("{option} applies only to GLSL and SPIR-V")))
}
