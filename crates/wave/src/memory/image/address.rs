//! The address operands of image instructions: which VGPRs they are, and what each holds.

use half::f16;
use quadwave_device::{
    Image, ImageDescriptor, ImageKind, Lod, SampleRequest, Sampler, TexelAddress,
};
use quadwave_isa::{Body, Chip, ImageAccess, ImageOp, Instruction, LodSource, SampleAddress};

use crate::operand::scalar_slot;
use crate::wave::Wave;

/// Which coordinates an address has. In order, they are `axes` of x, y and z, then any layer or
/// cube face, then any sample number.
#[derive(Clone, Copy)]
pub(super) struct CoordinateLayout {
    /// How many of x, y and z there are. Only these coordinates have gradients.
    pub axes: usize,
    /// The address has an array layer or a cube face.
    pub is_layered: bool,
    /// The address has the number of a multisampled texel's sample.
    has_sample: bool,
}

impl CoordinateLayout {
    /// The instruction's `dim` decides. gfx9 has none, and follows `kind`, the descriptor's type.
    pub(super) fn of(access: &ImageAccess, kind: ImageKind) -> Self {
        let (kind, is_layered) = match access.dimension {
            Some(stated) => (stated, stated.is_layered()),
            None => (kind, kind == ImageKind::Cube || access.array && kind != ImageKind::D3),
        };
        Self { axes: kind.axes(), is_layered, has_sample: kind.is_multisampled() }
    }

    /// How many coordinates there are, with the layer and the sample.
    fn components(self) -> usize {
        self.axes + usize::from(self.is_layered) + usize::from(self.has_sample)
    }

    /// Reads x, y and z or the layer.
    fn read_point<T: Copy + Default>(self, mut next: impl FnMut() -> T) -> [T; 3] {
        let mut coordinates = [T::default(); 3];
        coordinates[..self.axes].fill_with(&mut next);
        if self.is_layered {
            coordinates[2] = next();
        }
        coordinates
    }

    /// Where the address of an instruction that has no sampler lies.
    pub(super) fn texel_parts(self, access: &ImageAccess, has_level: bool) -> TexelParts {
        let (mut halves, mask) = (0, if access.a16 { 0xffff } else { u32::MAX });
        let mut next = || {
            let (vgpr, shift) = (address_vgpr(access, halves / 2), halves as u8 % 2 * 16);
            halves += if access.a16 { 1 } else { 2 };
            AddressPart { vgpr, shift, mask }
        };
        let coordinates = self.read_point(&mut next);
        let sample = if self.has_sample { next() } else { AddressPart::default() };
        let level = if has_level { next() } else { AddressPart::default() };
        TexelParts { coordinates, sample, level }
    }
}

/// The bits of a VGPR that hold one number. The default reads as zero.
#[derive(Clone, Copy, Default)]
struct AddressPart {
    vgpr: u8,
    shift: u8,
    mask: u32,
}

/// The parts of a [`TexelAddress`], worked out once for all lanes.
pub(super) struct TexelParts {
    coordinates: [AddressPart; 3],
    sample: AddressPart,
    level: AddressPart,
}

impl TexelParts {
    #[inline(always)]
    pub(super) fn read(&self, wave: &Wave, lane: usize) -> TexelAddress {
        let read = |part: AddressPart| wave.lane(part.vgpr, 0, lane) >> part.shift & part.mask;
        let [x, y, z] = self.coordinates;
        TexelAddress {
            coordinates: [read(x), read(y), read(z)],
            sample: read(self.sample),
            level: read(self.level),
        }
    }
}

/// Reads one lane's address, a word or a half at a time.
struct AddressReader<'a> {
    wave: &'a Wave,
    access: &'a ImageAccess,
    lane: usize,
    /// How many 16-bit halves have been read or skipped.
    halves: usize,
}

impl<'a> AddressReader<'a> {
    fn new(wave: &'a Wave, access: &'a ImageAccess, lane: usize) -> Self {
        Self { wave, access, lane, halves: 0 }
    }

    /// Skips to the next whole word.
    fn align(&mut self) {
        self.halves = self.halves.next_multiple_of(2);
    }

    fn next(&mut self, is_half: bool) -> u32 {
        let word = self.wave.lane(address_vgpr(self.access, self.halves / 2), 0, self.lane)
            >> (self.halves % 2 * 16);
        self.halves += if is_half { 1 } else { 2 };
        if is_half { word & 0xffff } else { word }
    }
}

/// The VGPR of an address word. gfx9 encodes only the first, and the rest are consecutive.
pub(super) fn address_vgpr(access: &ImageAccess, word: usize) -> u8 {
    access.address.get(word).copied().unwrap_or(access.address[0].wrapping_add(word as u8))
}

/// The optional parts of a sample's address. Texel offsets, a bias, a depth reference and gradients
/// come before the coordinates, in that order. An explicit LOD or an LOD clamp comes after them.
#[derive(Clone, Copy)]
pub(super) struct OptionalParts {
    /// Which of those parts the instruction has.
    pub parts: SampleAddress,
}

impl OptionalParts {
    pub(super) fn new(op: ImageOp, access: &ImageAccess, chip: &Chip) -> Self {
        let mut parts = op.sample_address();
        parts.has_half_gradients |= access.a16 && chip.a16_implies_g16;
        Self { parts }
    }

    /// Whether the shader supplies derivatives.
    fn has_gradients(self) -> bool {
        matches!(self.parts.lod, LodSource::Gradients | LodSource::CoarseGradients)
    }

