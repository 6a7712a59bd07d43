//! When a pixel wave discards its lanes, to tell which stores came from lanes that were not live.

use std::collections::BTreeMap;

use quadwave_trace::{Masks, Moment};
use quadwave_wave::{AccessKind, LaneMask, Space, Wave};

use crate::rule::Flow;
use crate::shadow::Event;
use crate::suspicions::Suspicion;
use crate::{MOST_FINDINGS, Problem};

/// Kept only for shaders that store.
pub(crate) struct Discards {
    pub masks: Masks,
    /// Each covered lane that is discarded, and by what.
    losses: Vec<(usize, Moment)>,
    /// By instruction, the last store of each lane. No lane is in two entries.
    stores: BTreeMap<usize, Vec<Store>>,
}

struct Store {
    lanes: u64,
    step: usize,
}

impl Discards {
    pub(crate) fn at_launch() -> Self {
        Self { masks: Masks::at_launch(), losses: Vec::new(), stores: BTreeMap::new() }
    }

    pub(crate) fn follow(&mut self, step: usize, Event { rule, at, wave, effects, .. }: Event) {
        if rule.moves_masks() {
            self.masks.after(step, at, wave);
        }
        if rule.flow == Flow::Export {
            self.note_losses(wave.exports().valid(), wave);
        }
        let lanes = (effects.accesses.iter())
            .filter(|access| access.kind != AccessKind::Read && access.space != Space::Scratch)
            .fold(0, |lanes, access| lanes | 1 << access.lane.unwrap_or(0));
        if lanes != 0 {
            let stores = self.stores.entry(at.index).or_insert_with(|| Vec::with_capacity(1));
            stores.retain_mut(|earlier| {
                earlier.lanes &= !lanes;
                earlier.lanes != 0
            });
            stores.push(Store { lanes, step });
        }
    }

    /// Covered lanes outside `kept` are discarded.
    pub(crate) fn note_losses(&mut self, kept: LaneMask, wave: &Wave) {
        self.masks.note_losses(kept, wave, &mut self.losses);
    }

    pub(crate) fn lost_at(&self, lane: usize) -> Option<Moment> {
        self.losses.iter().find(|loss| loss.0 == lane).map(|loss| loss.1)
    }

    /// The stores of helper and discarded lanes.
    pub(crate) fn side_effects(&self, coverage: LaneMask) -> impl Iterator<Item = Suspicion> {
        let dead_lanes = move |store: &Store| {
            let lost = self.losses.iter().filter(|(_, moment)| moment.step < store.step);
            store.lanes & lost.fold(!coverage.bits(), |dead, (lane, _)| dead | 1 << lane)
        };
        let suspicions = self.stores.iter().filter_map(move |(&instruction, stores)| {
            let lanes = stores.iter().fold(0, |lanes, store| lanes | dead_lanes(store));
            let first_lane = LaneMask::new(lanes).lanes().next()?;
            let discarded_by = self.lost_at(first_lane).map(|moment| moment.instruction);
            let problem = Problem::SideEffect { discarded_by };
            Some(Suspicion { problem, instruction, lanes, step: 0 })
        });
        // The one past the limit shows that there are more.
        suspicions.take(MOST_FINDINGS + 1)
    }
}
