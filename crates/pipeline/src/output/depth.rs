//! The depth bounds, stencil and depth tests, in that order.

use std::array::from_fn;

use quadwave_device::{Format, Plane, TexelOffset};
use quadwave_memory::AddressSpace;

use super::layers::Layers;
use crate::error::{Error, require};
use crate::job::targets::{DepthTarget, StencilFace, StencilOp, StencilTarget};
use crate::outcome::DepthOutcome;
use crate::quad::{Quad, set_bits};
use crate::raster::scene::Scene;

/// What a pixel shader exported in place of the fixed-function values, for each lane of a quad.
#[derive(Clone, Copy, Default)]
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
        if let Some(depth) = targets.depth {
            let format = depth.view.surface.format;
            require!(
                [Format::D16_UNORM, Format::D24_UNORM, Format::R32_FLOAT].contains(&format),
                "a depth target cannot have the format {format}"
            );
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

    /// Tests the covered lanes of a quad that no shader has seen.
    pub(crate) fn test_unshaded(&self, quad: Quad) -> u8 {
        self.test(quad, quad.coverage, ShaderValues::default())
    }

    /// Tests some lanes of a quad, updates both targets, and returns the lanes that pass.
    #[inline]
    pub(super) fn test(&self, quad: Quad, lanes: u8, exported: ShaderValues) -> u8 {
        let primitive = self.scene.primitive(quad.primitive);
        let (x, y) = quad.pixel(0);
        let depth = self.depth.as_ref().map(|(target, layers)| {
            let plane = layers.at(primitive.layer);
            (target, plane, plane.locate_quad(x, y), self.depths(quad, exported))
        });
        let stencil = self.stencil.as_ref().map(|(target, layers)| {
            let face = if primitive.front_facing { &target.front } else { &target.back };
            let plane = layers.at(primitive.layer);
            (face, plane, plane.locate_quad(x, y))
        });
        let mut passed = 0;
        for lane in set_bits(lanes) {
            let (mut passes, mut new_depth) = (true, None);
            if let Some((target, plane, offsets, depths)) = depth {
                let (outcome, texel) = compare_depth(target, plane, offsets[lane], depths[lane]);
                if target.bounds.is_some_and(|[low, high]| !(low..=high).contains(&outcome.stored))
                {
                    continue;
                }
                passes = outcome.passed;
                new_depth = target.write.then_some((plane, offsets[lane], texel));
            }
            if let Some((face, plane, offsets)) = stencil {
                let reference = exported.stencil_reference[lane].unwrap_or(face.reference);
                passes &= update_stencil(face, plane, offsets[lane], reference, passes);
            }
            if passes {
                passed |= 1 << lane;
                if let Some((plane, offset, texel)) = new_depth {
                    plane.store(offset, texel);
                }
            }
        }
        passed
    }

    /// What the depth test would make of one lane, if there is such a test.
    pub(super) fn preview(
        &self,
        quad: Quad,
        lane: usize,
        exported: ShaderValues,
    ) -> Option<DepthOutcome> {
        let (target, layers) = self.depth.as_ref()?;
        let (plane, (x, y)) =
            (layers.at(self.scene.primitive(quad.primitive).layer), quad.pixel(lane));
        Some(compare_depth(target, plane, plane.locate(x, y), self.depths(quad, exported)[lane]).0)
    }

    /// Each lane's exported depth, or else the primitive's, within the viewport's range. A NaN
    /// becomes the least depth.
    #[inline]
    fn depths(&self, quad: Quad, exported: ShaderValues) -> [f32; 4] {
        let primitive = self.scene.primitive(quad.primitive);
        let (interpolants, [low, high]) = (&primitive.shape.interpolants, primitive.depth_clamp);
        let interpolated = interpolants.depth.at(interpolants.locate(quad));
        from_fn(|lane| {
            let depth = exported.depth[lane].unwrap_or(interpolated[lane] as f32);
            if depth > low { depth.min(high) } else { low }
        })
    }
}

/// Compares a depth with the stored one at the target's precision. Also returns it as a texel.
#[inline(always)]
fn compare_depth(
    target: &DepthTarget,
    plane: &Plane,
    offset: TexelOffset,
    depth: f32,
) -> (DepthOutcome, u128) {
    let format = plane.format();
    let (value, stored, texel) = if format == Format::R32_FLOAT {
        let [stored] = plane.load_words(offset);
        (depth, f32::from_bits(stored), depth.to_bits().into())
    } else {
        let texel = format.encode([depth.to_bits(), 0, 0, 0]);
        let decode = |texel| f32::from_bits(format.decode(texel)[0]);
        (decode(texel), decode(plane.load(offset)), texel)
    };
    (DepthOutcome { value, stored, passed: target.compare.passes(value, stored) }, texel)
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
    let masked = |value: u8| f32::from(value & face.compare_mask);
    let passes = face.compare.passes(masked(reference), masked(stored));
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
