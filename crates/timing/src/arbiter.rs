//! Picks the wave of a SIMD that issues next: of those that can do so first, the oldest.

use std::hint::select_unpredictable;

use quadwave_isa::Pipe;

use crate::instr::Control;
use crate::stream::ReadyTime;

pub(crate) const NEVER: u64 = 1 << 56;

/// For so many cycles after a search through all waves, sets of waves give the same answer.
const WINDOW: usize = 128;
/// The most waves in a set.
const WAVES: usize = u64::BITS as usize;

/// Each takes one instruction in a cycle, apart from the sequencer, which takes one of each wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub(crate) enum Port {
    Vector,
    /// Vector instructions of several passes need the side unit too.
    Slow,
    Scalar,
    Branch,
    Memory,
    Barrier,
    Sequencer,
}

const PORTS: &[Port] = <Port as strum::VariantArray>::VARIANTS;

impl Port {
    pub(crate) fn of(pipe: Pipe, control: Control, passes: u64) -> Self {
        match pipe {
            _ if matches!(control, Control::Signal | Control::Barrier) => Self::Barrier,
            Pipe::Scalar | Pipe::ScalarMemory => Self::Scalar,
            Pipe::VectorMemory | Pipe::Lds | Pipe::LdsDirect | Pipe::Export => Self::Memory,
            Pipe::Branch => Self::Branch,
            Pipe::Control | Pipe::Message => Self::Sequencer,
            _ if passes > 1 => Self::Slow,
            _ => Self::Vector,
        }
    }

    /// Other SIMDs cannot notice what goes through it.
    pub(crate) fn is_private(self) -> bool {
        matches!(self, Self::Vector | Self::Slow | Self::Scalar | Self::Branch)
    }
}

/// The earliest cycle that a wave allows for its next instruction, and the port that it wants.
pub(crate) type IssueRequest = (u64, Port);

#[derive(Clone)]
pub(crate) struct Arbiter {
    /// Oldest wave first.
    pub requests: Vec<IssueRequest>,
    /// When each port is free.
    pub ports: [ReadyTime; PORTS.len()],
    /// The cycle of the next issue, and the wave.
    pub next: (u64, usize),
    /// The cycle that the last search found.
    start: u64,
    /// The waves that become ready in each cycle from then on.
    due: [u64; WINDOW],
    wanting: [u64; PORTS.len()],
    /// Those that are ready in the cycle of the next issue, and those of them whose port is free.
    ready: u64,
    open: u64,
}

impl Default for Arbiter {
    fn default() -> Self {
        let (requests, ports, wanting, start, ready, open) = Default::default();
        Self { requests, ports, next: (NEVER, 0), start, due: [0; _], wanting, ready, open }
    }
}

impl Arbiter {
    /// Follows any change of `requests` or `ports`.
    #[inline(never)]
    pub(crate) fn search(&mut self) {
        let cycles = self.requests.iter().map(|it| it.0.max(self.ports[it.1 as usize].cycle()));
        self.next = cycles.zip(0..).min_by_key(|it| it.0).unwrap_or((NEVER, 0));
        (self.start, self.wanting) = (self.next.0, [0; _]);
        self.due.fill(0);
        for wave in 0..self.requests.len().min(WAVES) {
            self.file(wave, self.requests[wave]);
        }
        self.ready = self.due[0];
        self.open = self.open_in(self.start);
    }

    /// The wave that was chosen has taken its port, and now has this wish.
    #[inline(always)]
    pub(crate) fn go_on(&mut self, request: IssueRequest) {
        let (mut cycle, wave) = self.next;
        let (_, taken) = std::mem::replace(&mut self.requests[wave], request);
        if request.0 <= cycle || self.requests.len() > WAVES {
            return self.search();
        }
        self.ready &= !(1 << wave);
        self.wanting[taken as usize] &= !(1 << wave);
        self.file(wave, request);
        let beside = if taken == Port::Vector { Port::Slow } else { Port::Vector };
        self.open &= self.ready & !self.shut_out(taken, cycle) & !self.shut_out(beside, cycle);
        while self.open == 0 {
            cycle += 1;
            let Some(due) = self.due.get((cycle - self.start) as usize) else {
                return self.search();
            };
            self.ready |= due;
            if self.ready != 0 {
                self.open = self.open_in(cycle);
            }
        }
        self.next = (cycle, self.open.trailing_zeros() as usize);
    }

    #[inline(always)]
    fn file(&mut self, wave: usize, (cycle, port): IssueRequest) {
        self.wanting[port as usize] |= 1 << wave;
        if let Some(due) = self.due.get_mut(cycle.saturating_sub(self.start) as usize) {
            *due |= 1 << wave;
        }
    }

    #[inline(always)]
    fn shut_out(&self, port: Port, cycle: u64) -> u64 {
        let is_taken = self.ports[port as usize].is_after(cycle);
        select_unpredictable(is_taken, self.wanting[port as usize], 0)
    }

    #[inline(always)]
    fn open_in(&self, cycle: u64) -> u64 {
        let shared = &PORTS[..Port::Sequencer as usize];
        self.ready & !shared.iter().fold(0, |waves, &port| waves | self.shut_out(port, cycle))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Cause;

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_sets_choose_as_a_search_does(
            waves in 1..70usize,
            issues in prop::collection::vec((prop_oneof![9 => 0..6u64, 1 => 0..300u64], 0..4u64, 0..PORTS.len()), 300),
        ) {
            let mut arbiter = Arbiter { requests: vec![(0, Port::Vector); waves], ..Arbiter::default() };
            arbiter.search();
            for (wait, busy, port) in issues {
                let (cycle, wave) = arbiter.next;
                let taken: &[Port] = match arbiter.requests[wave].1 {
                    Port::Sequencer => &[],
                    Port::Vector | Port::Slow => &[Port::Vector, Port::Slow],
                    _ => &[arbiter.requests[wave].1],
                };
                taken.iter().for_each(|&it| arbiter.ports[it as usize].raise(cycle + busy, Cause::Queue));
                arbiter.go_on((cycle + wait, PORTS[port]));
                let mut searched = arbiter.clone();
                searched.search();
                prop_assert_eq!(arbiter.next, searched.next);
            }
        }
    }
}
