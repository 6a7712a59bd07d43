//! One sweep over accesses by address, which misses no racing access.

use rustc_hash::FxHashSet;

use super::log::AccessRange;
use crate::registers::bits;
use crate::{Finding, GroupReport, MOST_FINDINGS, Omission, Problem};

/// Runs of one class conflict with the same runs, apart from their owners and bytes.
const CLASSES: usize = 16;

fn class_of(run: &AccessRange) -> usize {
    4 * run.kind as usize + 2 * usize::from(run.acquired) + usize::from(run.released)
}

/// Reports the runs that race with one of another `owner`, once for each instruction.
pub(super) fn races(
    runs: &mut [AccessRange],
    owner: impl Fn(&AccessRange) -> u32,
    report: &mut GroupReport,
) {
    runs.sort_unstable_by_key(|run| (run.start, *run));
    // For each class, the run that reaches furthest, and the furthest of any other owner. If some
    // earlier run of the class races with a new one, so does one of these two.
    let mut furthest: [[Option<&AccessRange>; 2]; CLASSES] = [[None; 2]; CLASSES];
    let (mut open_classes, mut reported) = (0, FxHashSet::default());
    for run in runs.iter() {
        for class in bits(open_classes) {
            let overlaps = |other: &&AccessRange| other.end() > run.start;
            if furthest[class][0].filter(overlaps).is_none() {
                open_classes &= !(1 << class);
                continue;
            }
            let rival = (furthest[class].into_iter().flatten().filter(overlaps))
                .find(|other| owner(other) != owner(run) && other.kind.conflicts_with(run.kind));
            let Some(other) = rival else { continue };
            if run.released && other.acquired || other.released && run.acquired {
                report.omissions.insert(Omission::RaceOrder);
                continue;
            }
            let [earlier, later] = if other.wave < run.wave { [other, run] } else { [run, other] };
            if reported.len() == MOST_FINDINGS {
                report.omissions.insert(Omission::FindingLimit("race"));
                return;
            }
            if reported.insert(later.instruction) {
                let problem = Problem::Race {
                    other: earlier.instruction as usize,
                    other_wave: earlier.wave.into(),
                    place: run.place(),
                };
                let (instruction, wave) = (later.instruction as usize, later.wave.into());
                report.add(Finding::of_no_lane(problem, instruction, wave));
            }
        }
        open_classes |= 1 << class_of(run);
        let [first, second] = &mut furthest[class_of(run)];
        let is_beyond =
            |other: &Option<&AccessRange>| other.is_none_or(|other| run.end() > other.end());
        let has_first_owner = first.is_some_and(|first| owner(first) == owner(run));
        match (is_beyond(first), has_first_owner) {
            (true, true) => *first = Some(run),
            (true, false) => *second = first.replace(run),
            (false, false) if is_beyond(second) => *second = Some(run),
            (false, _) => {}
        }
    }
}
