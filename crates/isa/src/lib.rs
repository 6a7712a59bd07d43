//! AMD GPU instructions: tables, decoding, encoding, parsing and printing.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod api;
mod constant;
mod error;
mod expr;
mod instruction;
mod operand;
mod target;
mod text;
mod waits;

pub use api::*;
pub use error::{AsmError, DecodeError};
pub use expr::{EvalError, Expr, Symbol};
pub use instruction::*;
pub use operand::*;
pub use target::*;
pub use waits::*;
