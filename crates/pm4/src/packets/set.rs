//! Packets that set and load registers.

use quadwave_memory::AddressSpace;

use crate::cause::{Cause, malformed, unsupported};
use crate::packet::{Body, bit, bits, wide};
use crate::registers::file::RegisterFile;
use crate::registers::layout::Field;
use crate::registers::space::Space;

/// Sets the register that bits 15:0 of `offset` name.
fn set(registers: &mut RegisterFile, space: Space, offset: u32, value: u32) -> Result<(), Cause> {
    registers.write(space.address(bits(offset, 15, 0))?, value);
    Ok(())
}

fn set_from(
    registers: &mut RegisterFile,
    space: Space,
    offset: u32,
    values: &[u32],
) -> Result<(), Cause> {
    for (offset, &value) in (bits(offset, 15, 0)..).zip(values) {
        registers.write(space.address(offset)?, value);
    }
    Ok(())
}

/// SET_*_REG: an offset, and values for consecutive registers. The INDEX forms differ only in how
/// the firmware forwards the values.
pub(crate) fn consecutive(
    registers: &mut RegisterFile,
    space: Space,
    body: Body,
) -> Result<(), Cause> {
    let ([offset], values) = body.split()?;
    set_from(registers, space, offset, values)
}

/// SET_*_REG_PAIRS: an offset before each value.
pub(crate) fn pairs(registers: &mut RegisterFile, space: Space, body: Body) -> Result<(), Cause> {
    let (pairs, []) = body.0.as_chunks() else {
        return Err(malformed!("its last register has no value"));
    };
    pairs.iter().try_for_each(|&[offset, value]| set(registers, space, offset, value))
}

/// SET_*_REG_PAIRS_PACKED: a count, and then two offsets in a word before each two values.
pub(crate) fn packed_pairs(
    registers: &mut RegisterFile,
    space: Space,
    body: Body,
) -> Result<(), Cause> {
    let ([count], rest) = body.split()?;
    let (triples, left_over) = rest.as_chunks();
    if !left_over.is_empty() || count as usize != 2 * triples.len() {
        return Err(malformed!("it counts {count} registers, but {} words follow", rest.len()));
    }
    triples.iter().try_for_each(|&[offsets, first, second]| {
        set(registers, space, offsets, first)?;
        set(registers, space, offsets >> 16, second)
    })
}

/// A packet whose one word is the value of the register that holds `field`.
pub(crate) fn single(registers: &mut RegisterFile, field: Field, body: Body) -> Result<(), Cause> {
    let [value] = body.exactly()?;
    registers.write_register_of(field, value);
    Ok(())
}

/// CONTEXT_REG_RMW: replaces the bits under a mask.
pub(crate) fn modify(registers: &mut RegisterFile, body: Body) -> Result<(), Cause> {
    let [offset, mask, value] = body.exactly()?;
    let address = Space::Context.address(bits(offset, 15, 0))?;
    registers.write(address, registers.read(address) & !mask | value & mask);
    Ok(())
}

fn read_words(memory: &AddressSpace, address: u64, count: u32) -> Result<Vec<u32>, Cause> {
    let mut words = vec![0; bits(count, 13, 0) as usize];
    if !words.is_empty() {
        memory.read_words(address, &mut words)?;
    }
    Ok(words)
}

/// LOAD_*_REG_INDEX: values for consecutive registers lie at an address.
pub(crate) fn load(
    registers: &mut RegisterFile,
    space: Space,
    body: Body,
    memory: &AddressSpace,
) -> Result<(), Cause> {
    let [low, high, offset, count] = body.exactly()?;
    if bits(low, 1, 0) != 0 {
        return Err(unsupported!("loading registers by an offset or through a pointer"));
    }
    if bit(offset, 31) {
        return Err(unsupported!("loading registers from a list of offsets and values"));
    }
    set_from(registers, space, offset, &read_words(memory, wide(low, high), count)?)
}

/// CONTEXT_CONTROL: accepted if it leaves register shadowing off.
pub(crate) fn context_control(body: Body) -> Result<(), Cause> {
    // Bit 31 of each word says that its other bits are to be taken.
    match body.exactly::<2>()?.iter().any(|&word| bit(word, 31) && bits(word, 30, 0) != 0) {
        true => Err(unsupported!("register shadowing")),
        false => Ok(()),
    }
}

/// CLEAR_STATE: gives the context registers their default values.
pub(crate) fn clear_state(registers: &mut RegisterFile, body: Body) -> Result<(), Cause> {
    let [command] = body.exactly()?;
    if bits(command, 3, 0) != 0 {
        return Err(unsupported!("pushing and popping the context state"));
    }
    registers.clear_context();
    Ok(())
}
