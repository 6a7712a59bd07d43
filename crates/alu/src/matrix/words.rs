//! Reading the words of operands that are wider than two registers.

use quadwave_isa::{Operand, Source};

/// The number by which a [`Read`] is asked for scalar slot 0. VGPRs come before it.
pub(super) const FIRST_SCALAR: usize = 512;

/// Gives the word of a register, the first argument, in a lane, the second.
pub(super) type Read<'a> = &'a dyn Fn(usize, usize) -> u32;

/// Where the words of an operand come from.
#[derive(Clone, Copy, Debug)]
pub(super) enum WordSource {
    /// Consecutive registers, from the one with this number.
    Registers(usize),
    /// A constant's two words, repeated.
    Constant(u64),
}

impl WordSource {
    pub(super) fn of(source: Source) -> Option<Self> {
        Self::registers(source.operand)
            .or_else(|| source.operand.constant(source.value_type).map(Self::Constant))
    }

    pub(super) fn registers(operand: Operand) -> Option<Self> {
        Some(Self::Registers(match operand {
            Operand::Vector(registers) => registers.first.into(),
            Operand::Scalar(registers) => FIRST_SCALAR + usize::from(registers.first),
            _ => return None,
        }))
    }

    pub(super) fn read(self, read: Read, word: usize, lane: usize) -> u32 {
        match self {
            Self::Registers(first) => read(first + word, lane),
            Self::Constant(bits) => (bits >> (word % 2 * 32)) as u32,
        }
    }
}
