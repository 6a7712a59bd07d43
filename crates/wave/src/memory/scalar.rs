//! Scalar loads.

use quadwave_device::{ADDRESS_MASK, BufferDescriptor, Fault, Memory};
use quadwave_isa::{Operand, ScalarMemory, ValueType};

use super::scalar_slot;
use super::transfer::Width;
use crate::meaning::{Built, no_meaning};
use crate::step::Builder;
use crate::{AccessKind, MemoryAccess, Space, Stop};

/// Compilers widen a load as far as its alignment allows, so it may overhang a buffer within this.
const LINE: u64 = 64;

pub(super) fn build(operation: &str, access: &ScalarMemory, builder: &mut Builder) -> Built {
    let is_buffer = operation.starts_with("s_buffer_load_");
    if !is_buffer && !operation.starts_with("s_load_") {
        return Err(no_meaning());
    }
    let (width, base, offset) =
        (Width::named(operation)?, scalar_slot(access.base)?, i64::from(access.offset));
    let destination = scalar_slot(access.data).ok();
    let scalar_offset =
        builder.scalar(access.scalar_offset.unwrap_or(Operand::Null), ValueType::I32)?.0[0];
    let generation = builder.target.generation;
    builder.action(move |wave, surroundings| {
        let aligned = |address: u64| address & !(width.bytes.min(4) as u64 - 1);
        let offset = u64::from(scalar_offset.read(&wave.registers)).wrapping_add_signed(offset);
        let (address, size) = if is_buffer {
            let (buffer, offset) = (
                BufferDescriptor::decode(generation, &wave.sgprs(base)),
                aligned(offset & 0xffff_ffff),
            );
            let in_range = buffer.scalar_limit().saturating_sub(offset).min(width.bytes as u64);
            (
                aligned(buffer.address) + offset,
                in_range.next_multiple_of(width.bytes.min(4) as u64) as usize,
            )
        } else {
            (
                aligned(bytemuck::cast::<_, u64>(wave.sgprs::<2>(base)).wrapping_add(offset)),
                width.bytes,
            )
        };
        let (address, mut words) = (address & ADDRESS_MASK, [0; 16]);
        if size > 0 {
            read(surroundings.memory, address, &mut words, size)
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
fn read(memory: &Memory, address: u64, words: &mut [u32; 16], size: usize) -> Result<(), Fault> {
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
