//! Compares what an entry point leaves in its LDS variables. No listing gives their addresses, so
//! each must match at some address.

use std::collections::BTreeMap;

use quadwave_ir::{LdsVariable, LocalStore, Outcome, Tolerance};
use quadwave_loader::Abi;

use super::comparison::{Comparison, ResultLocation};

/// How many of a wrong variable's scalars decide the address at which it is reported.
const SAMPLED: usize = 16;

/// The bytes of `lds` that hold a scalar of a variable at `base`.
fn found(lds: &[u32], base: usize, store: &LocalStore) -> u128 {
    let bytes = (base + store.offset as usize..).take(store.size);
    let byte = |at: usize| u128::from(lds.get(at / 4).map_or(0, |word| word.to_le_bytes()[at % 4]));
    bytes.enumerate().fold(0, |value, (index, at)| value | byte(at) << (8 * index))
}

impl Comparison {
    /// `lds` is what the only workgroup left. Its variables lie below `end`.
    pub(crate) fn lds_variables(&mut self, lds: &[u32], end: u32, abi: &Abi, outcome: &Outcome) {
        // The order of the lanes' atomics may decide the contents.
        if outcome.has_contended_atomics {
            return;
        }
        let end = abi.lds_size.filter(|_| abi.kernel.is_some()).unwrap_or(end) as usize;
        for LdsVariable { size, stores } in &outcome.lds_variables {
            // A variable that does not fit was deleted, or else the descriptor is at fault.
            let Some(last) = end.checked_sub(*size as usize) else { continue };
            let is_right = |base, store: &&LocalStore| store.value.allows(found(lds, base, store));
            let defined =
                || stores.iter().filter(|own| own.value.tolerance != Tolerance::Undefined);
            defined().for_each(|store| self.count(store.value));
            if (0..=last).any(|base| defined().all(|store| is_right(base, &store))) {
                continue;
            }
            let misses = |&base: &usize| {
                defined().take(SAMPLED).filter(|store| !is_right(base, store)).count()
            };
            let base = (0..=last).step_by(4).min_by_key(misses).unwrap_or(0);
            self.wrong_scalars(lds, base, defined().filter(|store| !is_right(base, store)));
        }
    }

    fn wrong_scalars<'a>(
        &mut self,
        lds: &[u32],
        base: usize,
        stores: impl Iterator<Item = &'a LocalStore>,
    ) {
        let actual = |word: usize| lds.get(word).copied().unwrap_or(0);
        let mut expected = BTreeMap::new();
        for store in stores {
            let bytes = store.value.bits.to_le_bytes().into_iter().take(store.size);
            for (at, byte) in (base + store.offset as usize..).zip(bytes) {
                expected.entry(at / 4).or_insert(actual(at / 4).to_le_bytes())[at % 4] = byte;
            }
        }
        for (word, bytes) in expected {
            let (location, expected) =
                (ResultLocation::Lds(4 * word as u32), u32::from_le_bytes(bytes));
            if expected != actual(word) {
                self.differ(location, Some(expected), Some(actual(word)));
            }
        }
    }
}
