//! The limit on the length of code.

/// The most instructions in a listing, in a function, and in all that one entry can reach.
pub const MAX_INSTRUCTIONS: usize = 1_000_000;

/// Code with more than [`MAX_INSTRUCTIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the code is past the limit of {MAX_INSTRUCTIONS} instructions")]
pub struct TooLong;
