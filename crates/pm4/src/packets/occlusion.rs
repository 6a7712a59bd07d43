//! Occlusion queries.

use quadwave_memory::AddressSpace;

use crate::cause::{Cause, unsupported};
use crate::packet::{bits, wide};
use crate::registers::file::RegisterFile;
use crate::registers::output::DB_COUNT_CONTROL;

/// Bytes from one back end's counter to the next. Drivers keep the counts at the beginning and the
/// end of a query side by side.
pub(crate) const COUNTER_STRIDE: u64 = 16;

/// The bit that marks a counter in memory as written.
pub(crate) const COUNTER_WRITTEN: u64 = 1 << 63;

/// The number of samples that have passed the depth and stencil tests.
#[derive(Debug)]
pub(crate) struct OcclusionCounter {
    samples: u64,
    /// Each render back end has its own counter in memory.
    backends: u32,
}

impl OcclusionCounter {
    pub(crate) fn new(backends: u32) -> Self {
        Self { samples: 0, backends }
    }

    /// Adds the samples of a launch, if counting is on.
    pub(crate) fn count(&mut self, samples: u64, registers: &RegisterFile) {
        if registers.is_set(DB_COUNT_CONTROL::ZPASS_ENABLE)
            && !registers.is_set(DB_COUNT_CONTROL::ZPASS_INCREMENT_DISABLE)
        {
            self.samples += samples;
        }
    }

    /// The first back end gets the whole count. Drivers use only the sum.
    pub(crate) fn dump(&self, [low, high]: [u32; 2], memory: &AddressSpace) -> Result<(), Cause> {
        for backend in 0..u64::from(self.backends) {
            let count = if backend == 0 { self.samples } else { 0 };
            let address = wide(low & !7, high).wrapping_add(backend * COUNTER_STRIDE);
            memory.atomic64(address, |_| count | COUNTER_WRITTEN)?;
        }
        Ok(())
    }

    /// PIXEL_PIPE_STAT_CONTROL. Only the layout that [`dump`](Self::dump) writes is accepted.
    pub(crate) fn check_dump_layout(&self, control: u32) -> Result<(), Cause> {
        let (counter, stride) = (bits(control, 8, 3), 4 << bits(control, 10, 9));
        let backends = bits(control, 31, 11);
        if counter == 0 && stride == COUNTER_STRIDE && backends == (1 << self.backends) - 1 {
            return Ok(());
        }
        Err(unsupported!(
            "dumping counter {counter} of the back ends {backends:#x}, {stride} bytes apart"
        ))
    }
}
