//! Image instructions: what they share, and those with no sampler.

use std::sync::Arc;

use quadwave_device::{Format, Image, ImageKind, TexelAddress};
use quadwave_isa::ImageAccess;

use super::atomic::Atomic;
use super::port::{Place, Port, each_lane};
use super::transfer::{Channels, Transfer};
use super::{sample, scalar_slot};
use crate::meaning::{Built, no_meaning};
use crate::step::Builder;
use crate::{AccessKind, Stop, Wave};

/// The operands of an image instruction.
#[derive(Clone)]
pub(super) struct Operands {
    pub access: ImageAccess,
    pub channels: Channels,
    resource: u8,
    /// The VGPR of TFE's or LWE's word.
    status: Option<u8>,
    /// How many VGPRs hold data.
    words: usize,
}

/// Which coordinates an address has.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// Those that have gradients.
    pub axes: usize,
    /// A layer or a face follows them.
    pub is_layered: bool,
    has_sample: bool,
}

impl Shape {
    /// gfx9 takes it from the descriptor.
    pub(super) fn of(access: &ImageAccess, kind: ImageKind) -> Self {
        let (kind, is_layered) = match access.dimension {
            Some(stated) => (stated, stated.is_layered()),
            None => (kind, kind == ImageKind::Cube || access.array && kind != ImageKind::D3),
        };
        Self { axes: kind.axes(), is_layered, has_sample: kind.is_multisampled() }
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

impl Operands {
    /// An unbound image is `None`.
    pub(super) fn image(&self, wave: &mut Wave) -> Result<Option<Arc<Image>>, Stop> {
        let mut words: [u32; 8] = wave.sgprs(self.resource);
        if self.access.r128 {
            words[4..].fill(0);
        }
        let generation = wave.target.generation;
        let decode = || Image::decode(generation, &words).map(|image| image.map(Arc::new));
        wave.memory.images.get_or_decode(words, decode).cloned().map_err(Stop::unsupported)
    }

    /// Writes a result, and a status that says that every texel was present.
    pub(super) fn put(&self, port: &mut Port, values: [u32; 4], format: Format) {
        self.channels.put(port, values, format);
        self.status.into_iter().for_each(|vgpr| *port.vgpr_mut(vgpr, 0) = 0);
    }

    /// Makes the result four values, whatever the mask.
    pub(super) fn with_four_values(mut self) -> Self {
        self.channels.mask = (1 << (self.words << u8::from(self.access.d16)).min(4)) - 1;
        self
    }

    fn texel(&self, port: &Port, image: &Image, has_level: bool) -> TexelAddress {
        let shape = Shape::of(&self.access, image.descriptor().kind);
        let mut reader = AddressReader::new(port.wave, &self.access, port.lane);
        let mut next = || reader.next(self.access.a16);
        let coordinates = shape.coordinates(&mut next);
        let sample = if shape.has_sample { next() } else { 0 };
        TexelAddress { coordinates, sample, level: if has_level { next() } else { 0 } }
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Load,
    /// The stored bits, with no conversion.
    LoadPacked {
        is_signed: bool,
    },
    /// One channel of four samples.
    LoadSamples(usize),
    Store,
    StorePacked,
    Atomic(Transfer),
    Size,
}

pub(super) fn build(operation: &str, access: &ImageAccess, builder: &mut Builder) -> Built {
    if operation.contains("_bvh") {
        return Err("ray tracing is not supported".to_owned());
    }
    let data = access.data.ok_or_else(no_meaning)?;
    let has_status = (access.tfe || access.lwe) && data.count > 1;
    let mut operands = Operands {
        access: access.clone(),
        channels: Channels {
            first: data.first,
            mask: access.channel_mask,
            halves: access.d16.then_some(0),
        },
        resource: scalar_slot(Some(access.resource))?,
        status: has_status.then_some(data.first + (data.count - 1)),
        words: usize::from(data.count) - usize::from(has_status),
    };
    if access.sampler.is_some() {
        return sample::build(operation, operands, builder);
    }
    let kind = match &operation.replace("_mip", "")["image_".len()..] {
        "load" => Kind::Load,
        name @ ("load_pck" | "load_pck_sgn") => {
            Kind::LoadPacked { is_signed: name.ends_with("sgn") }
        }
        "msaa_load" => {
            operands = operands.with_four_values();
            Kind::LoadSamples(access.channel_mask.trailing_zeros() as usize % 4)
        }
        "store" => Kind::Store,
        "store_pck" => Kind::StorePacked,
        "get_resinfo" => Kind::Size,
        _ => {
            let mut atomic = Atomic::named(operation).ok_or_else(no_meaning)?;
            let values = 1 + usize::from(atomic.compares());
            atomic.is_wide = operands.words == 2 * values;
            if operands.words < values {
                return Err("its `dmask` leaves out the compared value".to_owned());
            }
            Kind::Atomic(Transfer::Atomic(atomic, data.first, access.returns.then_some(data.first)))
        }
    };
    let has_level = operation.contains("_mip");
    builder.action(move |wave, surroundings| {
        let image = operands.image(wave)?;
        each_lane(wave, surroundings, |port| match (&image, kind) {
            (Some(image), _) => {
                kind.run(port, &operands, image, operands.texel(port, image, has_level))
            }
            (None, Kind::Store | Kind::StorePacked) => Ok(()),
            (None, Kind::Atomic(transfer)) => transfer.run(port, None),
            (None, _) => {
                operands.put(port, [0; 4], Format::R32_UINT);
                Ok(())
            }
        })
    });
    Ok(())
}

impl Kind {
    fn run(
        self,
        port: &mut Port,
        operands: &Operands,
        image: &Image,
        at: TexelAddress,
    ) -> Result<(), Stop> {
        let (memory, format) = (port.surroundings.memory, image.descriptor().format);
        let place = image.texel_address(at).map(Place::global);
        let mut note =
            |kind| place.into_iter().for_each(|place| port.note(place, format.size(), 0, kind));
        let values = match self {
            Self::Atomic(transfer) => return transfer.run(port, place),
            Self::Store | Self::StorePacked => {
                note(AccessKind::Write);
                let values = operands.channels.take(port, format);
                let stored = match self {
                    Self::Store => image.store(memory, at, values),
                    _ => image.store_packed(memory, at, bytemuck::cast(values)),
                };
                return stored.map_err(|fault| port.fault(fault));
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
