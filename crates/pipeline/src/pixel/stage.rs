//! Shading a scene: each band is rasterised, shaded and blended by one thread.

use std::sync::Mutex;

use quadwave_wave::Wave;
use rayon::prelude::*;

use super::inputs::{InputLayout, primitive_mask};
use crate::error::{Error, NO_PANIC, Stopped};
use crate::group::Group;
use crate::history::PixelLog;
use crate::job::pixel::PixelShader;
use crate::launch::{Launch, Run};
use crate::mesh::Mesh;
use crate::outcome::Totals;
use crate::output::clear::BoundClear;
use crate::output::depth::DepthStencil;
use crate::output::merger::{Canvas, Merger};
use crate::output::resolve::Resolver;
use crate::quad::{BAND_ROWS, Quad};
use crate::raster::pack::{EarlyTest, Packer};
use crate::raster::scene::Scene;
use crate::schedule::{self, Part, Partition};

/// Runs the pixel shader on a scene, and merges its exports into the targets. Each band does its
/// share of `clears` first.
pub(crate) fn shade(
    scene: &Scene,
    pixel: &PixelShader,
    launch: &Launch,
    clears: &[BoundClear],
    run: &mut Run,
) -> Result<(), Error> {
    let tests = DepthStencil::new(scene, run.memory)?;
    let test_quad = |quad: &mut Quad| tests.test_unshaded(quad);
    let is_early = scene.draw.targets.early_tests;
    let early_test = (is_early && tests.has_targets()).then_some(&test_quad as EarlyTest);
    // Only watchers and fragments need wave numbers, which cost a pass over the whole scene.
    let is_numbered = run.watch.is_some() || run.runner.explained_pixel.is_some();
    let mut waves = 0;
    let number_band = |index| {
        let (mut packer, first_wave) =
            (Packer::new(scene, index, launch.lanes(), early_test), waves);
        if is_numbered {
            waves += packer.count_waves();
        }
        (packer, first_wave)
    };
    let packers: Vec<_> = (0..scene.band_count()).map(number_band).collect();

    let stage = PixelStage {
        scene,
        pixel,
        launch,
        inputs: InputLayout::new(pixel, &scene.draw.raster.multisample),
        merger: Merger::new(scene, pixel, (!is_early).then_some(&tests), run.memory)?,
        first_wave: run.outcome.totals.waves,
        returned: Mutex::default(),
    };
    let mut undefined = std::mem::take(&mut run.outcome.undefined);
    let bands = packers.into_iter().enumerate().zip(stage.merger.canvases(&mut undefined));
    let parts = bands.map(|((index, (packer, first_wave)), canvas)| Band {
        stage: &stage,
        index,
        first_wave,
        packer,
        canvas,
        clears,
    });
    let partition = Partition { parts, part_count: scene.band_count(), waves_per_group: 1 };
    schedule::run(partition, launch, run)?;

    run.outcome.undefined = undefined;
    if let Some(returned) = stage.returned.into_inner().expect(NO_PANIC) {
        run.outcome.wave.get_or_insert(returned.wave);
    }
    Ok(())
}

/// Takes a scene with no pixel shader through the depth and stencil tests, or resolves its pixels.
pub(crate) fn test_without_shading(scene: &Scene, run: &mut Run) -> Result<(), Error> {
    let (tests, runner) = (DepthStencil::new(scene, run.memory)?, run.runner);
    let test_quad = |quad: &mut Quad| tests.test_unshaded(quad);
    let resolver = Resolver::new(scene, run.memory)?;
    let passed_in_band = |band| {
        let (mut packer, mut passed) = (Packer::new(scene, band, 64, Some(&test_quad)), 0);
        while !runner.is_cancelled()
            && let Some(quads) = packer.next_wave()
        {
            passed += covered_samples(scene, quads);
            resolver.iter().for_each(|resolver| resolver.resolve(quads));
        }
        passed
    };
    let passed: u64 = (0..scene.band_count()).into_par_iter().map(passed_in_band).sum();
    run.outcome.totals.passed_samples += passed;
    if runner.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}

