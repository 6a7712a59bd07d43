//! A scenario's launch as the pipeline's.

use quadwave_device::{Format, Lds};
use quadwave_loader::{Abi, Stage};
use quadwave_pipeline::{
    Blend, BlendEquation, COLOR_TARGETS, ColorTarget, DepthTest, Dispatch, Draw, ExportFormat,
    KernelArgument, SingleWave, Vertex,
};
use quadwave_report::Error;
use quadwave_tools::Work;
use quadwave_tools::picture::limits;

use super::data::{DataReader, words_of};
use super::layout::Resources;
use crate::model::{self, Data};
use crate::outline::ValuePath;
use crate::scenario::Scenario;

/// The most words in one kernel argument.
const ARGUMENT_WORDS: usize = 1 << 16;

pub(super) fn new(scenario: &Scenario, abi: &Abi, resources: &Resources) -> Result<Work, Error> {
    let reader = DataReader { scenario, resources };
    if scenario.model.shader.exports.as_ref().is_some_and(|list| list.len() > COLOR_TARGETS) {
        let place = ValuePath::top("shader").field("exports");
        return Err(scenario.source.error(&place, "there are only eight colour targets"));
    }
    match &scenario.model.launch {
        model::Launch::Draw(stated) => draw(scenario, abi, stated).map(Work::Draw),
        model::Launch::Wave(stated) => wave(reader, abi, stated).map(Work::Wave),
        model::Launch::Dispatch(stated) => dispatch(reader, abi, stated).map(Work::Dispatch),
    }
}

