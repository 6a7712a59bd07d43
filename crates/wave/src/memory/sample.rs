//! Samples, gathers and LOD queries.

use half::f16;
use quadwave_device::{
    Format, Image, ImageError, ImageKind, LaneRow, Lod, RowLod, SampleRequest, Sampler,
};
use quadwave_isa::{Body, Generation, ImageAccess, Instruction};
use quadwave_simd::RegisterFile;

use super::image::{AddressReader, CoordinateLayout, ImageOperands, address_vgpr};
use super::port::each_lane;
use crate::caveat::{Inexactness, Interpretation};
use crate::context::ExecContext;
use crate::merge::merge;
use crate::operand::scalar_slot;
use crate::settings::Settings;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;
use crate::wave::Wave;

const ACCURACY: &str = "1/256 in filter weights and in the level of detail";
const COARSE: &str = "which lane's gradients a coarse sample uses, where those of a quad differ";

#[derive(Clone, Copy, PartialEq)]
enum LodMode {
    Implicit,
    Gradients,
    Stated,
    Zero,
}

/// Which items an address has, from the suffixes of the operation's name.
#[derive(Clone, Copy)]
struct AddressLayout {
    offsets: bool,
    bias: bool,
    reference: bool,
    detail: LodMode,
    half_gradients: bool,
    clamp: bool,
}

impl AddressLayout {
    fn named(operation: &str, access: &ImageAccess, generation: Generation) -> Self {
        let has = |word| operation.split('_').any(|part| part == word);
        let details = [
            ("d", LodMode::Gradients),
            ("cd", LodMode::Gradients),
            ("l", LodMode::Stated),
            ("lz", LodMode::Zero),
        ];
        Self {
            offsets: has("o"),
            bias: has("b"),
            reference: has("c"),
            detail: details.into_iter().find(|it| has(it.0)).map_or(LodMode::Implicit, |it| it.1),
            half_gradients: has("g16") || access.a16 && generation == Generation::Gfx9,
            clamp: has("cl"),
        }
    }

    /// How many words come before the gradients and coordinates.
    fn extras(self) -> usize {
        usize::from(self.offsets) + usize::from(self.bias) + usize::from(self.reference)
    }

    fn read(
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
        let offsets = if self.offsets { reader.next(false) } else { 0 };
        let bias = if self.bias { float(reader, access.a16) } else { 0.0 };
        reader.align();
        let reference = self.reference.then(|| float(reader, false));
        let mut gradients = [[0.0; 3]; 2];
        for direction in gradients.iter_mut().filter(|_| self.detail == LodMode::Gradients) {
            direction[..shape.axes].fill_with(|| float(reader, self.half_gradients));
            reader.align();
        }
        let coordinates = shape.coordinates(|| float(reader, access.a16));
        let lod = match self.detail {
            LodMode::Stated => Lod::Explicit(float(reader, access.a16)),
            LodMode::Zero => Lod::Explicit(0.0),
            LodMode::Gradients | LodMode::Implicit => Lod::Gradients(gradients),
        };
        SampleRequest {
            coordinates,
            lod,
            bias,
            offsets,
            reference,
            min_lod: self.clamp.then(|| float(reader, access.a16)),
        }
    }
}

/// The shape of an instruction's address. On gfx9 the descriptor decides, and a bad one counts as 1D.
fn shape(access: &ImageAccess, wave: &Wave) -> CoordinateLayout {
    let described = || {
        let words = wave.sgprs(scalar_slot(Some(access.resource)).ok()?);
        Some(Image::decode(wave.target.generation, &words).ok()??.descriptor().kind)
    };
    CoordinateLayout::of(access, access.dimension.or_else(described).unwrap_or(ImageKind::D1))
}

/// The VGPRs that an instruction reads in other lanes of each quad, to find their derivatives.
pub fn derivative_inputs(instruction: &Instruction, wave: &Wave) -> Vec<u8> {
    let Body::Image(access) = &instruction.body else { return Vec::new() };
    let items = AddressLayout::named(instruction.opcode.operation, access, wave.target.generation);
    if access.sampler.is_none() || items.detail != LodMode::Implicit {
        return Vec::new();
    }
    let words = shape(access, wave).axes.div_ceil(1 + usize::from(access.a16));
    (0..words).map(|word| address_vgpr(access, items.extras() + word)).collect()
}

