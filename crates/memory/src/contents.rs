//! The initial bytes of part of a region.

use std::sync::Arc;

/// Fills `words` with a wrapping arithmetic sequence that starts at `next`.
#[inline(never)]
pub fn ramp(words: &mut [u32], mut next: u32, step: u32) {
    for word in words {
        (*word, next) = (next, next.wrapping_add(step));
    }
}

/// A run of bytes. Cloning does not copy them.
#[derive(Clone, Debug)]
pub enum Contents {
    /// Literal bytes.
    Bytes(Arc<Vec<u8>>),
    /// The words 0, `step`, 2 × `step` and so on. A ramp stays a formula, because it can be as
    /// large as its buffer.
    Ramp {
        /// The difference between neighbouring words.
        step: u32,
        /// The number of words.
        count: u32,
    },
}

impl From<Vec<u8>> for Contents {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(Arc::new(bytes))
    }
}

impl Contents {
    /// The little-endian bytes of `words`.
    pub fn of_words(words: &[u32]) -> Self {
        bytemuck::cast_slice(words).to_vec().into()
    }

    /// The length in bytes.
    pub fn size(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::Ramp { count, .. } => 4 * u64::from(*count),
        }
    }

    /// Visits the bytes in order, passing each chunk with its byte offset.
    pub fn for_each_chunk(&self, mut visit: impl FnMut(u64, &[u8])) {
        const CHUNK_WORDS: u32 = 1 << 14;
        match *self {
            Self::Bytes(ref bytes) => visit(0, bytes),
            Self::Ramp { step, count } => {
                let mut buffer = vec![0; count.min(CHUNK_WORDS) as usize];
                for first in (0..count).step_by(CHUNK_WORDS as usize) {
                    let words = &mut buffer[..(count - first).min(CHUNK_WORDS) as usize];
                    ramp(words, first.wrapping_mul(step), step);
                    visit(4 * u64::from(first), bytemuck::cast_slice(words));
                }
            }
        }
    }

    /// A copy of the bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size() as usize);
        self.for_each_chunk(|_, chunk| bytes.extend_from_slice(chunk));
        bytes
    }
}
