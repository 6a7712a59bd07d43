//! A scenario made ready to launch, any number of times.

pub(crate) mod data;
mod execute;
mod image;
pub(crate) mod resources;
mod sampler;
pub(crate) mod sgprs;
mod work;

use quadwave_device::{Access, Lds, Memory};
use quadwave_loader::{Abi, ArgumentKind, Shader, Stage};
use quadwave_pipeline::{Launch, Sgpr};
use quadwave_wave::{Code, Interpretation, Program, Settings};

pub(crate) use self::execute::{Execution, JobOutput};
use self::resources::Resources;
pub(crate) use self::work::{Work, export_formats};
use crate::scenario::outline::ValuePath;
use crate::scenario::{model, names};
use crate::{Error, Location, Scenario, limits};

/// The bits of MODE that keep f32 denormals.
const F32_DENORMALS: u32 = 0x30;

/// Bytes of scratch for each lane of a shader that does not say how much stack it needs.
const OPEN_ENDED_SCRATCH: u32 = 16 << 10;

/// Everything that a launch needs, checked and resolved. [`execute`](Self::execute) runs it.
pub(crate) struct Prepared<'a> {
    pub scenario: &'a Scenario,
    pub program: Program,
    /// The shader file's ABI, with what the scenario states in place of the file's.
    pub abi: Abi,
    pub work: Work,
    pub resources: Resources,
    pub sgprs: Vec<(u8, Sgpr)>,
}

impl<'a> Prepared<'a> {
    pub(crate) fn new(scenario: &'a Scenario) -> Result<Self, Error> {
        Self::with_interpretation(scenario, Interpretation::Primary)
    }

    pub(crate) fn with_interpretation(
        scenario: &'a Scenario,
        interpretation: Interpretation,
    ) -> Result<Self, Error> {
        Self::with_resources(scenario, Resources::new(scenario)?, interpretation)
    }

    pub(crate) fn with_resources(
        scenario: &'a Scenario,
        mut resources: Resources,
        interpretation: Interpretation,
    ) -> Result<Self, Error> {
        let settings = Settings { interpretation, ..scenario.settings };
        let program = program(&scenario.shader, resources.code_address(), settings)?;
        let abi = abi(scenario, &program)?;
        let work = Work::new(scenario, &abi, &resources)?;
        let sgprs = sgprs::resolve(scenario, &abi, &program, &mut resources)?;
        Ok(Self { scenario, program, abi, work, resources, sgprs })
    }

    /// Takes over the program of a scenario with the same shader and `address_high`. An error
    /// leaves it where it is.
    pub(crate) fn with_program(
        scenario: &'a Scenario,
        decoded: &mut Option<Program>,
    ) -> Result<Self, Error> {
        let Some(program) = decoded else { return Self::new(scenario) };
        let mut resources = Resources::new(scenario)?;
        let abi = abi(scenario, program)?;
        let work = Work::new(scenario, &abi, &resources)?;
        let sgprs = sgprs::resolve(scenario, &abi, program, &mut resources)?;
        let program = decoded.take().expect("it was there above");
        Ok(Self { scenario, program, abi, work, resources, sgprs })
    }

    /// The code and every resource, as they are before a run.
    pub(crate) fn memory(&self) -> Memory {
        // Memory that nothing can write is much faster to read.
        let access = |written| if written { Access::ReadWrite } else { Access::ReadOnly };
        let writes = |images: bool| {
            uses(&self.program, |operation| {
                operation.starts_with("image_") == images
                    && !operation.starts_with("ds_")
                    && (operation.contains("store") || operation.contains("atomic"))
            })
        };
        self.resources.memory(access(writes(false)), access(writes(true)))
    }

    /// The state that every wave starts with.
    pub(crate) fn launch(&self) -> Launch<'_> {
        let Scenario { model, options, progress, .. } = self.scenario;
        Launch {
            program: &self.program,
            sgprs: self.sgprs.clone(),
            mode: self.abi.mode_or_default(self.program.target().generation),
            lds_size: self.abi.lds_size.unwrap_or(0).max(self.work.lds_needed()),
            scratch_size: self.abi.scratch_size.unwrap_or(0),
            budget: options.budget.or(model.budget).unwrap_or(limits::DEFAULT_BUDGET),
            garbage_seed: options.garbage_seed.or(model.garbage_seed).unwrap_or(0),
            first_lds: None,
            progress: progress.as_deref().map(|progress| progress as _),
        }
    }
}

