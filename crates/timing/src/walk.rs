//! Walks a recorded path for the cycle model.

use quadwave_isa::Pipe;

use crate::{Caches, Cost, Course, Issue, Run, Step, Tally, WavePath};

/// Consecutive instructions. It holds only what their timing depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Leg {
    first: u32,
    end: u32,
    has_empty_half: bool,
    /// It ends in a branch that is taken.
    is_taken: bool,
}

fn legs(runs: &[Run]) -> Vec<Leg> {
    let mut legs = Vec::<Leg>::new();
    for run @ &Run { first, count, is_taken, .. } in runs {
        let leg = Leg { first, end: first + count, has_empty_half: run.has_empty_half(), is_taken };
        match legs.last_mut() {
            Some(last)
                if !last.is_taken
                    && (last.end, last.has_empty_half) == (first, leg.has_empty_half) =>
            {
                (last.end, last.is_taken) = (leg.end, is_taken)
            }
            _ => legs.push(leg),
        }
    }
    legs
}

#[derive(Clone, Default)]
pub(crate) struct Walk {
    number: u64,
    legs: std::vec::IntoIter<Leg>,
    costs: std::vec::IntoIter<Cost>,
    /// What is left of the leg that it is on.
    leg: Leg,
    pub issues: Vec<Issue>,
    /// How many of its issues it keeps.
    kept: usize,
}

impl Walk {
    /// Sends the wave's accesses through the caches of a compute unit.
    pub(crate) fn new(path: WavePath, caches: &mut Caches, unit: usize, kept: usize) -> Self {
        let WavePath { number, runs, accesses, lines, .. } = path;
        let mut rest = &lines[..];
        let cost = |(pipe, count): (Pipe, u32)| match pipe {
            Pipe::Lds => Cost { latency: 0, lines: count },
            _ => caches.access(unit, rest.split_off(..count as usize).unwrap_or_default()),
        };
        let costs = Vec::from_iter(accesses.into_iter().map(cost)).into_iter();
        Self { number, legs: legs(&runs).into_iter(), costs, kept, ..Self::default() }
    }

    /// Whether the model cannot tell two walks apart that have not begun.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.costs.as_slice() == other.costs.as_slice()
            && self.legs.as_slice() == other.legs.as_slice()
    }

    /// The wave's number and its issues, if it kept any.
    pub(crate) fn into_issues(self) -> Option<(u64, Vec<Issue>)> {
        (!self.issues.is_empty()).then_some((self.number, self.issues))
    }
}

impl Course for Walk {
    type Log = Tally;

    #[inline(always)]
    fn next(&mut self) -> Option<Step> {
        if self.leg.first == self.leg.end {
            self.leg = self.legs.next()?;
        }
        let Leg { first, end, has_empty_half, is_taken } = self.leg;
        self.leg.first += 1;
        Some(Step { op: first, has_empty_half, is_taken: is_taken & (first + 1 == end) })
    }

    fn cost(&mut self) -> Cost {
        self.costs.next().unwrap_or_default()
    }

    #[inline(always)]
    fn issued(&mut self, tally: &mut Tally, issue: Issue) {
        tally.add(&issue);
        if self.issues.len() < self.kept {
            std::hint::cold_path();
            self.issues.push(issue);
        }
    }
}
