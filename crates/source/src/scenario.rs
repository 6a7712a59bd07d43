//! Opens a source shader, or a scenario that names one.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quadwave_report::{Error, files};
use quadwave_scenario::model::{self as common, Data, Resource};
use quadwave_scenario::{Launched, Options, Scenario, ScenarioText, ValuePath, syntax};
use quadwave_tools::Invocation;

use crate::inputs::Bound;
use crate::model::{self, Launch};
use crate::options::SourceOptions;
use crate::request::{Request, is_source};
use crate::shader::SourceShader;

/// What a source shader's launches are made from.
pub(crate) struct Recipe {
    text: ScenarioText,
    stated: model::Scenario,
    options: Options,
    own_options: SourceOptions,
    pub shader: SourceShader,
}

/// A source shader with its inputs, as the driver has launched it.
#[derive(Clone)]
pub struct SourceScenario {
    /// Gives the workload, and tests the expectations.
    pub scenario: Scenario,
    pub(crate) recipe: Arc<Recipe>,
    pub(crate) bound: Arc<Bound>,
}

impl SourceScenario {
    /// Opens a GLSL or SPIR-V file.
    pub fn of_shader(file: &Path, options: &Options, own: &SourceOptions) -> Result<Self, Error> {
        if options.shader.as_deref().is_some_and(is_source) {
            let cause = "this is a source shader itself, so only machine code can replace its own";
            return Err(Error::in_file(file, cause));
        }
        let mut stated = model::Scenario::default();
        stated.shader.file = file.file_name().unwrap_or_default().into();
        Self::new(ScenarioText::unwritten(file), stated, options, own)
    }

    /// Whether a scenario's shader is a source shader.
    pub fn is_described_by(text: &ScenarioText) -> bool {
        text.shader_file().is_some_and(|file| is_source(&file))
    }

    /// Reads a scenario that names a source shader.
    pub fn of_text(
        text: ScenarioText,
        options: &Options,
        own: &SourceOptions,
    ) -> Result<Self, Error> {
        let stated = text.parse()?;
        Self::new(text, stated, options, own)
    }

    fn new(
        text: ScenarioText,
        stated: model::Scenario,
        options: &Options,
        own: &SourceOptions,
    ) -> Result<Self, Error> {
        let shader = SourceShader::open(Request::new(&text, &stated, options, own)?)?;
        let bound = shader.bind(options.guess.map_or(1, NonZeroUsize::get))?;
        let recipe =
            Recipe { text, stated, options: options.clone(), own_options: own.clone(), shader };
        Self::launch(recipe.into(), bound, options.guess)
    }

    /// `guess` is the number that commands must name to get the same inputs.
    pub(crate) fn launch(
        recipe: Arc<Recipe>,
        bound: Bound,
        guess: Option<NonZeroUsize>,
    ) -> Result<Self, Error> {
        let Recipe { text, stated, own_options, shader, .. } = &*recipe;
        let options = Options { guess, ..recipe.options.clone() };
        let mut workload = shader.launch(&bound.plan, options.for_loader()?)?;
        let assumptions = Arc::<[String]>::from(bound.assumed.statements.clone());
        let command_line = [options.command_line(), own_options.command_line()].concat();
        workload.names.invocation = Invocation { file: text.path.clone(), options: command_line };
        if !bound.assumed.inputs.is_empty() {
            workload.names.assumptions = assumptions.clone();
        }
        let launch = text.locate(&ValuePath::top("launch"));
        workload.names.locate_launch = Arc::new(move || launch.clone());
        workload.settings.machine.clone_from(&options.machine);
        workload.settings.card = options.card.clone().or_else(|| stated.shader.target.clone());
        let listing = workload.names.shader.clone();
        let input_files = [shader.input_files(), recipe.data_files()].concat();
        let scenario = Scenario {
            assumptions,
            launched: Some(Launched { workload, input_files }),
            ..Scenario::new(text.clone(), common_model(stated, &bound), listing, &options)
        };
        Ok(Self { scenario, recipe, bound: bound.into() })
    }

    /// Whether the user named a scenario, and not the shader itself.
    pub(crate) fn is_written(&self) -> bool {
        !self.recipe.text.text.is_empty()
    }

    /// Writes the inputs as a scenario to edit, with the defaults of uniforms that are no arrays.
    pub fn save_set_up(&self, path: &Path) -> Result<(), Error> {
        if self.is_written() {
            return Err(Error::in_file(self.scenario.file(), "this is a scenario already"));
        }
        let (request, options) = (&self.recipe.shader.request, &self.recipe.own_options);
        if files::is_standard_input(&request.file) {
            return Err(Error::in_file(&request.file, syntax::NEEDS_A_FILE));
        }
        let (plan, relative) = (&self.bound.plan, |file: &PathBuf| files::relative_to(path, file));
        let buffer = |file| model::Buffer { data: [(0, Data::File(relative(file)))].into() };
        let saved = model::Scenario {
            shader: model::Shader {
                file: relative(&request.file),
                entry: request.entry.clone(),
                target: Some(request.chip.to_string()),
                wave_size: plan.wave_size,
                defines: options.defines.iter().cloned().collect(),
                include: options.include_folders.iter().map(relative).collect(),
            },
            launch: Some(match &plan.draw {
                Some(draw) => Launch::Draw { size: draw.size },
                None => Launch::Dispatch { groups: Some(plan.groups), size: options.size },
            }),
            uniforms: self
                .bound
                .assumed
                .uniforms
                .iter()
                .chain(&options.uniforms)
                .cloned()
                .collect(),
            textures: options
                .textures
                .iter()
                .map(|(name, file)| (name.clone(), relative(file)))
                .collect(),
            buffers: options
                .buffers
                .iter()
                .map(|(name, file)| (name.clone(), buffer(file)))
                .collect(),
            ..Default::default()
        };
        syntax::save(&saved, path)
    }
}

impl Recipe {
    /// The files that buffers are read from.
    fn data_files(&self) -> Vec<PathBuf> {
        let stated = self.stated.buffers.values().flat_map(|buffer| buffer.data.values());
        let stated = stated.filter_map(|data| match data {
            Data::File(file) => Some(self.text.resolve(file)),
            _ => None,
        });
        stated.chain(self.own_options.buffers.iter().map(|(_, file)| file.clone())).collect()
    }
}

/// What testing and recording expectations need to know: the kind of launch, and its buffers.
fn common_model(stated: &model::Scenario, Bound { plan, .. }: &Bound) -> common::Scenario {
    let launch = match plan.draw {
        Some(_) => common::Launch::Draw(Default::default()),
        None => common::Launch::Dispatch(Default::default()),
    };
    let buffers = plan
        .writable_buffers()
        .map(|buffer| (buffer.names[0].clone(), Resource::Buffer(Default::default())));
    common::Scenario {
        resources: buffers.collect(),
        expect: stated.expect.clone(),
        allow: stated.allow.clone(),
        ..common::Scenario::new(Default::default(), launch)
    }
}
