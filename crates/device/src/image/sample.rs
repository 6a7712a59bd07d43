//! Filtered samples and gathers, one lane at a time. This is the definition that the row sampler
//! must match bit for bit.

use quadwave_isa::ImageKind;
use quadwave_memory::AddressSpace;

use super::anisotropy::Probes;
use super::cube;
use super::lod::LodRules;
use super::reader::TexelReader;
use super::request::SampleRequest;
use super::view::Image;
use crate::descriptor::sampler::{AddressMode, Border, Filter, Reduction, Sampler};
use crate::error::{DescriptorError, ImageError};
use crate::format::encoding::TexelEncoding;
use crate::format::parts::{DataFormat, NumFormat};
use crate::format::texel::Format;

/// The bound on a position's magnitude, in 1/256 of a texel. It lies far outside any image, and
/// keeps integer arithmetic from overflowing.
pub(super) const MAX_POSITION: f32 = (1 << 30) as f32;

/// The four channels of a texel or of a partly filtered result, as the bits of floats or integers.
type Values = [u32; 4];

impl Image {
    /// The filtered values at a point.
    pub fn sample(
        &self,
        memory: &AddressSpace,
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
        let probe = |coordinates| {
            taps.blend(weight, |next| taps.filter(coordinates, level + next as u32, filters))
        };
        let [x, y, z] = sample.coordinates;
        let values = match Probes::new(self, sampler, &sample.lod) {
            None => probe(sample.coordinates),
            Some(probes) => {
                let numbered = |index| {
                    let [dx, dy] = probes.offset(index);
                    probe([x + dx, y + dy, z])
                };
                (1..probes.count).fold(numbered(0), |mean, index| {
                    // Rounding must not change a flat colour.
                    match numbered(index) {
                        same if same == mean => mean,
                        next => taps.reduce(mean, next, 1.0 / (index + 1) as f32),
                    }
                })
            }
        };
        taps.reader.finish()?;
        Ok(taps.finish(values))
    }

    /// One channel of the four texels that a linear filter would blend, anticlockwise from the
    /// lower left.
    pub fn gather(
        &self,
        memory: &AddressSpace,
        sampler: &Sampler,
        sample: &SampleRequest,
        channel: usize,
    ) -> Result<[u32; 4], ImageError> {
        let taps = Taps::new(self, memory, sampler, sample)?;
        let rules = LodRules::new(self, sampler);
        let level = rules.level(self.sample_lod(sampler, rules, sample)) as u32 >> 8;
        let [x, y, z] = taps
            .positions(sample.coordinates, level, [Filter::Linear, Filter::Linear, Filter::Nearest])
            .map(|at| at >> 8);
        let values = [[x, y + 1, z], [x + 1, y + 1, z], [x + 1, y, z], [x, y, z]]
            .map(|at| taps.finish(taps.texel(level, at))[channel & 3]);
        taps.reader.finish()?;
        Ok(values)
    }
}

/// Fetches and filters the texels of one lane's sample. A tap is one texel that a filter reads.
struct Taps<'a> {
    image: &'a Image,
    sampler: &'a Sampler,
    sample: &'a SampleRequest,
    reader: TexelReader<'a>,
    /// The sampler's entry in the table of border colours, if it has one.
    table_border: Option<Values>,
    /// The image's format, after the sampler's choice of degamma.
    format: Format,
    /// The array layer. For a cube it is that of face 0.
    layer: u32,
    face: usize,
    /// UNORM channels are filtered as whole numbers, which is exact. The result is then divided by
    /// these, each channel's largest number.
    unorm_scale: Option<[f32; 4]>,
}

