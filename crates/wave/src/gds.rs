//! The counters of the global data share that the waves of one draw add to.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// How many words at the start of GDS a shader may add to.
pub const GDS_WORDS: usize = 32;

/// A draw's view of GDS. No supported instruction reads GDS memory, so only what the draw adds is
/// kept.
#[derive(Debug, Default)]
pub struct Gds {
    pub(crate) added: [AtomicU32; GDS_WORDS],
    pub(crate) streamout_registers: [AtomicU32; 4],
}

impl Gds {
    /// The state at the start of a draw, with these values of GDS_STRMOUT_DWORDS_WRITTEN.
    pub fn new(streamout_registers: [u32; 4]) -> Self {
        Self { streamout_registers: streamout_registers.map(AtomicU32::new), ..Self::default() }
    }

    /// What has been added to each word of GDS memory.
    pub fn added(&self) -> [u32; GDS_WORDS] {
        self.added.each_ref().map(|word| word.load(Relaxed))
    }

    /// The present values of GDS_STRMOUT_DWORDS_WRITTEN.
    pub fn streamout_registers(&self) -> [u32; 4] {
        self.streamout_registers.each_ref().map(|word| word.load(Relaxed))
    }
}
