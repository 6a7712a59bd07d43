//! The banks of the VGPRs. Each gives one register a cycle to a small cache, from which the vector
//! pipe takes its operands.

use crate::Figure::*;
use crate::Machine;

const BANKS: usize = 4;
const LINES: usize = 4;
/// Tells the operands of one instruction apart in the order of use.
const OPERAND_BITS: u32 = 4;

#[derive(Clone, Copy, Default)]
struct Bank {
    /// The cycle from which it can be read.
    free: u64,
    /// The wave and register in each line.
    tags: [u32; LINES],
    /// The cycle of each line's last use, and then the operand's position.
    uses: [u64; LINES],
}

#[derive(Clone, Default)]
pub(crate) struct Banks([Bank; BANKS]);

/// One instruction's request for its operands.
pub(crate) struct Request<'a> {
    pub wave: u64,
    pub registers: &'a [u8],
    /// The earliest cycle of a read.
    pub from: u64,
    /// The earliest cycle of its execution, if the banks are left aside.
    pub start: u64,
    /// What it reads stays in the cache for later instructions.
    pub is_kept: bool,
}

impl Banks {
    /// Returns the cycle in which the instruction has its operands, and executes.
    #[inline(always)]
    pub(crate) fn read(
        &mut self,
        machine: &Machine,
        Request { wave, registers, from, mut start, is_kept }: Request,
        is_forwarded: impl Fn(u8) -> bool,
    ) -> u64 {
        let mut lines = [0; 1 << OPERAND_BITS];
        for (position, (&register, taken)) in (0..).zip(registers.iter().zip(&mut lines)) {
            let bank = &mut self.0[usize::from(register) % BANKS];
            let tag = (wave as u32) << 9 | 1 << 8 | u32::from(register);
            let line = bank.tags.iter().position(|&it| it == tag).unwrap_or_else(|| {
                let (used, oldest) = bank.uses.into_iter().zip(0..).min().unwrap_or_default();
                let vacant = (used >> OPERAND_BITS) + machine[OperandRelease];
                if is_forwarded(register) {
                    start = start.max(vacant.saturating_sub(1));
                } else {
                    let read = bank.free.max(from).max(vacant);
                    (bank.free, start) = (read + 1, start.max(read));
                }
                bank.tags[oldest] = if is_kept { tag } else { 0 };
                oldest
            });
            (bank.uses[line], *taken) = (start << OPERAND_BITS | position, line as u8);
        }
        for (position, (&register, line)) in (0..).zip(registers.iter().zip(lines)) {
            self.0[usize::from(register) % BANKS].uses[usize::from(line) % LINES] =
                start << OPERAND_BITS | position;
        }
        start
    }
}
