//! Image instructions: what they share, and those with no sampler.

use std::sync::Arc;

use quadwave_device::{Format, Image, ImageDescriptor, ImageKind, TexelAddress};
use quadwave_isa::{Generation, ImageAccess};

use super::atomic::Atomic;
use super::disputed::StoreCaveats;
use super::port::{ByteAddress, LanePort, each_lane};
use super::sample;
use super::transfer::{Channels, Transfer};
use crate::effects::AccessKind;
use crate::operand::scalar_slot;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;
use crate::wave::Wave;

/// The operands of an image instruction.
#[derive(Clone)]
pub(super) struct ImageOperands {
    pub access: ImageAccess,
    pub channels: Channels,
    resource: u8,
    /// How many VGPRs hold data.
    words: usize,
}

/// Which coordinates an address has.
#[derive(Clone, Copy)]
pub(super) struct CoordinateLayout {
    /// Those that have gradients.
    pub axes: usize,
    /// A layer or a face follows them.
    pub is_layered: bool,
    has_sample: bool,
}

impl CoordinateLayout {
    /// gfx9 takes it from the descriptor.
    pub(super) fn of(access: &ImageAccess, kind: ImageKind) -> Self {
        let (kind, is_layered) = match access.dimension {
            Some(stated) => (stated, stated.is_layered()),
            None => (kind, kind == ImageKind::Cube || access.array && kind != ImageKind::D3),
        };
        Self { axes: kind.axes(), is_layered, has_sample: kind.is_multisampled() }
    }

    /// How many coordinates there are, with the layer and the sample.
    pub(super) fn components(self) -> usize {
        self.axes + usize::from(self.is_layered) + usize::from(self.has_sample)
    }

    /// Reads x, y and z or the layer.
    pub(super) fn coordinates<T: Copy + Default>(self, mut next: impl FnMut() -> T) -> [T; 3] {
        let mut coordinates = [T::default(); 3];
        coordinates[..self.axes].fill_with(&mut next);
        if self.is_layered {
            coordinates[2] = next();
        }
        coordinates
    }
}

/// Reads one lane's address, a word or a half at a time.
pub(super) struct AddressReader<'a> {
    wave: &'a Wave,
    access: &'a ImageAccess,
    lane: usize,
    halves: usize,
}

impl<'a> AddressReader<'a> {
    pub(super) fn new(wave: &'a Wave, access: &'a ImageAccess, lane: usize) -> Self {
        Self { wave, access, lane, halves: 0 }
    }

    /// Skips to the next whole word.
    pub(super) fn align(&mut self) {
        self.halves = self.halves.next_multiple_of(2);
    }

    pub(super) fn next(&mut self, is_half: bool) -> u32 {
        let word = self.wave.lane(address_vgpr(self.access, self.halves / 2), 0, self.lane)
            >> (self.halves % 2 * 16);
        self.halves += if is_half { 1 } else { 2 };
        if is_half { word & 0xffff } else { word }
    }
}

/// The VGPR of an address word. On gfx9, they run on past those that are listed.
pub(super) fn address_vgpr(access: &ImageAccess, word: usize) -> u8 {
    access.address.get(word).copied().unwrap_or(access.address[0].wrapping_add(word as u8))
}

impl ImageOperands {
    fn descriptor(&self, wave: &Wave) -> [u32; 8] {
        let mut words: [u32; 8] = wave.sgprs(self.resource);
        if self.access.r128 {
            words[4..].fill(0);
        }
        words
    }

    /// An unbound image is `None`.
    pub(super) fn image(&self, wave: &mut Wave) -> Result<Option<Arc<Image>>, Stop> {
        let (generation, words) = (wave.target.generation, self.descriptor(wave));
        let decode = || Image::decode(generation, &words).map(|image| image.map(Arc::new));
        wave.memory.images.get_or_decode(words, decode).cloned().map_err(Stop::unsupported)
    }

    /// The texel of an unbound image, or `None` if the instruction is ignored.
    pub(super) fn unbound_values(&self, wave: &Wave) -> Option<[u32; 4]> {
        ImageDescriptor::unbound_values(wave.target.generation, &self.descriptor(wave))
    }

