//! A scenario's draw as jobs: a clear of each target, and then the draw.

use quadwave_device::{Format, Surface};
use quadwave_loader::Abi;
use quadwave_memory::{Access, Snapshot, SnapshotRegion};
use quadwave_pipeline::{
    AlphaToCoverage, AttributeSource, Blend, BlendEquation, COLOR_TARGETS, Clear, ColorTarget,
    DepthTarget, Draw, ExportFormat, FrontFaceForm, Geometry, InputLocation, Job, Multisample,
    PixelInputs, PixelShader, Shader, Vertex,
};
use quadwave_report::Error;
use quadwave_tools::picture::limits;
use quadwave_wave::Program;

use crate::model;
use crate::outline::ValuePath;
use crate::scenario::Scenario;

/// Turns the upper half of the resources' addresses into that of the targets'. It is arbitrary, so
/// that a stray access is very unlikely to hit a target and miss its fault.
const TARGETS_HIGH_XOR: u32 = 0xb6db;

/// The distance between targets, which is more than all of them together may take.
const TARGET_STRIDE: u64 = 1 << 30;

/// How the shader packs each colour.
pub(crate) fn export_formats(scenario: &Scenario) -> [ExportFormat; COLOR_TARGETS] {
    let Some(stated) = &scenario.model.shader.exports else {
        return declared_export_formats(&scenario.shader.abi);
    };
    std::array::from_fn(|target| {
        stated.get(target).map(|&format| format.into()).unwrap_or_default()
    })
}

/// The formats that a shader's own metadata states (SPI_SHADER_COL_FORMAT).
pub fn declared_export_formats(abi: &Abi) -> [ExportFormat; COLOR_TARGETS] {
    let format = |target: usize| ExportFormat::from_code(abi.color_formats? >> (4 * target) & 15);
    std::array::from_fn(|target| format(target).unwrap_or_default())
}

/// The draw, with its targets mapped in `memory`, after the jobs that clear them.
pub(super) fn jobs(
    scenario: &Scenario,
    stated: &model::Draw,
    pixel: PixelShader,
    memory: &mut Snapshot,
) -> Result<Vec<Job>, Error> {
    let (source, place) = (&scenario.source, ValuePath::top("launch"));
    let (width, height) = stated.size;
    let refused_size = |cause| source.error(&place.field("size"), cause);
    limits::check_picture_size(width, height).map_err(refused_size)?;
    let multisample = multisample(scenario, stated)?;
    let samples = u32::from(multisample.samples);
    let texels = u64::from(width) * u64::from(height) * u64::from(samples);
    let pictures = 1 + stated.targets.len() as u64 + u64::from(stated.depth.is_some());
    if pictures * texels > limits::PICTURE_PIXELS {
        let limit = limits::PICTURE_PIXELS;
        let unit = if samples > 1 { "samples" } else { "pixels" };
        return Err(refused_size(format!(
            "the {pictures} targets are past the limit of {limit} {unit}"
        )));
    }

    let mut jobs = Vec::new();
    let mut cleared_surface = |format: Format, color| {
        let high = u64::from((memory.address_high() ^ TARGETS_HIGH_XOR) & 0xfff0);
        let address = (high << 32) + jobs.len() as u64 * TARGET_STRIDE;
        let size = (texels * format.size() as u64).next_multiple_of(4);
        // With no name, a fault's message never offers it as the region that was meant.
        let (name, access) = (String::new(), Access::ReadWrite);
        let region = SnapshotRegion { name, address, size, access, pieces: Vec::new() };
        memory.add(region).expect("targets lie apart from each other and from resources");
        let surface = Surface { samples, ..Surface::packed(address, format, width, height) };
        jobs.push(Job::Clear(Clear { view: surface.into(), color }));
        surface
    };

    let vertex = |vertex: &model::Vertex| Vertex {
        position: vertex.position,
        attributes: vertex.attributes.clone(),
    };
    let geometry = Geometry::Triangles(stated.vertices.iter().map(vertex).collect());
    let mut draw = Draw::new(stated.size, geometry, pixel);
    draw.raster.multisample = multisample;
    draw.targets.alpha_to_coverage = stated
        .alpha_to_coverage
        .then_some(AlphaToCoverage { offsets: [4; 4], reads_depth_export: true });
    draw.targets.blend_constants = stated.blend_constants;
    draw.targets.depth =
        stated.depth.map(|model::DepthTest { clear, compare, write }| DepthTarget {
            view: cleared_surface(Format::R32_FLOAT, [clear; 4]).into(),
            compare: compare.into(),
            write,
            bounds: None,
        });
    let mut add_target = |number: u8, target: &model::ColorTarget, place: &ValuePath| {
        let format = target.format.map_or(Format::RGBA32_FLOAT, Into::into);
        let surface = cleared_surface(format, target.clear);
        draw.targets.colors[usize::from(number)] =
            Some(color_target(scenario, target, place, surface, number)?);
        Ok::<_, Error>(())
    };
    let model::Draw { clear, format, blend, .. } = *stated;
    let first = model::ColorTarget { clear, format, write_mask: stated.write_mask.clone(), blend };
    add_target(0, &first, &place)?;
    for (&number, target) in &stated.targets {
        let place = place.field("targets").number(number);
        if !(1..COLOR_TARGETS as u32).contains(&number) {
            let cause = "these are targets 1 to 7; the draw's own fields describe target 0";
            return Err(source.error(&place, cause));
        }
        add_target(number as u8, target, &place)?;
    }
    jobs.push(Job::Draw(draw.into()));
    Ok(jobs)
}

