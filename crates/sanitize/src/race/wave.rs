//! One wave's accesses since the last barrier, and what it has done to order them.

use quadwave_isa::{Coherence, Counter};
use quadwave_wave::Space;

use super::caches::Invalidations;
use crate::access_log::{AccessLog, AccessRange, Phase};
use crate::in_flight::InFlight;

#[derive(Default)]
pub(super) struct WaveAccesses {
    pub log: AccessLog,
    pub in_flight: InFlight,
    /// What was in flight when the wave signalled the present barrier, if it has.
    pub at_signal: Option<InFlight>,
    /// The wave has signalled a split barrier, and not yet waited for it.
    pub has_signalled: bool,
    /// The wave has run an atomic that may be an acquire.
    pub has_acquired: bool,
    /// The cache operations since the workgroup's first possible acquire.
    pub since_acquire: Invalidations,
    /// The cache operations since the last barrier.
    pub since_barrier: Invalidations,
    /// How many barriers the workgroup had passed when the wave last made its stores visible.
    pub invalidated_after: u32,
}

impl WaveAccesses {
    /// Starts a new wave, and keeps the log's allocation.
    pub(super) fn reset(&mut self) {
        *self = Self { log: std::mem::take(&mut self.log), ..Self::default() };
    }

    /// Marks the accesses so far as released by an atomic at `address`.
    pub(super) fn release(&mut self, address: u64) {
        let in_flight = &self.in_flight;
        // Only waves of the workgroup reach LDS, and one wave's accesses to an address stay in order.
        let is_done = |range: &AccessRange| {
            range.place().0 == Space::Lds
                || range.ticket.queue() == Counter::Scalar
                || in_flight.is_finished(range.ticket)
                || (range.start..range.end()).contains(&address)
        };
        self.log.release(is_done);
    }
}

/// Whether a barrier orders an access, given what was in flight at its wave's signal. A wave that
/// ended instead has finished everything.
pub(super) fn is_ordered(
    range: &AccessRange,
    at_signal: Option<&InFlight>,
    workgroup: Coherence,
) -> bool {
    let is_done = |in_flight: &InFlight| {
        let stays_in_order =
            range.place().0 == Space::Global || in_flight.has_sent_to_lds(range.ticket);
        in_flight.is_finished(range.ticket)
            || range.ticket.queue() == Counter::Scalar
            || workgroup == Coherence::ComputeUnit && stays_in_order
    };
    range.phase != Phase::AfterSignal && at_signal.is_none_or(is_done)
}
