//! What every tool takes.

use std::path::PathBuf;
use std::sync::Arc;

use quadwave_isa::WaveSize;
use quadwave_memory::Snapshot;
use quadwave_pipeline::{COLOR_TARGETS, Draw, ExportFormat, Job};
use quadwave_report::{Error, Location};
use quadwave_wave::{Interpretation, Program, ProgramCache, Settings};

use crate::names::Names;
use crate::program::LoadedProgram;

/// Told how much of a launch is done, and how much there is.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// Jobs, the memory that they start with, and names for messages.
///
/// Tools run a launch several times, so they get a snapshot and never live memory.
#[derive(Clone)]
pub struct Workload {
    /// They run in order. The last is the launch that the tools examine, and has a shader.
    pub jobs: Vec<Job>,
    /// Code, resources and targets, as they are before the first job.
    pub memory: Snapshot,
    /// The launch's shader, decoded.
    pub program: Arc<Program>,
    /// The cache that holds `program`, from which the jobs take their code.
    pub programs: Arc<ProgramCache>,
    /// How the shader's results are used.
    pub shader_use: ShaderUse,
    /// How the jobs are run.
    pub settings: RunSettings,
    /// What messages call its parts.
    pub names: Names,
}

/// What the tools need to know about a shader, and no hardware register says.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShaderUse {
    /// It is a function that returns to a caller, not an entry point.
    pub is_function: bool,
    /// The bytes of LDS that count towards occupancy. A job may allow more, if the size is unknown.
    pub declared_lds_size: u32,
    /// How a single wave packs each colour that it exports.
    pub export_formats: [ExportFormat; COLOR_TARGETS],
}

/// The user's choices for running a workload.
#[derive(Clone)]
pub struct RunSettings {
    /// The most instructions that one wave may execute.
    pub budget: u64,
    /// Seeds the garbage in registers that nothing sets.
    pub garbage_seed: u64,
    /// A machine file for the cycle model, in place of the chip's own.
    pub machine: Option<PathBuf>,
    /// Called from any thread during each run.
    pub progress: Option<Progress>,
}

impl Workload {
    /// The same workload under the other interpretation of behaviour that the guides leave open.
    pub fn alternative(&self) -> Result<Self, Error> {
        let settings =
            Settings { interpretation: Interpretation::Alternative, ..self.program.settings() };
        let shader = self.launch().shader().expect("a workload's launch has a shader");
        let LoadedProgram { program, cache: programs, .. } =
            LoadedProgram::decode(&self.names.shader, &self.memory, shader.code.clone(), settings)?;
        Ok(Self { program, programs, ..self.clone() })
    }

    /// The job that the tools examine.
    pub fn launch(&self) -> &Job {
        self.jobs.last().expect("a workload has a launch")
    }

    /// The launch, if it is a draw.
    pub fn draw(&self) -> Option<&Draw> {
        if let Job::Draw(draw) = self.launch() { Some(draw) } else { None }
    }

    /// The number of lanes in a wave.
    pub fn wave_size(&self) -> u32 {
        self.program.target().wave_size.lanes() as u32
    }

    /// Whether its waves have helper lanes.
    pub fn is_pixel(&self) -> bool {
        match self.launch() {
            Job::Draw(_) => true,
            Job::Wave(wave) => !wave.compute,
            Job::Dispatch(_) | Job::Clear(_) => false,
        }
    }

    /// Whether the inputs were worked out from the shader, so that a fault may be theirs.
    pub fn is_guessed(&self) -> bool {
        !self.names.assumptions.is_empty()
    }

    /// Where the program's instruction with this index is.
    pub fn locate(&self, instruction: usize) -> Location {
        let offset = self.program.instructions()[instruction].offset;
        Location::of_instruction(&self.names.shader, offset)
    }
}

/// The wave size with this many lanes, or why there is none.
pub fn wave_size(lanes: u32) -> Result<WaveSize, String> {
    WaveSize::from_lanes(lanes).ok_or(format!("a wave has 32 or 64 lanes, not {lanes}"))
}
