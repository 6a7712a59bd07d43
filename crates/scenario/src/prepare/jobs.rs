//! A scenario's launch as the pipeline's jobs.

use quadwave_device::Lds;
use quadwave_loader::{Abi, Stage};
use quadwave_memory::Snapshot;
use quadwave_pipeline::{COLOR_TARGETS, ComputeInputs, Dispatch, Job, Shader, SingleWave};
use quadwave_report::Error;
use quadwave_wave::Program;

use super::data::{DataReader, words_of};
use super::draw;
use super::kernel::{KernelArgument, KernelLaunch};
use super::layout::Resources;
use crate::model::{self, Data};
use crate::names;
use crate::outline::ValuePath;
use crate::scenario::Scenario;

/// The most words in one kernel argument.
const ARGUMENT_WORDS: usize = 1 << 16;

/// The launch, after the jobs that prepare it. What a driver or runtime would map for it, such as
/// targets and kernel arguments, is added to `memory`.
pub(super) fn build(
    scenario: &Scenario,
    resources: &Resources,
    abi: &Abi,
    mut shader: Shader,
    program: &Program,
    memory: &mut Snapshot,
) -> Result<Vec<Job>, Error> {
    let reader = DataReader::of(scenario, resources);
    if scenario.model.shader.exports.as_ref().is_some_and(|list| list.len() > COLOR_TARGETS) {
        let place = ValuePath::top("shader").field("exports");
        return Err(scenario.source.error(&place, "there are only eight colour targets"));
    }
    check_stage(scenario, abi)?;
    // The shader gets at least the LDS that the launch itself fills.
    let mut initial_lds = |stated| {
        let pieces = lds(reader, stated, scenario.model.shader.lds_size.unwrap_or(Lds::MAX_SIZE))?;
        let ends = pieces.iter().map(|(offset, words)| offset + 4 * words.len() as u32);
        shader.lds_size = ends.fold(shader.lds_size, u32::max);
        Ok::<_, Error>(pieces)
    };
    match &scenario.model.launch {
        model::Launch::Draw(stated) => {
            let pixel = draw::pixel_shader(scenario, abi, stated, shader, program);
            draw::jobs(scenario, stated, pixel, memory)
        }
        model::Launch::Wave(stated) => {
            let lds = initial_lds(&stated.lds)?;
            let vertex = scenario.model.shader.stage == Some(names::Stage::Vertex);
            Ok(vec![Job::Wave(SingleWave { lds, vertex, ..wave(reader, abi, stated, shader)? })])
        }
        model::Launch::Dispatch(stated) => {
            let lds = initial_lds(&stated.lds)?;
            let grid = Dispatch {
                first_group: stated.first_group,
                lds,
                ..Dispatch::new(shader, ComputeInputs::default(), stated.groups, stated.group_size)
            };
            Ok(vec![Job::Dispatch(complete_dispatch(
                reader,
                &scenario.shader,
                abi,
                grid,
                &stated.args,
                memory,
            )?)])
        }
    }
}

/// Refuses a kind of launch that the shader's stage cannot have.
fn check_stage(scenario: &Scenario, abi: &Abi) -> Result<(), Error> {
    let cause = match scenario.model.launch {
        model::Launch::Draw(_) if abi.kernel.is_some() => {
            "a kernel needs a `Dispatch`, not a `Draw`"
        }
        model::Launch::Dispatch(_) if abi.stage == Some(Stage::Pixel) => {
            "a pixel shader needs a `Draw` or a `Wave`, not a `Dispatch`"
        }
        _ => return Ok(()),
    };
    Err(scenario.source.error(&ValuePath::top("launch"), cause))
}