/// Refuses a kind of launch that the shader's stage cannot have.
pub(super) fn check_stage(scenario: &Scenario, abi: &Abi) -> Result<(), Error> {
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

/// The bytes of LDS that the launch itself fills.
pub(super) fn lds_needed(work: &Work) -> u32 {
    let (Work::Wave(SingleWave { lds, .. }) | Work::Dispatch(Dispatch { lds, .. })) = work else {
        return 0;
    };
    lds.iter().map(|(offset, words)| offset + 4 * words.len() as u32).max().unwrap_or(0)
}

/// How the shader packs each colour.
pub(crate) fn export_formats(scenario: &Scenario) -> [ExportFormat; COLOR_TARGETS] {
    let format = |target: usize| match &scenario.model.shader.exports {
        Some(stated) => stated.get(target).map(|&format| format.into()),
        None => ExportFormat::from_code(scenario.shader.abi.color_formats? >> (4 * target) & 15),
    };
    std::array::from_fn(|target| format(target).unwrap_or_default())
}

fn draw(scenario: &Scenario, abi: &Abi, stated: &model::Draw) -> Result<Draw, Error> {
    let (source, place) = (&scenario.source, ValuePath::top("launch"));
    let (width, height) = stated.size;
    let refused_size = |cause| source.error(&place.field("size"), cause);
    limits::check_picture_size(width, height).map_err(refused_size)?;
    let pictures = 1 + stated.targets.len() as u64 + u64::from(stated.depth.is_some());
    if pictures * u64::from(width) * u64::from(height) > limits::PICTURE_PIXELS {
        let limit = limits::PICTURE_PIXELS;
        return Err(refused_size(format!(
            "the {pictures} targets are past the limit of {limit} pixels"
        )));
    }

    let vertex =
        |it: &model::Vertex| Vertex { position: it.position, attributes: it.attributes.clone() };
    let mut draw = Draw::new(stated.size, stated.vertices.iter().map(vertex).collect());
    draw.flat.clone_from(&stated.flat);
    draw.inputs = abi.pixel_inputs.unwrap_or(draw.inputs);
    draw.exports = export_formats(scenario);
    draw.depth_export = abi.depth_format.and_then(ExportFormat::from_code).unwrap_or_default();
    draw.blend_constants = stated.blend_constants;
    draw.depth = stated.depth.map(|model::DepthTest { clear, compare, write }| DepthTest {
        clear,
        compare: compare.into(),
        write,
    });
    let model::Draw { clear, format, blend, .. } = *stated;
    let first = model::ColorTarget { clear, format, write_mask: stated.write_mask.clone(), blend };
    draw.targets[0] = Some(color_target(scenario, &first, &place)?);
    for (&number, target) in &stated.targets {
        let place = place.field("targets").number(number);
        if !(1..COLOR_TARGETS as u32).contains(&number) {
            let cause = "these are targets 1 to 7; the draw's own fields describe target 0";
            return Err(source.error(&place, cause));
        }
        draw.targets[number as usize] = Some(color_target(scenario, target, &place)?);
    }
    Ok(draw)
}

fn color_target(
    scenario: &Scenario,
    stated: &model::ColorTarget,
    place: &ValuePath,
) -> Result<ColorTarget, Error> {
    let channel = |letter: char| {
        let cause = || format!("`{letter}` is no channel; use r, g, b and a");
        let index = "rgba".find(letter.to_ascii_lowercase());
        index.ok_or_else(|| scenario.source.error(&place.field("write_mask"), cause()))
    };
    let mask = |letters: &str| {
        letters.chars().try_fold(0, |mask, it| Ok::<_, Error>(mask | 1 << channel(it)?))
    };
    let equation = |model::BlendEquation { src, dst, op }| BlendEquation {
        src: src.into(),
        dst: dst.into(),
        op: op.into(),
    };
    Ok(ColorTarget {
        format: stated.format.map_or(Format::RGBA32_FLOAT, Into::into),
        clear: stated.clear,
        write_mask: stated.write_mask.as_deref().map(mask).transpose()?,
        blend: stated
            .blend
            .map(|it| Blend { color: equation(it.color), alpha: equation(it.alpha) }),
    })
}

fn wave(reader: DataReader, abi: &Abi, stated: &model::Wave) -> Result<SingleWave, Error> {
    let (scenario, place) = (reader.scenario, ValuePath::top("launch"));
    let lanes = scenario.wave_size();
    if let Some(exec) = stated.exec.filter(|exec| exec.unbounded_shr(lanes) != 0) {
        let cause = format!("{exec:#x} does not fit a wave of {lanes} lanes");
        return Err(scenario.source.error(&place.field("exec"), cause));
    }
    let scratch_size = abi.scratch_size.unwrap_or(0);
    Ok(SingleWave {
        exec: stated.exec,
        compute: matches!(abi.stage, Some(Stage::Compute | Stage::Kernel | Stage::Function)),
        vgprs: reader.vgprs(&stated.vgprs, &place.field("vgprs"))?,
        lds: lds(reader, &stated.lds)?,
        scratch: reader.scratch(&stated.scratch, &place.field("scratch"), scratch_size)?,
        group_id: stated.group_id,
        attributes: stated.attributes.clone(),
    })
}

fn lds(reader: DataReader, stated: &model::DataMap) -> Result<Vec<(u32, Vec<u32>)>, Error> {
    let size = reader.scenario.model.shader.lds_size.unwrap_or(Lds::MAX_SIZE);
    let pieces = reader.pieces(stated, &ValuePath::top("launch").field("lds"), size.into())?;
    Ok(pieces.iter().map(|(at, contents)| (*at as u32, words_of(&contents.to_bytes()))).collect())
}

fn dispatch(reader: DataReader, abi: &Abi, stated: &model::Dispatch) -> Result<Dispatch, Error> {
    let room = format!("the limit for one argument is {ARGUMENT_WORDS}");
    let argument = |(index, data)| {
        let place = ValuePath::top("launch").field("args").item(index);
        let words = reader.words(data, &place, ARGUMENT_WORDS, &room)?;
        let alignment = if matches!(data, Data::Address(_)) { 8 } else { 4 };
        Ok(KernelArgument { bytes: bytemuck::cast_slice(&words).to_vec(), alignment })
    };
    Ok(Dispatch {
        groups: stated.groups,
        first_group: stated.first_group,
        group_size: stated.group_size,
        lds: lds(reader, &stated.lds)?,
        // The file's own size of LDS tells a kernel how much the launch added.
        abi: Abi { lds_size: reader.scenario.shader.abi.lds_size, ..abi.clone() },
        arguments: stated.args.iter().enumerate().map(argument).collect::<Result<_, Error>>()?,
    })
}
