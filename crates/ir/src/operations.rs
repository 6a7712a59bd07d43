//! A function's operations, by which the fuzzer tells failures apart.

use crate::cfg::Cfg;
use crate::module::{Function, Instruction};
use crate::types::Type;

/// What one instruction does, without its operands.
pub struct Operation<'a> {
    /// The opcode or intrinsic, `loop` for a loop, or `dual-source` for such an export.
    pub name: &'a str,
    /// Whether it is an intrinsic of `llvm.amdgcn`.
    pub is_amdgcn: bool,
    /// The types of the operands and, if the text states it, of the result.
    pub types: Vec<&'a Type>,
}

impl Function {
    /// One operation for each instruction, and one for each loop.
    pub fn operations(&self) -> impl Iterator<Item = Operation<'_>> {
        let of_loop = |_| Operation { name: "loop", is_amdgcn: false, types: Vec::new() };
        self.instructions().map(Operation::of).chain(Cfg::of(self).loops.into_iter().map(of_loop))
    }
}

impl<'a> Operation<'a> {
    fn of(instruction: &'a Instruction) -> Self {
        let operands = instruction.operands.iter().map(|operand| &operand.value_type);
        Self {
            name: if instruction.exports_pair() { "dual-source" } else { &instruction.opcode },
            is_amdgcn: instruction.is_amdgcn,
            types: operands.chain([&instruction.explicit_type]).collect(),
        }
    }
}
