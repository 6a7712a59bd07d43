//! Filtered samples and gathers: the definition that the fast path must equal.

use super::lod::LodRules;
use super::{Image, Lod, cube};
use crate::ImageError;
use crate::{
    AddressMode, Border, DescriptorError, Filter, Format, ImageKind, Memory, NumFormat, Reduction,
    Region, Sampler,
};

/// Positions, in 1/256 of a texel, are clamped to this. It lies far outside any image.
pub(super) const MAX_POSITION: f32 = (1 << 30) as f32;

/// What one lane supplies to a sample or gather. Parts that the image does not have are ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SampleRequest {
    /// x, y, and then z or the layer. For a cube, x and y run from 1 to 2 and the last is the face
    /// plus eight times the cube.
    pub coordinates: [f32; 3],
    /// The level of detail.
    pub lod: Lod,
    /// Added to the LOD.
    pub bias: f32,
    /// The least LOD.
    pub min_lod: Option<f32>,
    /// The texel offsets: signed six-bit fields at bits 0, 8 and 16.
    pub offsets: u32,
    /// Texels become 1 or 0 by comparison with this.
    pub reference: Option<f32>,
}

/// Texel values on their way through a filter.
type Values = [u32; 4];

impl Image {
    /// The filtered values at a point.
    pub fn sample(
        &self,
        memory: &Memory,
        sampler: &Sampler,
        sample: &SampleRequest,
    ) -> Result<[u32; 4], ImageError> {
        let taps = Taps::new(self, memory, sampler, sample)?;
        let rules = LodRules::new(self, sampler);
        let lod = self.sample_lod(sampler, rules, sample);
        let filter = if lod > 0 { sampler.min_filter } else { sampler.mag_filter };
        let z_filter = sampler.z_filter.unwrap_or(filter);
        let level = rules.level(lod);
        let (level, weight) = (level as u32 >> 8, level & 255);
        if self.descriptor.format.is_integer()
            && (weight != 0 || [filter, z_filter].contains(&Filter::Linear))
        {
            return Err(DescriptorError::Unsupported("linear filters on integer formats").into());
        }
        let filters = [filter, filter, z_filter];
        Ok(taps.finish(taps.blend(weight, |next| taps.filter(level + next as u32, filters))))
    }

    /// One channel of the four texels that a linear filter would blend, anticlockwise from the
    /// lower left.
    pub fn gather(
        &self,
        memory: &Memory,
        sampler: &Sampler,
        sample: &SampleRequest,
        channel: usize,
    ) -> Result<[u32; 4], ImageError> {
        let taps = Taps::new(self, memory, sampler, sample)?;
        let rules = LodRules::new(self, sampler);
        let level = rules.level(self.sample_lod(sampler, rules, sample)) as u32 >> 8;
        let [x, y, z] = taps
            .positions(level, [Filter::Linear, Filter::Linear, Filter::Nearest])
            .map(|at| at >> 8);
        Ok([[x, y + 1, z], [x + 1, y + 1, z], [x + 1, y, z], [x, y, z]]
            .map(|at| taps.finish(taps.texel(level, at))[channel & 3]))
    }
}

/// The texels around one sample.
struct Taps<'a> {
    image: &'a Image,
    sampler: &'a Sampler,
    sample: &'a SampleRequest,
    region: &'a Region,
    start: usize,
    /// The image's format, after the sampler's choice of degamma.
    format: Format,
    /// The layer, or a cube's first face.
    layer: u32,
    face: usize,
    /// Unorm channels are filtered as whole numbers, which is exact, and divided by these last.
    unorm_scale: Option<[f32; 4]>,
}

impl<'a> Taps<'a> {
    fn new(
        image: &'a Image,
        memory: &'a Memory,
        sampler: &'a Sampler,
        sample: &'a SampleRequest,
    ) -> Result<Self, ImageError> {
        let (kind, format) =
            (image.descriptor.kind, sampler.degamma.apply(image.descriptor.format)?);
        if kind.is_multisampled() {
            return Err(DescriptorError::Invalid("a multisample image cannot be sampled").into());
        }
        let blends_levels = sampler.mip_filter == Some(Filter::Linear) && image.levels() > 1;
        if image.anisotropy(sampler) > 0 || sampler.perf_mip > 0 && blends_levels {
            return Err(DescriptorError::Unsupported("anisotropic filters and PERF_MIP").into());
        }
        let (region, start) = image.storage(memory)?;
        let layers = image.size(0)[2];
        let (layer, face) = match kind {
            ImageKind::Cube => {
                let (face, cube) = cube::face_and_cube(sample.coordinates[2]);
                (6 * cube.min(layers / 6 - 1), face)
            }
            ImageKind::D3 => (0, 0),
            _ => ((sample.coordinates[2].round_ties_even() as u32).min(layers - 1), 0),
        };
        let unorm_scale = (format.numeric == NumFormat::Unorm && sample.reference.is_none())
            .then(|| format.split(u128::MAX).map(|max| max.max(1) as f32));
        Ok(Self { image, sampler, sample, region, start, format, layer, face, unorm_scale })
    }

