//! From derivatives, biases and clamps to mip levels. LODs here count 1/256 of a level.

use super::footprint::{self, AxisDerivatives, ZERO_FOOTPRINT_LOD};
use super::{Image, SampleRequest, cube};
use crate::{Filter, ImageKind, Sampler};

/// The derivatives of the coordinates along the screen's x, then along its y.
pub type Gradients = [[f32; 3]; 2];

/// Where a sample's level of detail comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lod {
    /// The shader states it.
    Explicit(f32),
    /// From derivatives: the shader's own, or those of [`Image::quad_gradients`].
    Gradients(Gradients),
}

impl Default for Lod {
    fn default() -> Self {
        Self::Explicit(0.0)
    }
}

/// The nearest step. A NaN is zero.
#[inline(always)]
pub(super) fn fixed(lod: f32) -> i32 {
    (lod.clamp(-1024.0, 1024.0) * 256.0).round_ties_even() as i32
}

/// What an image and a sampler do to every LOD.
#[derive(Clone, Copy)]
pub(super) struct LodRules {
    pub bias: i32,
    min: i32,
    max: i32,
    last_level: i32,
    /// Added before `kept` is applied, to round to the nearest level.
    rounding: i32,
    /// The bits of an LOD that the mip filter uses.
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

    /// The biased LOD within the sampler's range. Above zero, the texture is minified.
    #[inline(always)]
    pub(super) fn clamp(self, biased: i32) -> i32 {
        biased.min(self.max).max(self.min)
    }

    /// The level to sample, above eight bits that weigh the next one.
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
                other = cube::project(other, origin[2]);
            }
            [0, 1, 2].map(|axis| other[axis] - origin[axis])
        })
    }

    /// What `image_get_lod` returns: the LOD that would be sampled, and the unclamped one.
    pub fn query_lod(&self, sampler: &Sampler, gradients: &Gradients) -> [f32; 2] {
        let rules = LodRules::new(self, sampler);
        let lod = self.gradient_lod(sampler, gradients);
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
            Lod::Gradients(gradients) => self.gradient_lod(sampler, gradients),
        };
        rules.clamp(
            (lod + fixed(sample.bias) + rules.bias).max(sample.min_lod.map_or(i32::MIN, fixed)),
        )
    }

    fn gradient_lod(&self, sampler: &Sampler, [along_x, along_y]: &Gradients) -> i32 {
        let axes = self.descriptor.kind.axes();
        let extents = if sampler.unnormalized { [1; 3] } else { self.size(0) };
        let axis = |index: usize| {
            if index < axes {
                AxisDerivatives::new(along_x[index], along_y[index], extents[index])
            } else {
                AxisDerivatives::new(0.0, 0.0, 1)
            }
        };
        if axes == 3 {
            return footprint::volume([axis(0), axis(1), axis(2)]);
        }
        let anisotropy = self.anisotropy(sampler);
        match footprint::ellipse(axis(0), axis(1)) {
            [major, _] if anisotropy == 0 || major == ZERO_FOOTPRINT_LOD => major,
            [major, minor] => minor.max(major - 256 * anisotropy as i32),
        }
    }
}
