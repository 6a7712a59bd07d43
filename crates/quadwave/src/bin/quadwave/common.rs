//! The options that every subcommand takes.

use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use quadwave::{Chip, Options, Report, Scenario};
use walkdir::WalkDir;

use crate::output;
use crate::source::SourceArgs;
use crate::status::Failure;

/// An option overrides the scenario, which overrides the shader file's own metadata.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Common options", about = None, long_about = None)]
pub(crate) struct Common {
    /// gfx900, gfx1030, gfx1100, gfx1200, or a chip with the same instructions
    #[arg(long, global = true, value_name = "CHIP")]
    target: Option<NamedChip>,

    /// Lanes in a wave
    #[arg(long, global = true, value_name = "LANES")]
    #[arg(value_parser = PossibleValuesParser::new(["32", "64"]).try_map(|n| n.parse::<u32>()))]
    wave_size: Option<u32>,

    /// The draw or dispatch of a capture, by its number in `list`
    #[arg(long, global = true, value_name = "N")]
    launch: Option<u64>,

    /// Run this shader in place of the scenario's or the launch's
    #[arg(long, global = true, value_name = "FILE")]
    shader: Option<PathBuf>,

    /// The function to run, where the file has several
    #[arg(long, global = true, value_name = "NAME")]
    entry: Option<String>,

    /// The compiler of .ll files [default: llc or llc-NN on PATH]
    #[arg(long, global = true, value_name = "PATH")]
    llc: Option<PathBuf>,

    /// The most instructions that one wave may execute
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    budget: Option<u64>,

    /// Seed of the garbage in registers that nothing sets
    #[arg(long, global = true, value_name = "N")]
    garbage_seed: Option<u64>,

    /// Give a bare shader the Nth set of inputs that `check` guesses [default: the first]
    #[arg(long, global = true, value_name = "N")]
    guess: Option<NonZeroUsize>,

    /// A machine file for the cycle model
    #[arg(long, global = true, value_name = "FILE.ron")]
    machine: Option<PathBuf>,
    /// Threads that run waves [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Print one JSON object a line, and nothing else
    #[arg(long, global = true)]
    pub json: bool,

    #[command(flatten)]
    source: SourceArgs,
}

/// A chip, and which of its names the user gave.
#[derive(Clone, Debug)]
struct NamedChip {
    chip: Chip,
    name: String,
}

impl std::str::FromStr for NamedChip {
    type Err = quadwave::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(Self { chip: name.parse()?, name: name.to_owned() })
    }
}

impl Common {
    /// `--target` as it was written.
    pub(crate) fn target_name(&self) -> Option<&str> {
        self.target.as_ref().map(|target| target.name.as_str())
    }

    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.chip = self.target.as_ref().map(|target| target.chip);
        options.card = self.target_name().map(str::to_ascii_lowercase);
        options.wave_size = self.wave_size;
        options.launch = self.launch;
        self.source.add_to(&mut options);
        options.shader.clone_from(&self.shader);
        options.entry.clone_from(&self.entry);
        options.llc.clone_from(&self.llc);
        options.machine.clone_from(&self.machine);
        options.budget = self.budget;
        options.garbage_seed = self.garbage_seed;
        options.guess = self.guess;
        options.threads = self.threads.and_then(|threads| NonZeroUsize::new(threads.into()));
        options
    }

    /// This file, and those that the options name.
    pub(crate) fn inputs_with(&self, file: &Path) -> Vec<PathBuf> {
        let named = [&self.shader, &self.machine, &self.llc].into_iter().flatten().cloned();
        named.chain([file.to_owned()]).collect()
    }

    /// Opens a scenario, a capture or a bare shader or, with no file, the demo.
    pub(crate) fn open(&self, file: Option<&Path>) -> Result<Scenario, quadwave::Error> {
        match file {
            Some(file) => Scenario::open(file, &self.options()),
            None => Scenario::demo(&self.options()),
        }
    }
}

/// Says which `llc` was picked from several. Scripts read standard output, so it stays as it is.
pub(crate) fn announce_llc(picked: &Path, others: &[PathBuf]) {
    let names = others.iter().map(|llc| llc.file_name().unwrap_or_default().to_string_lossy());
    let (picked, others) = (picked.display(), Vec::from_iter(names).join(" or "));
    output::complain(&format!("note: using {picked}; --llc can name {others} instead"));
}

/// What was assumed to run a bare shader, as lines of text. Empty for a written scenario.
pub(crate) fn assumptions(scenario: &Scenario) -> String {
    scenario.assumptions().iter().map(|assumption| format!("assumed: {assumption}\n")).collect()
}

/// The file that was opened, with the launch if it is a capture.
pub(crate) fn title(scenario: &Scenario) -> String {
    let launch = scenario.launch().map(|launch| format!(" launch {launch}"));
    format!("{}{}", scenario.file().display(), launch.unwrap_or_default())
}

/// A report as `--json` prints it.
pub(crate) fn report_json(scenario: &Scenario, report: &Report) -> serde_json::Value {
    let mut object = serde_json::json!(report);
    object["file"] = scenario.file().to_string_lossy().into();
    if !scenario.assumptions().is_empty() {
        object["assumptions"] = scenario.assumptions().into();
    }
    object
}

/// The same, for a file that could not be loaded although it may be fine.
pub(crate) fn inconclusive_json(file: &Path, error: &quadwave::Error) -> serde_json::Value {
    let mut object = serde_json::json!(Report::default());
    object["file"] = file.to_string_lossy().into();
    object["verdict"] = "inconclusive".into();
    object["unknowns"] =
        serde_json::json!([{ "kind": "unsupported", "message": error.to_string() }]);
    object
}

/// The path itself or, for a folder, every file below it with one of these extensions.
pub(crate) fn files_below(path: &Path, extensions: &[&str]) -> Vec<Result<PathBuf, Failure>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    // Editors and archivers leave hidden companions, such as `._draw.ron`.
    let is_hidden = |file: &Path| {
        file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let is_wanted =
        |file: &Path| extensions.contains(&&quadwave::extension_of(file)[..]) && !file.is_dir();
    // A link loop hides no file, and nor does a dead link that lacks the extension.
    let is_harmless = |error: &walkdir::Error| {
        let is_dead_link =
            error.io_error().is_some_and(|cause| cause.kind() == ErrorKind::NotFound);
        error.loop_ancestor().is_some()
            || is_dead_link && error.path().is_some_and(|link| !is_wanted(link) || is_hidden(link))
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
    let mut files = Vec::from_iter(entries.filter_map(|entry| match entry {
        Ok(entry) => is_wanted(entry.path()).then(|| Ok(entry.into_path())),
        Err(error) => (!is_harmless(&error)).then(|| Err(Failure::Usage(error.to_string()))),
    }));
    if files.is_empty() {
        files.push(Err(Failure::Usage(format!(
            "{}: there is no .{} file in this folder",
            path.display(),
            extensions.join(" or .")
        ))));
    }
    files
}