fn multisample(scenario: &Scenario, stated: &model::Draw) -> Result<Multisample, Error> {
    let refused =
        |field, cause: String| scenario.source.error(&ValuePath::top("launch").field(field), cause);
    let (samples, shaded) = (stated.samples.unwrap_or(1), stated.shaded_samples.unwrap_or(1));
    let standard = u8::try_from(samples).ok().and_then(Multisample::standard).ok_or_else(|| {
        refused("samples", format!("a draw has 1, 2, 4 or 8 samples, not {samples}"))
    })?;
    if !shaded.is_power_of_two() || shaded > samples {
        let cause = format!("it must be a power of two up to `samples`, which is {samples}");
        return Err(refused("shaded_samples", cause));
    }
    // As in Vulkan, bits past the last sample mean nothing.
    let masks = [stated.sample_mask.map_or(u8::MAX, |mask| mask as u8); 4];
    Ok(Multisample { shaded_samples: shaded as u8, masks, ..standard })
}

/// The shader with the interface registers that a driver would set for it.
pub(super) fn pixel_shader(
    scenario: &Scenario,
    abi: &Abi,
    stated: &model::Draw,
    shader: Shader,
    program: &Program,
) -> PixelShader {
    let mut pixel = PixelShader::new(shader);
    if let Some(quadwave_loader::PixelInputs { address, enabled }) = abi.pixel_inputs {
        pixel.inputs = PixelInputs { address, enabled };
    }
    pixel.front_face = FrontFaceForm::expected_by(program, pixel.inputs);
    pixel.position_location = InputLocation::Sample;
    pixel.exports = export_formats(scenario);
    pixel.depth_export.format =
        abi.depth_format.and_then(ExportFormat::from_code).unwrap_or_default();
    let attributes = stated.vertices.first().map_or(0, |vertex| vertex.attributes.len() as u32);
    let source = |number| match stated.flat.contains(&number) {
        true => AttributeSource::Flat(number),
        false => AttributeSource::Interpolated(number),
    };
    pixel.attributes = (0..attributes).map(|number| source(number).into()).collect();
    pixel
}

fn color_target(
    scenario: &Scenario,
    stated: &model::ColorTarget,
    place: &ValuePath,
    surface: Surface,
    number: u8,
) -> Result<ColorTarget, Error> {
    let channel = |letter: char| {
        let cause = || format!("`{letter}` is no channel; use r, g, b and a");
        let index = "rgba".find(letter.to_ascii_lowercase());
        index.ok_or_else(|| scenario.source.error(&place.field("write_mask"), cause()))
    };
    let mask = |letters: &str| {
        letters.chars().try_fold(0, |mask, letter| Ok::<_, Error>(mask | 1 << channel(letter)?))
    };
    let equation = |model::BlendEquation { src, dst, op }| BlendEquation {
        src: src.into(),
        dst: dst.into(),
        op: op.into(),
    };
    Ok(ColorTarget {
        write_mask: stated.write_mask.as_deref().map(mask).transpose()?,
        blend: stated
            .blend
            .map(|blend| Blend { color: equation(blend.color), alpha: equation(blend.alpha) }),
        ..ColorTarget::new(surface, number)
    })
}
