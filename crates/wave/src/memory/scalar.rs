//! Scalar loads.

use quadwave_device::{Disputed, ScalarBuffer};
use quadwave_isa::{
    Access, Addressing, Chip, MemoryOp, MemorySpace, Operand, Payload, ScalarMemory, ValueType,
    slot,
};
use quadwave_memory::{ADDRESS_MASK, AddressSpace, Fault};

use super::disputed::{DisputedCase, choose};
use super::transfer::Width;
use crate::effects::{AccessKind, MemoryAccess, Space};
use crate::operand::scalar_slot;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;

/// Compilers widen a scalar load as far as its alignment allows. A load may therefore overhang the
/// end of a region, up to the next multiple of this many bytes.
const LINE: u64 = 64;

const BUFFER_SUM: &str = "how a scalar buffer load adds offsets that are unaligned or overflow";
const NEGATIVE_SUM: &str = "what a scalar load reads when its offsets add up to less than zero";

/// The parts of a scalar load's address that its instruction fixes.
struct ScalarAddressing {
    chip: &'static Chip,
    bytes: u64,
    offset: i64,
    /// Present if the way in which this instruction's two offsets add up is an open case.
    sum: Option<DisputedCase>,
}

impl ScalarAddressing {
    /// Each part of an address drops its low bits before the parts are added (RDNA4 8.1.1).
    #[inline]
    fn aligned(&self, part: u64) -> u64 {
        part & !(self.bytes.min(4) - 1)
    }

    /// The address, and how many bytes are read there.
    #[inline]
    fn of_pointer(&self, pointer: u64, scalar_offset: u32) -> (u64, u64) {
        let offset =
            self.aligned(scalar_offset.into()).wrapping_add(self.aligned(self.offset as u64));
        let alternative = if (offset as i64) < 0 { 0 } else { self.bytes };
        let size = choose(self.sum.as_ref(), Disputed { primary: self.bytes, alternative });
        (self.aligned(pointer).wrapping_add(offset), size)
    }

    /// The address, and how many bytes from there on are in range.
    #[inline]
    fn of_buffer(&self, buffer: ScalarBuffer, scalar_offset: u32) -> (u64, u64) {
        let (scalar_offset, offset) = (u64::from(scalar_offset), self.offset as u64);
        let primary = self.aligned(scalar_offset) + self.aligned(offset);
        // RDNA3 8.1.2 aligns the sum, where ACO counts on each part being aligned.
        let alternative = if self.chip.smem_aligns_each_offset {
            primary
        } else {
            self.aligned(scalar_offset + offset)
        };
        let alternative = alternative & 0xffff_ffff;
        let offset = choose(self.sum.as_ref(), Disputed { primary, alternative });
        // A word that only begins inside is in range (RDNA3 8.4.1), but not on gfx12 (RDNA4 8.1.2).
        let spare = if self.chip.smem_checks_last_byte { 0 } else { self.bytes.min(4) - 1 };
        let in_range = self.aligned(buffer.size + spare).saturating_sub(offset);
        (self.aligned(buffer.address) + offset, in_range.min(self.bytes))
    }
}

pub(super) fn build(op: MemoryOp, access: &ScalarMemory, builder: &mut StepBuilder) -> BuildResult {
    let (Access::Load(Payload::Raw(data)), Addressing::Plain) = (op.access, op.addressing) else {
        return Err(unsupported_operation());
    };
    let is_buffer = op.space == MemorySpace::ScalarBuffer;
    let (width, base, offset) =
        (Width::new(data), scalar_slot(access.base)?, i64::from(access.offset));
    let destination = match scalar_slot(access.data) {
        Ok(slot::M0..) => return Err("the guides forbid a load into M0 or EXEC".to_owned()),
        // Only a trap handler can write TTMP registers (RDNA3 3.3.1.4).
        Ok(slot::TTMP..) | Err(_) => None,
        Ok(first) => Some(first),
    };
    let scalar_offset =
        builder.scalar(access.scalar_offset.unwrap_or(Operand::Null), ValueType::I32)?.0[0];
    let has_register = access.scalar_offset.is_some_and(|operand| operand != Operand::Null);
    if is_buffer && offset < 0 {
        return Err("its offset is negative, which the guides forbid".to_owned());
    }
    let question = match is_buffer {
        true => (has_register && offset > 0).then_some(BUFFER_SUM),
        false => (offset < 0).then_some(NEGATIVE_SUM),
    };
    let addressing = ScalarAddressing {
        chip: builder.target.chip(),
        bytes: width.bytes as u64,
        offset,
        sum: question.map(|question| DisputedCase::new(builder, question)),
    };
    builder.action(move |wave, context| {
        let scalar_offset = scalar_offset.read(&wave.registers);
        let (address, size) = if is_buffer {
            addressing.of_buffer(ScalarBuffer::decode(&wave.sgprs(base)), scalar_offset)
        } else {
            addressing.of_pointer(bytemuck::cast(wave.sgprs::<2>(base)), scalar_offset)
        };
        let (address, mut words) = (address & ADDRESS_MASK, [0; 16]);
        if size > 0 {
            read(context.memory, address, &mut words, size as usize)
                .map_err(|fault| Stop::Fault { lane: None, fault })?;
            let (space, kind, size) = (Space::Global, AccessKind::Read, size as u32);
            wave.effects.accesses.extend(wave.observed.then_some(MemoryAccess {
                lane: None,
                space,
                address,
                size,
                word: 0,
                kind,
            }));
        }
        words[0] = width.widen(words[0], 0);
        if let Some(first) = destination {
            wave.registers.scalars[usize::from(first)..][..width.words()]
                .copy_from_slice(&words[..width.words()]);
        }
        Ok(())
    });
    Ok(())
}

#[inline]
fn read(
    memory: &AddressSpace,
    address: u64,
    words: &mut [u32; 16],
    size: usize,
) -> Result<(), Fault> {
    if size < 4 {
        return memory.read(address, &mut bytemuck::cast_slice_mut(words)[..size]);
    }
    memory.read_words(address, &mut words[..size / 4]).or_else(|fault| {
        let (region, offset) = memory.find(address).ok_or(fault.clone())?;
        if (offset + size) as u64 > region.size().next_multiple_of(LINE) {
            return Err(fault);
        }
        memory.read_words(address, &mut words[..(region.size() as usize - offset).div_ceil(4)])
    })
}
