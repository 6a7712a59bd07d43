//! A sweep over accesses in order of address, which finds every access that takes part in a race.

use quadwave_isa::Coherence;

use crate::access_log::{AccessRange, Phase, RaceKind};
use crate::finding::{Finding, MOST_FINDINGS, Problem, RaceCause};
use crate::kinds::FindingKind;
use crate::omission::Omission;
use crate::registers::bits;
use crate::report::GroupReport;
use crate::stored::Stored;

/// Whose accesses are compared.
#[derive(Clone, Copy)]
pub(super) enum Rivals {
    /// The waves of a workgroup, which spans this part of the device.
    Waves(Coherence),
    /// The workgroups of a launch. With `may_read_counters`, a plain load of what other groups
    /// update atomically is taken as meant.
    Groups { may_read_counters: bool },
}

impl Rivals {
    fn owner(self, range: &AccessRange) -> u32 {
        match self {
            Self::Waves(_) => range.wave,
            Self::Groups { .. } => range.group,
        }
    }

    /// The rivals share only the caches outside this part of the device.
    fn span(self) -> Coherence {
        match self {
            Self::Waves(workgroup) => workgroup,
            Self::Groups { .. } => Coherence::Agent,
        }
    }

    /// Why a race is harmless, if it is. `is_repeat` is what [`StoreRun::add`] says of its later range.
    fn benign_cause(self, race: &Race, is_repeat: bool) -> Option<RaceCause> {
        let (a, b) = (race.first.kind, race.second.kind);
        match (a.min(b), a.max(b), self) {
            (RaceKind::Store, RaceKind::Store, _) if is_repeat => Some(RaceCause::EqualStores),
            (RaceKind::Load, RaceKind::Atomic, Self::Groups { may_read_counters: true }) => {
                Some(RaceCause::CounterRead)
            }
            _ => None,
        }
    }
}

/// The latest stores of a sweep that have one fingerprint.
struct StoreRun {
    stored: Stored,
    end: u64,
    /// Where the stores before them end.
    others_end: u64,
}

impl StoreRun {
    /// Returns whether every earlier store that overlaps this one writes the same bytes.
    fn add(&mut self, store: &AccessRange) -> bool {
        if store.stored != self.stored || store.stored == Stored::Unknown {
            (self.stored, self.others_end) = (store.stored, self.end);
        }
        self.end = self.end.max(store.end());
        store.start >= self.others_end
    }
}

/// Two accesses that nothing orders. `second` starts at a byte that both touch.
#[derive(Clone, Copy)]
pub(super) struct Race {
    pub first: AccessRange,
    pub second: AccessRange,
    pub cause: RaceCause,
}

impl Race {
    /// The race between two conflicting accesses, unless atomics order them within `needed`.
    fn between(a: &AccessRange, b: &AccessRange, needed: Coherence) -> Option<Self> {
        let [earlier, later] = if a.wave < b.wave { [a, b] } else { [b, a] };
        let mut race = (earlier, later, RaceCause::Unordered);
        for (first, second) in [(earlier, later), (later, earlier)] {
            let cause = match first.released.filter(|_| second.acquired) {
                Some(reach) if reach < needed => RaceCause::Unfinished,
                Some(_) if second.sees < needed => RaceCause::Stale,
                Some(_) => return None,
                None if first.phase == Phase::Unfinished && second.phase != Phase::Unfinished => {
                    RaceCause::Unfinished
                }
                None => continue,
            };
            race = (first, second, cause);
        }
        let (&first, &second, cause) = race;
        Some(Self { first, second: AccessRange { start: a.start.max(b.start), ..second }, cause })
    }

    /// Adds the race to `found`, which is sorted, unless its instruction has one like it. Returns
    /// false if `found` is full.
    pub(super) fn add_to(self, found: &mut Vec<Self>, report: &mut GroupReport) -> bool {
        let key = |race: &Self| (race.second.instruction, race.cause as u8);
        if let Err(index) = found.binary_search_by_key(&key(&self), key) {
            if found.len() == MOST_FINDINGS {
                report.omissions.insert(Omission::FindingLimit(FindingKind::Race.name()));
                return false;
            }
            found.insert(index, self);
        }
        true
    }

    pub(super) fn finding(&self) -> Finding {
        let Self { first, second, cause } = *self;
        let (other, other_wave) = (first.instruction as usize, first.wave.into());
        let problem = Problem::Race { other, other_wave, place: second.place(), cause };
        Finding::without_lanes(problem, second.instruction as usize, second.wave.into())
    }
}

/// A class is a combination of kind and of how well the access is acquired and released: not at
/// all, too narrowly or widely enough. Within one, only owners and bytes decide what a range races
/// with.
const CLASSES: usize = 5 * 3 * 3;

fn class_of(range: &AccessRange, needed: Coherence) -> usize {
    let grade =
        |reach: Option<Coherence>| reach.map_or(0, |reach| 1 + usize::from(reach >= needed));
    9 * range.kind as usize
        + 3 * grade(range.acquired.then_some(range.sees))
        + grade(range.released)
}

/// Adds to `found` the ranges that race with a range of another owner among the `rivals`.
pub(super) fn races(
    ranges: &mut [AccessRange],
    rivals: Rivals,
    found: &mut Vec<Race>,
    report: &mut GroupReport,
) {
    let (owner, needed) = (|range: &AccessRange| rivals.owner(range), rivals.span());
    ranges.sort_unstable_by_key(|range| (range.start, *range));
    // For each class, the range that ends last, and the one that ends last among those of other
    // owners. If any earlier range of the class races with a new range, so does one of these two.
    let mut furthest: [[Option<&AccessRange>; 2]; CLASSES] = [[None; 2]; CLASSES];
    let mut open_classes = 0;
    let mut stores = StoreRun { stored: Stored::Unknown, end: 0, others_end: 0 };
    for range in ranges.iter() {
        let is_repeat = range.kind == RaceKind::Store && stores.add(range);
        for class in bits(open_classes) {
            let overlaps = |other: &&AccessRange| other.end() > range.start;
            if furthest[class][0].filter(overlaps).is_none() {
                open_classes &= !(1 << class);
                continue;
            }
            let rival = (furthest[class].into_iter().flatten().filter(overlaps)).find(|other| {
                owner(other) != owner(range) && other.kind.conflicts_with(range.kind)
            });
            let Some(other) = rival else { continue };
            let Some(race) = Race::between(other, range, needed) else {
                report.omissions.insert(Omission::RaceOrder);
                continue;
            };
            let cause = rivals.benign_cause(&race, is_repeat).unwrap_or(race.cause);
            if !(Race { cause, ..race }).add_to(found, report) {
                return;
            }
        }
        let class = class_of(range, needed);
        open_classes |= 1 << class;
        let [first, second] = &mut furthest[class];
        let is_beyond =
            |other: &Option<&AccessRange>| other.is_none_or(|other| range.end() > other.end());
        let has_first_owner = first.is_some_and(|first| owner(first) == owner(range));
        match (is_beyond(first), has_first_owner) {
            (true, true) => *first = Some(range),
            (true, false) => *second = first.replace(range),
            (false, false) if is_beyond(second) => *second = Some(range),
            (false, _) => {}
        }
    }
}
