//! Tracks why each lane is off in EXEC, which decides whether the writes that it misses matter.
//!
//! A lane that a divergent branch switched off is meant to keep its values. A lane that is off
//! because the wave is in exact mode goes stale, since its neighbours may yet need its values for a
//! derivative. A *strict* region turns lanes on whatever the control flow, for whole quads or the
//! whole wave.

use std::collections::VecDeque;

use quadwave_pipeline::Stage;

use crate::info::ExecWrite;

/// How many writes of EXEC are remembered, for messages.
const HISTORY_LENGTH: usize = 512;

#[derive(Default)]
pub(crate) struct ExecHistory {
    /// The lanes that went off when the wave entered exact mode, or that were never on.
    off_for_exact: u64,
    /// The lanes that are on only for a strict region, although a branch has them off.
    on_for_strict: u64,
    /// The wave is a pixel wave, which a compiler never knows to be full.
    has_helpers: bool,
    /// The wave has run `s_wqm`. Until then, there is no other mode to enter exact mode from.
    has_left_exact: bool,
    /// The wave is in whole wave mode (WWM).
    pub in_whole_wave: bool,
    /// The latest instructions that switched lanes off, oldest first, each with those lanes.
    switches: VecDeque<(u32, u64)>,
    /// How many instructions have switched lanes off since the launch.
    pub clock: u32,
}

/// What a write of EXEC means for the values that lanes have missed.
pub(crate) struct LaneChange {
    /// Lanes that are back from a branch, so the writes that they missed were not meant for them.
    pub rejoined: u64,
    /// Lanes that a branch switches off after they missed writes in exact mode. Those values stay
    /// stale when the lanes come back.
    pub gone_stale: u64,
}

impl ExecHistory {
    pub(crate) fn launch(&mut self, stage: Stage, coverage: u64) {
        // The stages before the rasteriser choose their own lanes.
        self.off_for_exact = if stage.is_geometry_engine() { 0 } else { !coverage };
        (self.has_helpers, self.has_left_exact) = (stage == Stage::Pixel, false);
        (self.on_for_strict, self.in_whole_wave, self.clock) = (0, false, 0);
        self.switches.clear();
    }

    /// Follows an instruction that changed EXEC from `old` to `new`. `enters_exact` says that EXEC
    /// now holds only live lanes, and did not before.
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
        self.in_whole_wave = matches!(switch, ExecWrite::WholeWave | ExecWrite::AllLanes)
            || switch == ExecWrite::Flip && !was_whole_wave;
        if off != 0 {
            if self.switches.len() == HISTORY_LENGTH {
                self.switches.pop_front();
            }
            self.switches.push_back((instruction as u32, off));
            self.clock = self.clock.wrapping_add(1);
        }
        self.has_left_exact |= matches!(switch, ExecWrite::WholeQuad | ExecWrite::RestoreQuads);
        let may_end_branch = switch == ExecWrite::AllLanes && !self.has_helpers;
        let is_strict = switch == ExecWrite::WholeQuad || self.in_whole_wave && !may_end_branch;
        let leaving = off & !self.on_for_strict;
        self.on_for_strict =
            (self.on_for_strict | if is_strict { on & !self.off_for_exact } else { 0 }) & !off;
        let mut change = LaneChange {
            rejoined: if is_strict { 0 } else { on & !self.off_for_exact },
            gone_stale: 0,
        };
        match () {
            () if was_whole_wave || self.in_whole_wave => {}
            () if enters_exact && self.has_left_exact => self.off_for_exact |= leaving,
            () => {
                change.gone_stale = leaving & self.off_for_exact;
                self.off_for_exact &= !leaving;
            }
        }
        change
    }

    /// The last instruction that switched `lane` off before [`clock`](Self::clock) reached `time`.
    pub(crate) fn switched_off_by(&self, lane: usize, time: u32) -> Option<usize> {
        let mut earlier = self.switches.iter().rev().skip(self.clock.wrapping_sub(time) as usize);
        earlier.find(|switch| switch.1 >> lane & 1 != 0).map(|switch| switch.0 as usize)
    }
}
