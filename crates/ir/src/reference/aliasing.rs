//! Checks each access against what attributes and metadata say about memory.
//!
//! The checks err towards a breach, because they know no pointer's provenance. A breach therefore
//! only keeps a mismatch from being a failure.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::objects::{Address, Object, Owner, Space};
use crate::attributes::{AliasInfo, Effects};

/// What holds while one call runs.
pub(super) struct CallScope {
    pub effects: Effects,
    /// Objects of frames from this depth on are its own.
    pub depth: usize,
    /// What a `readonly` parameter points into, or a `noalias` one shares with another.
    pub unwritable: Vec<(Space, Range<u64>)>,
}

#[derive(Default)]
pub(super) struct Aliasing {
    pub scopes: Vec<CallScope>,
    /// Those of the instruction that is running.
    pub info: AliasInfo,
    pub is_invariant: bool,
    /// For each byte, the accesses that had alias metadata, and whether they wrote.
    history: FxHashMap<Address, Vec<(AliasInfo, bool)>>,
    pub violation: Option<&'static str>,
}

impl Aliasing {
    /// Returns whether the access counts as an invariant load.
    pub(super) fn check(
        &mut self,
        place: Address,
        size: usize,
        object: Option<&Object>,
        is_write: bool,
    ) -> bool {
        let (owner, mut is_invariant) = (object.map(|it| &it.owner), self.is_invariant);
        if let (Space::Scratch(lane), Some(object)) = (place.0, object)
            && object.dead_lanes >> lane & 1 != 0
        {
            self.violation = Some("a stack slot is used outside its lifetime");
        }
        for CallScope { effects, depth, unwritable } in &self.scopes {
            if matches!(owner, Some(Owner::Frame(own)) if own >= depth) {
                continue;
            }
            let is_excluded = effects.avoids_variables && matches!(owner, Some(Owner::Variable(_)));
            let is_protected = unwritable
                .iter()
                .any(|it| it.0 == place.0.without_lane() && it.1.contains(&place.1));
            is_invariant |= effects.never_reads || is_excluded;
            if is_write && (effects.never_writes || is_excluded || is_protected) {
                self.violation = Some(
                    "a store breaks a `readonly`, `noalias`, `dead_on_return` or `memory` attribute",
                );
            }
        }
        if self.info != AliasInfo::default() {
            for byte in place.1..place.1 + size as u64 {
                let earlier = self.history.entry((place.0, byte)).or_default();
                if earlier.iter().any(|it| (it.1 || is_write) && it.0.may_exclude(&self.info)) {
                    self.violation =
                        Some("two accesses overlap although their metadata may say otherwise");
                }
                if !earlier.iter().any(|it| it.0 == self.info && it.1 == is_write) {
                    earlier.push((self.info.clone(), is_write));
                }
            }
        }
        is_invariant && !is_write
    }
}
