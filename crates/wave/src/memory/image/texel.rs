//! The image instructions that have no sampler: loads, stores, atomics and size queries.

use quadwave_device::{Format, Image, TexelAddress};
use quadwave_isa::{AtomicOp, Chip};

use super::address::CoordinateLayout;
use super::operands::{ImageOperands, block_caveat};
use crate::caveat::HitFlag;
use crate::memory::atomic::Atomic;
use crate::memory::disputed::StoreCaveats;
use crate::memory::port::{ByteAddress, LanePort, each_lane};
use crate::memory::transfer::Transfer;
use crate::step::{BuildResult, StepBuilder};
use crate::stop::Stop;

/// What each lane does with its texel.
pub(super) enum TexelOperation {
    Load {
        /// Set when a block-compressed texel is decoded approximately.
        approximated: HitFlag,
    },
    /// Loads the stored bits, with no conversion.
    LoadPacked {
        is_signed: bool,
    },
    /// Loads this channel of four samples.
    LoadSamples(usize),
    Store {
        caveats: StoreCaveats,
        /// The data are the stored bits, and need no conversion.
        is_packed: bool,
    },
    Atomic(Transfer),
    /// `image_get_resinfo`, whose only coordinate is a level.
    Size,
}

impl TexelOperation {
    pub(super) fn load(builder: &mut StepBuilder) -> Self {
        Self::Load { approximated: block_caveat(builder) }
    }

    pub(super) fn store(is_packed: bool, builder: &mut StepBuilder) -> Self {
        Self::Store { caveats: StoreCaveats::new(builder), is_packed }
    }

    pub(super) fn load_samples(chip: &Chip, operands: &ImageOperands) -> BuildResult<Self> {
        if !chip.msaa_load_x_only {
            return operands.chosen_channel().map(Self::LoadSamples);
        }
        // This is LLVM's `msaa.load.x`, whose `dmask` counts the samples.
        match operands.access.channel_mask {
            0x1 | 0x3 | 0x7 | 0xf => Ok(Self::LoadSamples(0)),
            _ => Err("RDNA2's guide does not explain this `dmask`".to_owned()),
        }
    }

    /// An atomic's `dmask` counts the VGPRs of its values, and so gives its size (RDNA4 10.4.2).
    pub(super) fn atomic(op: AtomicOp, operands: &ImageOperands) -> BuildResult<Self> {
        let atomic = Atomic::new(op)?;
        let atomic = match (operands.access.channel_mask, atomic.compares()) {
            (0x1, false) | (0x3, true) => atomic,
            (0x3, false) | (0xf, true) if atomic.can_widen() => atomic.widened(),
            (mask, _) => {
                return Err(format!("the guides do not allow a `dmask` of {mask:#x} on it"));
            }
        };
        let data = operands.channels.first;
        Ok(Self::Atomic(Transfer::Atomic(atomic, data, operands.access.returns.then_some(data))))
    }

    /// Adds the instruction's step. With `has_level`, a mip level ends its address.
    pub(super) fn build(self, operands: ImageOperands, has_level: bool, builder: &mut StepBuilder) {
        builder.action(move |wave, context| {
            if wave.exec().is_empty() {
                return Ok(());
            }
            let Some(image) = operands.image(wave, context.memory)? else {
                let Some(values) = operands.unbound_values(wave) else { return Ok(()) };
                return each_lane(wave, context, |port| self.run_unbound(port, &operands, values));
            };
            self.check_encoding(&image)?;
            let coordinates = CoordinateLayout::of(&operands.access, image.descriptor().kind);
            let parts = coordinates.texel_parts(&operands.access, has_level);
            each_lane(wave, context, |port| {
                let at = parts.read(port.wave, port.lane);
                self.run(port, &operands, &image, at)
            })
        });
    }

    /// Texels that are stored in blocks can only be loaded, and converted on the way.
    fn check_encoding(&self, image: &Image) -> Result<(), Stop> {
        let encoding = image.descriptor().encoding;
        match self {
            Self::Load { approximated } => approximated.set_if(encoding.is_approximate()),
            Self::Size => {}
            _ if encoding.has_blocks() => {
                return Err(Stop::Unsupported(format!("it is not defined on {encoding:?} blocks")));
            }
            _ => {}
        }
        Ok(())
    }

    /// Runs one lane on an unbound image, whose every texel has `values`.
    fn run_unbound(
        &self,
        port: &mut LanePort,
        operands: &ImageOperands,
        values: [u32; 4],
    ) -> Result<(), Stop> {
        let values = match *self {
            Self::Store { .. } => return Ok(()),
            Self::Atomic(transfer) => return transfer.run(port, None),
            Self::Load { .. } => values,
            Self::LoadSamples(channel) => [values[channel]; 4],
            Self::LoadPacked { .. } | Self::Size => [0; 4],
        };
        operands.put(port, values, Format::R32_FLOAT);
        Ok(())
    }

    fn run(
        &self,
        port: &mut LanePort,
        operands: &ImageOperands,
        image: &Image,
        at: TexelAddress,
    ) -> Result<(), Stop> {
        let (format, bytes) = (image.descriptor().format, image.access_bytes());
        let place = image.texel_address(at).map(ByteAddress::global);
        let values = match *self {
            Self::Atomic(transfer) if transfer.bytes() != bytes => {
                let size = transfer.bytes();
                let reason = format!("a {size}-byte atomic is not defined on texels of {format}");
                return Err(Stop::Unsupported(reason));
            }
            Self::Atomic(transfer) => return transfer.run(port, place),
            Self::Store { ref caveats, is_packed } => {
                let Some(place) = place else { return Ok(()) };
                let conversion = image.conversion(port.wave.target.chip());
                let (values, mask) = (operands.channels.take(port, format), operands.channels.mask);
                let words = if is_packed {
                    caveats.conversion.choose(conversion.fill(values, mask))
                } else {
                    bytemuck::cast(caveats.texel(conversion, values, mask))
                };
                return port.write(place, &words, bytes, 0);
            }
            Self::Size => {
                operands.put(port, image.resource_info(at.coordinates[0]), Format::R32_UINT);
                return Ok(());
            }
            Self::Load { .. } => image.values(read(port, image, at, place)?),
            Self::LoadPacked { is_signed } => {
                let unused = if is_signed { 32 - 8 * bytes.min(4) } else { 0 };
                let words: [u32; 4] = bytemuck::cast(read(port, image, at, place)?.unwrap_or(0));
                words.map(|word| ((word << unused) as i32 >> unused) as u32)
            }
            Self::LoadSamples(channel) => {
                let mut values = [0; 4];
                for (sample, value) in (at.sample & !3..=at.sample | 3).zip(&mut values) {
                    let at = TexelAddress { sample, ..at };
                    let place = image.texel_address(at).map(ByteAddress::global);
                    *value = image.values(read(port, image, at, place)?)[channel];
                }
                values
            }
        };
        operands.put(port, values, format);
        Ok(())
    }
}

/// The bits of the texel `at`, which lies at `place` unless it is out of range.
#[inline(always)]
fn read(
    port: &mut LanePort,
    image: &Image,
    at: TexelAddress,
    place: Option<ByteAddress>,
) -> Result<Option<u128>, Stop> {
    let Some(place) = place else { return Ok(None) };
    let mut words = [0u32; 4];
    port.read(place, &mut words, image.access_bytes(), 0)?;
    Ok(Some(image.unpack(at, bytemuck::cast(words))))
}
