//! A wave's scratch as its launcher sees it: a caller's stack goes in, and results come out.

use crate::Wave;

impl Wave {
    /// One lane's word of scratch at this byte offset, which is rounded down to a word.
    pub fn scratch(&self, offset: u32, lane: usize) -> u32 {
        self.memory.scratch.word(offset as usize / 4, lane)
    }

    /// Each lane's word of scratch at this byte offset, for a launcher to set.
    pub fn scratch_mut(&mut self, offset: u32) -> &mut [u32] {
        let (index, lanes) = (offset as usize / 4, self.lanes());
        &mut self.memory.scratch.row_mut(index)[..lanes]
    }
}