/// Every VGPR of an image instruction's address. gfx9 encodes only the first, and its descriptor
/// decides how many follow.
pub fn address_vgprs(instruction: &Instruction, wave: &Wave) -> Vec<u8> {
    let Body::Image(access) = &instruction.body else { return Vec::new() };
    let operation = instruction.opcode.operation;
    if access.dimension.is_some() || operation == "image_get_resinfo" {
        return access.address.clone();
    }
    let (items, shape) =
        (AddressLayout::named(operation, access, Generation::Gfx9), shape(access, wave));
    let words = |count: usize| count.div_ceil(1 + usize::from(access.a16));
    let gradients = if items.detail == LodMode::Gradients { 2 * words(shape.axes) } else { 0 };
    let has_level = items.detail == LodMode::Stated || items.clamp || operation.contains("_mip");
    let body = words(shape.components() + usize::from(has_level));
    (0..items.extras() + gradients + body).map(|word| address_vgpr(access, word)).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Query {
    Filter,
    Gather(usize),
    Lod,
}

struct Sampling {
    operands: ImageOperands,
    items: AddressLayout,
    query: Query,
    sampler: u8,
    settings: Settings,
    /// The address is whole words, with no offsets, reference or clamp.
    is_simple: bool,
    /// A quad takes the gradients of its first lane that is on.
    shares_gradients: bool,
}

pub(super) fn build(
    operation: &str,
    mut operands: ImageOperands,
    builder: &mut StepBuilder,
) -> BuildResult {
    if operation.contains("gather4h") {
        return Err(unsupported_operation());
    }
    let query = match () {
        () if operation == "image_get_lod" => Query::Lod,
        () if operation.contains("gather4") => {
            operands = operands.with_four_values();
            Query::Gather(operands.chosen_channel()?)
        }
        () => Query::Filter,
    };
    let access = &operands.access;
    let items = AddressLayout::named(operation, access, builder.target.generation);
    let is_simple = query == Query::Filter
        && !(items.offsets || items.reference || items.half_gradients || operation.contains("_cd"))
        && !(items.clamp || access.a16 || access.d16);
    let (sampler, settings) = (scalar_slot(access.sampler)?, builder.settings);
    let hit_flag = operation.contains("_cd").then(|| builder.caveat(Inexactness::Open(COARSE)));
    let shares_gradients =
        hit_flag.is_some() && settings.interpretation == Interpretation::Alternative;
    let sampling =
        Sampling { operands, items, query, sampler, settings, is_simple, shares_gradients };
    builder.approximate(ACCURACY);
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
        let Some(image) = self.operands.image(wave)? else {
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
        let (generation, words) = (wave.target.generation, wave.sgprs(self.sampler));
        let decode = || Sampler::decode(generation, &words).map_err(Stop::unsupported);
        let mut sampler = *wave.memory.samplers.get_or_decode(words, decode)?;
        sampler.unnormalized |= self.operands.access.unnormalized;
        let shape = CoordinateLayout::of(&self.operands.access, image.descriptor().kind);
        let is_flat = shape.axes == 2 && !shape.is_layered;
        if self.settings.fast_paths && self.is_simple && is_flat && image.samples_rows(&sampler) {
            return self.run_rows(wave, context, &image, &sampler);
        }
        // The results wait, because a lane's address may be its neighbour's input too.
        let mut results = [[0; 4]; 64];
        for lane in wave.exec().lanes() {
            let value = self.value(wave, context, (&image, &sampler), shape, lane);
            results[lane] = value.map_err(|error| match error {
                ImageError::Fault(fault) => Stop::Fault { lane: Some(lane as u8), fault },
                ImageError::Descriptor(error) => Stop::unsupported(error),
            })?;
        }
        let is_float = self.query == Query::Lod || self.items.reference;
        let format = if is_float { Format::R32_FLOAT } else { image.descriptor().format };
        self.put(wave, context, &results, format)
    }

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

    fn value(
        &self,
        wave: &Wave,
        context: &ExecContext,
        (image, sampler): (&Image, &Sampler),
        shape: CoordinateLayout,
        lane: usize,
    ) -> Result<[u32; 4], ImageError> {
        let read = |lane| self.items.read(wave, &self.operands.access, shape, lane);
        let mut sample = read(lane);
        if self.shares_gradients {
            sample.lod =
                read(wave.exec().lanes().find(|it| it / 4 == lane / 4).unwrap_or(lane)).lod;
        }
        if self.items.detail == LodMode::Implicit {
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
            let (lod, first) = match self.items.detail {
                LodMode::Implicit if self.items.bias => (RowLod::Implicit(Some(row(0))), 1),
                LodMode::Implicit => (RowLod::Implicit(None), 0),
                LodMode::Gradients => (RowLod::Gradients([0, 1, 2, 3].map(row)), 4),
                LodMode::Stated => (RowLod::Explicit(row(2)), 0),
                LodMode::Zero => (RowLod::Explicit(&ZERO), 0),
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
