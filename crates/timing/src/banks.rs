//! VGPR bank conflicts. Each of four banks delivers one register a cycle to a small operand cache,
//! from which the vector pipe reads. The rule was fitted to recordings; see `docs/errata.md`.

use crate::machine::Machine;
use crate::param::Param::*;

const BANKS: usize = 4;
/// The registers that each bank's operand cache holds.
const LINES: usize = 4;
/// A line's age packs the cycle of its last use above these bits, then the operand's position, then
/// the line's index. The smallest age thus names the least recently used line.
const ORDER_BITS: u32 = 8;

#[derive(Clone, Copy)]
struct Bank {
    /// The cycle from which the bank can be read again.
    free: u64,
    /// The wave and VGPR that each line holds. Zero if it is empty.
    tags: [u32; LINES],
    ages: [u64; LINES],
}

impl Default for Bank {
    fn default() -> Self {
        Self { free: 0, tags: [0; LINES], ages: std::array::from_fn(|line| line as u64) }
    }
}

/// How many cycles of the bus's reads are remembered.
const BUS_WINDOW: usize = 128;

pub(crate) struct Banks {
    banks: [Bank; BANKS],
    /// The reads for the bus, which go first: a ring of their cycles times [`BANKS`] plus their banks.
    bus_reads: [u64; BUS_WINDOW],
}

impl Default for Banks {
    fn default() -> Self {
        Self { banks: Default::default(), bus_reads: [0; _] }
    }
}

/// One instruction's request for its operands.
pub(crate) struct OperandRequest<'a> {
    pub wave: u64,
    pub registers: &'a [u8],
    /// The earliest cycle in which a bank may be read for it.
    pub from: u64,
    /// The cycle in which it would execute if there were no bank conflicts.
    pub start: u64,
    /// Whether the operands stay in the cache for later instructions.
    pub is_kept: bool,
}

impl Banks {
    /// Reserves the banks of the VGPRs that go out over the bus, one a cycle from cycle `from`.
    pub(crate) fn reserve(&mut self, registers: &[u8], mut from: u64) {
        for &register in registers {
            while self.bus_reads[from as usize % BUS_WINDOW] / BANKS as u64 == from {
                from += 1;
            }
            self.bus_reads[from as usize % BUS_WINDOW] = bus_read(from, register);
        }
    }

    /// Returns the cycle in which the instruction has its operands, and executes.
    #[inline(always)]
    pub(crate) fn read(
        &mut self,
        machine: &Machine,
        OperandRequest { wave, registers, from, mut start, is_kept }: OperandRequest,
        is_forwarded: impl Fn(u8) -> bool,
    ) -> u64 {
        let first = start;
        for (position, &register) in (0..).step_by(LINES).zip(registers) {
            let bank = &mut self.banks[usize::from(register) % BANKS];
            let tag = (wave as u32) << 9 | 1 << 8 | u32::from(register);
            let line = match bank.tags.iter().position(|&held| held == tag) {
                Some(line) => line,
                None => {
                    let oldest = bank.ages.into_iter().fold(u64::MAX, u64::min);
                    let vacant = (oldest >> ORDER_BITS) + machine[OperandRelease];
                    if is_forwarded(register) {
                        start = start.max(vacant.saturating_sub(1));
                    } else {
                        let mut read = bank.free.max(from).max(vacant);
                        while self.bus_reads[read as usize % BUS_WINDOW] == bus_read(read, register)
                        {
                            read += 1;
                        }
                        (bank.free, start) = (read + 1, start.max(read));
                    }
                    bank.tags[oldest as usize % LINES] = if is_kept { tag } else { 0 };
                    oldest as usize % LINES
                }
            };
            bank.ages[line] = first << ORDER_BITS | position | line as u64;
        }
        if start > first {
            // The lines were stamped with the cycle `first`, which no earlier instruction can have
            // used. Restamp them with the real cycle.
            let ages = self.banks.iter_mut().flat_map(|bank| &mut bank.ages);
            ages.filter(|age| **age >> ORDER_BITS == first)
                .for_each(|age| *age += (start - first) << ORDER_BITS);
        }
        start
    }
}

#[inline(always)]
fn bus_read(cycle: u64, register: u8) -> u64 {
    cycle * BANKS as u64 + u64::from(register) % BANKS as u64
}