    /// Writes a result. The status word of TFE and LWE is written only on a fault or a warning
    /// (RDNA4 10.1.1), which is why compilers clear it first.
    pub(super) fn put(&self, port: &mut LanePort, values: [u32; 4], format: Format) {
        self.channels.put(port, values, format);
    }

    /// The one channel that a gather or `image_msaa_load` reads.
    pub(super) fn chosen_channel(&self) -> BuildResult<usize> {
        match self.access.channel_mask {
            mask if mask.is_power_of_two() => Ok(mask.trailing_zeros() as usize),
            _ => Err("its `dmask` must choose one channel".to_owned()),
        }
    }

    /// Makes the result four values, whatever the mask.
    pub(super) fn with_four_values(mut self) -> Self {
        self.channels.mask = (1 << (self.words << u8::from(self.access.d16)).min(4)) - 1;
        self
    }

    fn texel(&self, port: &LanePort, image: &Image, has_level: bool) -> TexelAddress {
        let shape = CoordinateLayout::of(&self.access, image.descriptor().kind);
        let mut reader = AddressReader::new(port.wave, &self.access, port.lane);
        let mut next = || reader.next(self.access.a16);
        let coordinates = shape.coordinates(&mut next);
        let sample = if shape.has_sample { next() } else { 0 };
        TexelAddress { coordinates, sample, level: if has_level { next() } else { 0 } }
    }
}

enum ImageOperation {
    Load,
    /// The stored bits, with no conversion.
    LoadPacked {
        is_signed: bool,
    },
    /// One channel of four samples.
    LoadSamples(usize),
    Store {
        caveats: StoreCaveats,
        /// The stored bits, with no conversion.
        is_packed: bool,
    },
    Atomic(Transfer),
    Size,
}

pub(super) fn build(
    operation: &str,
    access: &ImageAccess,
    builder: &mut StepBuilder,
) -> BuildResult {
    if operation.contains("_bvh") {
        return Err("ray tracing is not supported".to_owned());
    }
    let data = access.data.ok_or_else(unsupported_operation)?;
    let has_status = (access.tfe || access.lwe) && data.count > 1;
    let mut operands = ImageOperands {
        access: access.clone(),
        channels: Channels {
            first: data.first,
            mask: access.channel_mask,
            halves: access.d16.then_some(0),
        },
        resource: scalar_slot(Some(access.resource))?,
        words: usize::from(data.count) - usize::from(has_status),
    };
    let writes = operation.contains("_store") || operation.contains("_atomic_");
    let converts = !["_pck", "_atomic_", "_get_"].iter().any(|part| operation.contains(part));
    if access.d16 && !converts {
        return Err("the guides do not allow `d16` on it".to_owned());
    }
    if access.channel_mask == 0 {
        if writes {
            return Err("the guides do not say what it stores with a `dmask` of 0".to_owned());
        }
        load_nothing(&operands, builder);
        return Ok(());
    }
    if access.sampler.is_some() {
        return sample::build(operation, operands, builder);
    }
    let kind = match &operation.replace("_mip", "")["image_".len()..] {
        "load" => ImageOperation::Load,
        name @ ("load_pck" | "load_pck_sgn") => {
            ImageOperation::LoadPacked { is_signed: name.ends_with("sgn") }
        }
        "msaa_load" => {
            operands = operands.with_four_values();
            // gfx10 has only LLVM's `msaa.load.x`, whose `dmask` counts the samples.
            let is_x = builder.target.generation == Generation::Gfx10;
            match access.channel_mask {
                0x1 | 0x3 | 0x7 | 0xf if is_x => ImageOperation::LoadSamples(0),
                _ if is_x => return Err("RDNA2's guide does not explain this `dmask`".to_owned()),
                _ => ImageOperation::LoadSamples(operands.chosen_channel()?),
            }
        }
        name @ ("store" | "store_pck") => ImageOperation::Store {
            caveats: StoreCaveats::new(builder),
            is_packed: name != "store",
        },
        "get_resinfo" => ImageOperation::Size,
        _ => {
            let atomic = sized_atomic(operation, access.channel_mask)?;
            ImageOperation::Atomic(Transfer::Atomic(
                atomic,
                data.first,
                access.returns.then_some(data.first),
            ))
        }
    };
    let has_level = operation.contains("_mip");
    builder.action(move |wave, context| {
        if wave.exec().is_empty() {
            return Ok(());
        }
        if let Some(image) = operands.image(wave)? {
            return each_lane(wave, context, |port| {
                kind.run(port, &operands, &image, operands.texel(port, &image, has_level))
            });
        }
        let Some(values) = operands.unbound_values(wave) else { return Ok(()) };
        each_lane(wave, context, |port| {
            let values = match kind {
                ImageOperation::Store { .. } => return Ok(()),
                ImageOperation::Atomic(transfer) => return transfer.run(port, None),
                ImageOperation::Load => values,
                ImageOperation::LoadSamples(channel) => [values[channel]; 4],
                ImageOperation::LoadPacked { .. } | ImageOperation::Size => [0; 4],
            };
            operands.put(port, values, Format::R32_FLOAT);
            Ok(())
        })
    });
    Ok(())
}