impl<'a> Taps<'a> {
    fn new(
        image: &'a Image,
        memory: &'a AddressSpace,
        sampler: &'a Sampler,
        sample: &'a SampleRequest,
    ) -> Result<Self, ImageError> {
        let (kind, format) =
            (image.descriptor.kind, sampler.degamma.apply(image.descriptor.format)?);
        if kind.is_multisampled() {
            return Err(DescriptorError::Invalid("a multisample image cannot be sampled").into());
        }
        // A scenario's expectations are about exact values, which such a filter cannot promise.
        if image.is_packed() && image.has_undocumented_filter(sampler) {
            return Err(DescriptorError::Unsupported("anisotropic filters and PERF_MIP").into());
        }
        let reader = TexelReader::new(image, memory)?;
        let mut table_border = None;
        if let Some(address) = sampler.border_address {
            memory.read_words(address, table_border.insert([0; 4]))?;
        }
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
        Ok(Self { image, sampler, sample, reader, table_border, format, layer, face, unorm_scale })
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

    /// The first tap on each axis, in fixed point: its eight fraction bits are the weight of the
    /// next texel.
    fn positions(&self, coordinates: [f32; 3], level: u32, filters: [Filter; 3]) -> [i32; 3] {
        let size = self.image.size(level);
        let mut positions = [0; 3];
        for axis in 0..self.image.descriptor.kind.axes() {
            positions[axis] =
                self.position(axis, coordinates[axis], size[axis] as i32, filters[axis]);
        }
        positions
    }

    fn position(&self, axis: usize, coordinate: f32, size: i32, filter: Filter) -> i32 {
        let is_cube = self.image.descriptor.kind == ImageKind::Cube;
        let at = coordinate - if is_cube { 1.0 } else { 0.0 };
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

    /// The filtered values at a point of one level.
    fn filter(&self, coordinates: [f32; 3], level: u32, filters: [Filter; 3]) -> Values {
        let [x, y, z] = self.positions(coordinates, level, filters);
        self.blend(z & 255, |k| {
            self.blend(y & 255, |j| {
                self.blend(x & 255, |i| {
                    self.texel(level, [(x >> 8) + i, (y >> 8) + j, (z >> 8) + k])
                })
            })
        })
    }

    /// Combines tap 0 with tap 1, whose weight is `weight`/256. A tap with no weight is not read.
    fn blend(&self, weight: i32, tap: impl Fn(i32) -> Values) -> Values {
        let first = tap(0);
        if weight == 0 {
            return first;
        }
        self.reduce(first, tap(1), weight as f32 / 256.0)
    }

    /// Combines two values as the sampler's FILTER_MODE says. `weight` is that of the second.
    #[inline]
    fn reduce(&self, first: Values, second: Values, weight: f32) -> Values {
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

    /// A texel of the sample's face, or of a neighbouring face if it lies past an edge.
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

    /// A texel inside the image, ready to be filtered. `slice` is its face or its z.
    fn stored(&self, level: u32, slice: usize, [x, y]: [i32; 2]) -> Values {
        let format = self.format;
        let texel = self.reader.texel(level, [x as u32, y as u32, self.layer + slice as u32]);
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

    /// The border colour, ready to be filtered.
    fn border(&self) -> Values {
        let one = self.format.one();
        let color = match (self.table_border, self.sampler.border) {
            (Some(color), _) => color.map(|value| self.clamp_to_format(value)),
            (None, Border::TransparentBlack) => [0; 4],
            (None, Border::OpaqueBlack) => [0, 0, 0, one],
            (None, Border::OpaqueWhite) => [one; 4],
        };
        let stored =
            self.image.descriptor.border_swizzle.map(|channel| color[usize::from(channel)]);
        match self.unorm_scale {
            Some(scale) => {
                std::array::from_fn(|i| (f32::from_bits(stored[i]) * scale[i]).to_bits())
            }
            None => self.compare(stored),
        }
    }

    /// Limits a border colour's channel to the range of a normalised format. OpenGL requires that,
    /// and radeonsi leaves it to the hardware.
    fn clamp_to_format(&self, value: u32) -> u32 {
        match self.format.numeric {
            NumFormat::Unorm | NumFormat::Srgb => f32::from_bits(value).clamp(0.0, 1.0).to_bits(),
            NumFormat::Snorm => f32::from_bits(value).clamp(-1.0, 1.0).to_bits(),
            _ => value,
        }
    }

    /// Replaces a texel with the result of the depth comparison, if the sample has one.
    fn compare(&self, values: Values) -> Values {
        let Some(reference) = self.sample.reference else { return values };
        let format = self.format;
        let is_clamped = format.numeric == NumFormat::Unorm
            || self.image.descriptor.encoding == TexelEncoding::ClampedDepth;
        let reference = if is_clamped { reference.clamp(0.0, 1.0) } else { reference };
        let depth = values[usize::from(format.layout == DataFormat::R8G24)];
        let passes = self.sampler.compare.passes(reference, f32::from_bits(depth));
        [if passes { format.one() } else { 0 }; 4]
    }

    /// Turns filtered values into the shader's: scales UNORM channels and applies DST_SEL.
    fn finish(&self, mut values: Values) -> [u32; 4] {
        if let Some(scale) = self.unorm_scale {
            values = std::array::from_fn(|i| (f32::from_bits(values[i]) / scale[i]).to_bits());
        }
        self.image.descriptor.selects.load(values, self.image.descriptor.format.one())
    }
}

/// Applies an address mode to the texel index `at`. `None` means the border.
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
