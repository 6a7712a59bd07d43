//! Settles a shader's stage, inputs, MODE, LDS and scratch, between its file and its scenario.

use quadwave_device::Lds;
use quadwave_isa::{Class, Hint, MemorySpace};
use quadwave_loader::{Abi, ArgumentKind, Stage};
use quadwave_report::Error;
use quadwave_wave::Program;

use crate::outline::ValuePath;
use crate::scenario::Scenario;
use crate::{limits, model, names};

/// The bits of MODE that keep f32 denormals.
const F32_DENORMALS: u32 = 0x30;

/// Bytes of scratch for each lane of a shader that does not say how much stack it needs.
const OPEN_ENDED_SCRATCH: u32 = 16 << 10;

/// The shader file's ABI, with what the scenario states in place of the file's.
pub(super) fn resolve(scenario: &Scenario, program: &Program) -> Result<Abi, Error> {
    let (stated, mut abi) = (&scenario.model.shader, scenario.shader.abi.clone());
    let place = ValuePath::top("shader");
    abi.stage = match (stated.stage, abi.stage) {
        (Some(names::Stage::Pixel), _) => Some(Stage::Pixel),
        (Some(names::Stage::Compute), Some(Stage::Kernel)) => Some(Stage::Kernel),
        (Some(names::Stage::Compute | names::Stage::Vertex), _) => Some(Stage::Compute),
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
    abi.is_wgp_mode = stated.wgp_mode.or(abi.is_wgp_mode);
    abi.mode = stated.mode.or(abi.mode);
    if let Some(flush) = stated.flush_f32_denormals {
        let mode = abi.mode_or_default(program.target().chip());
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

/// The bytes of LDS for each workgroup: all of it, where the file leaves the size to the launch.
fn lds_size(scenario: &Scenario, abi: &Abi, program: &Program) -> u32 {
    let mut arguments = abi.kernel.iter().flat_map(|kernel| kernel.arguments.iter().flatten());
    if arguments.any(|argument| matches!(argument.kind, ArgumentKind::DynamicLds { .. })) {
        return Lds::MAX_SIZE;
    }
    let is_draw = matches!(scenario.model.launch, model::Launch::Draw(_));
    let uses_lds = program.instructions().iter().any(|at| match at.instruction.info().memory() {
        Some(memory) => {
            memory.space == MemorySpace::Lds || memory.space == MemorySpace::Flat && !is_draw
        }
        None => matches!(
            at.instruction.info().class,
            Class::Gds(_) | Class::RayStack | Class::Hint(Hint::LdsNop)
        ),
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