/// With a `dmask` of 0 nothing is fetched, and the result is zeros and LWE's status (RDNA4 10.1).
fn load_nothing(operands: &ImageOperands, builder: &mut StepBuilder) {
    let first = operands.channels.first;
    let has_status = operands.access.lwe && usize::from(first) + operands.words < 256;
    let words = operands.words + usize::from(has_status);
    builder.action(move |wave, context| {
        each_lane(wave, context, |port| {
            (0..words).for_each(|word| *port.vgpr_mut(first, word) = 0);
            Ok(())
        })
    });
}

/// `dmask` counts the VGPRs of an atomic's values (RDNA4 10.4.2).
fn sized_atomic(operation: &str, mask: u8) -> BuildResult<Atomic> {
    let atomic = Atomic::named(operation).ok_or_else(unsupported_operation)?;
    match (mask, atomic.compares()) {
        (0x1, false) | (0x3, true) => Ok(atomic),
        (0x3, false) | (0xf, true) if atomic.can_widen() => Ok(atomic.widened()),
        _ => Err(format!("the guides do not allow a `dmask` of {mask:#x} on it")),
    }
}

impl ImageOperation {
    fn run(
        &self,
        port: &mut LanePort,
        operands: &ImageOperands,
        image: &Image,
        at: TexelAddress,
    ) -> Result<(), Stop> {
        let (memory, format) = (port.context.memory, image.descriptor().format);
        let place = image.texel_address(at).map(ByteAddress::global);
        let mut note =
            |kind| place.into_iter().for_each(|place| port.note(place, format.size(), 0, kind));
        let values = match *self {
            Self::Atomic(transfer) if transfer.bytes() != format.size() => {
                let bytes = transfer.bytes();
                let reason = format!("a {bytes}-byte atomic is not defined on texels of {format}");
                return Err(Stop::Unsupported(reason));
            }
            Self::Atomic(transfer) => return transfer.run(port, place),
            Self::Store { .. } if place.is_none() => return Ok(()),
            Self::Store { ref caveats, is_packed } => {
                note(AccessKind::Write);
                let conversion = image.conversion(port.wave.target.generation);
                let (values, mask) = (operands.channels.take(port, format), operands.channels.mask);
                let texel = if is_packed {
                    bytemuck::cast(caveats.conversion.choose(conversion.fill(values, mask)))
                } else {
                    caveats.texel(conversion, values, mask)
                };
                return image.store_packed(memory, at, texel).map_err(|fault| port.fault(fault));
            }
            Self::Size => {
                operands.put(port, image.resource_info(at.coordinates[0]), Format::R32_UINT);
                return Ok(());
            }
            Self::Load => {
                note(AccessKind::Read);
                image.load(memory, at)
            }
            Self::LoadPacked { is_signed } => {
                note(AccessKind::Read);
                let unused = if is_signed { 32 - 8 * format.size().min(4) } else { 0 };
                let words = image
                    .load_packed(memory, at)
                    .map(|texel| bytemuck::cast::<_, [u32; 4]>(texel.unwrap_or(0)));
                words.map(|words| words.map(|word| ((word << unused) as i32 >> unused) as u32))
            }
            Self::LoadSamples(channel) => (0..4).try_fold([0; 4], |mut values, index| {
                values[index] = image
                    .load(memory, TexelAddress { sample: at.sample & !3 | index as u32, ..at })?
                    [channel];
                Ok(values)
            }),
        };
        operands.put(port, values.map_err(|fault| port.fault(fault))?, format);
        Ok(())
    }
}
