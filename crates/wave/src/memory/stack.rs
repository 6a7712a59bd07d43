//! A wave's scratch as its launcher sees it: a caller's stack goes in, and results come out.

use super::UNWRITTEN_SCRATCH;
use crate::Wave;

impl Wave {
    /// One lane's word of scratch at this byte offset, which is rounded down to a word.
    pub fn scratch(&self, offset: u32, lane: usize) -> u32 {
        self.memory.scratch.get(offset as usize / 4).map_or(UNWRITTEN_SCRATCH, |row| row[lane])
    }

    /// Each lane's word of scratch at this byte offset, for a launcher to set.
    pub fn scratch_mut(&mut self, offset: u32) -> &mut [u32] {
        let (index, lanes) = (offset as usize / 4, self.lanes());
        self.memory.grow_scratch(index + 1);
        &mut self.memory.scratch[index][..lanes]
    }
}
