//! Packets that write, copy and fill memory.

use quadwave_memory::AddressSpace;

use super::counters::Counters;
use super::streamout::read_register;
use crate::cause::{Cause, malformed, unsupported};
use crate::clock::timestamp;
use crate::packet::{Body, bit, bits, wide};
use crate::registers::file::RegisterFile;
use crate::registers::space::Space;

/// How many bytes DMA_DATA moves at a time.
const DMA_CHUNK: usize = 1 << 16;

fn gds() -> Cause {
    unsupported!("this access to the global data share (GDS)")
}

fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

/// Where WRITE_DATA or COPY_DATA puts its words.
enum Destination {
    /// A word address.
    Register(u32),
    Memory(u64),
}

impl Destination {
    /// Both packets have DST_SEL in the same place.
    fn new(control: u32, low: u32, high: u32) -> Result<Self, Cause> {
        match bits(control, 11, 8) {
            0 => Ok(Self::Register(bits(low, 17, 0))),
            // These differ in the caches that they pass through.
            1 | 2 | 5 => Ok(Self::Memory(wide(low & !3, high))),
            3 => Err(gds()),
            4 => Err(unsupported!("performance counters")),
            other => Err(unsupported!("DST_SEL {other}")),
        }
    }

    fn write(
        &self,
        words: &[u32],
        registers: &mut RegisterFile,
        memory: &AddressSpace,
    ) -> Result<(), Cause> {
        match *self {
            Self::Memory(_) if words.is_empty() => {}
            Self::Memory(address) => memory.write_words(address, words)?,
            Self::Register(first) => {
                for (address, &value) in (4 * first..).step_by(4).zip(words) {
                    if Space::of(address).is_none() {
                        return Err(unsupported!("writing the privileged register {address:#x}"));
                    }
                    registers.write(address, value);
                }
            }
        }
        Ok(())
    }
}

/// WRITE_DATA: writes the packet's own words.
pub(crate) fn write_data(
    body: Body,
    registers: &mut RegisterFile,
    memory: &AddressSpace,
) -> Result<(), Cause> {
    let ([control, low, high], words) = body.split()?;
    // With WR_ONE_ADDR each word replaces the one before.
    let first = if bit(control, 16) { words.len().saturating_sub(1) } else { 0 };
    Destination::new(control, low, high)?.write(&words[first..], registers, memory)
}

/// COPY_DATA: copies one word or two.
pub(crate) fn copy_data(
    body: Body,
    counters: &Counters,
    registers: &mut RegisterFile,
    memory: &AddressSpace,
) -> Result<(), Cause> {
    let [control, source_low, source_high, low, high] = body.exactly()?;
    let count = if bit(control, 16) { 2 } else { 1 };
    let mut words = [source_low, source_high];
    match bits(control, 3, 0) {
        0 => {
            for (address, word) in (bits(source_low, 17, 0)..).zip(&mut words[..count]) {
                *word = read_register(registers, address)?;
            }
        }
        1 | 2 => memory.read_words(wide(source_low & !3, source_high), &mut words[..count])?,
        3 => counters.read_gds(source_low, &mut words[..count])?,
        4 => return Err(unsupported!("performance counters")),
        5 => {}
        9 => words = halves(timestamp()),
        other => return Err(unsupported!("SRC_SEL {other}")),
    }
    Destination::new(control, low, high)?.write(&words[..count], registers, memory)
}

/// RELEASE_MEM: writes a value once earlier work has ended, which it always has.
pub(crate) fn release_mem(body: Body, memory: &AddressSpace) -> Result<(), Cause> {
    let [_event, control, low, high, data_low, data_high, _interrupt] = body.exactly()?;
    let words: &[u32] = match bits(control, 31, 29) {
        0 => return Ok(()),
        1 => &[data_low],
        2 => &[data_low, data_high],
        3 => &halves(timestamp()),
        5 => return Err(gds()),
        other => return Err(unsupported!("DATA_SEL {other}")),
    };
    match bits(control, 17, 16) {
        0 | 1 => Ok(memory.write_words(wide(low & !3, high), words)?),
        other => Err(unsupported!("DST_SEL {other}")),
    }
}

/// DMA_DATA: copies or fills bytes, and returns how many.
pub(crate) fn dma_data(body: Body, memory: &AddressSpace) -> Result<usize, Cause> {
    const GDS: u32 = 1;
    const SOURCE_IS_DATA: u32 = 2;
    const DESTINATION_IS_NOWHERE: u32 = 2;

    let [control, source_low, source_high, low, high, command] = body.exactly()?;
    let (source_kind, destination_kind) = (bits(control, 30, 29), bits(control, 21, 20));
    let size = bits(command, 25, 0) as usize;
    // A prefetch has no destination, and an empty transfer only waits for earlier ones.
    if destination_kind == DESTINATION_IS_NOWHERE || size == 0 {
        return Ok(0);
    }
    if source_kind == GDS || destination_kind == GDS {
        return Err(gds());
    }
    if bits(command, 29, 26) != 0 {
        return Err(unsupported!("a transfer with a register or a fixed address at one end"));
    }
    let (source, destination) = (wide(source_low, source_high), wide(low, high));
    let is_fill = source_kind == SOURCE_IS_DATA;
    if is_fill && !(destination | size as u64).is_multiple_of(4) {
        return Err(malformed!("it fills {size} bytes at {destination:#x}, not whole words"));
    }
    let mut buffer = source_low.to_le_bytes().repeat(size.min(DMA_CHUNK).div_ceil(4));
    for offset in (0..size).step_by(DMA_CHUNK) {
        let chunk = &mut buffer[..DMA_CHUNK.min(size - offset)];
        if !is_fill {
            memory.read(source.wrapping_add(offset as u64), chunk)?;
        }
        memory.write(destination.wrapping_add(offset as u64), chunk)?;
    }
    Ok(size)
}
