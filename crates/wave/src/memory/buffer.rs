//! Buffer instructions.

use quadwave_device::{BufferAddress, BufferDescriptor, Disputed, Format};
use quadwave_isa::{
    Access, Addressing, BufferAccess, MemoryOp, Operand, Payload, RegisterHalf, ValueType,
};

use super::disputed::{DisputedCase, StoreCaveats, choose};
use super::dword_access::{DwordAccess, LaneValues};
use super::port::{ByteAddress, LanePort, each_lane};
use super::transfer::{Channels, Transfer};
use crate::effects::Space;
use crate::operand::scalar_slot;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;

const RANGE: &str =
    "the range check of an access across the end of a raw buffer, or in a swizzled one";
const ALIGNMENT: &str = "where a formatted access goes when its address is not aligned";
const ABSENT_CHANNEL: &str = "what a buffer load gives for a channel that its format lacks";

/// The element of a buffer that one lane addresses.
struct Element<'a> {
    buffer: &'a BufferDescriptor,
    at: BufferAddress,
    is_scratch: bool,
    lanes: u32,
    /// Present on chips whose range check is an open case.
    range_case: Option<&'a DisputedCase>,
}

impl Element<'_> {
    #[inline]
    fn place(&self, within: usize, size: usize) -> Option<ByteAddress> {
        let offset = self.at.offset.wrapping_add(within as u32);
        if self.is_scratch {
            // The scalar offset counts the bytes of the whole wave.
            return Some(ByteAddress(
                Space::Scratch,
                offset.wrapping_add(self.at.scalar_offset / self.lanes).into(),
            ));
        }
        let address = self.buffer.locate(BufferAddress { offset, ..self.at }, size as u32);
        choose(self.range_case, address).map(ByteAddress::global)
    }
}

