//! Picks the wave of a SIMD that issues next: of those that can issue soonest, the one with the
//! highest priority, and then the oldest.
//!
//! [`Arbiter::search`] is the plain definition. [`Arbiter::go_on`] gets the same answer faster from
//! sets of waves, each a `u64` with a bit for each wave.

use std::hint::select_unpredictable;

use crate::port::{PORTS, Port};
use crate::ready_time::ReadyTime;

/// A cycle that no launch reaches, and that is small enough not to overflow a `ReadyTime`.
pub(crate) const NEVER: u64 = 1 << 56;

/// How many cycles after a full search the sets cover. Past that, another search is needed.
const WINDOW: usize = 128;
/// The most waves in a set. A SIMD with more always searches.
const WAVES: usize = u64::BITS as usize;

/// What a wave's next instruction needs in order to issue.
#[derive(Clone, Copy)]
pub(crate) struct IssueRequest {
    /// The earliest cycle that the wave itself allows.
    pub cycle: u64,
    pub port: Port,
    /// From 0 to 3, as `s_setprio` set it.
    pub priority: u8,
}

#[derive(Clone)]
pub(crate) struct Arbiter {
    /// One for each wave, oldest first.
    pub requests: Vec<IssueRequest>,
    /// When each port is free.
    pub ports: [ReadyTime; PORTS.len()],
    /// The cycle of the next issue, and the index of the wave that makes it.
    pub next: (u64, usize),
    /// The cycle of the issue that the last full search found.
    start: u64,
    /// For each cycle from `start` on, the waves that become ready in it.
    due: [u64; WINDOW],
    /// For each port, the waves whose next instruction needs it.
    wanting: [u64; PORTS.len()],
    /// The waves that are ready in the cycle of the next issue.
    ready: u64,
    /// Those of the ready waves whose port is free.
    issuable: u64,
    /// The waves whose priority is above 0, 1 and 2.
    above: [u64; 3],
}

impl Default for Arbiter {
    fn default() -> Self {
        let (requests, ports, wanting, start, ready, issuable, above) = Default::default();
        Self {
            requests,
            ports,
            next: (NEVER, 0),
            start,
            due: [0; _],
            wanting,
            ready,
            issuable,
            above,
        }
    }
}

impl Arbiter {
    /// Recomputes `next` and the sets. Call it after any change to `requests` or `ports`.
    #[inline(never)]
    pub(crate) fn search(&mut self) {
        let ranks = self.requests.iter().zip(0..).map(|(request, wave)| {
            (request.cycle.max(self.ports[request.port as usize].cycle()), !request.priority, wave)
        });
        self.next = ranks.min().map_or((NEVER, 0), |(cycle, _, wave)| (cycle, wave));
        (self.start, self.wanting) = (self.next.0, [0; _]);
        self.above = [0; _];
        self.due.fill(0);
        for wave in 0..self.requests.len().min(WAVES) {
            self.enqueue(wave, self.requests[wave]);
            self.rank(wave);
        }
        self.ready = self.due[0];
        self.issuable = self.issuable_in(self.start);
    }

    /// Recomputes `next` after the chosen wave has issued and made a new request.
    #[inline(always)]
    pub(crate) fn go_on(&mut self, request: IssueRequest) {
        let (mut cycle, wave) = self.next;
        let IssueRequest { port: taken, priority, .. } =
            std::mem::replace(&mut self.requests[wave], request);
        if request.cycle <= cycle || self.requests.len() > WAVES {
            return self.search();
        }
        if priority != request.priority {
            self.rank(wave);
        }
        self.ready &= !(1 << wave);
        self.wanting[taken as usize] &= !(1 << wave);
        self.enqueue(wave, request);
        let sibling = if taken == Port::Vector { Port::Slow } else { Port::Vector };
        self.issuable &=
            self.ready & !self.blocked_by(taken, cycle) & !self.blocked_by(sibling, cycle);
        while self.issuable == 0 {
            cycle += 1;
            let Some(due) = self.due.get((cycle - self.start) as usize) else {
                return self.search();
            };
            self.ready |= due;
            if self.ready != 0 {
                self.issuable = self.issuable_in(cycle);
            }
        }
        let mut chosen = self.issuable;
        if self.above[0] != 0 {
            for waves in self.above {
                chosen = select_unpredictable(chosen & waves != 0, chosen & waves, chosen);
            }
        }
        self.next = (cycle, chosen.trailing_zeros() as usize);
    }

    /// Enters a wave's priority in `above`.
    fn rank(&mut self, wave: usize) {
        for (level, waves) in (0..).zip(&mut self.above) {
            *waves =
                *waves & !(1 << wave) | u64::from(self.requests[wave].priority > level) << wave;
        }
    }

    #[inline(always)]
    fn enqueue(&mut self, wave: usize, IssueRequest { cycle, port, .. }: IssueRequest) {
        self.wanting[port as usize] |= 1 << wave;
        if let Some(due) = self.due.get_mut(cycle.saturating_sub(self.start) as usize) {
            *due |= 1 << wave;
        }
    }

    /// The waves that cannot issue in `cycle` because they need `port`.
    #[inline(always)]
    fn blocked_by(&self, port: Port, cycle: u64) -> u64 {
        let is_taken = self.ports[port as usize].is_after(cycle);
        select_unpredictable(is_taken, self.wanting[port as usize], 0)
    }

    #[inline(always)]
    fn issuable_in(&self, cycle: u64) -> u64 {
        let shared = &PORTS[..Port::Sequencer as usize];
        self.ready & !shared.iter().fold(0, |waves, &port| waves | self.blocked_by(port, cycle))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::ready_time::Cause;

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_sets_choose_as_a_search_does(
            waves in 1..70usize,
            issues in prop::collection::vec((prop_oneof![9 => 0..6u64, 1 => 0..300u64], 0..4u64, 0..PORTS.len(), 0..4u8), 300),
        ) {
            let mut arbiter = Arbiter { requests: vec![IssueRequest { cycle: 0, port: Port::Vector, priority: 0 }; waves], ..Arbiter::default() };
            arbiter.search();
            for (wait, busy, port, priority) in issues {
                let (cycle, wave) = arbiter.next;
                let taken: &[Port] = match arbiter.requests[wave].port {
                    Port::Sequencer => &[],
                    Port::Vector | Port::Slow => &[Port::Vector, Port::Slow],
                    _ => &[arbiter.requests[wave].port],
                };
                taken.iter().for_each(|&port| arbiter.ports[port as usize].raise(cycle + busy, Cause::Queue));
                arbiter.go_on(IssueRequest { cycle: cycle + wait, port: PORTS[port], priority });
                let mut searched = arbiter.clone();
                searched.search();
                prop_assert_eq!(arbiter.next, searched.next);
            }
        }
    }
}
