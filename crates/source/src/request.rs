//! Joins the options with what a scenario states.

use std::path::PathBuf;

use quadwave_isa::Chip;
use quadwave_report::{Error, Location, files};
use quadwave_scenario::limits::DEFAULT_BUDGET;
use quadwave_scenario::prepare::data::plain_bytes;
use quadwave_scenario::{Options, ScenarioText, ValuePath};

use crate::glsl::Preprocessing;
use crate::inputs::{Given, Inputs, MOST_BYTES};
use crate::model::{self, Launch};
use crate::options::SourceOptions;

/// Whether a file's name is that of a source shader.
pub fn is_source(file: &std::path::Path) -> bool {
    matches!(&files::extension(file)[..], "frag" | "fs" | "fsh" | "comp" | "glsl" | "spv")
}

/// All choices for compiling and running a source shader.
pub(crate) struct Request {
    pub file: PathBuf,
    pub chip: &'static Chip,
    /// In place of the driver's choice.
    pub wave_size: Option<u32>,
    pub entry: Option<String>,
    pub preprocessing: Preprocessing,
    pub inputs: Inputs,
    /// A listing to run in place of the driver's code.
    pub replacement: Option<PathBuf>,
    pub budget: u64,
    pub garbage_seed: u64,
}

impl Request {
    /// For a shader that is named by itself, `text` is empty and `stated` has only its name.
    pub(crate) fn new(
        text: &ScenarioText,
        stated: &model::Scenario,
        options: &Options,
        own: &SourceOptions,
    ) -> Result<Self, Error> {
        let (shader, place) = (&stated.shader, ValuePath::top("shader"));
        let chip = shader.target.as_deref().map(Chip::named).transpose();
        let chip = chip.map_err(|error| text.error(&place.field("target"), error))?;
        let wave_size = options.wave_size.or(shader.wave_size);
        let checked = wave_size.map(quadwave_tools::wave_size).transpose();
        checked.map_err(|error| text.error(&place.field("wave_size"), error))?;
        let (other_source, replacement) = match options.shader.clone() {
            Some(file) if is_source(&file) => (Some(file), None),
            listing => (None, listing),
        };
        let file = other_source.unwrap_or_else(|| text.resolve(&shader.file));
        let is_stated = !text.text.is_empty() && !files::is_standard_input(&file);
        if let (Err(cause), true) = (file.metadata(), is_stated) {
            return Err(text.error(&place.field("file"), files::unreadable(&file, cause)));
        }
        // A macro may be defined only once.
        let mut defines = shader.defines.clone();
        defines.extend(own.defines.clone());
        let folders = shader.include.iter().map(|folder| text.resolve(folder));
        let mut inputs = stated_inputs(text, stated)?;
        add_options(&mut inputs, own, &Location::whole_file(&file))?;
        Ok(Self {
            file,
            chip: options.chip.or(chip).unwrap_or(Chip::DEFAULT),
            wave_size,
            entry: options.entry.clone().or(shader.entry.clone()),
            preprocessing: Preprocessing {
                defines: defines.into_iter().collect(),
                include_folders: own.include_folders.iter().cloned().chain(folders).collect(),
            },
            inputs,
            replacement,
            budget: options.budget.or(stated.budget).unwrap_or(DEFAULT_BUDGET),
            garbage_seed: options.garbage_seed.or(stated.garbage_seed).unwrap_or(0),
        })
    }
}

fn stated_inputs(text: &ScenarioText, stated: &model::Scenario) -> Result<Inputs, Error> {
    fn given<T>(text: &ScenarioText, field: &'static str, name: &str, value: T) -> Given<T> {
        Given { name: name.into(), value, place: text.locate(&ValuePath::top(field).name(name)) }
    }
    let (size, groups) = match stated.launch {
        Some(Launch::Draw { size }) => (Some(size), None),
        Some(Launch::Dispatch { groups, size }) => (size, groups),
        None => (None, None),
    };
    let buffers = stated.buffers.iter().map(|(name, buffer)| {
        let place = ValuePath::top("buffers").name(name).field("data");
        Ok(given(text, "buffers", name, plain_bytes(text, &buffer.data, &place, MOST_BYTES)?))
    });
    let (uniforms, textures) = (stated.uniforms.iter(), stated.textures.iter());
    Ok(Inputs {
        size,
        groups,
        uniforms: uniforms
            .map(|(name, values)| given(text, "uniforms", name, values.clone()))
            .collect(),
        textures: textures
            .map(|(name, file)| given(text, "textures", name, text.resolve(file)))
            .collect(),
        buffers: buffers.collect::<Result<_, Error>>()?,
    })
}

/// Mistakes in the options are reported at `place`.
fn add_options(
    inputs: &mut Inputs,
    options: &SourceOptions,
    place: &Location,
) -> Result<(), Error> {
    fn given<T: Clone>((name, value): &(String, T), place: &Location) -> Given<T> {
        Given { name: name.clone(), value: value.clone(), place: place.clone() }
    }
    if options.size.is_some() || options.groups.is_some() {
        (inputs.size, inputs.groups) = (options.size, options.groups);
    }
    inputs.uniforms.extend(options.uniforms.iter().map(|uniform| given(uniform, place)));
    inputs.textures.extend(options.textures.iter().map(|texture| given(texture, place)));
    for (name, file) in &options.buffers {
        let unreadable = |cause| Error::in_file(file, format!("cannot read: {cause}"));
        let value = files::read(file, MOST_BYTES).map_err(unreadable)?;
        inputs.buffers.push(Given { name: name.clone(), value, place: place.clone() });
    }
    Ok(())
}
