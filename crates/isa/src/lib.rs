//! AMD GPU instructions: tables, decoding, encoding, parsing and printing.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod constant;
mod decode;
pub mod encoding;
mod error;
mod expr;
mod image;
mod instruction;
mod limit;
mod operand;
mod target;
mod text;
mod usage;
mod waits;

pub use decode::decode;
pub use encoding::{TableEntry, opcodes};
pub use error::{AsmError, DecodeError};
pub use expr::{EvalError, Expr, Symbol};
pub use image::ImageKind;
pub use instruction::*;
pub use limit::{MAX_INSTRUCTIONS, TooLong};
pub use operand::*;
pub use target::*;
pub use text::{
    Assembled, Fixup, FixupKind, assemble, disassemble, has_mnemonic, intended_operation,
    parse_register, register_name,
};
pub use usage::Location;
pub use waits::*;
