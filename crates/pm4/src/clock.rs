//! The counter behind timestamp queries.

use std::sync::LazyLock;
use std::time::Instant;

/// How fast [`timestamp`] counts, in kHz.
pub const TIMESTAMP_KHZ: u32 = 100_000;

/// The GPU's clock counter. It follows the host's time, and says nothing of a real GPU's speed.
pub fn timestamp() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    (START.elapsed().as_nanos() * u128::from(TIMESTAMP_KHZ) / 1_000_000) as u64
}