fn wave(
    reader: DataReader,
    abi: &Abi,
    stated: &model::Wave,
    shader: Shader,
) -> Result<SingleWave, Error> {
    let place = ValuePath::top("launch");
    let lanes = reader.context.target.wave_size.lanes() as u32;
    if let Some(exec) = stated.exec.filter(|exec| exec.unbounded_shr(lanes) != 0) {
        let cause = format!("{exec:#x} does not fit a wave of {lanes} lanes");
        return Err(reader.context.source.error(&place.field("exec"), cause));
    }
    let scratch_size = abi.scratch_size.unwrap_or(0);
    Ok(SingleWave {
        shader,
        exec: stated.exec,
        compute: matches!(abi.stage, Some(Stage::Compute | Stage::Kernel | Stage::Function)),
        vertex: false,
        vgprs: reader.vgprs(&stated.vgprs, &place.field("vgprs"))?,
        lds: Vec::new(),
        scratch: reader.scratch(&stated.scratch, &place.field("scratch"), scratch_size)?,
        group_id: stated.group_id,
        attributes: stated.attributes.clone(),
    })
}

/// The initial contents of `size` bytes of LDS, as runs of words by byte offset.
pub fn lds(
    reader: DataReader,
    stated: &model::DataMap,
    size: u32,
) -> Result<Vec<(u32, Vec<u32>)>, Error> {
    let pieces = reader.pieces(stated, &ValuePath::top("launch").field("lds"), size.into())?;
    Ok(pieces.iter().map(|(at, contents)| (*at as u32, words_of(&contents.to_bytes()))).collect())
}

/// Checks the grid of `dispatch`, and adds what a runtime would: the system registers that `abi` asks
/// for and, for a kernel, `args` and the dispatch packet in `memory`.
pub fn complete_dispatch(
    reader: DataReader,
    file: &quadwave_loader::Shader,
    abi: &Abi,
    mut dispatch: Dispatch,
    args: &[Data],
    memory: &mut Snapshot,
) -> Result<Dispatch, Error> {
    let place = ValuePath::top("launch");
    let refused = |cause: String| reader.context.source.error(&place, cause);
    let room = format!("the limit for one argument is {ARGUMENT_WORDS}");
    let argument = |(index, data)| {
        let words = reader.words(data, &place.field("args").item(index), ARGUMENT_WORDS, &room)?;
        let alignment = if matches!(data, Data::Address(_)) { 8 } else { 4 };
        Ok(KernelArgument { bytes: bytemuck::cast_slice(&words).to_vec(), alignment })
    };
    let arguments = args.iter().enumerate().map(argument).collect::<Result<Vec<_>, Error>>()?;

    dispatch.validate().map_err(|error| refused(error.to_string()))?;
    if let Some(kernel) = &abi.kernel {
        let static_lds_size = file.abi.lds_size.unwrap_or(0);
        let launch = KernelLaunch { kernel, dispatch: &dispatch, arguments, static_lds_size };
        launch.check_group_size(abi.group_size).map_err(refused)?;
        // The scenario's own SGPRs come later in the list, and so override the kernel's.
        let sgprs = launch.map(memory).map_err(refused)?;
        dispatch.shader.sgprs.splice(..0, sgprs);
    } else if !arguments.is_empty() {
        let cause =
            "only a kernel with a descriptor takes arguments in memory; set this shader's SGPRs";
        return Err(refused(cause.into()));
    }
    dispatch.inputs = compute_inputs(abi, &dispatch.shader);
    Ok(dispatch)
}

/// Where the file names no system registers, the three workgroup IDs follow the last SGPR that is
/// set, and all work-item IDs are supplied.
fn compute_inputs(abi: &Abi, shader: &Shader) -> ComputeInputs {
    let after_last = shader.sgprs.iter().map(|(sgpr, _)| sgpr + 1).max();
    let user_sgprs = abi.user_sgprs.or(after_last).unwrap_or(abi.first_user_sgpr);
    match abi.compute {
        Some(system) => ComputeInputs {
            user_sgprs,
            group_id: system.group_id,
            group_info: system.group_info,
            scratch: system.scratch,
            item_id_dimensions: system.item_id_dimensions,
        },
        None => ComputeInputs {
            user_sgprs,
            group_id: [true; 3],
            item_id_dimensions: 3,
            ..ComputeInputs::default()
        },
    }
}