/// The covered lanes of a wave.
fn coverage(quads: &[Quad]) -> u64 {
    quads.iter().rev().fold(0, |mask, quad| mask << 4 | u64::from(quad.coverage))
}

/// How many samples of the targets a wave's quads cover.
fn covered_samples(scene: &Scene, quads: &[Quad]) -> u64 {
    if scene.draw.raster.multisample.stored_samples() == 1 {
        return coverage(quads).count_ones().into();
    }
    let lanes = quads.iter().flat_map(|quad| (0..4).map(|lane| quad.lane_samples(lane)));
    lanes.map(|samples| u64::from(samples.count_ones())).sum()
}

/// What the bands of a scene have in common.
struct PixelStage<'a> {
    scene: &'a Scene<'a>,
    pixel: &'a PixelShader,
    launch: &'a Launch<'a>,
    inputs: InputLayout,
    merger: Merger<'a>,
    /// The number of the scene's first wave within the run.
    first_wave: u64,
    returned: Mutex<Option<ReturnedWave>>,
}

/// The first wave, in launch order, that returned to an epilog.
struct ReturnedWave {
    band: usize,
    wave: Box<Wave>,
}

struct Band<'a> {
    stage: &'a PixelStage<'a>,
    index: usize,
    /// Counted from the scene's first wave. It is zero unless the waves are numbered.
    first_wave: u64,
    packer: Packer<'a>,
    canvas: Canvas<'a>,
    /// The clears that are not done yet in this band.
    clears: &'a [BoundClear<'a>],
}

impl Part for Band<'_> {
    fn first_wave(&self) -> u64 {
        self.first_wave
    }

    fn start(&mut self, group: &mut Group) -> bool {
        let PixelStage { scene, pixel, launch, inputs, .. } = self.stage;
        for clear in std::mem::take(&mut self.clears) {
            let top = self.index as u32 * BAND_ROWS;
            clear.fill_rows(top..top + BAND_ROWS);
        }
        let Some(quads) = self.packer.next_wave() else { return false };
        group.begin(None, quads);
        let member = &mut group.members[0];
        member.launch_pixels(coverage(quads));
        member.preset_shader_sgprs(&pixel.shader, primitive_mask(quads));
        inputs.fill(member, scene, quads, launch.program.settings().simd);
        let primitives = quads.chunk_by(|a, b| a.primitive == b.primitive);
        member.wave.set_parameters(
            primitives.map(|run| pixel.terms(&scene.mesh, scene.primitive(run[0].primitive))),
        );
        // Given vertices have no shader to pack them, so a wave rounds what it reads as halves.
        if inputs.packed_halves != 0 || matches!(scene.mesh, Mesh::Shaded { .. }) {
            member.wave.set_packed_half_attributes(inputs.packed_halves);
        }
        true
    }

    fn retire(&mut self, group: &Group, totals: &mut Totals) -> Result<(), Box<Stopped>> {
        let PixelStage { scene, merger, returned, .. } = self.stage;
        let (member, quads) = (&group.members[0], &group.quads[..]);
        if member.has_returned() {
            let mut first = returned.lock().expect(NO_PANIC);
            if first.as_ref().is_none_or(|first| first.band > self.index) {
                let wave = Box::new(member.wave.clone());
                *first = Some(ReturnedWave { band: self.index, wave });
            }
        }
        let is_shaded =
            |log: &&PixelLog| quads.iter().any(|quad| quad.lane_at(log.pixel).is_some());
        let passed = match scene.log.as_ref().filter(is_shaded) {
            None => merger.merge(&mut self.canvas, &member.wave, quads, u64::MAX),
            Some(PixelLog { pixel, fragments, .. }) => {
                let number = self.stage.first_wave + self.first_wave + group.first_wave;
                let fragments = &mut fragments.lock().expect(NO_PANIC);
                let wave = (number, &member.wave);
                merger.merge_and_record(&mut self.canvas, wave, quads, *pixel, fragments)
            }
        };
        // Samples are counted where they are tested, so early tests count those that are killed.
        totals.passed_samples += if scene.draw.targets.early_tests {
            covered_samples(scene, quads)
        } else {
            passed.count()
        };
        Ok(())
    }
}
