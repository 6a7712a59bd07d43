//! The buffer intrinsics.

use quadwave_device::{
    BufferAddress, BufferDescriptor, Conversion, Format, ScalarBuffer, from_half, to_half,
};
use smallvec::ToSmallVec;

use super::lane_mask::{has, lanes};
use super::memory::AtomicUpdate;
use super::objects::{Address, Space};
use super::outcome::ExecResult;
use super::state::WaveState;
use super::step::{Step, WaveValue};
use super::storage::LaneStore;
use crate::scalar::{LaneValue, Scalar, regroup};
use crate::types::Type;

/// The buffer and the position in it that one lane accesses.
struct BufferElement {
    buffer: BufferDescriptor,
    at: BufferAddress,
    /// For `s.buffer.load`, the descriptor as the scalar unit interprets it.
    scalar: Option<ScalarBuffer>,
}

impl BufferElement {
    /// The address of `size` bytes at offset `within` of the element, or `None` if they are out of
    /// range.
    fn locate(&self, within: u64, size: usize) -> Option<Address> {
        let offset = self.at.offset + within as u32;
        let address = match self.scalar {
            Some(buffer) => (u64::from(offset) + size as u64 <= buffer.size)
                .then(|| buffer.address + u64::from(offset)),
            None => self.buffer.locate(BufferAddress { offset, ..self.at }, size as u32).primary,
        };
        address.map(|address| Space::Global.at(address))
    }
}

