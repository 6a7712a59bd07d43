//! The image intrinsics.

use quadwave_device::{Format, Image, ImageKind, Lod, SampleRequest, Sampler, TexelAddress};
use smallvec::ToSmallVec;

use super::buffer::{atomic_operation, descriptor, from_channels, stored_texel};
use super::lane_mask::{has, lanes, whole_quads};
use super::memory::AtomicUpdate;
use super::objects::Space;
use super::outcome::ExecResult;
use super::state::WaveState;
use super::step::{Step, WaveValue};
use super::storage::LaneStore;
use crate::scalar::LaneValue;
use crate::types::Type;

/// Where an image intrinsic has its operands.
struct ImageOperands<'a> {
    step: &'a Step<'a>,
    /// The index of the image descriptor.
    resource: usize,
    /// The index of the first address operand.
    address: usize,
    /// The `dmask` operand.
    mask: u32,
    kind: ImageKind,
}

impl ImageOperands<'_> {
    /// The channels that `dmask` selects.
    fn chosen<T: Copy>(&self, values: [T; 4]) -> impl Iterator<Item = T> {
        (0..4).filter(|channel| self.mask >> channel & 1 != 0).map(move |channel| values[channel])
    }

    /// Reads x, y and z or the layer.
    fn coordinates<T: Copy + Default>(
        &self,
        next: &mut impl FnMut() -> Option<T>,
    ) -> Option<[T; 3]> {
        let mut coordinates = [T::default(); 3];
        for at in (0..self.kind.axes()).chain(self.kind.is_layered().then_some(2)) {
            coordinates[at] = next()?;
        }
        Some(coordinates)
    }

    fn texel(&self, lane: usize) -> Option<TexelAddress> {
        let mut words = (self.address..self.resource).map(|at| self.step.scalar(at, lane).word());
        let mut next = || words.next().flatten();
        let coordinates = self.coordinates(&mut next)?;
        let sample = if self.kind.is_multisampled() { next()? } else { 0 };
        Some(TexelAddress {
            coordinates,
            sample,
            level: if self.step.instruction.names("mip") { next()? } else { 0 },
        })
    }

    /// Reads a sample's address operands. Parts of the intrinsic's name say which there are: `o`
    /// offsets, `b` bias, `c` depth reference, `d` or `cd` gradients, `l` LOD (`lz` for zero), and
    /// `cl` LOD clamp.
    fn sample(&self, lane: usize) -> Option<SampleRequest> {
        let (step, names) = (self.step, |part| self.step.instruction.names(part));
        let offsets = if names("o") { step.scalar(self.address, lane).word()? } else { 0 };
        let float = |at: usize| {
            Some(
                step.instruction.operands[at]
                    .value_type
                    .float_format()?
                    .value(step.scalar(at, lane).exact()?) as f32,
            )
        };
        let mut floats = (self.address + usize::from(names("o"))..self.resource).map(float);
        let mut next = || floats.next().flatten();
        let bias = if names("b") { next()? } else { 0.0 };
        let reference = if names("c") { Some(next()?) } else { None };
        let mut gradients = [[0.0; 3]; 2];
        for slope in gradients
            .iter_mut()
            .filter(|_| names("d") || names("cd"))
            .flat_map(|gradient| &mut gradient[..self.kind.axes()])
        {
            *slope = next()?;
        }
        let coordinates = self.coordinates(&mut next)?;
        let lod = match () {
            () if names("l") => Lod::Explicit(next()?),
            () if names("lz") => Lod::Explicit(0.0),
            () => Lod::Gradients(gradients),
        };
        Some(SampleRequest {
            coordinates,
            lod,
            bias,
            offsets,
            reference,
            min_lod: if names("cl") { Some(next()?) } else { None },
        })
    }
}