    fn is_seamless(&self) -> bool {
        self.image.descriptor.kind == ImageKind::Cube && self.sampler.seamless_cubes
    }

    fn address_mode(&self, axis: usize) -> AddressMode {
        match self.sampler.address[axis] {
            _ if self.is_seamless() => AddressMode::ClampToEdge,
            AddressMode::Repeat if self.sampler.unnormalized => AddressMode::ClampToEdge,
            AddressMode::MirroredRepeat if self.sampler.unnormalized => {
                AddressMode::MirrorClampToEdge
            }
            mode => mode,
        }
    }

    /// On each axis, the first texel above eight bits that weigh the next one.
    fn positions(&self, level: u32, filters: [Filter; 3]) -> [i32; 3] {
        let size = self.image.size(level);
        let mut positions = [0; 3];
        for axis in 0..self.image.descriptor.kind.axes() {
            positions[axis] = self.position(axis, size[axis] as i32, filters[axis]);
        }
        positions
    }

    fn position(&self, axis: usize, size: i32, filter: Filter) -> i32 {
        let is_cube = self.image.descriptor.kind == ImageKind::Cube;
        let at = self.sample.coordinates[axis] - if is_cube { 1.0 } else { 0.0 };
        let mode = self.address_mode(axis);
        let at = match mode {
            AddressMode::Repeat => at - at.floor(),
            AddressMode::MirroredRepeat => at - 2.0 * (0.5 * at).floor(),
            _ => at,
        };
        let steps = 256 * if self.sampler.unnormalized { 1 } else { size };
        let at = (at * steps as f32).clamp(-MAX_POSITION, MAX_POSITION);
        let truncates = filter == Filter::Nearest && self.sampler.truncate;
        let offset = (self.sample.offsets << (26 - 8 * axis)) as i32 >> 26;
        let at = (if truncates { at.floor() } else { at.round_ties_even() }) as i32 + 256 * offset;
        let edge = 256 * size - i32::from(filter == Filter::Nearest);
        let at = match mode {
            AddressMode::ClampToHalfBorder => at.clamp(0, edge),
            AddressMode::MirrorClampToHalfBorder => at.abs().min(edge),
            _ if self.is_seamless() => at.clamp(0, edge),
            _ => at,
        };
        if filter == Filter::Linear { at - 128 } else { at & !255 }
    }

    fn filter(&self, level: u32, filters: [Filter; 3]) -> Values {
        let [x, y, z] = self.positions(level, filters);
        self.blend(z & 255, |k| {
            self.blend(y & 255, |j| {
                self.blend(x & 255, |i| {
                    self.texel(level, [(x >> 8) + i, (y >> 8) + j, (z >> 8) + k])
                })
            })
        })
    }

    /// Combines tap 0 with tap 1, which has `weight` in 256. A tap with no weight is not read.
    fn blend(&self, weight: i32, tap: impl Fn(i32) -> Values) -> Values {
        let first = tap(0);
        if weight == 0 {
            return first;
        }
        let (second, weight) = (tap(1), weight as f32 / 256.0);
        std::array::from_fn(|channel| {
            let (a, b) = (f32::from_bits(first[channel]), f32::from_bits(second[channel]));
            let value = match self.sampler.reduction {
                Reduction::WeightedAverage => a * (1.0 - weight) + b * weight,
                Reduction::Min if b < a || a.is_nan() => b,
                Reduction::Max if b > a || a.is_nan() => b,
                Reduction::Min | Reduction::Max => a,
            };
            // Hosts differ in which NaN an operation returns.
            if value.is_nan() { 0x7fc0_0000 } else { value.to_bits() }
        })
    }

