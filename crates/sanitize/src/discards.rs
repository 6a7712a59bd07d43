//! Tracks when a pixel wave discards each lane, to find stores by lanes that were no longer live.

use std::collections::BTreeMap;

use quadwave_trace::{MaskTracker, StepId};
use quadwave_wave::{AccessKind, LaneMask, Space, Wave};

use crate::candidates::Candidate;
use crate::event::Event;
use crate::finding::{MOST_FINDINGS, Problem};
use crate::flow::Flow;

/// The discards and stores of one wave. They are compared at its end, since only the export shows
/// whether a cleared mask bit was a discard.
pub(crate) struct Discards {
    pub masks: MaskTracker,
    /// Each covered lane that is discarded, with the step that discarded it.
    losses: Vec<(usize, StepId)>,
    /// For each store instruction, when each lane last ran it. No lane is in two entries of one
    /// instruction.
    stores: BTreeMap<usize, Vec<Store>>,
}

struct Store {
    lanes: u64,
    step: usize,
}

impl Discards {
    pub(crate) fn at_launch() -> Self {
        Self { masks: MaskTracker::at_launch(), losses: Vec::new(), stores: BTreeMap::new() }
    }

    pub(crate) fn follow(
        &mut self,
        step: usize,
        Event { info, instruction, at, wave, effects, .. }: Event,
    ) {
        if info.moves_masks() {
            self.masks.after(step, at, wave);
        }
        if info.flow == Flow::Export {
            self.note_losses(wave.exports().valid(), wave);
        }
        let lanes = (effects.accesses.iter())
            .filter(|access| access.kind != AccessKind::Read && access.space != Space::Scratch)
            .fold(0, |lanes, access| lanes | 1 << access.lane.unwrap_or(0));
        if lanes != 0 {
            let stores = self.stores.entry(instruction).or_insert_with(|| Vec::with_capacity(1));
            stores.retain_mut(|earlier| {
                earlier.lanes &= !lanes;
                earlier.lanes != 0
            });
            stores.push(Store { lanes, step });
        }
    }

    /// Records that the covered lanes outside `kept` are discarded.
    pub(crate) fn note_losses(&mut self, kept: LaneMask, wave: &Wave) {
        self.masks.note_losses(kept, wave, &mut self.losses);
    }

    pub(crate) fn lost_at(&self, lane: usize) -> Option<StepId> {
        self.losses.iter().find(|loss| loss.0 == lane).map(|loss| loss.1)
    }

    /// A candidate for each instruction with which a helper or discarded lane stored.
    pub(crate) fn side_effects(&self, coverage: LaneMask) -> impl Iterator<Item = Candidate> {
        let dead_lanes = move |store: &Store| {
            let lost = self.losses.iter().filter(|(_, moment)| moment.step < store.step);
            store.lanes & lost.fold(!coverage.bits(), |dead, (lane, _)| dead | 1 << lane)
        };
        let candidates = self.stores.iter().filter_map(move |(&instruction, stores)| {
            let lanes = stores.iter().fold(0, |lanes, store| lanes | dead_lanes(store));
            let first_lane = LaneMask::new(lanes).lanes().next()?;
            let discarded_by = self.lost_at(first_lane).map(|moment| moment.instruction);
            let problem = Problem::SideEffect { discarded_by };
            let step = stores.iter().find(|store| dead_lanes(store) >> first_lane & 1 != 0)?.step;
            Some(Candidate { problem, instruction, lanes, step })
        });
        // One more than the limit, so that the caller can tell that it was exceeded.
        candidates.take(MOST_FINDINGS + 1)
    }
}
