//! Which stores of other waves a load is sure to see, past the caches.

use std::collections::hash_map::Entry;

use quadwave_isa::{CacheOp, CacheRules, Coherence, MemoryModel};
use rustc_hash::FxHashMap;

use crate::access_log::AccessRange;

/// The most dwords of a workgroup's stores that are remembered.
const MOST_DWORDS: usize = 1 << 21;

/// A set of the cache operations that acquires need.
#[derive(Clone, Copy, Default)]
pub(super) struct Invalidations(u32);

impl Invalidations {
    fn bit(rules: &CacheRules, step: usize) -> u32 {
        1 << (8 * rules.coherence as usize + step)
    }

    /// The steps that one instruction does.
    pub(super) fn of(model: &MemoryModel, op: CacheOp, policy: u8) -> Self {
        let of_level = |rules: &'static CacheRules| {
            let steps = rules.acquire.iter().enumerate();
            let done = steps.filter(move |(_, step)| step.is_done_by(op, policy));
            done.map(move |(step, _)| Self::bit(rules, step))
        };
        Self(model.levels.iter().flat_map(of_level).sum())
    }

    pub(super) fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// The widest part of the system whose stores these steps make visible.
    pub(super) fn reach(self, model: &MemoryModel) -> Coherence {
        model.widest(|rules| {
            (0..rules.acquire.len()).all(|step| self.0 & Self::bit(rules, step) != 0)
        })
    }
}

/// The last store to a dword.
#[derive(Clone, Copy)]
pub(super) struct PublishedStore {
    pub wave: u32,
    pub instruction: u32,
    /// How many barriers the workgroup had passed before the one that followed the store.
    barriers: u32,
    /// A bit for each byte that it wrote.
    bytes: u8,
}

/// The stores to global memory that a workgroup's barriers have ordered.
#[derive(Default)]
pub(super) struct Published(FxHashMap<u64, PublishedStore>);

/// Each dword that a range touches, with a bit for each of its bytes there.
fn dwords(range: &AccessRange) -> impl Iterator<Item = (u64, u8)> + use<> {
    let (start, end) = (range.start, range.end());
    (start / 4..end.div_ceil(4)).map(move |dword| {
        let below = |limit: u64| (1u8 << limit.saturating_sub(4 * dword).min(4)) - 1;
        (dword, below(end) & !below(start))
    })
}

impl Published {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Remembers a store. Returns false if there was no room.
    pub(super) fn add(&mut self, range: &AccessRange, barriers: u32) -> bool {
        let AccessRange { wave, instruction, .. } = *range;
        let has_room = self.0.len() < MOST_DWORDS;
        let store = |(dword, bytes)| (dword, PublishedStore { wave, instruction, barriers, bytes });
        self.0.extend(dwords(range).map(store).take_while(|_| has_room));
        has_room
    }

    /// Forgets the bytes that a newer store overwrites.
    pub(super) fn overwrite(&mut self, range: &AccessRange) {
        for (dword, bytes) in dwords(range) {
            if let Entry::Occupied(mut store) = self.0.entry(dword) {
                store.get_mut().bytes &= !bytes;
            }
        }
    }

    /// A store of another wave that `load` may miss, and its address. The load's wave last
    /// invalidated its cache after `barriers` barriers.
    pub(super) fn missed_by(
        &self,
        load: &AccessRange,
        barriers: u32,
    ) -> Option<(PublishedStore, u64)> {
        dwords(load).find_map(|(dword, bytes)| {
            let store = *self.0.get(&dword)?;
            let shared = store.bytes & bytes;
            (shared != 0 && store.wave != load.wave && store.barriers >= barriers)
                .then(|| (store, 4 * dword + u64::from(shared.trailing_zeros())))
        })
    }
}