pub(super) fn build(op: MemoryOp, access: &BufferAccess, builder: &mut StepBuilder) -> BuildResult {
    if access.offset >> 23 != 0 {
        return Err("its offset is negative, which the guides forbid".to_owned());
    }
    if access.lds && (access.tfe || is_formatted(op)) {
        return Err("loads into LDS with a format or `tfe` are not supported".to_owned());
    }
    if op.addressing != Addressing::Plain {
        return Err(unsupported_operation());
    }
    if let Access::Load(Payload::Formatted { channels, half })
    | Access::Store(Payload::Formatted { channels, half }) = op.access
    {
        return formatted(op, channels.into(), half, access, builder);
    }
    let result = access.data.filter(|_| access.returns || matches!(op.access, Access::Load(_)));
    let transfer = match access.lds {
        true => Transfer::to_lds(op.access, access.offset)?,
        false => Transfer::new(op.access, access.data, result)?,
    };
    let words = DwordAccess::of(transfer, builder).filter(|_| access.index.is_none());
    each_element(op, access, words, builder, move |port, element| match transfer {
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

fn is_formatted(op: MemoryOp) -> bool {
    matches!(
        op.access,
        Access::Load(Payload::Formatted { .. }) | Access::Store(Payload::Formatted { .. })
    )
}

/// A load or store of the first `count` channels of an element.
fn formatted(
    op: MemoryOp,
    count: usize,
    half: Option<RegisterHalf>,
    access: &BufferAccess,
    builder: &mut StepBuilder,
) -> BuildResult {
    let stated = access.format.map(|code| {
        Format::from_buffer_code(builder.target.chip(), code.into())
            .ok_or(format!("format {code} is not supported"))
    });
    let (stated, loads) = (stated.transpose()?, matches!(op.access, Access::Load(_)));
    let channels = Channels {
        first: access.data.ok_or_else(unsupported_operation)?.first,
        mask: (1 << count) - 1,
        halves: half.map(|half| (half == RegisterHalf::High).into()),
    };
    let alignment_case = DisputedCase::new(builder, ALIGNMENT);
    // The guides require alignment to the element or to a word, and leave other addresses open.
    let locate = move |element: &Element, size: usize| {
        element.place(0, size).map(|ByteAddress(space, address)| {
            let alternative = address & !(size.min(4) as u64 - 1);
            ByteAddress(space, alignment_case.choose(Disputed { primary: address, alternative }))
        })
    };
    if !loads {
        let caveats = StoreCaveats::new(builder);
        return each_element(op, access, None, builder, move |port, element| {
            let conversion = element.buffer.conversion(stated).map_err(Stop::unsupported)?;
            let size = conversion.format.size();
            let Some(place) = locate(element, size) else { return Ok(()) };
            let values = channels.take(port, conversion.format);
            let words: [u32; 4] = bytemuck::cast(caveats.texel(conversion, values, channels.mask));
            port.write(place, &words, size, 0)
        });
    }
    let absent_case = DisputedCase::new(builder, ABSENT_CHANNEL);
    each_element(op, access, None, builder, move |port, element| {
        let conversion = element.buffer.conversion(stated).map_err(Stop::unsupported)?;
        let (size, mut words) = (conversion.format.size(), [0; 4]);
        let place = locate(element, size);
        place.map_or(Ok(()), |place| port.read(place, &mut words, size, 0))?;
        let values = conversion.load_element(place.map(|_| bytemuck::cast(words)));
        let values = values.map(|mut values| {
            values[count..].fill(0);
            values
        });
        channels.put(port, absent_case.choose(values), conversion.format);
        Ok(())
    })
}

/// Adds a step that calls `run` for each active lane, unless `words` can serve the whole wave at
/// once. TFE's status word is never written: that happens only on a fault (RDNA4 9.1), and all
/// memory counts as resident here.
fn each_element(
    op: MemoryOp,
    access: &BufferAccess,
    words: Option<DwordAccess>,
    builder: &mut StepBuilder,
    run: impl Fn(&mut LanePort, &Element) -> Result<(), Stop> + Send + Sync + 'static,
) -> BuildResult {
    let (resource, target) = (scalar_slot(access.resource)?, builder.target);
    let scalar_offset =
        builder.scalar(access.scalar_offset.unwrap_or(Operand::Null), ValueType::I32)?.0[0];
    let BufferAccess { index, vector_offset, offset, .. } = *access;
    let is_formatted = is_formatted(op);
    let range_case =
        (!target.chip().buffer_checks_last_byte).then(|| DisputedCase::new(builder, RANGE));
    builder.action(move |wave, context| {
        if wave.exec().is_empty() {
            return Ok(());
        }
        let buffer = BufferDescriptor::decode(target.chip(), &wave.sgprs(resource));
        let Some(buffer) = buffer.map_err(Stop::unsupported)? else { return Ok(()) };
        let buffer = &if is_formatted { buffer } else { buffer.unformatted() };
        let is_scratch = buffer.add_lane && buffer.records == u32::MAX;
        let scalar_offset = scalar_offset.read(&wave.registers);
        let is_linear = !buffer.add_lane && buffer.swizzle.is_none();
        if let Some(words) = words.filter(|_| is_linear) {
            let offsets = &mut LaneValues::of(wave, vector_offset);
            offsets.add(offset);
            // If the highest word of any lane is in range, all are. With no swizzle, the primary
            // interpretation of the range check is the stricter, so the other agrees.
            let furthest = offsets.words().iter().fold(0, |most, &offset| offset.max(most));
            let last = furthest.checked_add(words.size() - 4).and_then(|offset| {
                let at = BufferAddress { offset, scalar_offset, ..Default::default() };
                buffer.locate(at, 4).primary
            });
            let start = (Space::Global, buffer.address + u64::from(scalar_offset));
            if last.is_some() && words.run(wave, context, start, offsets) {
                return Ok(());
            }
        }
        each_lane(wave, context, |port| {
            let at = BufferAddress {
                index: index.map(|vgpr| port.vgpr(vgpr, 0)),
                offset: vector_offset.map_or(0, |vgpr| port.vgpr(vgpr, 0)).wrapping_add(offset),
                scalar_offset,
                lane: port.lane as u32,
            };
            let (lanes, range_case) = (target.wave_size.lanes() as u32, range_case.as_ref());
            run(port, &Element { buffer, at, is_scratch, lanes, range_case })
        })
    });
    Ok(())
}
