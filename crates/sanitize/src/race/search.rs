//! A sweep over accesses in order of address, which finds every access that takes part in a race.

use rustc_hash::FxHashSet;

use crate::access_log::AccessRange;
use crate::finding::{Finding, MOST_FINDINGS, Problem};
use crate::kinds::FindingKind;
use crate::omission::Omission;
use crate::registers::bits;
use crate::report::GroupReport;

/// A class is a combination of kind, `acquired` and `released`. Within one, only owners and bytes
/// decide what a range races with.
const CLASSES: usize = 16;

fn class_of(range: &AccessRange) -> usize {
    4 * range.kind as usize + 2 * usize::from(range.acquired) + usize::from(range.released)
}

/// Reports the ranges that race with a range of another `owner` (a wave or a workgroup), once for
/// each instruction.
pub(super) fn races(
    ranges: &mut [AccessRange],
    owner: impl Fn(&AccessRange) -> u32,
    report: &mut GroupReport,
) {
    ranges.sort_unstable_by_key(|range| (range.start, *range));
    // For each class, the range that ends last, and the one that ends last among those of other
    // owners. If any earlier range of the class races with a new range, so does one of these two.
    let mut furthest: [[Option<&AccessRange>; 2]; CLASSES] = [[None; 2]; CLASSES];
    let (mut open_classes, mut reported) = (0, FxHashSet::default());
    for range in ranges.iter() {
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
            if range.released && other.acquired || other.released && range.acquired {
                report.omissions.insert(Omission::RaceOrder);
                continue;
            }
            let [earlier, later] =
                if other.wave < range.wave { [other, range] } else { [range, other] };
            if reported.len() == MOST_FINDINGS {
                report.omissions.insert(Omission::FindingLimit(FindingKind::Race.name()));
                return;
            }
            if reported.insert(later.instruction) {
                let problem = Problem::Race {
                    other: earlier.instruction as usize,
                    other_wave: earlier.wave.into(),
                    place: range.place(),
                };
                let (instruction, wave) = (later.instruction as usize, later.wave.into());
                report.add(Finding::without_lanes(problem, instruction, wave));
            }
        }
        open_classes |= 1 << class_of(range);
        let [first, second] = &mut furthest[class_of(range)];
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
