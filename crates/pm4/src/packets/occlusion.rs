//! Occlusion queries, and the other events of EVENT_WRITE.

use quadwave_memory::AddressSpace;

use crate::cause::{Cause, unsupported};
use crate::packet::{Body, bits, wide};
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
    fn dump(&self, low: u32, high: u32, memory: &AddressSpace) -> Result<(), Cause> {
        for backend in 0..u64::from(self.backends) {
            let count = if backend == 0 { self.samples } else { 0 };
            let address = wide(low & !7, high).wrapping_add(backend * COUNTER_STRIDE);
            memory.atomic64(address, |_| count | COUNTER_WRITTEN)?;
        }
        Ok(())
    }

    /// EVENT_WRITE_ZPASS.
    pub(crate) fn write_zpass(&self, body: Body, memory: &AddressSpace) -> Result<(), Cause> {
        let [low, high] = body.exactly()?;
        self.dump(low, high, memory)
    }

    /// EVENT_WRITE. An event with no words after it flushes, waits or starts a counter.
    pub(crate) fn event_write(&self, body: Body, memory: &AddressSpace) -> Result<(), Cause> {
        const ZPASS_DONE: u32 = 21;
        const SAMPLE_PIPELINESTAT: u32 = 30;
        const SAMPLE_STREAMOUTSTATS: u32 = 32;
        const PIXEL_PIPE_STAT_CONTROL: u32 = 56;
        const PIXEL_PIPE_STAT_DUMP: u32 = 57;
        const PIXEL_PIPE_STAT_RESET: u32 = 58;

        let ([event], operands) = body.split()?;
        match (bits(event, 5, 0), operands) {
            (PIXEL_PIPE_STAT_RESET, _) => Err(unsupported!("PIXEL_PIPE_STAT_RESET")),
            (_, []) => Ok(()),
            (ZPASS_DONE | PIXEL_PIPE_STAT_DUMP, &[low, high]) => self.dump(low, high, memory),
            (PIXEL_PIPE_STAT_CONTROL, &[control, _]) => check_dump_layout(control, self.backends),
            (SAMPLE_PIPELINESTAT, _) => Err(unsupported!("pipeline statistics queries")),
            // Events 1 to 3 sample the other streams.
            (SAMPLE_STREAMOUTSTATS | 1..=3, _) => Err(unsupported!("transform feedback queries")),
            (other, _) => Err(unsupported!("event {other} with {} operands", operands.len())),
        }
    }
}

/// Accepts only the layout that [`OcclusionCounter::dump`] writes.
fn check_dump_layout(control: u32, all_backends: u32) -> Result<(), Cause> {
    let (counter, stride) = (bits(control, 8, 3), 4 << bits(control, 10, 9));
    let backends = bits(control, 31, 11);
    if counter == 0 && stride == COUNTER_STRIDE && backends == (1 << all_backends) - 1 {
        return Ok(());
    }
    Err(unsupported!(
        "dumping counter {counter} of the back ends {backends:#x}, {stride} bytes apart"
    ))
}
