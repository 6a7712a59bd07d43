//! Running a draw: checking its state, and passing its primitives from stage to stage.

use quadwave_device::Surface;

use crate::error::{Error, require};
use crate::history::PixelLog;
use crate::job::draw::{Draw, MAX_SIZE};
use crate::job::geometry::{Geometry, Vertex};
use crate::job::pixel::{COLOR_TARGETS, PixelShader};
use crate::job::raster::Raster;
use crate::job::samples::Multisample;
use crate::job::shader::Stage;
use crate::job::targets::{ColorTarget, SurfaceView, Targets};
use crate::launch::{Launch, Run};
use crate::mesh::Mesh;
use crate::output::clear::BoundClear;
use crate::pixel::stage::{shade, test_without_shading};
use crate::raster::probe;
use crate::raster::scene::Scene;
use crate::undefined::UndefinedChannels;
use crate::vertex::stage::VertexStage;

/// Runs `clears`, and then the draw.
pub(crate) fn run<'a>(
    draw: &'a Draw,
    mut clears: Vec<BoundClear>,
    run: &mut Run<'a, '_>,
) -> Result<(), Error> {
    if let Some((x, y)) = run.runner.explained_pixel {
        let (width, height) = draw.size;
        require!(x < width && y < height, "pixel {x},{y} is outside the {width}x{height} picture");
    }
    let pixel_stage = match &draw.pixel {
        Some(pixel) => Some((pixel, Launch::new(run, Stage::Pixel, &pixel.shader)?)),
        None => None,
    };
    validate(draw)?;
    let size @ (width, height) = drawn_size(draw)?;
    if !clears.iter().all(|clear| can_clear_by_bands(draw, clear.view, height)) {
        clears.drain(..).for_each(BoundClear::fill);
    }
    run.outcome.wave = None;
    run.outcome.undefined = draw.targets.colors.each_ref().map(|target| match target {
        Some(_) => UndefinedChannels::new(width, height),
        None => UndefinedChannels::default(),
    });

    let (mut stipple_phase, mut primitives) = (0.0, 0);
    let mut rasterise = |mesh: Mesh, run: &mut Run| {
        let mut scene = Scene::new(draw, mesh, size, &mut stipple_phase);
        scene.log = run.runner.explained_pixel.map(PixelLog::new);
        run.outcome.totals.clipped_primitives += scene.clipper_outputs;
        match &pixel_stage {
            Some((pixel, launch)) => shade(&scene, pixel, launch, &clears, run),
            None => test_without_shading(&scene, run),
        }?;
        if let Some(log) = &scene.log {
            run.outcome.history.extend(probe::history(&scene, log, size, primitives));
        }
        primitives += mesh.primitive_count() as u64;
        Ok(())
    };
    match &draw.geometry {
        Geometry::Triangles(vertices) => rasterise(Mesh::Given(vertices), run),
        Geometry::Shaded(input, shader) => {
            let mut vertex_stage = VertexStage::new(draw, input, shader, run)?;
            while let Some(mesh) = vertex_stage.next_mesh(run)? {
                rasterise(mesh, run)?;
            }
            Ok(())
        }
    }
}

/// The width and height that the framebuffer and every target have in common.
fn drawn_size(draw: &Draw) -> Result<(u32, u32), Error> {
    draw.targets.views().try_fold(draw.size, |(width, height), view| {
        let [view_width, view_height] = view.size()?;
        Ok((width.min(view_width), height.min(view_height)))
    })
}

/// Whether each band can clear its own rows of `view` just before it draws. That needs a single
/// pass over all of those rows, with nothing that reads them ahead of the pixel waves.
fn can_clear_by_bands(draw: &Draw, view: SurfaceView, height: u32) -> bool {
    matches!(draw.geometry, Geometry::Triangles(_))
        && draw.pixel.is_some()
        && !draw.targets.early_tests
        && draw.targets.views().any(|target| target == view)
        && view.size().is_ok_and(|[_, view_height]| view_height == height)
}

