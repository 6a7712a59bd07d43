//! From derivatives, biases and clamps to mip levels. An `i32` LOD counts 1/256 of a level.

use quadwave_isa::ImageKind;

use super::cube;
use super::footprint::{self, AxisDerivatives, ZERO_FOOTPRINT_LOD};
use super::request::{Gradients, Lod, SampleRequest};
use super::view::Image;
use crate::descriptor::sampler::{Filter, Sampler};

/// Rounds an LOD to the nearest 1/256 of a level. A NaN becomes zero.
#[inline(always)]
pub(super) fn fixed(lod: f32) -> i32 {
    (lod.clamp(-1024.0, 1024.0) * 256.0).round_ties_even() as i32
}

/// The bias, clamps and rounding that an image and a sampler apply to every LOD.
#[derive(Clone, Copy)]
pub(super) struct LodRules {
    pub bias: i32,
    min: i32,
    max: i32,
    last_level: i32,
    /// Added before `kept` is applied, to round to the nearest level.
    rounding: i32,
    /// A mask of the bits of an LOD that the mip filter uses.
    kept: i32,
}

impl LodRules {
    #[inline(always)]
    pub(super) fn new(image: &Image, sampler: &Sampler) -> Self {
        let descriptor = &image.descriptor;
        let image_min = descriptor.min_lod as i32 - 256 * descriptor.base_level as i32;
        let (rounding, kept) = match sampler.mip_filter {
            None => (0, 0),
            Some(Filter::Nearest) => (128, !255),
            Some(Filter::Linear) => (0, !0),
        };
        Self {
            bias: fixed(sampler.lod_bias),
            min: fixed(sampler.min_lod).max(image_min).max(0),
            max: fixed(sampler.max_lod),
            last_level: 256 * (image.levels() as i32 - 1),
            rounding,
            kept,
        }
    }

    /// Clamps a biased LOD to the sampler's range. A result above zero selects the minifying filter.
    #[inline(always)]
    pub(super) fn clamp(self, biased: i32) -> i32 {
        biased.min(self.max).max(self.min)
    }

    /// The level to sample, in fixed point: its eight fraction bits are the weight of the next level.
    #[inline(always)]
    pub(super) fn level(self, clamped: i32) -> i32 {
        (clamped.min(self.last_level) + self.rounding) & self.kept
    }
}

impl Image {
    /// The coarse derivatives of a quad, from the coordinates of its lanes 0, 1 and 2.
    pub fn quad_gradients(&self, [origin, right, below]: [[f32; 3]; 3]) -> Gradients {
        [right, below].map(|mut other| {
            if self.descriptor.kind == ImageKind::Cube {
                other = cube::unfold(other, origin[2]);
            }
            [0, 1, 2].map(|axis| other[axis] - origin[axis])
        })
    }

    /// What `image_get_lod` returns: the LOD that would be sampled, and the unclamped one.
    pub fn query_lod(&self, sampler: &Sampler, gradients: &Gradients) -> [f32; 2] {
        let rules = LodRules::new(self, sampler);
        let lod = self.footprint_lods(sampler, gradients)[1];
        let unclamped = if lod == ZERO_FOOTPRINT_LOD { 0 } else { lod + rules.bias };
        let level = rules.level(rules.clamp(lod + rules.bias));
        let nearest = (level + 128) & !255;
        let snaps = (level - nearest).abs() < 8 * sampler.perf_mip as i32;
        [if snaps { nearest } else { level }, unclamped].map(|lod| lod as f32 / 256.0)
    }

    /// A sample's LOD with every bias and clamp applied.
    pub(super) fn sample_lod(
        &self,
        sampler: &Sampler,
        rules: LodRules,
        sample: &SampleRequest,
    ) -> i32 {
        let lod = match &sample.lod {
            Lod::Explicit(lod) => fixed(*lod),
            Lod::Gradients(gradients) => self.footprint_lods(sampler, gradients)[1],
        };
        rules.clamp(
            (lod + fixed(sample.bias) + rules.bias).max(sample.min_lod.map_or(i32::MIN, fixed)),
        )
    }

    /// How many texels of level 0 a coordinate's range from 0 to 1 spans, on each axis.
    pub(super) fn texels_per_unit(&self, sampler: &Sampler) -> [u32; 3] {
        if sampler.unnormalized { [1; 3] } else { self.size(0) }
    }

    /// The LOD of the footprint's longest axis, and then the LOD to sample at, before any bias. An
    /// anisotropic filter samples at a finer level, because several probes share that axis.
    pub(super) fn footprint_lods(
        &self,
        sampler: &Sampler,
        [along_x, along_y]: &Gradients,
    ) -> [i32; 2] {
        let axes = self.descriptor.kind.axes();
        let extents = self.texels_per_unit(sampler);
        let axis = |index: usize| {
            if index < axes {
                AxisDerivatives::new(along_x[index], along_y[index], extents[index])
            } else {
                AxisDerivatives::new(0.0, 0.0, 1)
            }
        };
        if axes == 3 {
            return [footprint::volume([axis(0), axis(1), axis(2)]); 2];
        }
        let anisotropy = self.anisotropy(sampler);
        match footprint::ellipse(axis(0), axis(1)) {
            [major, _] if anisotropy == 0 || major == ZERO_FOOTPRINT_LOD => [major; 2],
            [major, minor] => [major, minor.max(major - 256 * anisotropy as i32)],
        }
    }
}
