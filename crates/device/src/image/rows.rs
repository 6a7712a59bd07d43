//! Nearest, bilinear and trilinear samples of 2D RGBA8 images, 32 lanes at a time.
//!
//! The results have the same bits as those of [`Image::sample`].

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16, u16x32, u32x16};
use quadwave_isa::ImageKind;
use quadwave_memory::{AddressSpace, Fault, Region};

use super::footprint::{self, AxisDerivatives};
use super::lod::{LodRules, fixed};
use super::sample::MAX_POSITION;
use super::view::Image;
use crate::descriptor::sampler::{AddressMode, Degamma, Filter, Reduction, Sampler};
use crate::format::dst_sel::DstSel;
use crate::format::texel::Format;

/// One 32-bit value for each of 32 lanes.
pub type LaneRow = [u32; 32];

/// Where the LODs of a row of samples come from.
#[derive(Clone, Copy, Debug)]
pub enum RowLod<'a> {
    /// Each quad's coarse derivatives, with any bias for each lane.
    Implicit(Option<&'a LaneRow>),
    /// Each lane's derivatives of both coordinates along the screen's x, and then along its y.
    Gradients([&'a LaneRow; 4]),
    /// Each lane's stated LOD, as a float.
    Explicit(&'a LaneRow),
}

impl Image {
    /// Whether [`sample_rows`](Self::sample_rows) can stand in for [`sample`](Self::sample).
    pub fn samples_rows(&self, memory: &AddressSpace, sampler: &Sampler) -> bool {
        let simple = |mode| matches!(mode, AddressMode::Repeat | AddressMode::ClampToEdge);
        self.descriptor.kind == ImageKind::D2
            && self.descriptor.format == Format::RGBA8_UNORM
            && sampler.mag_filter == sampler.min_filter
            && simple(sampler.address[0])
            && simple(sampler.address[1])
            && sampler.reduction == Reduction::WeightedAverage
            && (sampler.anisotropy, sampler.perf_mip) == (0, 0)
            && sampler.degamma != Degamma::Force
            && !sampler.unnormalized
            && !self.descriptor.encoding.has_blocks()
            && !self.is_sparse(memory)
    }

    /// Samples at 32 pairs of float coordinates and gives a row for each channel.
    /// [`samples_rows`](Self::samples_rows) must hold.
    pub fn sample_rows(
        &self,
        simd: Level,
        memory: &AddressSpace,
        sampler: &Sampler,
        coordinates: [&LaneRow; 2],
        lod: RowLod<'_>,
        channels: &mut [LaneRow; 4],
    ) -> Result<(), Fault> {
        debug_assert!(self.samples_rows(memory, sampler));
        let (region, start) = self.storage(memory)?;
        let rows = RowSampler { image: self, sampler, region, start: start / 4 };
        dispatch!(simd, simd => rows.sample(simd, coordinates, lod, channels));
        let selects = self.descriptor.selects;
        if selects != DstSel::IDENTITY {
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

struct RowSampler<'a> {
    image: &'a Image,
    sampler: &'a Sampler,
    region: &'a Region,
    /// The index in `region` of the word at the surface's base.
    start: usize,
}

impl RowSampler<'_> {
    #[inline(always)]
    fn sample<S: Simd>(
        &self,
        simd: S,
        [u, v]: [&LaneRow; 2],
        lod: RowLod<'_>,
        channels: &mut [LaneRow; 4],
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
                // One division also removes the weights' 16 fraction bits. A power of two does not
                // change its rounding, so the result equals the scalar definition's.
                (value / (255.0 * 65536.0)).to_bits().store_slice(&mut channel[first..][..16]);
            }
        }
    }

    /// Each lane's level, in fixed point: its eight fraction bits are the weight of the next level.
    #[inline(always)]
    fn levels(&self, u: &LaneRow, v: &LaneRow, lod: RowLod<'_>) -> [i32; 32] {
        let rules = LodRules::new(self.image, self.sampler);
        let chosen = |lod: i32| rules.level(rules.clamp(lod + rules.bias));
        let mut levels = [0; 32];
        match lod {
            _ if self.image.levels() == 1 => {}
            RowLod::Explicit(lods) => {
                for (level, &lod) in levels.iter_mut().zip(lods) {
                    *level = chosen(fixed(f32::from_bits(lod)));
                }
            }
            RowLod::Implicit(biases) => {
                let ([ux, uy], [vx, vy]) = (differences(u), differences(v));
                let quads = self.lods([&ux, &vx, &uy, &vy]);
                if let Some(biases) = biases {
                    for (lane, (level, &bias)) in levels.iter_mut().zip(biases).enumerate() {
                        *level = chosen(quads[lane / 4] + fixed(f32::from_bits(bias)));
                    }
                } else {
                    for (levels, lod) in levels.as_chunks_mut().0.iter_mut().zip(quads) {
                        *levels = [chosen(lod); 4];
                    }
                }
            }
            RowLod::Gradients(rows) => {
                let lods = self.lods::<32>(rows.map(bytemuck::cast_ref));
                for (level, lod) in levels.iter_mut().zip(lods) {
                    *level = chosen(lod);
                }
            }
        }
        levels
    }

    /// The unbiased LODs of `N` sets of derivatives.
    #[inline(always)]
    fn lods<const N: usize>(&self, [ux, vx, uy, vy]: [&[f32; N]; 4]) -> [i32; N] {
        let ([width, height, _], mut lods) = (self.image.size(0), [0; N]);
        for (at, lod) in lods.iter_mut().enumerate() {
            let (u, v) = (
                AxisDerivatives::new(ux[at], uy[at], width),
                AxisDerivatives::new(vx[at], vy[at], height),
            );
            *lod = footprint::ellipse(u, v)[0];
        }
        lods
    }

    /// Filters within each lane's level. The results are channel bytes times 65536.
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
        let (left, right, x_weight) = neighbours(simd, self.sampler, 0, u, width);
        let (top, bottom, y_weight) = neighbours(simd, self.sampler, 1, v, height);
        // One gather fetches all four taps, because a vector load stalls until the scalar stores
        // that filled its words have finished.
        let mut taps = [[0; 16]; 4];
        if self.image.is_packed() {
            let start = if level.simd_eq(level[0]).all_true() {
                i32x16::splat(simd, self.level_start(level[0]))
            } else {
                i32x16::from_fn(
                    simd,
                    #[inline(always)]
                    |lane| self.level_start(level[lane]),
                )
            };
            let (top, bottom) = (start + top * width, start + bottom * width);
            for (tap, at) in
                taps.iter_mut().zip([top + left, top + right, bottom + left, bottom + right])
            {
                at.cast_unsigned().store_array(tap);
            }
        } else {
            let mut rows = [[0; 16]; 5];
            for (row, vector) in rows.iter_mut().zip([level, left, right, top, bottom]) {
                vector.cast_unsigned().store_array(row);
            }
            self.locate_taps(&rows, &mut taps);
        }
        match self.sampler.min_filter {
            Filter::Linear => self.region.gather(taps.as_flattened_mut()),
            Filter::Nearest => self.region.gather(&mut taps[0]),
        }
        let upper = line(simd, [&taps[0], &taps[1]], x_weight);
        let lower = line(simd, [&taps[2], &taps[3]], x_weight);
        let mut values = [f32x16::splat(simd, 0.0); 4];
        let y_weight = y_weight.to_float::<f32x16<S>>();
        for (channel, value) in values.iter_mut().enumerate() {
            *value = upper[channel] * (256.0 - y_weight) + lower[channel] * y_weight;
        }
        values
    }

    /// The index of the first word of a packed image's level.
    #[inline(always)]
    fn level_start(&self, stored_level: i32) -> i32 {
        (self.start + self.image.layout.levels[stored_level as usize].start as usize / 4) as i32
    }

    /// The word indices of each lane's four taps in a driver's layout, from the lanes' stored
    /// levels and their left, right, top and bottom texels.
    #[inline(never)]
    fn locate_taps(
        &self,
        [levels, left, right, top, bottom]: &[[u32; 16]; 5],
        taps: &mut [[u32; 16]; 4],
    ) {
        let corners = [(left, top), (right, top), (left, bottom), (right, bottom)];
        let used = if self.sampler.min_filter == Filter::Linear { 4 } else { 1 };
        for (tap, (x, y)) in taps[..used].iter_mut().zip(corners) {
            for (lane, index) in tap.iter_mut().enumerate() {
                let layout = &self.image.layout.levels[levels[lane] as usize];
                *index = (self.start as u64 + layout.offset([x[lane], y[lane], 0]) / 4) as u32;
            }
        }
    }
}

/// Filters each lane's left and right texel. The results are channel bytes times 256.
#[inline(always)]
fn line<S: Simd>(simd: S, texels: [&[u32; 16]; 2], weight: i32x16<S>) -> [f32x16<S>; 4] {
    let (left, right) =
        (u32x16::load_array_ref(simd, texels[0]), u32x16::load_array_ref(simd, texels[1]));
    // Each word holds two channels, which are weighed as 16-bit numbers.
    let weight = (weight | weight << 16).bitcast::<u16x32<S>>();
    let (left, right) = (left.bitcast::<u16x32<S>>(), right.bitcast::<u16x32<S>>());
    let red_blue =
        ((left & 0xff) * (256 - weight) + (right & 0xff) * weight).bitcast::<u32x16<S>>();
    let green_alpha = ((left >> 8) * (256 - weight) + (right >> 8) * weight).bitcast::<u32x16<S>>();
    [
        (red_blue & 0xffff).cast_signed().to_float(),
        (green_alpha & 0xffff).cast_signed().to_float(),
        (red_blue >> 16).cast_signed().to_float(),
        (green_alpha >> 16).cast_signed().to_float(),
    ]
}

/// Each quad's coarse differences along the screen's x and y.
#[inline(always)]
fn differences(row: &LaneRow) -> [[f32; 8]; 2] {
    let mut differences = [[0.0; 8]; 2];
    for (quad, lanes) in row.as_chunks::<4>().0.iter().enumerate() {
        differences[0][quad] = f32::from_bits(lanes[1]) - f32::from_bits(lanes[0]);
        differences[1][quad] = f32::from_bits(lanes[2]) - f32::from_bits(lanes[0]);
    }
    differences
}

/// The two texels that a filter blends along one axis, and the second one's weight in 1/256.
#[inline(always)]
fn neighbours<S: Simd>(
    simd: S,
    sampler: &Sampler,
    axis: usize,
    at: f32x16<S>,
    size: i32x16<S>,
) -> (i32x16<S>, i32x16<S>, i32x16<S>) {
    let repeats = sampler.address[axis] == AddressMode::Repeat;
    let at = if repeats { at - at.floor() } else { at } * (size << 8).to_float::<f32x16<S>>();
    let at = at.is_nan().select(f32x16::splat(simd, 0.0), at).max(-MAX_POSITION).min(MAX_POSITION);
    let at = match sampler.min_filter {
        Filter::Linear => at.round_ties_even().to_int::<i32x16<S>>() - 128,
        Filter::Nearest if sampler.truncate => at.floor().to_int::<i32x16<S>>() & !255,
        Filter::Nearest => at.round_ties_even().to_int::<i32x16<S>>() & !255,
    };
    let (first, second, last) = (at >> 8, (at >> 8) + 1, size - 1);
    if repeats {
        let zero = i32x16::splat(simd, 0);
        let first = first.simd_lt(0).select(last, first.simd_gt(last).select(zero, first));
        (first, second.simd_gt(last).select(zero, second), at & 255)
    } else {
        (first.max(0).min(last), second.max(0).min(last), at & 255)
    }
}
