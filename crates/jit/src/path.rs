//! A record of the blocks that a wave ran, and with which lanes.

use quadwave_isa::{WaveSize, slot};
use quadwave_simd::RegisterFile;

/// A list of marks. A mark is the index of a step, followed by the words of EXEC. Two waves of a
/// program that leave the same marks ran the same instructions in the same lanes.
pub struct Path {
    pub(crate) words: Box<[u32]>,
    pub(crate) length: usize,
}

impl Path {
    /// The most words that a mark takes.
    pub(crate) const MARK: usize = 3;

    /// An empty path with room for `room` words.
    pub fn new(room: usize) -> Self {
        Self { words: vec![0; room + Self::MARK].into(), length: 0 }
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
        let Some(room) = self.words[self.length..].first_chunk_mut::<{ Self::MARK }>() else {
            return false;
        };
        *room = [step as u32, registers.scalar(slot::EXEC), registers.scalar(slot::EXEC + 1)];
        self.length += 1 + usize::from(size.mask_dwords());
        true
    }
}
