//! The depth bounds, stencil and depth tests, in that order.

use quadwave_device::{Format, Plane, TexelOffset};
use quadwave_memory::AddressSpace;

use super::layers::Layers;
use crate::error::{Error, NO_PANIC, require};
use crate::history::{DepthOutcome, PixelLog, SampleTests, StencilOutcome};
use crate::job::targets::{DepthTarget, StencilFace, StencilOp, StencilTarget};
use crate::quad::{Quad, set_bits};
use crate::raster::scene::Scene;

/// What a pixel shader exported in place of the fixed-function values, for each lane of a quad.
pub(super) struct ShaderValues {
    pub depth: [Option<f32>; 4],
    pub stencil_reference: [Option<u8>; 4],
}

/// A scene's depth and stencil targets.
pub(crate) struct DepthStencil<'a> {
    scene: &'a Scene<'a>,
    depth: Option<(DepthTarget, Layers<'a>)>,
    stencil: Option<(StencilTarget, Layers<'a>)>,
}

impl<'a> DepthStencil<'a> {
    pub(crate) fn new(scene: &'a Scene, memory: &'a AddressSpace) -> Result<Self, Error> {
        let (targets, mut tests) =
            (&scene.draw.targets, Self { scene, depth: None, stencil: None });
        if let Some(mut depth) = targets.depth {
            let format = depth.view.surface.format;
            require!(
                [Format::D16_UNORM, Format::D24_UNORM, Format::R32_FLOAT].contains(&format),
                "a depth target cannot have the format {format}"
            );
            // A bound must include the depth that was stored from the same value, whichever way
            // that was rounded. piglit's `depth_bounds` asks for this.
            let rounded = |bound: f32| format.decode_color(format.encode_color([bound; 4]))[0];
            depth.bounds = depth.bounds.map(|bounds| bounds.map(rounded));
            tests.depth =
                Some((depth, Layers::bind(&depth.view, scene.last_layer.into(), memory)?));
        }
        if let Some(stencil) = targets.stencil {
            let format = stencil.view.surface.format;
            require!(format == Format::R8_UINT, "a stencil target cannot have the format {format}");
            let layers = Layers::bind(&stencil.view, scene.last_layer.into(), memory)?;
            tests.stencil = Some((stencil, layers));
        }
        Ok(tests)
    }

    pub(crate) fn has_targets(&self) -> bool {
        self.depth.is_some() || self.stencil.is_some()
    }

    /// Tests the covered samples of a quad that no shader has seen, and uncovers those that fail.
    pub(crate) fn test_unshaded(&self, quad: &mut Quad) {
        let multisample = &self.scene.draw.raster.multisample;
        for sample in 0..multisample.stored_samples().into() {
            let feeding = multisample.feeding(sample);
            let lanes = quad.lanes_with(feeding);
            let failed = lanes & !self.test(*quad, sample, lanes, None);
            if failed != 0 {
                quad.uncover(failed, feeding);
            }
        }
    }

    /// Tests one sample in some lanes of a quad, updates both targets, and returns the lanes that
    /// pass.
    #[inline]
    pub(super) fn test(
        &self,
        quad: Quad,
        sample: usize,
        lanes: u8,
        exported: Option<&ShaderValues>,
    ) -> u8 {
        if lanes == 0 {
            return 0;
        }
        match &self.scene.log {
            None => self.apply(quad, sample, lanes, exported),
            Some(log) => self.apply_and_log(log, quad, sample, lanes, exported),
        }
    }

    #[inline(always)]
    fn apply(&self, quad: Quad, sample: usize, lanes: u8, exported: Option<&ShaderValues>) -> u8 {
        let primitive = self.scene.primitive(quad.primitive);
        let (x, y) = quad.pixel(0);
        let test_stencil = |lanes: u8, depth_passed: u8| {
            let Some((target, layers)) = &self.stencil else { return lanes };
            let face = if primitive.front_facing { &target.front } else { &target.back };
            let plane = layers.at(primitive.layer, sample);
            let offsets = plane.locate_quad(x, y);
            let passes = |&lane: &usize| {
                let reference = exported.and_then(|values| values.stencil_reference[lane]);
                let (reference, depth_passes) =
                    (reference.unwrap_or(face.reference), depth_passed >> lane & 1 != 0);
                update_stencil(face, plane, offsets[lane], reference, depth_passes)
            };
            set_bits(lanes).filter(passes).map(|lane| 1 << lane).sum()
        };
        let Some((target, layers)) = &self.depth else { return test_stencil(lanes, lanes) };
        let (plane, depths) =
            (layers.at(primitive.layer, sample), self.depths(quad, sample, exported));
        let offsets = plane.locate_quad(x, y);
        let (mut in_bounds, mut passed, mut words) = (0, 0, [0; 4]);
        for lane in 0..4 {
            if lanes >> lane & 1 != 0 {
                let (outcome, word) = compare_depth(target, plane, offsets[lane], depths[lane]);
                let holds = |bounds| is_within(bounds, outcome.stored);
                in_bounds |= u8::from(target.bounds.is_none_or(holds)) << lane;
                passed |= u8::from(outcome.passed) << lane;
                words[lane] = word;
            }
        }
        passed &= test_stencil(in_bounds, passed);
        for lane in 0..4 {
            if target.write && passed >> lane & 1 != 0 {
                match plane.format() == Format::D16_UNORM {
                    true => plane.store(offsets[lane], words[lane].into()),
                    false => plane.store_words(offsets[lane], [words[lane]]),
                }
            }
        }
        passed
    }

    /// Also records the tests of the explained pixel, if its lane is among `lanes`.
    #[inline(never)]
    fn apply_and_log(
        &self,
        log: &PixelLog,
        quad: Quad,
        sample: usize,
        lanes: u8,
        exported: Option<&ShaderValues>,
    ) -> u8 {
        let apply = || self.apply(quad, sample, lanes, exported);
        let lane = quad.lane_at(log.pixel).filter(|lane| lanes >> lane & 1 != 0);
        let Some(lane) = lane.filter(|_| self.has_targets()) else { return apply() };
        let (primitive, (x, y)) = (self.scene.primitive(quad.primitive), log.pixel);
        let depth = self.depth.as_ref().map(|(target, layers)| {
            let plane = layers.at(primitive.layer, sample);
            let depth = self.depths(quad, sample, exported)[lane];
            compare_depth(target, plane, plane.locate(x, y), depth).0
        });
        let bounds = self.depth.as_ref().and_then(|(target, _)| target.bounds).zip(depth);
        let stored_stencil = || {
            let plane = self.stencil.as_ref()?.1.at(primitive.layer, sample);
            Some(plane.load(plane.locate(x, y)) as u8)
        };
        let (before, passed, after) = (stored_stencil(), apply(), stored_stencil());
        let stencil = self.stencil.as_ref().zip(before.zip(after));
        let stencil = stencil.map(|((target, _), (before, after))| {
            let face = if primitive.front_facing { &target.front } else { &target.back };
            let reference = exported.and_then(|values| values.stencil_reference[lane]);
            let reference = reference.unwrap_or(face.reference);
            let passed = passes_stencil(face, reference, before);
            let (compare, mask) = (face.compare, face.compare_mask);
            StencilOutcome { compare, reference, mask, before, after, passed }
        });
        let tests = SampleTests {
            sample: sample as u8,
            bounds: bounds.map(|(bounds, depth)| (bounds, is_within(bounds, depth.stored))),
            stencil,
            depth,
            passed: passed >> lane & 1 != 0,
        };
        log.tests.lock().expect(NO_PANIC).push((quad.primitive, tests));
        passed
    }

    /// Each lane's exported depth, or else the primitive's at a sample, within the viewport's range. A NaN
    /// becomes the least depth.
    #[inline(always)]
    fn depths(&self, quad: Quad, sample: usize, exported: Option<&ShaderValues>) -> [f32; 4] {
        let primitive = self.scene.primitive(quad.primitive);
        let (interpolants, [low, high]) = (&primitive.shape.interpolants, primitive.depth_clamp);
        let (multisample, mut at) =
            (&self.scene.draw.raster.multisample, interpolants.locate(quad));
        if multisample.stored_samples() > 1 {
            at = at.displaced(multisample.positions.map(|offsets| offsets[sample]));
        }
        let interpolated = interpolants.depth.at(at);
        let mut depths = [0.0; 4];
        for (lane, depth) in depths.iter_mut().enumerate() {
            let value = exported.and_then(|values| values.depth[lane]);
            let value = value.unwrap_or(interpolated[lane] as f32);
            *depth = if value > low { value.min(high) } else { low };
        }
        depths
    }
}

/// Compares a depth with the stored one at the target's precision. Also returns it as a texel.
#[inline(always)]
fn compare_depth(
    target: &DepthTarget,
    plane: &Plane,
    offset: TexelOffset,
    depth: f32,
) -> (DepthOutcome, u32) {
    let format = plane.format();
    let (value, stored, texel) = if format == Format::R32_FLOAT {
        let [stored] = plane.load_words(offset);
        (depth, f32::from_bits(stored), depth.to_bits())
    } else {
        let texel = format.encode([depth.to_bits(), 0, 0, 0]);
        let decode = |texel| f32::from_bits(format.decode(texel)[0]);
        (decode(texel), decode(plane.load(offset)), texel as u32)
    };
    (DepthOutcome { value, stored, passed: target.compare.passes(value, stored) }, texel)
}

#[inline(always)]
fn is_within([low, high]: [f32; 2], depth: f32) -> bool {
    (low..=high).contains(&depth)
}

#[inline(always)]
fn passes_stencil(face: &StencilFace, reference: u8, stored: u8) -> bool {
    let masked = |value: u8| f32::from(value & face.compare_mask);
    face.compare.passes(masked(reference), masked(stored))
}

/// Applies the stencil test and its operation to one pixel, and returns whether the test passed.
fn update_stencil(
    face: &StencilFace,
    plane: &Plane,
    offset: TexelOffset,
    reference: u8,
    depth_passes: bool,
) -> bool {
    let (stored, operand) = (plane.load(offset) as u8, face.operand);
    let passes = passes_stencil(face, reference, stored);
    let operation = match (passes, depth_passes) {
        (false, _) => face.fail,
        (true, false) => face.depth_fail,
        (true, true) => face.pass,
    };
    let result = match operation {
        StencilOp::Keep => return passes,
        StencilOp::Zero => 0,
        StencilOp::Ones => u8::MAX,
        StencilOp::ReplaceTest => reference,
        StencilOp::ReplaceOp => operand,
        StencilOp::AddClamp => stored.saturating_add(operand),
        StencilOp::SubClamp => stored.saturating_sub(operand),
        StencilOp::Invert => !stored,
        StencilOp::AddWrap => stored.wrapping_add(operand),
        StencilOp::SubWrap => stored.wrapping_sub(operand),
        StencilOp::And => stored & operand,
        StencilOp::Or => stored | operand,
        StencilOp::Xor => stored ^ operand,
        StencilOp::Nand => !(stored & operand),
        StencilOp::Nor => !(stored | operand),
        StencilOp::Xnor => !(stored ^ operand),
    };
    plane.store(offset, (stored & !face.write_mask | result & face.write_mask).into());
    passes
}
