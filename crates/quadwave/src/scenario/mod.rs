//! Scenarios: the file format, and a scenario with its shader loaded.

pub(crate) mod edit;
mod inputs;
pub(crate) mod model;
pub(crate) mod names;
pub(crate) mod outline;
mod shader;
pub(crate) mod source;
pub(crate) mod syntax;

use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use quadwave_loader::Shader;
use quadwave_wave::Settings;

use self::source::ScenarioText;
use crate::error::from_loader;
use crate::{Error, Options, Target, bare, files};

/// Told how much of a launch is done, and how much there is.
pub(crate) type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// A shader with its inputs, its launch and what is expected of it.
///
/// Every run starts afresh from the same inputs.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let file = folder.path().join("bare.s");
/// std::fs::write(&file, "s_mov_b64 s[0:1], exec\nexp mrt0 v0, v1, v0, v1 done\ns_endpgm")?;
/// let scenario = quadwave::Scenario::open(&file, &Default::default())?;
/// assert_eq!((scenario.target(), scenario.wave_size()), (quadwave::Target::Gfx1100, 64));
/// assert!(!scenario.assumptions().is_empty());
/// scenario.save_set_up(folder.path().join("to edit.ron"))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Scenario {
    pub(crate) source: ScenarioText,
    pub(crate) model: model::Scenario,
    pub(crate) shader: Shader,
    pub(crate) options: Options,
    pub(crate) progress: Option<Progress>,
    pub(crate) settings: Settings,
    assumptions: Vec<String>,
}

impl Scenario {
    /// Reads a `.ron` scenario. Any other file is a bare shader, whose inputs are worked out from
    /// its metadata and its code: see [`assumptions`](Self::assumptions).
    pub fn open(file: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let file = file.as_ref();
        if files::extension(file) == "ron" {
            return Self::from_source(ScenarioText::read(file)?, options);
        }
        if options.shader.is_some() {
            let cause = "this is a shader itself, and only a scenario's shader can be replaced";
            return Err(Error::in_file(file, cause));
        }
        let shader =
            quadwave_loader::load_file(file, &options.for_loader()?).map_err(from_loader)?;
        let (source, guess) = (ScenarioText::unwritten(file), bare::set_up(&shader)?);
        let assumptions = bare::assumptions::of(&shader, &guess);
        let mut scenario = Self { assumptions, ..Self::new(source, guess, shader, options) };
        if let Some(number) = options.guess.map(NonZeroUsize::get).filter(|&number| number > 1) {
            let guesses = bare::search::guesses(&scenario)?;
            let count = guesses.len();
            let missing = || Error::in_file(file, format!("its last guess is number {count}"));
            scenario.set_guess(guesses.into_iter().nth(number - 1).ok_or_else(missing)?);
        }
        Ok(scenario)
    }

    /// Gives a bare shader other inputs.
    pub(crate) fn set_guess(&mut self, guess: model::Scenario) {
        self.assumptions = bare::assumptions::of(&self.shader, &guess);
        self.model = guess;
    }

    /// Reads a scenario from RON text. Its paths are relative to the current folder.
    pub fn parse(text: &str, options: &Options) -> Result<Self, Error> {
        Self::from_source(ScenarioText { path: "<scenario>".into(), text: text.into() }, options)
    }

    /// The built-in demo: a draw that shows helper lanes at work.
    pub fn demo(options: &Options) -> Result<Self, Error> {
        let text = include_str!("../../../../shaders/demo.ron").into();
        Self::from_source(ScenarioText { path: "<demo>".into(), text }, options)
    }

    fn from_source(source: ScenarioText, options: &Options) -> Result<Self, Error> {
        if options.guess.is_some() {
            let cause = "this is a scenario, and only a bare shader's inputs are guessed";
            return Err(Error::in_file(&source.path, cause));
        }
        let model = source.parse()?;
        Self::from_model(source, model, options)
    }