    /// How many words the offsets, bias and reference take at the start of the address.
    fn leading_words(self) -> usize {
        usize::from(self.parts.has_offsets)
            + usize::from(self.parts.has_bias)
            + usize::from(self.parts.has_reference)
    }

    /// Reads one lane's address. An implicit LOD is left as zero gradients, for the caller to fill.
    pub(super) fn read(
        self,
        wave: &Wave,
        access: &ImageAccess,
        coordinates: CoordinateLayout,
        lane: usize,
    ) -> SampleRequest {
        let reader = &mut AddressReader::new(wave, access, lane);
        let float = |reader: &mut AddressReader, is_half| match reader.next(is_half) {
            bits if is_half => f16::from_bits(bits as u16).to_f32(),
            bits => f32::from_bits(bits),
        };
        let offsets = if self.parts.has_offsets { reader.next(false) } else { 0 };
        let bias = if self.parts.has_bias { float(reader, access.a16) } else { 0.0 };
        reader.align();
        let reference = self.parts.has_reference.then(|| float(reader, false));
        let mut gradients = [[0.0; 3]; 2];
        for direction in gradients.iter_mut().filter(|_| self.has_gradients()) {
            direction[..coordinates.axes]
                .fill_with(|| float(reader, self.parts.has_half_gradients));
            reader.align();
        }
        let point = coordinates.read_point(|| float(reader, access.a16));
        let lod = match self.parts.lod {
            LodSource::Explicit => Lod::Explicit(float(reader, access.a16)),
            LodSource::Zero => Lod::Explicit(0.0),
            LodSource::Gradients | LodSource::CoarseGradients | LodSource::Implicit => {
                Lod::Gradients(gradients)
            }
        };
        SampleRequest {
            coordinates: point,
            lod,
            bias,
            offsets,
            reference,
            min_lod: self.parts.has_clamp.then(|| float(reader, access.a16)),
        }
    }
}

/// The coordinates of an instruction's address. On gfx9 the descriptor decides, and one that is
/// unbound or invalid counts as 1D.
fn coordinates_of(access: &ImageAccess, wave: &Wave) -> CoordinateLayout {
    let described = || {
        let words = wave.sgprs(scalar_slot(Some(access.resource)).ok()?);
        Some(Image::decode(wave.target.chip(), &words).ok()??.descriptor().kind)
    };
    CoordinateLayout::of(access, access.dimension.or_else(described).unwrap_or(ImageKind::D1))
}

/// An instruction's image operands and operation, if it has them.
fn image_parts(instruction: &Instruction) -> Option<(&ImageAccess, ImageOp)> {
    let Body::Image(access) = &instruction.body else { return None };
    Some((access, instruction.info().image()?))
}

/// The VGPRs that an instruction reads in other lanes of each quad, to find their derivatives.
pub fn derivative_inputs(instruction: &Instruction, wave: &Wave) -> Vec<u8> {
    let Some((access, op)) = image_parts(instruction) else { return Vec::new() };
    let address = OptionalParts::new(op, access, wave.target.chip());
    if access.sampler.is_none() || address.parts.lod != LodSource::Implicit {
        return Vec::new();
    }
    let words = coordinates_of(access, wave).axes.div_ceil(1 + usize::from(access.a16));
    (0..words).map(|word| address_vgpr(access, address.leading_words() + word)).collect()
}

/// Every VGPR of an image instruction's address. gfx9 encodes only the first, and its descriptor
/// decides how many follow.
pub fn address_vgprs(instruction: &Instruction, wave: &Wave) -> Vec<u8> {
    let Some((access, op)) = image_parts(instruction) else { return Vec::new() };
    if access.dimension.is_some() || op == ImageOp::GetResinfo {
        return access.address.clone();
    }
    let (address, coordinates) =
        (OptionalParts::new(op, access, wave.target.chip()), coordinates_of(access, wave));
    let words = |count: usize| count.div_ceil(1 + usize::from(access.a16));
    let gradients = if address.has_gradients() { 2 * words(coordinates.axes) } else { 0 };
    let has_level =
        address.parts.lod == LodSource::Explicit || address.parts.has_clamp || op.has_mip();
    let body = words(coordinates.components() + usize::from(has_level));
    (0..address.leading_words() + gradients + body).map(|word| address_vgpr(access, word)).collect()
}

/// What a sample or gather is about to ask of the texture unit.
pub struct SampleInputs {
    /// The image.
    pub image: ImageDescriptor,
    /// The sampler.
    pub sampler: Sampler,
    /// The address of every lane, active or not. An implicit LOD is left as zero gradients.
    pub requests: Vec<SampleRequest>,
}

/// The inputs of an instruction that has a sampler, unless a descriptor is unbound or invalid.
pub fn sample_inputs(instruction: &Instruction, wave: &Wave) -> Option<SampleInputs> {
    let ((access, op), chip) = (image_parts(instruction)?, wave.target.chip());
    let words = wave.sgprs(scalar_slot(access.sampler).ok()?);
    let mut sampler = Sampler::decode_with(chip, wave.memory.textures, &words).ok()?;
    sampler.unnormalized |= access.unnormalized;
    let mut words: [u32; 8] = wave.sgprs(scalar_slot(Some(access.resource)).ok()?);
    words[4..].iter_mut().filter(|_| access.r128).for_each(|word| *word = 0);
    let image = ImageDescriptor::decode(chip, wave.memory.textures.addr_config, &words).ok()??;
    let (parts, layout) =
        (OptionalParts::new(op, access, chip), CoordinateLayout::of(access, image.kind));
    let requests = (0..wave.lanes()).map(|lane| parts.read(wave, access, layout, lane)).collect();
    Some(SampleInputs { image, sampler, requests })
}
