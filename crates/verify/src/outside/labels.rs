//! The labels and values of the code that is added to a listing.

use quadwave_ir::{Function, Outside, Type};

/// The label before the added functions, and the one before the added variables.
pub(crate) const FUNCTIONS: &str = "quadwave.outside";
pub(super) const VARIABLES: &str = "quadwave.variables";

/// The functions that unknown pointers lead to: for a call, and for a chain call.
pub(super) const UNKNOWN: [&str; 2] = ["quadwave.unknown", "quadwave.unknown.chain"];

/// How many VGPRs an added function writes.
pub(super) const RESULT_WORDS: u32 = 32;

/// What a label marks in place of a comment of inline assembly.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mark {
    /// The comment was replaced.
    Found,
    /// The comment's registers could not be read.
    Unread,
    /// A move that reads one register of an input.
    Use,
}

/// The start of the labels for the assembly with this key. A number follows.
pub(super) fn prefix(mark: Mark, key: u64) -> String {
    format!("quadwave.{mark:?}.{key:x}.")
}

/// Word `word` of what the assembly with this key defines as operand `operand`.
pub(super) fn defined_word(key: u64, operand: usize, word: usize) -> u32 {
    Outside::word((key as u32).wrapping_add(64 * operand as u32 + word as u32))
}

/// What an added function with this signature leaves in VGPR `number`. A result that must be
/// extended is small enough to be so either way.
pub(super) fn result_word(signature: Option<&Function>, number: u32) -> u32 {
    let is_extended = |function: &Function| {
        ["signext", "zeroext"].iter().any(|name| function.result_attributes.has(name))
    };
    match signature.map(|function| (&function.result, is_extended(function))) {
        Some((Type::Int(1), false)) if number == 0 => 1,
        Some((Type::Int(bits @ ..32), true)) if number == 0 => 0x53 & ((1 << (bits - 1)) - 1),
        _ => Outside::word(!number),
    }
}
