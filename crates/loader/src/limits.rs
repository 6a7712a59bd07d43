//! Limits on the size of inputs.

use std::io::{self, Read};

use crate::error::{LoadResult, Problem};

/// The most bytes in a shader file, and in its code and data.
pub(crate) const MAX_BYTES: usize = 64 << 20;

/// The most lines in a listing.
pub(crate) const LISTING_LINES: usize = 4_000_000;
/// The most lines of IR, each of which takes more memory than a line of a listing.
pub(crate) const IR_LINES: usize = 1_000_000;

/// The deepest nesting of brackets in IR or a scenario. On deeper ones `llc` overflows its stack.
pub const MAX_NESTING: u16 = 256;

pub(crate) fn too_large() -> Problem {
    Problem::invalid(format!("this is past the limit of {} MiB", MAX_BYTES >> 20))
}

pub(crate) fn check_lines(text: &str, most: usize) -> LoadResult<()> {
    match text.len() > most && text.lines().nth(most).is_some() {
        true => Err(Problem::invalid(format!("this is past the limit of {most} lines"))),
        false => Ok(()),
    }
}

/// Reads at most one byte more than the limit.
pub(crate) fn read_within_limit(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
