//! A record of the blocks that a wave ran, and with which lanes.

use quadwave_isa::{WaveSize, slot};
use quadwave_simd::RegisterFile;

/// A list of marks, one for each block that a wave entered. A mark is the index of the block's
/// first step, followed by the one or two words of EXEC. Two waves of a program that leave the same
/// marks ran the same instructions in the same lanes.
pub struct Path {
    pub(crate) words: Box<[u32]>,
    /// How many of `words` are in use.
    pub(crate) length: usize,
}

impl Path {
    /// The size of a wave64 mark in 32-bit words.
    pub(crate) const MAX_MARK_WORDS: usize = 3;

    /// An empty path with room for `capacity` words.
    pub fn new(capacity: usize) -> Self {
        Self { words: vec![0; capacity + Self::MAX_MARK_WORDS].into(), length: 0 }
    }

    /// Removes every mark.
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// The words of all marks.
    pub fn words(&self) -> &[u32] {
        &self.words[..self.length]
    }

    /// Adds a mark, or returns `false` if the path is full.
    #[inline]
    pub fn mark(&mut self, step: usize, registers: &RegisterFile, size: WaveSize) -> bool {
        let Some(mark) = self.words[self.length..].first_chunk_mut::<{ Self::MAX_MARK_WORDS }>()
        else {
            return false;
        };
        *mark = [step as u32, registers.scalar(slot::EXEC), registers.scalar(slot::EXEC + 1)];
        self.length += 1 + usize::from(size.mask_dwords());
        true
    }
}
