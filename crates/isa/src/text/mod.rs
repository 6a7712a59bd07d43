//! Assembly text, as `llvm-mc` 22 spells it.

mod assemble;
mod constant;
mod immediate;
mod lanes;
pub(crate) mod lexer;
mod memory;
mod mnemonic;
mod modifier;
mod operands;
mod print;
mod reader;
mod register;

pub use assemble::{Assembled, assemble};
pub use mnemonic::{has_mnemonic, intended_operation};
pub use print::disassemble;
pub use reader::{Fixup, FixupKind};
pub use register::{parse_register, register_name};