    /// The texel at coordinates that may lie outside the image.
    fn texel(&self, level: u32, mut at: [i32; 3]) -> Values {
        let size = self.image.size(level).map(|size| size as i32);
        if self.is_seamless() {
            return self.cube_texel(level, [at[0], at[1]], size[0]);
        }
        let axes = self.image.descriptor.kind.axes();
        at[axes..].fill(0);
        for axis in 0..axes {
            match wrap(self.address_mode(axis), at[axis], size[axis]) {
                Some(inside) => at[axis] = inside,
                None => return self.border(),
            }
        }
        self.stored(level, self.face + at[2] as usize, [at[0], at[1]])
    }

    fn cube_texel(&self, level: u32, [x, y]: [i32; 2], size: i32) -> Values {
        let [near_x, near_y] = [x, y].map(|at| at.clamp(0, size - 1));
        let across = |at| {
            let (face, at) = cube::across_edge(self.face, at, size);
            self.stored(level, face, at)
        };
        if (x == near_x) != (y == near_y) {
            return across([x, y]);
        }
        let own = self.stored(level, self.face, [near_x, near_y]);
        if x == near_x || self.image.descriptor.format.is_integer() {
            return own;
        }
        // Only three texels meet at a corner, and their mean stands in for the fourth.
        let corner = [own, across([x, near_y]), across([near_x, y])];
        std::array::from_fn(|i| {
            (corner.iter().map(|t| f32::from_bits(t[i])).sum::<f32>() / 3.0).to_bits()
        })
    }

    fn stored(&self, level: u32, slice: usize, [x, y]: [i32; 2]) -> Values {
        let format = self.format;
        let offset = self.image.offset(level, [x as u32, y as u32, self.layer + slice as u32], 0);
        let texel = self.image.read(self.region, self.start + offset);
        if self.unorm_scale.is_some() {
            let mut fields = format.split(texel);
            fields[3] |= u32::from(format.channels() < 4);
            return fields.map(|field| (field as f32).to_bits());
        }
        let mut values = format.load(texel);
        if format.numeric == NumFormat::Float {
            values = values.map(|v| if f32::from_bits(v).is_subnormal() { v & 1 << 31 } else { v });
        }
        self.compare(values)
    }

    fn border(&self) -> Values {
        let is_lit = |channel: u8| match self.sampler.border {
            Border::TransparentBlack => false,
            Border::OpaqueBlack => channel == 3,
            Border::OpaqueWhite => true,
        };
        let ones = self.unorm_scale.map_or([self.format.one(); 4], |scale| scale.map(f32::to_bits));
        let order = self.image.descriptor.border_swizzle;
        self.compare(std::array::from_fn(|i| if is_lit(order[i]) { ones[i] } else { 0 }))
    }

    fn compare(&self, values: Values) -> Values {
        let Some(reference) = self.sample.reference else { return values };
        let format = self.format;
        let reference =
            if format.numeric == NumFormat::Unorm { reference.clamp(0.0, 1.0) } else { reference };
        let passes = self.sampler.compare.passes(reference, f32::from_bits(values[0]));
        [if passes { format.one() } else { 0 }; 4]
    }

    fn finish(&self, mut values: Values) -> [u32; 4] {
        if let Some(scale) = self.unorm_scale {
            values = std::array::from_fn(|i| (f32::from_bits(values[i]) / scale[i]).to_bits());
        }
        self.image.descriptor.selects.load(values, self.image.descriptor.format.one())
    }
}

/// The texel that stands for `at`, or `None` for the border.
fn wrap(mode: AddressMode, at: i32, size: i32) -> Option<i32> {
    if (0..size).contains(&at) {
        return Some(at);
    }
    let mirrored = at.max(!at);
    match mode {
        AddressMode::Repeat => Some(at.rem_euclid(size)),
        AddressMode::MirroredRepeat => {
            let at = at.rem_euclid(2 * size);
            Some(at.min(2 * size - 1 - at))
        }
        AddressMode::ClampToEdge => Some(at.clamp(0, size - 1)),
        AddressMode::MirrorClampToEdge => Some(mirrored.min(size - 1)),
        AddressMode::ClampToHalfBorder | AddressMode::ClampToBorder => None,
        AddressMode::MirrorClampToHalfBorder | AddressMode::MirrorClampToBorder => {
            (mirrored < size).then_some(mirrored)
        }
    }
}
