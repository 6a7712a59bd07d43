//! Operations whose operands are wider than two registers.

mod element;
mod product;

use quadwave_isa::{Opcode, Operand, Source, Target, VectorAlu};

use crate::Mode;
use crate::vector::integer::{Narrow, byte_differences};
use product::Product;

/// Gives the word of a register in a lane.
type Read<'a> = &'a dyn Fn(usize, usize) -> u32;

/// A WMMA or SWMMAC instruction, or `v_mqsad_u32_u8`.
#[derive(Clone, Debug)]
pub struct MatrixOp(Operation);

#[derive(Clone, Debug)]
enum Operation {
    Product(Product),
    Differences { sources: [WordSource; 3], clamp: bool },
}

impl MatrixOp {
    /// The number by which [`Self::run`] asks for scalar slot 0. VGPRs come before it.
    pub const FIRST_SCALAR: usize = 512;

    /// Looks up the meaning of an instruction, if it is a matrix operation.
    pub fn bind(opcode: &Opcode, alu: &VectorAlu, target: Target) -> Option<Self> {
        if opcode.operation != "v_mqsad_u32_u8" {
            return Product::new(opcode.operation, alu, target).map(Operation::Product).map(Self);
        }
        let [a, b, c] = alu.sources.map(|source| WordSource::of(source?));
        Some(Self(Operation::Differences { sources: [a?, b?, c?], clamp: alu.clamp }))
    }

    /// Whether every lane is written, whatever EXEC holds.
    pub fn ignores_exec(&self) -> bool {
        matches!(self.0, Operation::Product(_))
    }

    /// Computes every lane of each destination register, whatever EXEC holds.
    /// `read(register, lane)` gives a register's word.
    pub fn run(&self, mode: Mode, read: &dyn Fn(usize, usize) -> u32) -> Vec<[u32; 64]> {
        match &self.0 {
            Operation::Product(product) => product.run(mode, read),
            Operation::Differences { sources: [a, b, c], clamp } => {
                let word = |index: usize, lane| {
                    let bytes = u64::from_le_bytes(std::array::from_fn(|byte| {
                        a.read(read, byte / 4, lane).to_le_bytes()[byte % 4]
                    }));
                    let window = (bytes >> (8 * index)) as u32;
                    let sum = byte_differences(window, b.read(read, 0, lane), true);
                    u32::fit(i64::from(sum) + i64::from(c.read(read, index, lane)), *clamp)
                };
                (0..4).map(|index| std::array::from_fn(|lane| word(index, lane))).collect()
            }
        }
    }
}

/// Where the words of an operand come from.
#[derive(Clone, Copy, Debug)]
enum WordSource {
    Registers(usize),
    /// Its two words, repeated.
    Constant(u64),
}

impl WordSource {
    fn of(source: Source) -> Option<Self> {
        Self::registers(source.operand)
            .or_else(|| source.operand.constant(source.value_type).map(Self::Constant))
    }

    fn registers(operand: Operand) -> Option<Self> {
        Some(Self::Registers(match operand {
            Operand::Vector(registers) => registers.first.into(),
            Operand::Scalar(registers) => MatrixOp::FIRST_SCALAR + usize::from(registers.first),
            _ => return None,
        }))
    }

    fn read(self, read: Read, word: usize, lane: usize) -> u32 {
        match self {
            Self::Registers(first) => read(first + word, lane),
            Self::Constant(bits) => (bits >> (word % 2 * 32)) as u32,
        }
    }
}
