//! What can go wrong with machine code or with a line of assembly.

use std::ops::Range;

/// Bytes that hold no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The bytes end inside the instruction.
    #[error("the code ends in the middle of an instruction")]
    Truncated,
    /// An unknown opcode, a reserved operand or registers past the end of their file.
    #[error("not a valid instruction")]
    Invalid,
}

/// A fault in the text of an instruction or expression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct AsmError {
    /// The cause.
    pub message: String,
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
}

impl AsmError {
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span }
    }
}
