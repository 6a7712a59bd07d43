//! What the caller knows better than the files.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use quadwave_isa::{Generation, WaveSize};

use crate::Error;

/// An instruction set, named after its first chip.
///
/// ```
/// use quadwave::Target;
///
/// assert_eq!("gfx1102".parse::<Target>()?, Target::Gfx1100);
/// assert!("gfx1150".parse::<Target>().is_err());
/// # Ok::<(), quadwave::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Vega: also gfx902, gfx909 and gfx90c.
    Gfx900,
    /// RDNA2: also gfx1031 to gfx1036.
    Gfx1030,
    /// RDNA3: also gfx1101 to gfx1103.
    Gfx1100,
    /// RDNA4: also gfx1201.
    Gfx1200,
}

impl Target {
    pub(crate) fn of(generation: Generation) -> Self {
        match generation {
            Generation::Gfx9 => Self::Gfx900,
            Generation::Gfx10 => Self::Gfx1030,
            Generation::Gfx11 => Self::Gfx1100,
            Generation::Gfx12 => Self::Gfx1200,
        }
    }

    /// The text of its machine file, to copy and edit for [`Options::machine`].
    pub fn machine_file(self) -> &'static str {
        quadwave_timing::Machine::built_in_text(self.generation())
    }

    pub(crate) fn generation(self) -> Generation {
        match self {
            Self::Gfx900 => Generation::Gfx9,
            Self::Gfx1030 => Generation::Gfx10,
            Self::Gfx1100 => Generation::Gfx11,
            Self::Gfx1200 => Generation::Gfx12,
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(chip: &str) -> Result<Self, Error> {
        chip.parse().map(Self::of).map_err(Error::usage)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.generation().fmt(f)
    }
}

/// Choices that beat the scenario, which beats the shader file's own metadata.
///
/// ```
/// let mut options = quadwave::Options::default();
/// options.target = Some(quadwave::Target::Gfx1030);
/// options.wave_size = Some(64);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The instruction set. If nothing names one, gfx1100.
    pub target: Option<Target>,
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
    /// [`Scenario::check`](crate::Scenario::check) tries them all, and the rest use the first.
    pub guess: Option<NonZeroUsize>,
    /// How many threads run waves; by default, one for each core. Results do not depend on it.
    pub threads: Option<NonZeroUsize>,
    /// A machine file for the cycle model, in place of the target's own.
    pub machine: Option<PathBuf>,
    /// Makes [`Scenario::check`](crate::Scenario::check) test the expectations alone.
    pub no_sanitize: bool,
    /// The [kinds of finding](crate::FINDING_KINDS) that are not reported.
    pub allow: Vec<String>,
    /// The kinds that fail a check, even if they are warnings or allowed.
    pub deny: Vec<String>,
}

impl Options {
    pub(crate) fn for_loader(&self) -> Result<quadwave_loader::Options, Error> {
        Ok(quadwave_loader::Options {
            entry: self.entry.clone(),
            generation: self.target.map(Target::generation),
            wave_size: self.wave_size.map(wave_size).transpose().map_err(Error::usage)?,
            llc: self.llc.clone(),
            ..Default::default()
        })
    }

    /// Does parallel work on as many threads as were asked for, up to two a core or 8.
    pub(crate) fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
        let Some(threads) = self.threads else { return Ok(work()) };
        // More would gain nothing, and their stacks alone could use up the memory.
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = threads.get().min((2 * cores).max(8));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let refused = |error| Error::usage(format!("cannot start {threads} threads: {error}"));
        Ok(pool.map_err(refused)?.install(work))
    }
}

pub(crate) fn wave_size(lanes: u32) -> Result<WaveSize, String> {
    WaveSize::from_lanes(lanes).ok_or(format!("a wave has 32 or 64 lanes, not {lanes}"))
}