/// The words of a descriptor, if they are all defined.
pub(super) fn descriptor<const N: usize>(
    step: &Step,
    operand: usize,
    lane: usize,
) -> Option<[u32; N]> {
    let words =
        step.instruction.operands.get(operand)?.value_type.to_words(step.datum(operand, lane));
    words.into_iter().map(Scalar::word).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Converts the channels of a formatted load to a value of `value_type`.
pub(super) fn from_channels(
    value_type: &Type,
    format: Format,
    values: impl Iterator<Item = u32>,
) -> LaneValue {
    let scalar =
        |value| if value_type.bits() == 16 { to_half(format, value).into() } else { value.into() };
    values
        .map(scalar)
        .chain(std::iter::repeat(Scalar::UNDEFINED))
        .take(value_type.count())
        .collect()
}

/// The texel that a formatted store writes. `data` has a value for each bit of `mask`.
pub(super) fn stored_texel(
    value_type: &Type,
    conversion: Conversion,
    mask: u8,
    data: &[Scalar],
) -> Scalar {
    let (mut values, mut data) = ([0; 4], data.iter());
    for channel in (0..4).filter(|channel| mask >> channel & 1 != 0) {
        let Some(word) = data.next().and_then(|scalar| scalar.word()) else {
            return Scalar::UNDEFINED;
        };
        let is_half = value_type.bits() == 16;
        values[channel] = if is_half { from_half(conversion.format, word as u16) } else { word };
    }
    Scalar::maybe(Some(conversion.store(values, mask).bits.primary))
}

/// The operation of a buffer or image atomic, as `atomicrmw` names it where the two differ.
pub(super) fn atomic_operation(intrinsic: &str) -> &str {
    const RENAMED: [(&str, &str); 6] = [
        ("cond.sub", "usub_cond"),
        ("sub.clamp", "usub_sat"),
        ("add.flt", "fadd"),
        ("pk.add", "fadd"),
        ("min.flt", "fmin"),
        ("max.flt", "fmax"),
    ];
    let name = intrinsic.split_once("atomic.").map_or("", |(_, name)| name);
    match RENAMED.iter().find(|(prefix, _)| name.starts_with(prefix)) {
        Some((_, operation)) => operation,
        None => name.split('.').next().unwrap_or(""),
    }
}

/// Whether a load stays in mapped memory whatever its offsets are.
fn is_confined(wave: &WaveState, step: &Step, buffer: &BufferDescriptor) -> bool {
    let start = Space::Global.at(buffer.address);
    // A scalar load ignores the fields that mark a descriptor as unbound.
    if step.instruction.names("s") {
        let size = u64::from(buffer.stride.max(1)) * u64::from(buffer.records);
        return size == 0 || wave.storage.is_valid(start, size as usize);
    }
    !buffer.is_bound()
        || buffer.records == 0
        || buffer.checks_bytes(step.instruction.names("struct"))
            && wave.storage.is_valid(start, buffer.records as usize)
}

impl WaveState<'_> {
    pub(super) fn buffer_operation(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let instruction = step.instruction;
        if instruction.calls("make.buffer.rsrc") {
            // The operands are the base address, the stride, the number of records and the flags.
            let words = |lane| {
                Some(
                    step.scalar(0, lane).exact()? & 0xffff_ffff_ffff
                        | step.scalar(1, lane).exact()? << 48
                        | (step.scalar(2, lane).exact()? & 0xffff_ffff) << 64
                        | step.scalar(3, lane).exact()? << 96,
                )
            };
            let offset =
                (instruction.explicit_type == Type::FatPointer).then_some(Scalar::from(0u32));
            return Some(self.per_lane(step.lanes, |lane| {
                Ok([Scalar::maybe(words(lane))].into_iter().chain(offset).collect())
            }));
        }
        let resource = instruction.resource().filter(|_| !instruction.names("image"))?;
        let is_supported = ["raw", "struct", "s"].iter().any(|part| instruction.names(part))
            && !instruction.names("lds");
        Some(match () {
            () if !is_supported => Err(step.unsupported()),
            () if instruction.names("load") => self.load_buffer(step, resource),
            () if instruction.names("store") => {
                self.store_buffer(step, resource).map(|()| WaveValue::new())
            }
            () => self.update_buffer(step, resource),
        })
    }

    /// One lane's descriptor and, for a formatted access, its format conversion.
    fn buffer(
        &self,
        step: &Step,
        resource: usize,
        lane: usize,
    ) -> ExecResult<(BufferDescriptor, Option<Conversion>)> {
        let chip = self.launch.chip;
        let buffer = descriptor(step, resource, lane)
            .and_then(|words| BufferDescriptor::decode(chip, &words).ok().flatten())
            .ok_or_else(|| step.undefined("a descriptor is undefined, or is not a buffer's"))?;
        let conversion = if step.instruction.names("tbuffer") {
            // The format is the last operand before the cache policy.
            let code = step.immediate(step.operands.len() - 2)?;
            Format::from_buffer_code(chip, code)
                .and_then(|format| buffer.conversion(Some(format)).ok())
        } else if step.instruction.names("format") {
            buffer.conversion(None).ok()
        } else {
            return Ok((buffer.unformatted(), None));
        };
        Ok((
            buffer,
            Some(
                conversion
                    .ok_or_else(|| step.undefined("this chip's buffers have no such format"))?,
            ),
        ))
    }

    /// The element that one lane accesses. `None` if the access is undefined: its offset is
    /// undefined or misaligned, it is only partly in range, or it is in range but unmapped.
    fn element(
        &self,
        step: &Step,
        resource: usize,
        lane: usize,
        buffer: BufferDescriptor,
        size: u64,
    ) -> Option<BufferElement> {
        let (is_indexed, is_scalar) =
            (step.instruction.names("struct"), step.instruction.names("s"));
        // After the descriptor come the index (`struct` forms only), the offset and the scalar
        // offset.
        let word =
            |after: usize| step.scalar(resource + after + usize::from(is_indexed), lane).word();
        let at = BufferAddress {
            index: if is_indexed { Some(word(0)?) } else { None },
            offset: word(1)?,
            scalar_offset: if is_scalar { 0 } else { word(2)? },
            lane: lane as u32,
        };
        let scalar = descriptor(step, resource, lane).filter(|_| is_scalar);
        let element =
            BufferElement { buffer, at, scalar: scalar.as_ref().map(ScalarBuffer::decode) };
        let size = size.max(1);
        let (offset, alignment) = (
            u64::from(element.at.offset) + u64::from(element.at.scalar_offset),
            size.next_power_of_two().min(4),
        );
        // Whether a huge or out-of-range offset wraps depends on how the compiler splits it between
        // the instruction's offset fields.
        let is_inside = |within: u64| element.locate(within, 1).is_some();
        let is_plain = offset < 1 << 30
            && offset.is_multiple_of(alignment)
            && is_inside(0) == is_inside(size - 1)
            && (is_inside(0) || element.at.scalar_offset == 0);
        let is_mapped = is_plain
            && element.locate(0, 1).is_none_or(|place| self.storage.is_valid(place, size as usize));
        is_mapped.then_some(element)
    }

    fn load_buffer(&mut self, step: &Step, resource: usize) -> ExecResult<WaveValue> {
        // With TFE, a status word follows the value. It is zero, since all memory is resident.
        let (value_type, status) = match &step.instruction.explicit_type {
            Type::Struct(fields, _) if fields.len() == 2 => (&fields[0], Some(Scalar::from(0u32))),
            Type::Struct(..) => return Err(step.unsupported()),
            plain => (plain, None),
        };
        let mut lane_values = vec![LaneValue::new(); self.launch.lanes];
        for lane in lanes(step.lanes) {
            let (buffer, conversion) = match self.buffer(step, resource, lane) {
                Err(_) if !has(step.active, lane) => continue,
                described => described?,
            };
            let size = conversion
                .map_or(value_type.stored_size(), |conversion| conversion.format.size() as u64);
            let Some(element) = self.element(step, resource, lane, buffer, size) else {
                if is_confined(self, step, &buffer) {
                    continue;
                }
                return Err(step.undefined("a load's offset is undefined, misaligned or wraps"));
            };
            let reader = Some((lane, has(self.live & step.active, lane)));
            lane_values[lane] = match conversion {
                None => self.read(value_type, |offset, size| element.locate(offset, size), reader),
                Some(conversion) => {
                    let (format, size) = (conversion.format, size as usize);
                    let texel = element.locate(0, size);
                    let texel =
                        match texel.map(|place| self.storage.load(place, size, reader).exact()) {
                            Some(None) => continue,
                            texel => texel.flatten(),
                        };
                    let values = conversion.load_element(texel).primary;
                    from_channels(value_type, format, values.into_iter())
                }
            };
            if lane_values[lane].len() == value_type.count() {
                lane_values[lane].extend(status);
            }
        }
        Ok(lane_values)
    }

    fn store_buffer(&mut self, step: &Step, resource: usize) -> ExecResult {
        let (value_type, mut stores) = (&step.instruction.operands[0].value_type, Vec::new());
        for lane in lanes(step.active & self.live) {
            let (buffer, conversion) = self.buffer(step, resource, lane)?;
            let size = conversion
                .map_or(value_type.stored_size(), |conversion| conversion.format.size() as u64);
            let element = self.element(step, resource, lane, buffer, size).ok_or_else(|| {
                step.undefined("a store's offset is undefined, misaligned or wraps")
            })?;
            let pieces = match conversion {
                None => Self::pieces_to_store(value_type, step.datum(0, lane)),
                Some(conversion) => {
                    let mask = (1 << value_type.count().min(4)) - 1;
                    let texel = stored_texel(value_type, conversion, mask, step.datum(0, lane));
                    let unit = size.min(4) as usize;
                    (0..)
                        .step_by(unit)
                        .zip(regroup(&[texel], 8 * size as u32, 8 * unit as u32))
                        .map(|(at, word)| (at, unit, word))
                        .collect()
                }
            };
            stores.extend(pieces.into_iter().filter_map(|(offset, size, scalar)| {
                Some(LaneStore { lane, place: element.locate(offset, size)?, size, scalar })
            }));
        }
        self.commit(step, &stores)
    }

    fn update_buffer(&mut self, step: &Step, resource: usize) -> ExecResult<WaveValue> {
        let (value_type, mut updates) = (&step.instruction.operands[0].value_type, Vec::new());
        for lane in lanes(step.active & self.live) {
            // The atomic optimizer changes what out-of-range lanes receive, so such an atomic
            // counts as undefined.
            let size = value_type.stored_size();
            let (buffer, _) = self.buffer(step, resource, lane)?;
            let place = self
                .element(step, resource, lane, buffer, size)
                .and_then(|element| element.locate(0, size as usize));
            let place = place
                .filter(|place| place.offset.is_multiple_of(size))
                .ok_or_else(|| step.undefined("an atomic's place is undefined or out of range"))?;
            updates.push(AtomicUpdate {
                lane,
                place,
                data: step.datum(0, lane).to_smallvec(),
                // Only `cmpswap` has a second operand before the descriptor.
                expected: (resource == 2).then(|| step.scalar(1, lane)),
            });
        }
        self.apply_atomics(step, atomic_operation(&step.instruction.opcode), value_type, updates)
    }
}