/// Whether any instruction of the program does such an operation.
fn uses(program: &Program, is_such: impl Fn(&str) -> bool) -> bool {
    program.instructions().iter().any(|at| is_such(at.instruction.opcode.operation))
}

/// Decodes a shader that lies at `address`.
pub(crate) fn program(shader: &Shader, address: u64, settings: Settings) -> Result<Program, Error> {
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

fn abi(scenario: &Scenario, program: &Program) -> Result<Abi, Error> {
    let (stated, mut abi) = (&scenario.model.shader, scenario.shader.abi.clone());
    let place = ValuePath::top("shader");
    abi.stage = match (stated.stage, abi.stage) {
        (Some(names::Stage::Pixel), _) => Some(Stage::Pixel),
        (Some(names::Stage::Compute), Some(Stage::Kernel)) => Some(Stage::Kernel),
        (Some(names::Stage::Compute), _) => Some(Stage::Compute),
        (None, Some(Stage::Unsupported(stage))) => {
            let cause = format!("{stage} shaders are not supported");
            return Err(Error::in_file(&scenario.shader.file, cause).inconclusive());
        }
        (None, stage) => stage,
    };
    if let Some(inputs) = &stated.inputs {
        let address = inputs.iter().fold(0, |mask, &input| mask | 1 << input as u16);
        abi.pixel_inputs = Some(quadwave_loader::PixelInputs { address, enabled: address });
    }
    abi.mode = stated.mode.or(abi.mode);
    if let Some(flush) = stated.flush_f32_denormals {
        let mode = abi.mode_or_default(program.target().generation);
        abi.mode = Some(if flush { mode & !F32_DENORMALS } else { mode | F32_DENORMALS });
    }
    if stated.lds_size.is_some_and(|size| size > Lds::MAX_SIZE) {
        let cause = format!("a workgroup has at most {} bytes of LDS", Lds::MAX_SIZE);
        return Err(scenario.source.error(&place.field("lds_size"), cause));
    }
    if stated.scratch_size.is_some_and(|size| size > limits::SCRATCH_BYTES) {
        let cause = format!("this is past the limit of {} bytes a lane", limits::SCRATCH_BYTES);
        return Err(scenario.source.error(&place.field("scratch_size"), cause));
    }
    abi.lds_size = Some(stated.lds_size.unwrap_or_else(|| lds_size(scenario, &abi, program)));
    abi.scratch_size = Some(stated.scratch_size.unwrap_or_else(|| scratch_size(&abi)));
    Ok(abi)
}

/// All of LDS, where the file leaves its size to the launch.
fn lds_size(scenario: &Scenario, abi: &Abi, program: &Program) -> u32 {
    let mut arguments = abi.kernel.iter().flat_map(|kernel| kernel.arguments.iter().flatten());
    if arguments.any(|argument| matches!(argument.kind, ArgumentKind::DynamicLds { .. })) {
        return Lds::MAX_SIZE;
    }
    let is_draw = matches!(scenario.model.launch, model::Launch::Draw(_));
    let uses_lds = uses(program, |operation| {
        let only_moves_lanes = operation.contains("swizzle") || operation.contains("permute");
        operation.starts_with("ds_") && !only_moves_lanes && !operation.contains("param")
            || operation.starts_with("flat_") && !is_draw
    });
    match abi.lds_size {
        Some(size) if size > 0 || abi.kernel.is_some() && !uses_lds => size,
        _ if uses_lds => Lds::MAX_SIZE,
        _ => 0,
    }
}

fn scratch_size(abi: &Abi) -> u32 {
    match abi.scratch_size {
        Some(size) if abi.dynamic_stack => size.saturating_add(OPEN_ENDED_SCRATCH),
        Some(size) => size,
        None => OPEN_ENDED_SCRATCH,
    }
}
