//! A resource with a limited rate, such as a cache's bandwidth or a rasteriser.

/// How far a work-group processor may run ahead of the others, in cycles. Requests thus reach a
/// link out of order by up to this much.
pub(crate) const QUANTUM: u64 = 64;

/// A link counts time in these parts of a cycle.
const TICKS: u64 = 1 << 12;

/// Serves items one after another.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    /// The ticks that one item takes.
    interval: u64,
    /// The tick from which it is free.
    free: u64,
    /// The ticks for which it has been busy.
    busy: u64,
}

impl Link {
    /// A link whose items take this many cycles each.
    pub(crate) fn new(cycles: f64) -> Self {
        Self { interval: (cycles * TICKS as f64).round() as u64, free: 0, busy: 0 }
    }

    /// Takes items that were asked for in cycle `now`, and returns the cycle in which the link gets
    /// to them. That can be before `now`: a quantum of idle time is kept for late requests.
    #[inline]
    pub(crate) fn take(&mut self, now: u64, items: u64) -> u64 {
        let start = self.free.max(now.saturating_sub(QUANTUM).saturating_mul(TICKS));
        let ticks = items.saturating_mul(self.interval);
        (self.free, self.busy) = (start.saturating_add(ticks), self.busy.saturating_add(ticks));
        start / TICKS
    }

    /// The cycle from which it is free.
    pub(crate) fn free(&self) -> u64 {
        self.free / TICKS
    }

    /// The cycles for which it has been busy.
    pub(crate) fn busy(&self) -> f64 {
        self.busy as f64 / TICKS as f64
    }
}
