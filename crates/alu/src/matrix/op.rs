//! WMMA, SWMMAC and `v_mqsad_u32_u8`.

use quadwave_isa::{Op, Target, VectorAlu};

use super::product::Product;
use super::words::{self, WordSource};
use crate::mode::Mode;
use crate::vector::integer::{Narrow, byte_differences};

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
    pub const FIRST_SCALAR: usize = words::FIRST_SCALAR;

    /// `op` with the operands of `alu`, if `op` is one of these operations.
    pub fn bind(op: Op, alu: &VectorAlu, target: Target) -> Option<Self> {
        if op != Op::V_MQSAD_U32_U8 {
            return Product::new(op.info(), alu, target).map(Operation::Product).map(Self);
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
