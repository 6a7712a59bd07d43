//! The user's choices that override a scenario and its shader file.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use quadwave_isa::Chip;
use quadwave_report::Error;
use quadwave_tools::{Invocation, wave_size};

/// Choices that override the scenario, which overrides the shader file's own metadata.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The chip. If nothing names one, gfx1100.
    pub chip: Option<&'static Chip>,
    /// 32 or 64. If nothing names one, 32, or 64 on gfx900.
    pub wave_size: Option<u32>,
    /// A shader file to run in place of the scenario's.
    pub shader: Option<PathBuf>,
    /// The function to run, where the file has several.
    pub entry: Option<String>,
    /// The compiler of `.ll` files, in place of the one on `PATH`.
    pub llc: Option<PathBuf>,
    /// The most instructions that one wave may execute.
    pub budget: Option<u64>,
    /// Seeds the garbage in registers that nothing sets.
    pub garbage_seed: Option<u64>,
    /// For a bare shader, the one set of guessed inputs to use, counted from 1. By default
    /// a check tries them all, and the rest use the first.
    pub guess: Option<NonZeroUsize>,
    /// A machine file for the cycle model, in place of the target's own.
    pub machine: Option<PathBuf>,
    /// The relative of the chip whose card the cycle model assumes, such as `gfx1201`.
    pub card: Option<String>,
    /// Makes a check test the expectations alone.
    pub no_sanitize: bool,
    /// The kinds of finding that are not reported.
    pub allow: Vec<String>,
    /// The kinds that fail a check, even if they are warnings or allowed.
    pub deny: Vec<String>,
}

impl Options {
    /// The choices that bear on loading a shader.
    pub fn for_loader(&self) -> Result<quadwave_loader::Options, Error> {
        Ok(quadwave_loader::Options {
            entry: self.entry.clone(),
            chip: self.chip,
            wave_size: self.wave_size.map(wave_size).transpose().map_err(Error::usage)?,
            llc: self.llc.clone(),
            ..Default::default()
        })
    }

    /// The command's options that give the same workload.
    pub fn command_line(&self) -> Vec<String> {
        let (quote, path) = (Invocation::quote, Invocation::quote_path);
        let options = [
            self.shader.as_ref().map(|file| format!("--shader {}", path(file))),
            self.entry.as_ref().map(|name| format!("--entry {}", quote(name))),
            self.chip.map(|chip| format!("--target {}", self.card.as_deref().unwrap_or(chip.name))),
            self.wave_size.map(|lanes| format!("--wave-size {lanes}")),
            self.llc.as_ref().map(|llc| format!("--llc {}", path(llc))),
            self.budget.map(|budget| format!("--budget {budget}")),
            self.garbage_seed.map(|seed| format!("--garbage-seed {seed}")),
            self.guess.map(|number| format!("--guess {number}")),
        ];
        options.into_iter().flatten().collect()
    }
}
