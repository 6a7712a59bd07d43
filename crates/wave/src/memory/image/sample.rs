//! The image instructions that have a sampler: samples, gathers and LOD queries.

use quadwave_device::{Format, Image, ImageError, LaneRow, Lod, RowLod, Sampler};
use quadwave_isa::{ImageOp, LodSource};
use quadwave_simd::RegisterFile;

use super::address::{CoordinateLayout, OptionalParts, address_vgpr};
use super::operands::{ImageOperands, block_caveat};
use crate::caveat::{HitFlag, Inexactness, Interpretation};
use crate::context::ExecContext;
use crate::memory::port::each_lane;
use crate::merge::merge;
use crate::operand::scalar_slot;
use crate::settings::Settings;
use crate::step::{BuildResult, StepBuilder};
use crate::stop::Stop;
use crate::wave::Wave;

const ACCURACY: &str = "1/256 in filter weights and in the level of detail";
const COARSE: &str = "which lane's gradients a coarse sample uses, where those of a quad differ";
const ANISOTROPY: &str = "anisotropic filters follow Vulkan's description, and ignore PERF_MIP";

/// What an instruction asks of the sampler.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Query {
    Filter,
    /// This channel of four texels.
    Gather(usize),
    Lod,
}

/// A decoded instruction.
struct Sampling {
    operands: ImageOperands,
    address: OptionalParts,
    query: Query,
    /// The first SGPR of the sampler descriptor.
    sampler: u8,
    settings: Settings,
    /// The row sampler can read the address: it is whole words, with no offsets, reference or clamp.
    is_simple: bool,
    /// A quad takes the gradients of its first active lane.
    shares_gradients: bool,
    /// Set when a block-compressed texel is decoded approximately.
    approximated_block: HitFlag,
    /// Set when a filter is used that AMD does not document.
    approximated_filter: HitFlag,
}

pub(super) fn build(
    op: ImageOp,
    query: Query,
    operands: ImageOperands,
    builder: &mut StepBuilder,
) -> BuildResult {
    let access = &operands.access;
    let address = OptionalParts::new(op, access, builder.target.chip());
    let parts = address.parts;
    let is_coarse = parts.lod == LodSource::CoarseGradients;
    let is_simple = query == Query::Filter
        && !(parts.has_offsets || parts.has_reference || parts.has_half_gradients || is_coarse)
        && !(parts.has_clamp || access.a16 || access.d16);
    let (sampler, settings) = (scalar_slot(access.sampler)?, builder.settings);
    let hit_flag = is_coarse.then(|| builder.caveat(Inexactness::Open(COARSE)));
    builder.approximate(ACCURACY);
    let sampling = Sampling {
        operands,
        address,
        query,
        sampler,
        settings,
        is_simple,
        shares_gradients: is_coarse && settings.interpretation == Interpretation::Alternative,
        approximated_block: block_caveat(builder),
        approximated_filter: builder.caveat(Inexactness::ApproximateDescriptor(ANISOTROPY)),
    };
    builder.action(move |wave, context| {
        if let Some(hit_flag) = &hit_flag {
            hit_flag.set_if(!wave.exec().is_empty());
        }
        sampling.run(wave, context)
    });
    Ok(())
}

impl Sampling {
    fn run(&self, wave: &mut Wave, context: &mut ExecContext) -> Result<(), Stop> {
        if wave.exec().is_empty() {
            return Ok(());
        }
        let Some(image) = self.operands.image(wave, context.memory)? else {
            let Some(texel) = self.operands.unbound_values(wave) else { return Ok(()) };
            let values = match self.query {
                Query::Filter => texel,
                Query::Gather(channel) => [texel[channel]; 4],
                Query::Lod => [0; 4],
            };
            return self.put(wave, context, &[values; 64], Format::R32_FLOAT);
        };
        if self.operands.access.lwe && image.descriptor().min_lod_warning != 0 {
            return Err(Stop::unsupported("LOD warnings (MIN_LOD_WARN) are not supported"));
        }
        let (chip, state, words) =
            (wave.target.chip(), wave.memory.textures, wave.sgprs(self.sampler));
        let decode = || Sampler::decode_with(chip, state, &words).map_err(Stop::unsupported);
        let mut sampler = *wave.memory.samplers.get_or_decode(words, decode)?;
        sampler.unnormalized |= self.operands.access.unnormalized;
        self.approximated_block.set_if(image.descriptor().encoding.is_approximate());
        let coordinates = CoordinateLayout::of(&self.operands.access, image.descriptor().kind);
        let is_flat = coordinates.axes == 2 && !coordinates.is_layered;
        if self.settings.fast_paths
            && self.is_simple
            && is_flat
            && image.samples_rows(context.memory, &sampler)
        {
            return self.run_rows(wave, context, &image, &sampler);
        }
        // Write no result until all are known: a destination VGPR may also hold a coordinate that
        // another lane of the quad needs for its derivatives.
        let mut results = [[0; 4]; 64];
        for lane in wave.exec().lanes() {
            let value = self.value(wave, context, (&image, &sampler), coordinates, lane);
            results[lane] = value.map_err(|error| match error {
                ImageError::Fault(fault) => Stop::Fault { lane: Some(lane as u8), fault },
                ImageError::Descriptor(error) => Stop::unsupported(error),
            })?;
        }
        self.approximated_filter
            .set_if(self.query == Query::Filter && image.has_undocumented_filter(&sampler));
        let is_float = self.query == Query::Lod || self.address.parts.has_reference;
        let format = if is_float { Format::R32_FLOAT } else { image.descriptor().format };
        self.put(wave, context, &results, format)
    }

