//! Why each lane is off. A lane that a branch switched off keeps its own values through the writes
//! that skip it. One that is off because the wave is in exact mode falls behind.

use std::collections::VecDeque;

use crate::info::ExecWrite;

/// How many switches are remembered for messages.
const HISTORY_LENGTH: usize = 512;

#[derive(Default)]
pub(crate) struct ExecHistory {
    /// Went off because the wave entered exact mode, or never was on.
    off_for_exact: u64,
    /// On only for a strict region, although a branch has them off.
    on_for_strict: u64,
    pub in_whole_wave: bool,
    /// Each instruction that switched lanes off, with those lanes.
    switches: VecDeque<(u32, u64)>,
    /// How many there have been.
    pub clock: u32,
}

/// What a write of EXEC means for the lanes' values.
pub(crate) struct LaneChange {
    /// These are back from a branch, so the writes that they missed were not meant for them.
    pub rejoined: u64,
    /// These enter a branch with what they missed in exact mode, which rejoining will not mend.
    pub gone_stale: u64,
}

impl ExecHistory {
    pub(crate) fn launch(&mut self, coverage: u64) {
        (self.off_for_exact, self.on_for_strict, self.in_whole_wave, self.clock) =
            (!coverage, 0, false, 0);
        self.switches.clear();
    }

    #[inline]
    pub(crate) fn switch(
        &mut self,
        instruction: usize,
        switch: ExecWrite,
        [old, new]: [u64; 2],
        enters_exact: bool,
    ) -> LaneChange {
        let (on, off) = (new & !old, old & !new);
        let was_whole_wave = self.in_whole_wave;
        self.in_whole_wave =
            switch == ExecWrite::WholeWave || switch == ExecWrite::Flip && !was_whole_wave;
        if off != 0 {
            if self.switches.len() == HISTORY_LENGTH {
                self.switches.pop_front();
            }
            self.switches.push_back((instruction as u32, off));
            self.clock = self.clock.wrapping_add(1);
        }
        let is_strict = switch == ExecWrite::WholeQuad || self.in_whole_wave;
        let leaving = off & !self.on_for_strict;
        self.on_for_strict =
            (self.on_for_strict | if is_strict { on & !self.off_for_exact } else { 0 }) & !off;
        let mut change = LaneChange {
            rejoined: if is_strict { 0 } else { on & !self.off_for_exact },
            gone_stale: 0,
        };
        match () {
            () if was_whole_wave || self.in_whole_wave => {}
            () if enters_exact => self.off_for_exact |= leaving,
            () => {
                change.gone_stale = leaving & self.off_for_exact;
                self.off_for_exact &= !leaving;
            }
        }
        change
    }

    /// The last instruction to switch a lane off before the clock read `time`.
    pub(crate) fn switched_off_by(&self, lane: usize, time: u32) -> Option<usize> {
        let mut earlier = self.switches.iter().rev().skip(self.clock.wrapping_sub(time) as usize);
        earlier.find(|switch| switch.1 >> lane & 1 != 0).map(|switch| switch.0 as usize)
    }
}