fn validate(draw: &Draw) -> Result<(), Error> {
    let (width, height) = draw.size;
    require!(
        [width, height].iter().all(|length| (1..=MAX_SIZE).contains(length)),
        "the picture is {width}x{height}; each side must be from 1 to {MAX_SIZE} pixels"
    );
    if let Geometry::Triangles(vertices) = &draw.geometry {
        validate_triangles(vertices, draw.pixel.as_ref().map_or(0, PixelShader::parameters_read))?;
    }
    validate_raster(&draw.raster)?;
    validate_samples(&draw.raster.multisample, &draw.targets)?;
    require!(
        draw.targets.resolve.is_none() || draw.pixel.is_none(),
        "a resolve pass has no pixel shader"
    );
    let Some(pixel) = &draw.pixel else { return Ok(()) };
    for (number, target) in draw.targets.colors.iter().enumerate() {
        target.map_or(Ok(()), |target| validate_color(number, &target, &draw.targets, pixel))?;
    }
    Ok(())
}

fn validate_triangles(vertices: &[Vertex], parameters_read: usize) -> Result<(), Error> {
    let count = vertices.len();
    require!(count.is_multiple_of(3), "{count} vertices do not make whole triangles");
    let Some(attributes) = vertices.first().map(|vertex| vertex.attributes.len()) else {
        return Ok(());
    };
    for (index, vertex) in vertices.iter().enumerate() {
        let is_finite = vertex.position.iter().all(|coordinate| coordinate.is_finite());
        require!(is_finite, "the position of vertex {index} is not finite");
        require!(
            vertex.attributes.len() == attributes,
            "vertex {index} has {} attributes, but vertex 0 has {attributes}",
            vertex.attributes.len()
        );
    }
    require!(
        parameters_read <= attributes,
        "the pixel shader is given {parameters_read} attributes, but a vertex has {attributes}"
    );
    Ok(())
}

fn validate_raster(raster: &Raster) -> Result<(), Error> {
    let (viewports, planes) = (raster.viewports.len(), raster.clip.user_planes.len());
    require!((1..=16).contains(&viewports), "a draw has from 1 to 16 viewports, not {viewports}");
    require!(planes <= 6, "a draw has at most 6 user clip planes, not {planes}");
    let bits = raster.subpixel_bits;
    require!((4..=12).contains(&bits), "vertices have from 4 to 12 subpixel bits, not {bits}");
    require!(
        raster.lines.stipple.is_none_or(|stipple| stipple.repeat > 0),
        "each bit of a line stipple stands for at least one pixel"
    );
    Ok(())
}

fn validate_samples(multisample: &Multisample, targets: &Targets) -> Result<(), Error> {
    let Multisample { samples, shaded_samples, .. } = *multisample;
    require!(matches!(samples, 1 | 2 | 4 | 8), "a draw has 1, 2, 4 or 8 samples, not {samples}");
    require!(
        shaded_samples.is_power_of_two() && shaded_samples <= samples,
        "{shaded_samples} lanes cannot share a pixel's {samples} samples"
    );
    let offsets = multisample.positions.as_flattened().as_flattened();
    require!(offsets.iter().all(|at| (-8..8).contains(at)), "a sample lies outside its pixel");
    let expected = u32::from(multisample.stored_samples());
    match targets.views().map(|view| view.surface).find(|surface| surface.samples != expected) {
        Some(Surface { address, samples, .. }) => Err(Error::Unsupported(format!(
            "mixed sample counts: the draw has {expected}, but the target at {address:#x} has {samples}"
        ))),
        None => Ok(()),
    }
}

fn validate_color(
    number: usize,
    target: &ColorTarget,
    targets: &Targets,
    pixel: &PixelShader,
) -> Result<(), Error> {
    let format = target.view.surface.format;
    let is_dual_source = target.blend.is_some_and(|blend| blend.is_dual_source());
    let Some(&export) = pixel.exports.get(usize::from(target.export)) else {
        return Err(Error::Invalid(format!("there are only {COLOR_TARGETS} colour exports")));
    };
    require!(
        target.components.iter().take(format.channels()).all(|&component| component < 4),
        "target {number} stores a component that does not exist"
    );
    if format.is_integer() {
        require!(target.blend.is_none(), "target {number} holds integers, which cannot be blended");
        require!(
            !export.is_packed() || export.is_integer(),
            "target {number} holds integers, but its export is {export:?}"
        );
    }
    require!(
        !is_dual_source || targets.colors[1..].iter().all(Option::is_none),
        "dual-source blending works only with target 0 alone"
    );
    Ok(())
}
