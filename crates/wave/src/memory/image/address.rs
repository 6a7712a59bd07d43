//! The address operands of image instructions: which VGPRs they are, and what each holds.

use half::f16;
use quadwave_device::{Image, ImageKind, Lod, SampleRequest, TexelAddress};
use quadwave_isa::{Body, Chip, ImageAccess, ImageOp, Instruction, LodSource, SampleAddress};

use crate::operand::scalar_slot;
use crate::wave::Wave;

/// Which coordinates an address has.
#[derive(Clone, Copy)]
pub(super) struct CoordinateLayout {
    /// How many coordinates have gradients: 1 to 3.
    pub axes: usize,
    /// A layer or a cube's face follows those.
    pub is_layered: bool,
    /// The number of a sample comes last.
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
    fn coordinates<T: Copy + Default>(self, mut next: impl FnMut() -> T) -> [T; 3] {
        let mut coordinates = [T::default(); 3];
        coordinates[..self.axes].fill_with(&mut next);
        if self.is_layered {
            coordinates[2] = next();
        }
        coordinates
    }

    /// Reads one lane's address for an instruction that has no sampler.
    pub(super) fn read_texel(
        self,
        wave: &Wave,
        access: &ImageAccess,
        has_level: bool,
        lane: usize,
    ) -> TexelAddress {
        let mut reader = AddressReader::new(wave, access, lane);
        let mut next = || reader.next(access.a16);
        let coordinates = self.coordinates(&mut next);
        let sample = if self.has_sample { next() } else { 0 };
        TexelAddress { coordinates, sample, level: if has_level { next() } else { 0 } }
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

/// The items of a sample's address that surround its coordinates.
#[derive(Clone, Copy)]
pub(super) struct AddressLayout {
    pub items: SampleAddress,
}

impl AddressLayout {
    pub(super) fn new(op: ImageOp, access: &ImageAccess, chip: &Chip) -> Self {
        let mut items = op.sample_address();
        items.has_half_gradients |= access.a16 && chip.a16_implies_g16;
        Self { items }
    }

    /// Whether the shader supplies derivatives.
    fn has_gradients(self) -> bool {
        matches!(self.items.lod, LodSource::Gradients | LodSource::CoarseGradients)
    }

    /// How many words come before the gradients and coordinates.
    fn extras(self) -> usize {
        usize::from(self.items.has_offsets)
            + usize::from(self.items.has_bias)
            + usize::from(self.items.has_reference)
    }

    /// Reads one lane's address. An implicit LOD is left as zero gradients, for the caller to fill.
    pub(super) fn read(
        self,
        wave: &Wave,
        access: &ImageAccess,
        shape: CoordinateLayout,
        lane: usize,
    ) -> SampleRequest {
        let reader = &mut AddressReader::new(wave, access, lane);
        let float = |reader: &mut AddressReader, is_half| match reader.next(is_half) {
            bits if is_half => f16::from_bits(bits as u16).to_f32(),
            bits => f32::from_bits(bits),
        };
        let offsets = if self.items.has_offsets { reader.next(false) } else { 0 };
        let bias = if self.items.has_bias { float(reader, access.a16) } else { 0.0 };
        reader.align();
        let reference = self.items.has_reference.then(|| float(reader, false));
        let mut gradients = [[0.0; 3]; 2];
        for direction in gradients.iter_mut().filter(|_| self.has_gradients()) {
            direction[..shape.axes].fill_with(|| float(reader, self.items.has_half_gradients));
            reader.align();
        }
        let coordinates = shape.coordinates(|| float(reader, access.a16));
        let lod = match self.items.lod {
            LodSource::Explicit => Lod::Explicit(float(reader, access.a16)),
            LodSource::Zero => Lod::Explicit(0.0),
            LodSource::Gradients | LodSource::CoarseGradients | LodSource::Implicit => {
                Lod::Gradients(gradients)
            }
        };
        SampleRequest {
            coordinates,
            lod,
            bias,
            offsets,
            reference,
            min_lod: self.items.has_clamp.then(|| float(reader, access.a16)),
        }
    }
}

/// The coordinates of an instruction's address. On gfx9 the descriptor decides, and one that is
/// unbound or invalid counts as 1D.
fn shape(access: &ImageAccess, wave: &Wave) -> CoordinateLayout {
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
    let layout = AddressLayout::new(op, access, wave.target.chip());
    if access.sampler.is_none() || layout.items.lod != LodSource::Implicit {
        return Vec::new();
    }
    let words = shape(access, wave).axes.div_ceil(1 + usize::from(access.a16));
    (0..words).map(|word| address_vgpr(access, layout.extras() + word)).collect()
}

/// Every VGPR of an image instruction's address. gfx9 encodes only the first, and its descriptor
/// decides how many follow.
pub fn address_vgprs(instruction: &Instruction, wave: &Wave) -> Vec<u8> {
    let Some((access, op)) = image_parts(instruction) else { return Vec::new() };
    if access.dimension.is_some() || op == ImageOp::GetResinfo {
        return access.address.clone();
    }
    let (layout, shape) = (AddressLayout::new(op, access, wave.target.chip()), shape(access, wave));
    let words = |count: usize| count.div_ceil(1 + usize::from(access.a16));
    let gradients = if layout.has_gradients() { 2 * words(shape.axes) } else { 0 };
    let has_level =
        layout.items.lod == LodSource::Explicit || layout.items.has_clamp || op.has_mip();
    let body = words(shape.components() + usize::from(has_level));
    (0..layout.extras() + gradients + body).map(|word| address_vgpr(access, word)).collect()
}
