//! One cache. It is fully associative and drops the least recently used line, since AMD does not
//! publish how addresses are hashed to sets.

use rustc_hash::FxHashMap;

/// A line that the cache holds, in a ring that is ordered by last use.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    line: u64,
    /// The cycle in which its data arrives.
    pub filled: u64,
    pub is_dirty: bool,
    older: u32,
    newer: u32,
}

#[derive(Clone)]
pub(super) struct Cache {
    capacity: usize,
    places: FxHashMap<u64, u32>,
    entries: Vec<Entry>,
    /// The place of the least recently used line. The one before it in the ring is the newest.
    oldest: u32,
}

impl Cache {
    /// An empty cache for this many lines, and at least one.
    pub(super) fn new(lines: u64) -> Self {
        let (places, entries) = Default::default();
        Self { capacity: lines.max(1) as usize, places, entries, oldest: 0 }
    }

    /// The entry of a line, which becomes the newest.
    #[inline]
    pub(super) fn find(&mut self, line: u64) -> Option<&mut Entry> {
        let place = *self.places.get(&line)?;
        let Entry { older, newer, .. } = self.entries[place as usize];
        if place == self.oldest {
            self.oldest = newer;
        } else {
            self.entries[older as usize].newer = newer;
            self.entries[newer as usize].older = older;
            self.link_as_newest(place);
        }
        Some(&mut self.entries[place as usize])
    }

    /// Adds a line that is not there. Returns the line that it replaces, if that was dirty.
    pub(super) fn insert(&mut self, line: u64, filled: u64, is_dirty: bool) -> Option<u64> {
        if self.entries.len() < self.capacity {
            let place = self.entries.len() as u32;
            self.entries.push(Entry { line, filled, is_dirty, older: place, newer: place });
            self.link_as_newest(place);
            self.places.insert(line, place);
            return None;
        }
        let (place, victim) = (self.oldest, self.entries[self.oldest as usize]);
        self.entries[place as usize] = Entry { line, filled, is_dirty, ..victim };
        self.oldest = victim.newer;
        self.places.remove(&victim.line);
        self.places.insert(line, place);
        victim.is_dirty.then_some(victim.line)
    }

    pub(super) fn clear(&mut self) {
        self.places.clear();
        self.entries.clear();
        self.oldest = 0;
    }

    fn link_as_newest(&mut self, place: u32) {
        let newest = std::mem::replace(&mut self.entries[self.oldest as usize].older, place);
        self.entries[newest as usize].newer = place;
        let entry = &mut self.entries[place as usize];
        (entry.older, entry.newer) = (newest, self.oldest);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_holds_what_a_list_in_order_of_use_holds(
            capacity in 1..6usize,
            lines in prop::collection::vec(0..9u64, 100),
        ) {
            let (mut cache, mut list) = (Cache::new(capacity as u64), Vec::new());
            for line in lines {
                let is_held = list.contains(&line);
                list.retain(|&other| other != line);
                list.push(line);
                prop_assert_eq!(cache.find(line).is_some(), is_held);
                if !is_held {
                    let victim = (list.len() > capacity).then(|| list.remove(0));
                    prop_assert_eq!(cache.insert(line, 0, true), victim);
                }
            }
        }
    }
}
