//! The buffer intrinsics.

use quadwave_device::{BufferAddress, BufferDescriptor, Format, Selects, from_half, to_half};
use smallvec::{ToSmallVec, smallvec};

use super::control::Step;
use super::memory::Update;
use super::storage::{Address, Space};
use super::{Ran, Row, Wave, has, lanes};
use crate::scalar::{Datum, regroup};
use crate::{Scalar, Type};

/// One lane's part of a buffer.
struct Element {
    buffer: BufferDescriptor,
    at: BufferAddress,
    is_scalar: bool,
}

impl Element {
    fn locate(&self, within: u64, size: usize) -> Option<Address> {
        let offset = self.at.offset + within as u32;
        let address = match self.is_scalar {
            true => (u64::from(offset) + size as u64 <= self.buffer.scalar_limit())
                .then(|| self.buffer.address + u64::from(offset)),
            false => self.buffer.locate(BufferAddress { offset, ..self.at }, size as u32),
        };
        address.map(|address| (Space::Global, address))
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

/// A result from the values of a formatted access.
pub(super) fn from_channels(
    value_type: &Type,
    format: Format,
    values: impl Iterator<Item = u32>,
) -> Datum {
    let scalar =
        |value| if value_type.bits() == 16 { to_half(format, value).into() } else { value.into() };
    values
        .map(scalar)
        .chain(std::iter::repeat(Scalar::UNDEFINED))
        .take(value_type.count())
        .collect()
}

/// The values of a formatted store, if they are all defined.
pub(super) fn to_channels(value_type: &Type, format: Format, data: &[Scalar]) -> Option<Vec<u32>> {
    data.iter()
        .map(|it| {
            it.word().map(|word| {
                if value_type.bits() == 16 { from_half(format, word as u16) } else { word }
            })
        })
        .collect()
}

/// How a formatted access converts its channels.
type Conversion = Option<(Format, Selects)>;

impl Wave<'_> {
    pub(super) fn buffer_operation(&mut self, step: &Step) -> Option<Ran<Row>> {
        let instruction = step.instruction;
        if instruction.calls("make.buffer.rsrc") {
            let words = |lane| {
                Some(
                    step.scalar(0, lane).exact()? & 0xffff_ffff_ffff
                        | step.scalar(1, lane).exact()? << 48
                        | (step.scalar(2, lane).exact()? & 0xffff_ffff) << 64
                        | step.scalar(3, lane).exact()? << 96,
                )
            };
            return Some(self.row(step.lanes, |lane| Ok(smallvec![Scalar::maybe(words(lane))])));
        }
        let resource = instruction.resource().filter(|_| !instruction.names("image"))?;
        let is_modern = ["raw", "struct", "s"].iter().any(|it| instruction.names(it))
            && !instruction.names("lds");
        Some(match () {
            () if !is_modern || matches!(instruction.stated, Type::Struct(..)) => {
                Err(step.unsupported())
            }
            () if instruction.names("load") => self.load_buffer(step, resource),
            () if instruction.names("store") => {
                self.store_buffer(step, resource).map(|()| Row::new())
            }
            () => self.update_buffer(step, resource),
        })
    }

    /// `None` if the descriptor or the offset is undefined.
    fn element(
        &self,
        step: &Step,
        resource: usize,
        lane: usize,
        size: u64,
    ) -> Ran<Option<Element>> {
        let (is_indexed, is_scalar) =
            (step.instruction.names("struct"), step.instruction.names("s"));
        let word =
            |after: usize| step.scalar(resource + after + usize::from(is_indexed), lane).word();
        let located = || {
            let index = if is_indexed { Some(word(0)?) } else { None };
            let at = BufferAddress {
                index,
                offset: word(1)?,
                scalar_offset: if is_scalar { 0 } else { word(2)? },
                lane: lane as u32,
            };
            Some(Element {
                buffer: BufferDescriptor::decode(
                    self.launch.generation,
                    &descriptor(step, resource, lane)?,
                ),
                at,
                is_scalar,
            })
        };
        let Some(element) = located() else { return Ok(None) };
        let (offset, alignment) = (
            u64::from(element.at.offset) + u64::from(element.at.scalar_offset),
            size.next_power_of_two().min(4),
        );
        // Whether such an offset wraps or is in range depends on how the compiler splits it.
        let is_inside = |within: u64| element.locate(within, 1).is_some();
        let is_plain = offset < 1 << 30
            && offset.is_multiple_of(alignment)
            && is_inside(0) == is_inside(size - 1)
            && (is_inside(0) || element.at.scalar_offset == 0);
        let is_mapped = is_plain
            && element.locate(0, 1).is_none_or(|place| self.storage.is_valid(place, size as usize));
        Ok(Some(element).filter(|_| is_mapped))
    }

    fn format(&self, step: &Step, buffer: &BufferDescriptor) -> Ran<Option<(Format, Selects)>> {
        let format = match () {
            () if step.instruction.names("tbuffer") => {
                let format = Format::from_buffer_code(
                    self.launch.generation,
                    step.immediate(step.operands.len() - 2)?,
                );
                format.map(|format| (format, Selects::of(format)))
            }
            () if step.instruction.names("format") => {
                buffer.format().ok().map(|format| (format, buffer.selects))
            }
            () => return Ok(None),
        };
        format.map(Some).ok_or_else(|| step.undefined("the buffer has no format"))
    }

    /// The element and its format, for an access of this type.
    fn formatted_element(
        &self,
        step: &Step,
        resource: usize,
        lane: usize,
        value_type: &Type,
    ) -> Ran<Option<(Element, Conversion)>> {
        let Some(words) = descriptor(step, resource, lane) else { return Ok(None) };
        let format =
            self.format(step, &BufferDescriptor::decode(self.launch.generation, &words))?;
        let size = format.map_or(value_type.stored_size(), |it| it.0.size() as u64);
        Ok(self.element(step, resource, lane, size.max(1))?.map(|element| (element, format)))
    }

    fn load_buffer(&mut self, step: &Step, resource: usize) -> Ran<Row> {
        let (value_type, mut row) =
            (&step.instruction.stated, vec![Datum::new(); self.launch.lanes]);
        for lane in lanes(step.lanes) {
            let reader = Some((lane, has(self.live & step.active, lane)));
            row[lane] = match self.formatted_element(step, resource, lane, value_type)? {
                None if descriptor::<4>(step, resource, lane).is_none()
                    && has(step.active, lane) =>
                {
                    return Err(step.undefined("a descriptor is undefined"));
                }
                None => Datum::new(),
                Some((element, None)) => {
                    self.read(value_type, |offset, size| element.locate(offset, size), reader)
                }
                Some((element, Some((format, selects)))) => {
                    let texel = element.locate(0, format.size()).map(|place| {
                        self.storage
                            .load(place, format.size(), reader)
                            .exact()
                            .map(|it| format.decode(it))
                    });
                    let values = texel
                        .unwrap_or(Some([0; 4]))
                        .map(|values| selects.load(values, format.one()));
                    values
                        .map(|values| from_channels(value_type, format, values.into_iter()))
                        .unwrap_or_default()
                }
            };
        }
        Ok(row)
    }

    fn store_buffer(&mut self, step: &Step, resource: usize) -> Ran {
        let (value_type, mut stores) = (&step.instruction.operands[0].value_type, Vec::new());
        for lane in lanes(step.active & self.live) {
            let located = self.formatted_element(step, resource, lane, value_type)?;
            let (element, format) = located.ok_or_else(|| {
                step.undefined("a store's descriptor or offset is undefined, misaligned or wraps")
            })?;
            let pieces = match format {
                None => Self::pieces_to_store(value_type, step.datum(0, lane)),
                Some((format, selects)) => {
                    // What a store does to the channels that it leaves out differs between generations.
                    let mut values = to_channels(value_type, format, step.datum(0, lane))
                        .filter(|it| it.len() >= format.channels());
                    values.iter_mut().for_each(|values| values.resize(4, 0));
                    let texel = Scalar::maybe(
                        values.map(|it| format.encode(selects.store([it[0], it[1], it[2], it[3]]))),
                    );
                    let unit = format.size().min(4);
                    (0..)
                        .step_by(unit)
                        .zip(regroup(&[texel], 8 * format.size() as u32, 8 * unit as u32))
                        .map(|(at, word)| (at, unit, word))
                        .collect()
                }
            };
            stores.extend(pieces.into_iter().filter_map(|(offset, size, scalar)| {
                Some((lane, element.locate(offset, size)?, size, scalar))
            }));
        }
        self.commit(step, &stores)
    }

    fn update_buffer(&mut self, step: &Step, resource: usize) -> Ran<Row> {
        let (value_type, mut updates) = (&step.instruction.operands[0].value_type, Vec::new());
        for lane in lanes(step.active & self.live) {
            // A merged atomic that is out of range returns zeros differently, so none may be.
            let size = value_type.stored_size();
            let place = self
                .element(step, resource, lane, size.max(1))?
                .and_then(|element| element.locate(0, size as usize));
            let place = place
                .filter(|it| it.1.is_multiple_of(size))
                .ok_or_else(|| step.undefined("an atomic's place is undefined or out of range"))?;
            updates.push(Update {
                lane,
                place,
                data: step.datum(0, lane).to_smallvec(),
                expected: (resource == 2).then(|| step.scalar(1, lane)),
            });
        }
        self.apply_atomics(
            step,
            step.instruction.opcode.rsplit('.').next().unwrap_or(""),
            value_type,
            updates,
        )
    }
}
