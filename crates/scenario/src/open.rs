//! Opens scenario files and bare shaders, and saves what was guessed for the latter.

use std::num::NonZeroUsize;
use std::path::Path;

use quadwave_report::{Error, files};

use crate::options::Options;
use crate::scenario::Scenario;
use crate::text::ScenarioText;
use crate::{bare, model, shader, syntax};

impl Scenario {
    /// Reads a `.ron` scenario. Any other file is a bare shader, whose inputs are worked out from
    /// its metadata and its code.
    pub fn open(file: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let file = file.as_ref();
        if files::extension(file) == "ron" {
            return Self::from_source(ScenarioText::read(file)?, options);
        }
        if options.shader.is_some() {
            let cause = "this is a shader itself, and only a scenario's shader can be replaced";
            return Err(Error::in_file(file, cause));
        }
        let shader = quadwave_loader::load_file(file, &options.for_loader()?)?;
        let (source, guess) = (ScenarioText::unwritten(file), bare::set_up(&shader)?);
        let assumptions = bare::assumptions::of(&shader, &guess).into();
        let mut scenario = Self { assumptions, ..Self::new(source, guess, shader.into(), options) };
        if let Some(number) = options.guess.map(NonZeroUsize::get).filter(|&number| number > 1) {
            let guesses = bare::search::guesses(&scenario)?;
            let count = guesses.len();
            let missing = || Error::in_file(file, format!("its last guess is number {count}"));
            scenario.set_guess(guesses.into_iter().nth(number - 1).ok_or_else(missing)?);
        }
        Ok(scenario)
    }

    /// Gives a bare shader other inputs.
    pub fn set_guess(&mut self, guess: model::Scenario) {
        self.assumptions = bare::assumptions::of(&self.shader, &guess).into();
        self.model = guess;
    }

    /// Reads a scenario from RON text, which messages call `name`.
    pub fn parse(name: &str, text: &str, options: &Options) -> Result<Self, Error> {
        Self::from_source(ScenarioText { path: name.into(), text: text.into() }, options)
    }

    /// Reads a scenario from its text.
    pub fn from_source(source: ScenarioText, options: &Options) -> Result<Self, Error> {
        if options.guess.is_some() {
            let cause = "this is a scenario, and only a bare shader's inputs are guessed";
            return Err(Error::in_file(&source.path, cause));
        }
        let model = source.parse()?;
        Self::from_model(source, model, options)
    }

    /// A scenario whose shader is still to be loaded.
    pub fn from_model(
        source: ScenarioText,
        model: model::Scenario,
        options: &Options,
    ) -> Result<Self, Error> {
        let shader = shader::load(&source, &model.shader, options)?;
        Ok(Self::new(source, model, shader.into(), options))
    }

    /// Writes the set-up of a bare shader as a scenario to edit.
    pub fn save_set_up(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        if !self.is_bare() {
            return Err(Error::in_file(self.file(), "this is a scenario already"));
        }
        let mut model = self.model.clone();
        let file = self.file();
        (model.shader.file, model.shader.code) = match &files::extension(file)[..] {
            _ if !files::is_standard_input(file) => (Some(files::relative_to(path, file)), None),
            "s" | "" => (None, Some(quadwave_loader::read_text(file)?)),
            _ => return Err(Error::in_file(file, syntax::NEEDS_A_FILE)),
        };
        syntax::save(&model, path)
    }
}
