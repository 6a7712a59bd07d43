//! Buffer instructions.

use quadwave_device::{BufferAddress, BufferDescriptor, Format, Selects};
use quadwave_isa::{BufferAccess, Operand, ValueType};

use super::port::{Place, Port, each_lane};
use super::scalar_slot;
use super::transfer::{Channels, Transfer};
use super::words::{Spread, Words};
use crate::meaning::{Built, no_meaning};
use crate::step::Builder;
use crate::{Space, Stop};

/// One lane's part of a buffer.
struct Element<'a> {
    buffer: &'a BufferDescriptor,
    at: BufferAddress,
    is_scratch: bool,
    lanes: u32,
}

impl Element<'_> {
    #[inline]
    fn place(&self, within: usize, size: usize) -> Option<Place> {
        let offset = self.at.offset.wrapping_add(within as u32);
        if self.is_scratch {
            // The scalar offset counts the bytes of the whole wave.
            return Some(Place(
                Space::Scratch,
                offset.wrapping_add(self.at.scalar_offset / self.lanes).into(),
            ));
        }
        self.buffer.locate(BufferAddress { offset, ..self.at }, size as u32).map(Place::global)
    }
}

pub(super) fn build(operation: &str, access: &BufferAccess, builder: &mut Builder) -> Built {
    if let Some((_, channels)) = operation.split_once("_format_") {
        return formatted(operation, channels.len(), access, builder);
    }
    let result = access.data.filter(|_| access.returns || operation.contains("_load_"));
    let transfer = match access.lds {
        true => Transfer::to_lds(operation, access.offset)?,
        false => Transfer::named(operation, access.data, result)?,
    };
    let words = Words::of(transfer, builder).filter(|_| access.index.is_none() && !access.tfe);
    each_element(access, words, builder, move |port, element| match transfer {
        // Each word has its own range check.
        Transfer::Load(width, first) if width.bytes > 4 => {
            (0..width.words()).try_for_each(|word| {
                width.one_word().load(port, element.place(4 * word, 4), first, word)
            })
        }
        Transfer::Store(width, first) if width.bytes > 4 => {
            (0..width.words()).try_for_each(|word| {
                width.one_word().store(port, element.place(4 * word, 4), first, word)
            })
        }
        _ => transfer.run(port, element.place(0, transfer.bytes())),
    })
}

fn formatted(operation: &str, count: usize, access: &BufferAccess, builder: &mut Builder) -> Built {
    let stated = access.format.map(|code| {
        Format::from_buffer_code(builder.target.generation, code.into())
            .ok_or(format!("format {code} is not supported"))
    });
    let (stated, loads) = (stated.transpose()?, operation.contains("_load_"));
    let channels = Channels {
        first: access.data.ok_or_else(no_meaning)?.first,
        mask: (1 << count) - 1,
        halves: operation.contains("_d16").then_some(operation.contains("_hi").into()),
    };
    each_element(access, None, builder, move |port, element| {
        let buffer = element.buffer;
        let (format, selects) = match stated {
            Some(format) => (format, Selects::of(format)),
            None if !buffer.is_bound() => (Format::R32_UINT, buffer.selects),
            None => (buffer.format().map_err(Stop::unsupported)?, buffer.selects),
        };
        let (size, place) = (format.size(), element.place(0, format.size()));
        if !loads {
            let words: [u32; 4] =
                bytemuck::cast(format.encode(selects.store(channels.take(port, format))));
            return place.map_or(Ok(()), |place| port.write(place, &words, size, 0));
        }
        let mut values = [0; 4];
        if let Some(place) = place {
            port.read(place, &mut values, size, 0)?;
            values = format.decode(bytemuck::cast(values));
        }
        channels.put(port, selects.load(values, format.one()), format);
        Ok(())
    })
}

fn each_element(
    access: &BufferAccess,
    words: Option<Words>,
    builder: &mut Builder,
    run: impl Fn(&mut Port, &Element) -> Result<(), Stop> + Send + Sync + 'static,
) -> Built {
    let (resource, target) = (scalar_slot(access.resource)?, builder.target);
    let scalar_offset =
        builder.scalar(access.scalar_offset.unwrap_or(Operand::Null), ValueType::I32)?.0[0];
    let BufferAccess { index, vector_offset, offset, .. } = *access;
    let status = access.data.filter(|_| access.tfe).map(|data| data.first + (data.count - 1));
    builder.action(move |wave, surroundings| {
        let buffer = &BufferDescriptor::decode(target.generation, &wave.sgprs(resource));
        let is_scratch = buffer.add_lane && buffer.records == u32::MAX;
        let scalar_offset = scalar_offset.read(&wave.registers);
        let is_linear = !buffer.add_lane && buffer.swizzle.is_none();
        if let Some(words) = words.filter(|_| is_linear && !wave.exec().is_empty()) {
            let offsets = &mut Spread::of(wave, vector_offset);
            offsets.add(offset);
            // If the last word of all is in range, so is every other.
            let furthest = offsets.words().iter().fold(0, |most, &offset| offset.max(most));
            let last = furthest.checked_add(words.size() - 4).and_then(|offset| {
                buffer.locate(BufferAddress { offset, scalar_offset, ..Default::default() }, 4)
            });
            let start = (Space::Global, buffer.address + u64::from(scalar_offset));
            if last.is_some() && words.run(wave, surroundings, start, offsets) {
                return Ok(());
            }
        }
        each_lane(wave, surroundings, |port| {
            let at = BufferAddress {
                index: index.map(|vgpr| port.vgpr(vgpr, 0)),
                offset: vector_offset.map_or(0, |vgpr| port.vgpr(vgpr, 0)).wrapping_add(offset),
                scalar_offset,
                lane: port.lane as u32,
            };
            run(port, &Element { buffer, at, is_scratch, lanes: target.wave_size.lanes() as u32 })?;
            status.into_iter().for_each(|vgpr| *port.vgpr_mut(vgpr, 0) = 0);
            Ok(())
        })
    });
    Ok(())
}
