//! Checks each memory access against the promises of attributes and alias metadata.
//!
//! Pointer provenance is not tracked, so a reported violation may be spurious. A violation
//! therefore only turns a mismatch from a failure into an inconclusive result.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::objects::{Address, Object, Owner, Space};
use crate::attributes::{AliasInfo, Effects};

/// The promises about memory that hold for the duration of one call.
pub(super) struct CallScope {
    pub effects: Effects,
    /// Stack objects at this call depth or deeper belong to the call, and are exempt.
    pub depth: usize,
    /// Memory that the call must not write: what a `readonly` parameter points into, or what a
    /// `noalias` parameter shares with another.
    pub unwritable: Vec<(Space, Range<u64>)>,
}

#[derive(Default)]
pub(super) struct Aliasing {
    pub scopes: Vec<CallScope>,
    /// The alias metadata of the current instruction.
    pub info: AliasInfo,
    pub is_invariant: bool,
    /// For each byte, the metadata of earlier annotated accesses, and whether each was a write.
    history: FxHashMap<Address, Vec<(AliasInfo, bool)>>,
    pub violation: Option<&'static str>,
}

impl Aliasing {
    /// Checks one access of `size` bytes, and returns whether it counts as an invariant load.
    pub(super) fn check(
        &mut self,
        place: Address,
        size: usize,
        object: Option<&Object>,
        is_write: bool,
    ) -> bool {
        let (owner, mut is_invariant) = (object.map(|object| &object.owner), self.is_invariant);
        if let (Space::Scratch(lane), Some(object)) = (place.space, object)
            && object.dead_lanes >> lane & 1 != 0
        {
            self.violation = Some("a stack slot is used outside its lifetime");
        }
        for CallScope { effects, depth, unwritable } in &self.scopes {
            if matches!(owner, Some(Owner::Frame(own)) if own >= depth) {
                continue;
            }
            let is_excluded = effects.avoids_variables && matches!(owner, Some(Owner::Variable(_)));
            let is_protected = unwritable.iter().any(|(space, bytes)| {
                *space == place.space.without_lane() && bytes.contains(&place.offset)
            });
            is_invariant |= effects.never_reads || is_excluded;
            if is_write && (effects.never_writes || is_excluded || is_protected) {
                self.violation = Some(
                    "a store breaks a `readonly`, `noalias`, `dead_on_return` or `memory` attribute",
                );
            }
        }
        if self.info != AliasInfo::default() {
            for byte in place.offset..place.offset + size as u64 {
                let earlier = self.history.entry(place.space.at(byte)).or_default();
                if earlier
                    .iter()
                    .any(|(info, wrote)| (*wrote || is_write) && info.may_exclude(&self.info))
                {
                    self.violation =
                        Some("two accesses overlap although their metadata may say otherwise");
                }
                if !earlier.iter().any(|(info, wrote)| *info == self.info && *wrote == is_write) {
                    earlier.push((self.info.clone(), is_write));
                }
            }
        }
        is_invariant && !is_write
    }
}
