//! The contents of uninitialised registers.

use std::sync::Arc;

/// Each VGPR is filled from a 64-word window of one pool, and the windows start this many words
/// apart. Overlapping keeps the pool in the host's cache, yet no lane sees one word in two VGPRs.
const STRIDE: usize = 7;
/// Where the scalar registers' words start in the pool.
const SCALARS: usize = 256 * STRIDE + 64;

/// A pool of pseudo-random words, determined by a seed.
#[derive(Clone, Debug)]
pub(crate) struct Garbage(Arc<[u32]>);

impl Garbage {
    pub(crate) fn new(seed: u64) -> Self {
        let start = mix(seed);
        Self((0..SCALARS as u64 + 128).map(|n| mix(start.wrapping_add(n)) as u32).collect())
    }

    #[inline]
    pub(crate) fn vector(&self, number: usize) -> &[u32] {
        &self.0[number * STRIDE..][..64]
    }

    #[inline]
    pub(crate) fn scalars(&self) -> &[u32] {
        &self.0[SCALARS..]
    }
}

/// SplitMix64's output function.
fn mix(n: u64) -> u64 {
    let n = n.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let n = (n ^ n >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let n = (n ^ n >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    n ^ n >> 31
}
