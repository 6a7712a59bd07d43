//! The caller's choices that override the files.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::error::Error;
use crate::target::{Chip, Target};

/// Choices that override the scenario, which overrides the shader file's own metadata.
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
    /// The chip, which overrides `target`.
    pub chip: Option<Chip>,
    /// 32 or 64. If nothing names one, 32, or 64 on gfx900.
    pub wave_size: Option<u32>,
    /// The launch of a capture to examine. By default a check takes them all, and the rest take
    /// the last draw, or the last that shaded the pixel which they are asked about.
    pub launch: Option<u64>,
    /// A shader file to run in place of the scenario's, or of a captured pixel or compute shader.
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
    /// The relative of the chip whose card the cycle model assumes, such as `gfx1201`.
    pub card: Option<String>,
    /// Makes [`Scenario::check`](crate::Scenario::check) test the expectations alone.
    pub no_sanitize: bool,
    /// The [kinds of finding](crate::finding_kinds) that are not reported.
    pub allow: Vec<String>,
    /// The kinds that fail a check, even if they are warnings or allowed.
    pub deny: Vec<String>,
    /// For GLSL and SPIR-V: the picture's size, or the invocations that a dispatch covers.
    pub size: Option<(u32, u32)>,
    /// For GLSL and SPIR-V: a dispatch's workgroups.
    pub groups: Option<[u32; 3]>,
    /// For GLSL and SPIR-V: members of blocks, specialisation constants and varyings, by name.
    pub uniforms: Vec<(String, Vec<f64>)>,
    /// For GLSL and SPIR-V: a PNG or OpenEXR file for each image, by name.
    pub textures: Vec<(String, PathBuf)>,
    /// For GLSL and SPIR-V: a file with the bytes of each block, by name.
    pub buffers: Vec<(String, PathBuf)>,
    /// For GLSL: macros, with their values.
    pub defines: Vec<(String, String)>,
    /// For GLSL: further folders to look for includes in.
    pub include_folders: Vec<PathBuf>,
}

impl Options {
    /// The text of the built-in machine file that these options choose, to copy and edit.
    ///
    /// ```
    /// let mut options = quadwave::Options::default();
    /// (options.chip, options.card) = (Some("gfx1201".parse()?), Some("gfx1201".into()));
    /// assert!(options.machine_file().contains("RX 9070 XT"));
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn machine_file(&self) -> &'static str {
        let chip = self.chip.or(self.target.map(Chip::from)).unwrap_or_default();
        quadwave_timing::Machine::built_in_file(chip.0, self.card.as_deref())
    }

    pub(crate) fn to_inner(&self) -> quadwave_scenario::Options {
        quadwave_scenario::Options {
            chip: self.chip.or(self.target.map(Chip::from)).map(|chip| chip.0),
            wave_size: self.wave_size,
            shader: self.shader.clone(),
            entry: self.entry.clone(),
            llc: self.llc.clone(),
            budget: self.budget,
            garbage_seed: self.garbage_seed,
            guess: self.guess,
            machine: self.machine.clone(),
            card: self.card.clone(),
            no_sanitize: self.no_sanitize,
            allow: self.allow.clone(),
            deny: self.deny.clone(),
        }
    }

    pub(crate) fn for_source(&self) -> quadwave_source::SourceOptions {
        let Self { size, groups, uniforms, textures, buffers, defines, include_folders, .. } =
            self.clone();
        quadwave_source::SourceOptions {
            size,
            groups,
            uniforms,
            textures,
            buffers,
            defines,
            include_folders,
        }
    }

    pub(crate) fn for_loader(&self) -> Result<quadwave_loader::Options, Error> {
        self.to_inner().for_loader().map_err(Error)
    }

    /// Does parallel work on as many threads as were asked for, up to two a core or 8.
    pub(crate) fn on_threads<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, quadwave_report::Error> + Send,
    ) -> Result<T, Error> {
        match self.thread_pool()? {
            Some(pool) => pool.install(work).map_err(Error),
            None => work().map_err(Error),
        }
    }

    /// The threads that were asked for. `None` stands for rayon's global pool.
    pub(crate) fn thread_pool(&self) -> Result<Option<rayon::ThreadPool>, Error> {
        let Some(threads) = self.threads else { return Ok(None) };
        // More would gain nothing, and their stacks alone could use up the memory.
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = threads.get().min((2 * cores).max(8));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let refused = |error| Error::usage(format!("cannot start {threads} threads: {error}"));
        pool.map(Some).map_err(refused)
    }
}
