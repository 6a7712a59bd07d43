//! Bilinear and trilinear samples of 2D RGBA8 images, 32 lanes at a time.
//!
//! The results have the same bits as those of [`Image::sample`].

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16, u32x16};

use super::Image;
use super::footprint::{self, Axis};
use super::lod::{LodRules, fixed};
use super::sample::FARTHEST;
use crate::{AddressMode, Fault, Filter, Format, ImageKind, Memory, Reduction, Region, Sampler};

/// One 32-bit value for each of 32 lanes.
pub type Row = [u32; 32];

/// Where the LODs of a row of samples come from.
#[derive(Clone, Copy, Debug)]
pub enum RowLod<'a> {
    /// Each quad's coarse derivatives.
    Implicit,
    /// Each lane's float.
    Explicit(&'a Row),
}

impl Image {
    /// Whether [`sample_rows`](Self::sample_rows) can stand in for [`sample`](Self::sample).
    pub fn samples_rows(&self, sampler: &Sampler) -> bool {
        let simple = |mode| matches!(mode, AddressMode::Repeat | AddressMode::ClampToEdge);
        self.descriptor.kind == ImageKind::D2
            && self.descriptor.format == Format::RGBA8_UNORM
            && [sampler.mag_filter, sampler.min_filter] == [Filter::Linear; 2]
            && simple(sampler.address[0])
            && simple(sampler.address[1])
            && sampler.reduction == Reduction::WeightedAverage
            && (sampler.anisotropy, sampler.mip_snap) == (0, 0)
            && !sampler.unnormalized
    }

    /// Samples at 32 pairs of float coordinates and gives a row for each channel.
    /// [`samples_rows`](Self::samples_rows) must hold.
    pub fn sample_rows(
        &self,
        simd: Level,
        memory: &Memory,
        sampler: &Sampler,
        coordinates: [&Row; 2],
        lod: RowLod<'_>,
        channels: &mut [Row; 4],
    ) -> Result<(), Fault> {
        debug_assert!(self.samples_rows(sampler));
        let (region, start) = self.storage(memory)?;
        let rows = Rows { image: self, sampler, region, start: start / 4 };
        dispatch!(simd, simd => rows.sample(simd, coordinates, lod, channels));
        let selects = self.descriptor.selects;
        if selects != crate::Selects::IDENTITY {
            for lane in 0..32 {
                let values = selects.load([0, 1, 2, 3].map(|i| channels[i][lane]), 1f32.to_bits());
                for (channel, value) in channels.iter_mut().zip(values) {
                    channel[lane] = value;
                }
            }
        }
        Ok(())
    }
}

struct Rows<'a> {
    image: &'a Image,
    sampler: &'a Sampler,
    region: &'a Region,
    /// The index of the image's first word.
    start: usize,
}

