//! Notes which instructions and which sides of each branch a launch runs.

use std::collections::BTreeMap;

use quadwave_wave::{Effects, LaneMask, Located, Observer, Program, Wave};

use super::observe::LaunchObserver;
use super::operation::is_compare;

/// What can happen at an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Event {
    /// It runs, with a lane on if it needs one.
    Runs,
    Jumps,
    FallsThrough,
}

/// An event at the instruction with this index.
pub(super) type Goal = (usize, Event);

/// A set of goals.
#[derive(Clone)]
pub(super) struct Reached(Vec<u8>);

impl Reached {
    pub(super) fn none(program: &Program) -> Self {
        Self(vec![0; program.instructions().len()])
    }

    pub(super) fn contains(&self, (instruction, event): Goal) -> bool {
        self.0.get(instruction).is_some_and(|events| events >> event as u8 & 1 != 0)
    }

    fn insert(&mut self, (instruction, event): Goal) {
        self.0[instruction] |= 1 << event as u8;
    }

    pub(super) fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, others)| own & !others == 0)
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, others)| *own |= others);
    }
}

/// A lane that came to a goal's instruction and missed the goal. Tracing it shows which inputs to
/// change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Witness {
    pub wave: u64,
    pub lane: usize,
}

#[derive(Clone, Copy)]
struct InstrKind {
    is_branch: bool,
    is_compare: bool,
    needs_a_lane: bool,
}

pub(super) struct EdgeCoverage {
    pub reached: Reached,
    /// The goals that a wave came to and missed, each with two witnesses: `[0]` from the first such
    /// wave, and `[1]` from the last wave whose latest compare lay furthest into the code.
    pub missed: BTreeMap<Goal, [Witness; 2]>,
    /// The first wave's first lane.
    pub first_lane: Option<Witness>,
    /// Instructions executed, over all waves.
    pub executed: u64,
    /// For each instruction.
    kinds: Vec<InstrKind>,
    wave: u64,
    /// The last EXEC that had a lane on.
    last_lanes: LaneMask,
    /// EXEC at the last compare that had a lane on.
    compared_lanes: LaneMask,
    /// The index of the last compare that had a lane on.
    last_compare: usize,
    /// For each missed goal, the `last_compare` of its second witness.
    furthest_compares: BTreeMap<Goal, usize>,
    /// No vector instruction has been reached since EXEC became empty.
    had_lanes: bool,
}

impl EdgeCoverage {
    pub(super) fn new(program: &Program) -> Self {
        let kind = |at: &Located| InstrKind {
            is_branch: at.instruction.info().condition().is_some(),
            is_compare: is_compare(at.instruction.op()),
            needs_a_lane: at.instruction.needs_a_lane(),
        };
        Self {
            reached: Reached::none(program),
            missed: BTreeMap::new(),
            first_lane: None,
            executed: 0,
            kinds: program.instructions().iter().map(kind).collect(),
            wave: 0,
            last_lanes: LaneMask::NONE,
            compared_lanes: LaneMask::NONE,
            last_compare: 0,
            furthest_compares: BTreeMap::new(),
            had_lanes: false,
        }
    }

    /// The lowest and the highest of the lanes that were last on. Helpers are used only if no live
    /// lane was on.
    fn witnesses(&self, wave: &Wave) -> Option<[Witness; 2]> {
        let ends = |lanes: LaneMask| {
            let live = Some(lanes & wave.coverage()).filter(|live| !live.is_empty());
            let bits = live.unwrap_or(lanes).bits();
            Some([bits.trailing_zeros(), bits.checked_ilog2()?].map(|lane| lane as usize))
        };
        let mut lanes = ends(self.last_lanes)?;
        // After `a || b`, the lanes that were last on may be those that skipped the test of `b`.
        if !lanes.iter().any(|&lane| self.compared_lanes.contains(lane))
            && let Some([_, highest]) = ends(self.compared_lanes)
        {
            lanes[1] = highest;
        }
        Some(lanes.map(|lane| Witness { wave: self.wave, lane }))
    }

    fn miss(&mut self, goal: Goal, wave: &Wave) {
        if !self.reached.contains(goal)
            && let Some(witnesses) = self.witnesses(wave)
        {
            let known = self.missed.entry(goal).or_insert(witnesses);
            let furthest = self.furthest_compares.entry(goal).or_default();
            if self.last_compare >= *furthest {
                (known[1], *furthest) = (witnesses[1], self.last_compare);
            }
        }
    }
}

impl LaunchObserver for EdgeCoverage {
    fn resume(&mut self, number: u64, wave: &Wave) -> bool {
        (self.wave, self.last_lanes, self.had_lanes) = (number, wave.coverage(), true);
        (self.compared_lanes, self.last_compare) = (LaneMask::NONE, 0);
        self.first_lane = self.first_lane.or(self.witnesses(wave).map(|[first, _]| first));
        true
    }
}

impl Observer for EdgeCoverage {
    fn after(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        let InstrKind { is_branch, is_compare, needs_a_lane } = self.kinds[at.index];
        self.executed += 1;
        if !effects.exec.is_empty() {
            (self.last_lanes, self.had_lanes) = (effects.exec, true);
            if is_compare {
                (self.compared_lanes, self.last_compare) = (effects.exec, at.index);
            }
        } else if needs_a_lane {
            if std::mem::take(&mut self.had_lanes) {
                self.miss((at.index, Event::Runs), wave);
            }
            return;
        }
        self.reached.insert((at.index, Event::Runs));
        if is_branch {
            let [happened, other] = match wave.has_branched(at) {
                true => [Event::Jumps, Event::FallsThrough],
                false => [Event::FallsThrough, Event::Jumps],
            };
            self.reached.insert((at.index, happened));
            self.miss((at.index, other), wave);
        }
    }
}
