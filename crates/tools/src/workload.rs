//! What every tool takes.

use std::path::PathBuf;
use std::sync::Arc;

use quadwave_device::Memory;
use quadwave_isa::WaveSize;
use quadwave_loader::Shader;
use quadwave_pipeline::{COLOR_TARGETS, Dispatch, Draw, ExportFormat, Sgpr, SingleWave};
use quadwave_report::{Error, Location};
use quadwave_wave::{Code, Interpretation, Program, Settings};

use crate::names::Names;

/// Told how much of a launch is done, and how much there is.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// What is launched.
#[derive(Clone, Debug)]
pub enum Work {
    /// Triangles.
    Draw(Draw),
    /// One wave.
    Wave(SingleWave),
    /// A grid of workgroups.
    Dispatch(Dispatch),
}

/// A launch, the memory that it starts with, and names for messages. Every run starts afresh.
#[derive(Clone)]
pub struct Workload {
    /// What is launched.
    pub work: Work,
    /// The decoded shader.
    pub program: Arc<Program>,
    /// The address of the shader's first byte.
    pub code_address: u64,
    /// The user SGPRs.
    pub sgprs: Vec<(u8, Sgpr)>,
    /// The MODE register.
    pub mode: u32,
    /// Bytes of LDS for each workgroup.
    pub lds_size: u32,
    /// Bytes of scratch for each lane.
    pub scratch_size: u32,
    /// Makes the memory of one run.
    pub memory: Arc<dyn Fn() -> Memory + Send + Sync>,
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
        let program = decode(&self.names.shader, self.code_address, settings)?.into();
        Ok(Self { program, ..self.clone() })
    }

    /// The number of lanes in a wave.
    pub fn wave_size(&self) -> u32 {
        self.program.target().wave_size.lanes() as u32
    }

    /// Whether its waves have helper lanes.
    pub fn is_pixel(&self) -> bool {
        match &self.work {
            Work::Draw(_) => true,
            Work::Wave(wave) => !wave.compute,
            Work::Dispatch(_) => false,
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

/// Decodes a shader that lies at `address`.
pub fn decode(shader: &Shader, address: u64, settings: Settings) -> Result<Program, Error> {
    let bytes = shader.image.relocated(address);
    let code =
        Code { bytes: &bytes, ranges: shader.image.code(), entry: shader.entry.offset, address };
    let refused = |offset, cause: &dyn std::fmt::Display| {
        Error::at(Location::of_instruction(shader, offset), cause)
    };
    let program = Program::new(code, shader.target, settings).map_err(|error| {
        refused(error.offset(), &format_args!("{error} (read as {})", shader.target))
    })?;
    // Only a compiler's function may stop short, for an epilog that is appended to it.
    let is_compiled = shader.entry.name.is_some() && shader.abi.stage.is_some();
    match program.open_end() {
        Some(last)
            if !is_compiled && !shader.labels.keys().any(|label| label.contains("func_end")) =>
        {
            Err(refused(last.offset, &"the code is cut off: it ends here with no `s_endpgm`"))
        }
        _ => Ok(program),
    }
}

/// The wave size with this many lanes, or why there is none.
pub fn wave_size(lanes: u32) -> Result<WaveSize, String> {
    WaveSize::from_lanes(lanes).ok_or(format!("a wave has 32 or 64 lanes, not {lanes}"))
}