impl WaveState<'_> {
    pub(super) fn image_operation(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let instruction = step.instruction;
        let (resource, kind) = instruction.resource().zip(instruction.dimension())?;
        let (is_atomic, stores) = (instruction.names("atomic"), instruction.names("store"));
        // Before the address come `dmask`, a store's data and `dmask`, or an atomic's one or two
        // values.
        let address = 1 + usize::from(stores || instruction.names("cmpswap"));
        let mask = if is_atomic { Ok(1) } else { step.immediate(address - 1) };
        Some(mask.map(|mask| ImageOperands { step, resource, address, mask, kind }).and_then(
            |layout| match () {
                () if is_atomic => self.update_image(&layout),
                () if stores => self.store_image(&layout).map(|()| WaveValue::new()),
                () => self.per_lane(step.lanes, |lane| self.read_image(&layout, lane)),
            },
        ))
    }

    fn image(&self, layout: &ImageOperands, lane: usize) -> ExecResult<Image> {
        let words = descriptor(layout.step, layout.resource, lane);
        let image = words.and_then(|words| Image::decode(self.launch.chip, &words).ok().flatten());
        // gfx9's instructions have no DIM field, so the descriptor must have the intrinsic's
        // dimension.
        let fits = |image: &Image| {
            image.descriptor().kind == layout.kind || self.launch.chip.has_image_dim
        };
        image.filter(fits).ok_or_else(|| {
            layout.step.undefined("an image's descriptor is undefined, or has another shape")
        })
    }

    fn read_image(&self, layout: &ImageOperands, lane: usize) -> ExecResult<LaneValue> {
        let (instruction, memory) = (layout.step.instruction, self.storage.memory);
        let image = match self.image(layout, lane) {
            Err(_) if !has(layout.step.active, lane) => return Ok(LaneValue::new()),
            image => image?,
        };
        let (mut format, channel) =
            (image.descriptor().format, layout.mask.trailing_zeros() as usize % 4);
        let load = |at| {
            self.is_texel_stable(&image, at, lane).then(|| image.load(memory, at).ok()).flatten()
        };
        let values = match () {
            () if instruction.names("getresinfo") => {
                format = Format::R32_UINT;
                layout
                    .step
                    .scalar(layout.address, lane)
                    .word()
                    .map(|level| image.resource_info(level))
            }
            () if instruction.names("msaa") => {
                let samples = |at: TexelAddress| {
                    (0..4)
                        .map(|index| {
                            Some(load(TexelAddress { sample: at.sample + index, ..at })?[channel])
                        })
                        .collect::<Option<Vec<_>>>()
                };
                layout
                    .texel(lane)
                    .filter(|at| at.sample.is_multiple_of(4))
                    .and_then(samples)
                    .and_then(|values| values.try_into().ok())
            }
            () if instruction.names("load") => layout.texel(lane).and_then(load),
            () => {
                format = if instruction.names("c") || instruction.names("getlod") {
                    Format::R32_FLOAT
                } else {
                    format
                };
                self.filter(layout, &image, lane)?
            }
        };
        let (value_type, status) = match &instruction.explicit_type {
            Type::Struct(fields, _) if fields.len() == 2 => (&fields[0], Some(0u32.into())),
            plain => (plain, None),
        };
        let gives_four =
            instruction.names("gather4") || instruction.names("msaa") && !instruction.names("x");
        let Some(values) = values.filter(|_| layout.mask != 0) else { return Ok(LaneValue::new()) };
        let values: Vec<_> =
            if gives_four { values.into() } else { layout.chosen(values).collect() };
        Ok(from_channels(value_type, format, values.into_iter())
            .into_iter()
            .chain(status)
            .collect())
    }

    /// Whether the texel is free of other lanes' stores and of inexact values.
    fn is_texel_stable(&self, image: &Image, at: TexelAddress, lane: usize) -> bool {
        image
            .texel_address(at)
            .is_none_or(|address| !self.storage.is_racy_or_inexact(Space::Global.at(address), lane))
    }

    fn filter(
        &self,
        layout: &ImageOperands,
        image: &Image,
        lane: usize,
    ) -> ExecResult<Option<[u32; 4]>> {
        let (step, instruction) = (layout.step, layout.step.instruction);
        // The image's descriptor is followed by the sampler's, and then by the flag `unorm`.
        let sampler = descriptor(step, layout.resource + 1, lane)
            .and_then(|words| Sampler::decode(self.launch.chip, &words).ok());
        let mut sampler =
            sampler.ok_or_else(|| step.undefined("a sampler's descriptor is undefined"))?;
        sampler.unnormalized |= step.immediate(layout.resource + 2)? != 0;
        let quad = |corner: usize| {
            layout.sample(lane & !3 | corner).filter(|_| has(step.lanes, lane & !3 | corner))
        };
        let sample = || {
            let mut sample = layout.sample(lane).filter(|_| {
                !self.storage.has_stores_in(image.descriptor().address, image.descriptor().bytes())
            })?;
            if instruction.takes_derivatives() {
                quad(3)?;
                sample.lod = Lod::Gradients(image.quad_gradients([
                    quad(0)?.coordinates,
                    quad(1)?.coordinates,
                    quad(2)?.coordinates,
                ]));
            }
            // The guides do not say which lane's gradients serve a whole quad.
            let agrees =
                |other| layout.sample(other).is_some_and(|theirs| theirs.lod == sample.lod);
            (!instruction.names("cd") || lanes(whole_quads(1 << lane) & step.lanes).all(agrees))
                .then_some(sample)
        };
        let Some(sample) = sample() else { return Ok(None) };
        let values = match sample.lod {
            Lod::Gradients(gradients) if instruction.names("getlod") => {
                let [clamped, raw] = image.query_lod(&sampler, &gradients).map(f32::to_bits);
                Ok([clamped, raw, 0, 0])
            }
            _ if instruction.names("gather4") => image.gather(
                self.storage.memory,
                &sampler,
                &sample,
                layout.mask.trailing_zeros() as usize,
            ),
            _ => image.sample(self.storage.memory, &sampler, &sample),
        };
        values
            .map(Some)
            .map_err(|_| step.undefined("the image cannot be sampled with this sampler"))
    }

    fn store_image(&mut self, layout: &ImageOperands) -> ExecResult {
        let (step, mut stores) = (layout.step, Vec::new());
        if layout.mask & 15 == 0 {
            return Err(step.undefined("a store has no channels"));
        }
        for lane in lanes(step.active & self.live) {
            let (image, at) = (
                self.image(layout, lane)?,
                layout
                    .texel(lane)
                    .ok_or_else(|| step.undefined("a store's coordinates are undefined"))?,
            );
            let conversion = image.conversion(self.launch.chip);
            let (format, value_type) =
                (conversion.format, &step.instruction.operands[0].value_type);
            let texel =
                stored_texel(value_type, conversion, layout.mask as u8, step.datum(0, lane));
            let place = image
                .texel_address(at)
                .map(|address| Space::Global.at(address))
                .filter(|&place| self.storage.is_valid(place, format.size()));
            stores.extend(place.map(|place| LaneStore {
                lane,
                place,
                size: format.size(),
                scalar: texel,
            }));
        }
        self.commit(step, &stores)
    }

    fn update_image(&mut self, layout: &ImageOperands) -> ExecResult<WaveValue> {
        let (step, mut updates) = (layout.step, Vec::new());
        let (value_type, name) = (&step.instruction.explicit_type, &step.instruction.opcode);
        for lane in lanes(step.active & self.live) {
            let image = self.image(layout, lane)?;
            let address = layout
                .texel(lane)
                .and_then(|at| image.texel_address(at))
                .filter(|_| image.descriptor().format.size() as u64 == value_type.stored_size());
            let place = address
                .map(|address| Space::Global.at(address))
                .filter(|&place| self.storage.is_valid(place, value_type.stored_size() as usize));
            let place = place
                .ok_or_else(|| step.undefined("an atomic's texel is undefined or out of range"))?;
            updates.push(AtomicUpdate {
                lane,
                place,
                data: step.datum(0, lane).to_smallvec(),
                // Only `cmpswap` has a second operand before the address.
                expected: (layout.address == 2).then(|| step.scalar(1, lane)),
            });
        }
        self.apply_atomics(step, atomic_operation(name), value_type, updates)
    }
}
