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
    /// Each distinct alias metadata that has been met. A mask has a bit for each.
    kinds: Vec<AliasInfo>,
    /// The bit of the current instruction's metadata, and the mask of those that may exclude it.
    pub current: Option<(u128, u128)>,
    pub is_invariant: bool,
    /// For each byte, the masks of the metadata of earlier reads and of earlier writes.
    history: FxHashMap<Address, [u128; 2]>,
    pub violation: Option<&'static str>,
}

impl Aliasing {
    /// Makes `info` the alias metadata of the current instruction.
    pub(super) fn set_info(&mut self, info: &AliasInfo) {
        if *info == AliasInfo::default() {
            return;
        }
        let index = self.kinds.iter().position(|known| known == info).unwrap_or(self.kinds.len());
        if index == u128::BITS as usize {
            self.violation = Some("there are more kinds of alias metadata than can be checked");
            return;
        }
        self.kinds.extend((index == self.kinds.len()).then(|| info.clone()));
        let excluded = self
            .kinds
            .iter()
            .rev()
            .fold(0, |mask, known| mask << 1 | u128::from(known.may_exclude(info)));
        self.current = Some((1 << index, excluded));
    }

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
        if let Some((own, excluded)) = self.current {
            for byte in place.offset..place.offset + size as u64 {
                let [reads, writes] = self.history.entry(place.space.at(byte)).or_default();
                if (*writes | if is_write { *reads } else { 0 }) & excluded != 0 {
                    self.violation =
                        Some("two accesses overlap although their metadata may say otherwise");
                }
                *if is_write { writes } else { reads } |= own;
            }
        }
        is_invariant && !is_write
    }
}