    /// Writes the active lanes' results.
    fn put(
        &self,
        wave: &mut Wave,
        context: &mut ExecContext,
        results: &[[u32; 4]; 64],
        format: Format,
    ) -> Result<(), Stop> {
        each_lane(wave, context, |port| {
            self.operands.put(port, results[port.lane], format);
            Ok(())
        })
    }

    /// One lane's result.
    fn value(
        &self,
        wave: &Wave,
        context: &ExecContext,
        (image, sampler): (&Image, &Sampler),
        coordinates: CoordinateLayout,
        lane: usize,
    ) -> Result<[u32; 4], ImageError> {
        let read = |lane| self.address.read(wave, &self.operands.access, coordinates, lane);
        let mut sample = read(lane);
        if self.shares_gradients {
            sample.lod =
                read(wave.exec().lanes().find(|other| other / 4 == lane / 4).unwrap_or(lane)).lod;
        }
        if self.address.parts.lod == LodSource::Implicit {
            let gradients =
                image.quad_gradients([0, 1, 2].map(|corner| read(lane & !3 | corner).coordinates));
            if self.query == Query::Lod {
                let [clamped, raw] = image.query_lod(sampler, &gradients).map(f32::to_bits);
                return Ok([clamped, raw, 0, 0]);
            }
            sample.lod = Lod::Gradients(gradients);
        }
        match self.query {
            Query::Gather(channel) => image.gather(context.memory, sampler, &sample, channel),
            _ => image.sample(context.memory, sampler, &sample),
        }
    }

    /// The fast path: samples 32 lanes at a time.
    fn run_rows(
        &self,
        wave: &mut Wave,
        context: &ExecContext,
        image: &Image,
        sampler: &Sampler,
    ) -> Result<(), Stop> {
        const ZERO: LaneRow = [0; 32];
        let (access, mut channels) = (&self.operands.access, [ZERO; 4]);
        for half in 0..wave.target.wave_size.mask_dwords() {
            let active = (wave.exec().bits() >> (32 * half)) as u32;
            if active == 0 {
                continue;
            }
            let row = |word| {
                wave.registers.row(RegisterFile::row_of(address_vgpr(access, word).into(), half))
            };
            let (lod, first) = match self.address.parts.lod {
                LodSource::Implicit if self.address.parts.has_bias => {
                    (RowLod::Implicit(Some(row(0))), 1)
                }
                LodSource::Implicit => (RowLod::Implicit(None), 0),
                LodSource::Gradients | LodSource::CoarseGradients => {
                    (RowLod::Gradients([0, 1, 2, 3].map(row)), 4)
                }
                LodSource::Explicit => (RowLod::Explicit(row(2)), 0),
                LodSource::Zero => (RowLod::Explicit(&ZERO), 0),
            };
            let lane = Some(32 * half + active.trailing_zeros() as u8);
            (image.sample_rows(
                self.settings.simd.level(),
                context.memory,
                sampler,
                [row(first), row(first + 1)],
                lod,
                &mut channels,
            ))
            .map_err(|fault| Stop::Fault { lane, fault })?;
            let chosen = (0..4).filter(|channel| access.channel_mask >> channel & 1 != 0);
            for (vgpr, channel) in (u16::from(self.operands.channels.first)..).zip(chosen) {
                merge(
                    wave.registers.row_mut(RegisterFile::row_of(vgpr, half)),
                    &channels[channel],
                    active.into(),
                );
            }
        }
        Ok(())
    }
}
