//! AMD GPU instructions: tables, decoding, encoding, parsing and printing.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod instruction;
mod operand;
mod target;

pub use instruction::*;
pub use operand::*;
pub use target::*;
