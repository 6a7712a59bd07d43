//! AMD GPU instructions: tables, decoding, encoding, parsing and printing.
//!
//! [`Chip`] says what a chip does, and [`Op`] what an opcode does. Other crates see the names of both
//! only in order to print them.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod chip;
mod constant;
mod counter;
mod decode;
pub mod encoding;
mod error;
mod expr;
mod image;
mod instruction;
mod limit;
mod op;
mod operand;
mod target;
mod text;
mod usage;
mod waits;

pub use chip::features::*;
pub use chip::memory_model::{CachePolicy, CacheRules, CacheStep, Coherence, MemoryModel};
pub use chip::rows::*;
pub use counter::Counter;
pub use decode::decode;
pub use encoding::{TableEntry, opcodes};
pub use error::{AsmError, DecodeError};
pub use expr::{EvalError, Expr, Symbol};
pub use image::ImageKind;
pub use instruction::*;
pub use limit::{MAX_INSTRUCTIONS, TooLong};
pub use op::alu::*;
pub use op::class::Class;
pub use op::control::*;
pub use op::data_type::DataType;
pub use op::generated::Op;
pub use op::info::{OpInfo, Pipe};
pub use op::memory::*;
pub use operand::*;
pub use target::*;
pub use text::{
    Assembled, Fixup, FixupKind, assemble, disassemble, has_mnemonic, intended_operation,
    parse_register, register_name,
};
pub use usage::Location;
pub use waits::*;
