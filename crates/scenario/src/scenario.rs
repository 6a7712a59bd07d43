//! A scenario with its shader loaded.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use quadwave_loader::Shader;
use quadwave_tools::{Invocation, Progress, Workload};
use quadwave_wave::Settings;

use crate::model;
use crate::options::Options;
use crate::text::ScenarioText;

/// A shader with its inputs, its launch and what is expected of it.
#[derive(Clone)]
pub struct Scenario {
    /// The file's name and text.
    pub source: ScenarioText,
    /// The parsed file, or the guess for a bare shader.
    pub model: model::Scenario,
    /// The loaded shader.
    pub shader: Arc<Shader>,
    /// The user's overrides.
    pub options: Options,
    /// Called from any thread during each run.
    pub progress: Option<Progress>,
    /// Chooses the executor's fast paths.
    pub settings: Settings,
    /// What was assumed to run a bare shader, one statement each. A written scenario has none.
    pub assumptions: Arc<[String]>,
    /// A launch that a driver has made, which stands in for the model's own.
    pub launched: Option<Launched>,
}

/// A launch that was made elsewhere, for a scenario to state expectations of.
#[derive(Clone)]
pub struct Launched {
    /// Each of its named buffers is a region of its memory.
    pub workload: Workload,
    /// The files that it was made from.
    pub input_files: Vec<PathBuf>,
}

impl Scenario {
    /// A scenario for a shader that is loaded already.
    pub fn new(
        source: ScenarioText,
        model: model::Scenario,
        shader: Arc<Shader>,
        options: &Options,
    ) -> Self {
        let (options, settings) = (options.clone(), Settings::default());
        let assumptions = [].into();
        Self {
            source,
            model,
            shader,
            options,
            progress: None,
            settings,
            assumptions,
            launched: None,
        }
    }

    /// The file that was opened.
    pub fn file(&self) -> &Path {
        &self.source.path
    }

    /// The number of lanes in a wave.
    pub fn wave_size(&self) -> u32 {
        self.shader.target.wave_size.lanes() as u32
    }

    /// Whether the inputs were worked out from a shader, and not written by its user.
    pub fn is_bare(&self) -> bool {
        !self.assumptions.is_empty()
    }

    /// How the command opens this scenario with the same options.
    pub(crate) fn invocation(&self) -> Invocation {
        Invocation { file: self.file().into(), options: self.options.command_line() }
    }
}