    pub(crate) fn from_model(
        source: ScenarioText,
        model: model::Scenario,
        options: &Options,
    ) -> Result<Self, Error> {
        let shader = shader::load(&source, &model.shader, options)?;
        Ok(Self::new(source, model, shader, options))
    }

    /// A scenario for a shader that is loaded already.
    pub(crate) fn new(
        source: ScenarioText,
        model: model::Scenario,
        shader: Shader,
        options: &Options,
    ) -> Self {
        let (options, settings) = (options.clone(), Settings::default());
        Self { source, model, shader, options, progress: None, settings, assumptions: Vec::new() }
    }

    /// The file that was opened.
    pub fn file(&self) -> &Path {
        &self.source.path
    }

    /// The instruction set that the shader is read as.
    pub fn target(&self) -> Target {
        Target::of(self.shader.target.generation)
    }

    /// The number of lanes in a wave.
    pub fn wave_size(&self) -> u32 {
        self.shader.target.wave_size.lanes() as u32
    }

    /// What was assumed to run a bare shader, one statement each. A written scenario has none.
    pub fn assumptions(&self) -> &[String] {
        &self.assumptions
    }

    /// Whether the inputs were worked out from a shader, and not written by its user.
    pub(crate) fn is_bare(&self) -> bool {
        !self.assumptions.is_empty()
    }

    /// Writes the set-up of a bare shader as a scenario to edit.
    pub fn save_set_up(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        if !self.is_bare() {
            return Err(Error::in_file(self.file(), "this is a scenario already"));
        }
        if files::extension(path) != "ron" {
            return Err(Error::in_file(path, "a scenario's name must end in .ron"));
        }
        let mut model = self.model.clone();
        model.shader.file = Some(files::relative_to(path, self.file()));
        let text = syntax::print(&model).map_err(|error| Error::in_file(path, error))?;
        files::write_atomically(path, |out| writeln!(out, "{text}"))
    }

    /// Has `progress` called during each run, from any thread, with the work done and the total.
    ///
    /// ```
    /// let (sender, progress) = std::sync::mpsc::channel();
    /// let mut scenario = quadwave::Scenario::demo(&Default::default())?;
    /// scenario.on_progress(move |done, total| sender.send(done == total).unwrap());
    /// scenario.run()?;
    /// assert_eq!(progress.try_iter().last(), Some(true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_progress(&mut self, progress: impl Fn(u64, u64) + Send + Sync + 'static) {
        self.progress = Some(Arc::new(progress));
    }

    /// The shell command that gives this scenario, with the same options, to a subcommand.
    pub(crate) fn command(&self, subcommand: &str, flags: &str) -> String {
        let quoted = |text: &str| shlex::try_quote(text).map(String::from).unwrap_or_default();
        let path = |path: &Path| match path.to_string_lossy() {
            name if name.starts_with('-') => quoted(&format!("./{name}")),
            name => quoted(&name),
        };
        let Options { target, wave_size, shader, entry, llc, budget, garbage_seed, guess, .. } =
            &self.options;
        let options = [
            shader.as_ref().map(|file| format!("--shader {}", path(file))),
            entry.as_ref().map(|name| format!("--entry {}", quoted(name))),
            target.map(|target| format!("--target {target}")),
            wave_size.map(|lanes| format!("--wave-size {lanes}")),
            llc.as_ref().map(|llc| format!("--llc {}", path(llc))),
            budget.map(|budget| format!("--budget {budget}")),
            garbage_seed.map(|seed| format!("--garbage-seed {seed}")),
            guess.map(|number| format!("--guess {number}")),
            (!flags.is_empty()).then(|| flags.to_owned()),
        ];
        let start = format!("quadwave {subcommand} {}", path(self.file()));
        options.into_iter().flatten().fold(start, |command, option| command + " " + &option)
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scenario").field("file", &self.file()).finish_non_exhaustive()
    }
}
