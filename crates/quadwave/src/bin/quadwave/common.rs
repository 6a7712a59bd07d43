//! The options that every subcommand takes.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use quadwave::{Options, Scenario, Target};

/// An option beats the scenario, which beats the shader file's own metadata.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Common options", about = None, long_about = None)]
pub(crate) struct Common {
    /// gfx900, gfx1030, gfx1100, gfx1200, or a chip with the same instructions
    #[arg(long, global = true, value_name = "CHIP")]
    target: Option<Target>,

    /// Lanes in a wave
    #[arg(long, global = true, value_name = "LANES")]
    #[arg(value_parser = PossibleValuesParser::new(["32", "64"]).try_map(|n| n.parse::<u32>()))]
    wave_size: Option<u32>,

    /// Run this shader in place of the scenario's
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

    /// Threads that run waves [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Print one JSON object a line, and nothing else
    #[arg(long, global = true)]
    pub json: bool,
}

impl Common {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.target = self.target;
        options.wave_size = self.wave_size;
        options.shader.clone_from(&self.shader);
        options.entry.clone_from(&self.entry);
        options.llc.clone_from(&self.llc);
        options.budget = self.budget;
        options.garbage_seed = self.garbage_seed;
        options.threads = self.threads.and_then(|threads| NonZeroUsize::new(threads.into()));
        options
    }

    /// Opens a scenario or a bare shader or, with no file, the demo.
    pub(crate) fn open(&self, file: Option<&Path>) -> Result<Scenario, quadwave::Error> {
        match file {
            Some(file) => Scenario::open(file, &self.options()),
            None => Scenario::demo(&self.options()),
        }
    }
}

/// What was assumed to run a bare shader, as lines of text. Empty for a written scenario.
pub(crate) fn assumptions(scenario: &Scenario) -> String {
    scenario.assumptions().iter().map(|assumption| format!("assumed: {assumption}\n")).collect()
}