impl Rows<'_> {
    #[inline(always)]
    fn sample<S: Simd>(
        &self,
        simd: S,
        [u, v]: [&Row; 2],
        lod: RowLod<'_>,
        channels: &mut [Row; 4],
    ) {
        let levels = self.levels(u, v, lod);
        for first in [0, 16] {
            let u = u32x16::from_slice(simd, &u[first..][..16]).bitcast();
            let v = u32x16::from_slice(simd, &v[first..][..16]).bitcast();
            let level = i32x16::from_slice(simd, &levels[first..][..16]);
            let weight = level & 255;
            let mut values = self.bilinear(simd, u, v, level >> 8);
            let blends = weight.simd_ne(0);
            if blends.any_true() {
                let next = self.bilinear(simd, u, v, blends.select((level >> 8) + 1, level >> 8));
                let weight = weight.to_float::<f32x16<S>>() * (1.0 / 256.0);
                for (value, next) in values.iter_mut().zip(next) {
                    *value = *value * (1.0 - weight) + next * weight;
                }
            }
            for (channel, value) in channels.iter_mut().zip(values) {
                // The weights' 16 fraction bits go with the same division, which rounds alike.
                (value / (255.0 * 65536.0)).to_bits().store_slice(&mut channel[first..][..16]);
            }
        }
    }

    /// Each lane's level, above eight bits that weigh the next one.
    #[inline(always)]
    fn levels(&self, u: &Row, v: &Row, lod: RowLod<'_>) -> [i32; 32] {
        let rules = LodRules::new(self.image, self.sampler);
        let mut levels = [0; 32];
        match lod {
            _ if self.image.levels() == 1 => {}
            RowLod::Explicit(lods) => {
                for (level, &lod) in levels.iter_mut().zip(lods) {
                    *level = rules.level(rules.clamp(fixed(f32::from_bits(lod)) + rules.bias));
                }
            }
            RowLod::Implicit => {
                let [width, height, _] = self.image.size(0);
                let ([ux, uy], [vx, vy]) = (differences(u), differences(v));
                let mut quads = [0; 8];
                for (quad, level) in quads.iter_mut().enumerate() {
                    let u = Axis::new(ux[quad], uy[quad], width);
                    let v = Axis::new(vx[quad], vy[quad], height);
                    *level = rules.level(rules.clamp(footprint::ellipse(u, v)[0] + rules.bias));
                }
                for (lane, level) in levels.iter_mut().enumerate() {
                    *level = quads[lane / 4];
                }
            }
        }
        levels
    }

    /// Each channel's bytes, filtered within one level and times 65536.
    #[inline(always)]
    fn bilinear<S: Simd>(
        &self,
        simd: S,
        u: f32x16<S>,
        v: f32x16<S>,
        level: i32x16<S>,
    ) -> [f32x16<S>; 4] {
        let descriptor = &self.image.descriptor;
        let level = level + descriptor.base_level as i32;
        let width = (i32x16::splat(simd, descriptor.size[0] as i32) >> level).max(1);
        let height = (i32x16::splat(simd, descriptor.size[1] as i32) >> level).max(1);
        let start = if level.simd_eq(level[0]).all_true() {
            i32x16::splat(simd, self.level_start(level[0]))
        } else {
            i32x16::from_fn(
                simd,
                #[inline(always)]
                |lane| self.level_start(level[lane]),
            )
        };
        let (left, right, x_weight) = neighbours(simd, self.sampler.address[0], u, width);
        let (top, bottom, y_weight) = neighbours(simd, self.sampler.address[1], v, height);
        let upper = self.line(simd, start + top * width, left, right, x_weight);
        let lower = self.line(simd, start + bottom * width, left, right, x_weight);
        let mut values = [f32x16::splat(simd, 0.0); 4];
        let y_weight = y_weight.to_float::<f32x16<S>>();
        for (channel, value) in values.iter_mut().enumerate() {
            *value = upper[channel] * (256.0 - y_weight) + lower[channel] * y_weight;
        }
        values
    }

    #[inline(always)]
    fn level_start(&self, stored_level: i32) -> i32 {
        (self.start + self.image.level_offsets[stored_level as usize & 31] as usize / 4) as i32
    }

    /// Each channel's bytes, filtered along one line of texels and times 256.
    #[inline(always)]
    fn line<S: Simd>(
        &self,
        simd: S,
        start: i32x16<S>,
        left: i32x16<S>,
        right: i32x16<S>,
        weight: i32x16<S>,
    ) -> [f32x16<S>; 4] {
        let (left, right) = (self.texels(simd, start + left), self.texels(simd, start + right));
        let weight = weight.cast_unsigned();
        // Each word holds two channels, whose 16-bit sums cannot carry into each other.
        let red_blue = (left & 0xff_00ff) * (256 - weight) + (right & 0xff_00ff) * weight;
        let green_alpha =
            (left >> 8 & 0xff_00ff) * (256 - weight) + (right >> 8 & 0xff_00ff) * weight;
        [
            (red_blue & 0xffff).cast_signed().to_float(),
            (green_alpha & 0xffff).cast_signed().to_float(),
            (red_blue >> 16).cast_signed().to_float(),
            (green_alpha >> 16).cast_signed().to_float(),
        ]
    }

    #[inline(always)]
    fn texels<S: Simd>(&self, simd: S, indices: i32x16<S>) -> u32x16<S> {
        let mut words = indices.cast_unsigned().to_array();
        self.region.gather(&mut words);
        u32x16::load_array(simd, words)
    }
}

/// Each quad's coarse differences along the screen's x and y.
#[inline(always)]
fn differences(row: &Row) -> [[f32; 8]; 2] {
    let mut differences = [[0.0; 8]; 2];
    for (quad, lanes) in row.as_chunks::<4>().0.iter().enumerate() {
        differences[0][quad] = f32::from_bits(lanes[1]) - f32::from_bits(lanes[0]);
        differences[1][quad] = f32::from_bits(lanes[2]) - f32::from_bits(lanes[0]);
    }
    differences
}

/// The two texels that a linear filter blends along one axis, and the second one's weight.
#[inline(always)]
fn neighbours<S: Simd>(
    simd: S,
    mode: AddressMode,
    at: f32x16<S>,
    size: i32x16<S>,
) -> (i32x16<S>, i32x16<S>, i32x16<S>) {
    let repeats = mode == AddressMode::Repeat;
    let at = if repeats { at - at.floor() } else { at } * (size << 8).to_float::<f32x16<S>>();
    let at = at.is_nan().select(f32x16::splat(simd, 0.0), at).max(-FARTHEST).min(FARTHEST);
    let at = at.round_ties_even().to_int::<i32x16<S>>() - 128;
    let (first, second, last) = (at >> 8, (at >> 8) + 1, size - 1);
    if repeats {
        let first = first.simd_lt(0).select(last, first);
        (first, second.simd_gt(last).select(i32x16::splat(simd, 0), second), at & 255)
    } else {
        (first.max(0).min(last), second.max(0).min(last), at & 255)
    }
}
