//! Feeds a [`WavePath`] to the model, one instruction at a time.

use quadwave_isa::Pipe;

use crate::cache::{AccessCost, Caches};
use crate::path::{InstrRun, WavePath};
use crate::stream::{InstrStream, Issue, StreamInstr};
use crate::totals::LaunchTotals;

/// Consecutive instructions. Unlike an [`InstrRun`], it holds only what their timing depends on, so
/// that waves with different masks can compare equal.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Segment {
    first: u32,
    end: u32,
    has_empty_half: bool,
    /// The last instruction is a branch that is taken.
    is_taken: bool,
}

fn segments(runs: &[InstrRun]) -> Vec<Segment> {
    let mut segments = Vec::<Segment>::new();
    for run @ &InstrRun { first, count, is_taken, .. } in runs {
        let segment =
            Segment { first, end: first + count, has_empty_half: run.has_empty_half(), is_taken };
        match segments.last_mut() {
            Some(last)
                if !last.is_taken
                    && (last.end, last.has_empty_half) == (first, segment.has_empty_half) =>
            {
                (last.end, last.is_taken) = (segment.end, is_taken)
            }
            _ => segments.push(segment),
        }
    }
    segments
}

#[derive(Clone, Default)]
pub(crate) struct PathStream {
    number: u64,
    segments: std::vec::IntoIter<Segment>,
    costs: std::vec::IntoIter<AccessCost>,
    /// The rest of the current segment.
    segment: Segment,
    pub issues: Vec<Issue>,
    /// How many issues to keep in `issues`, for a timeline.
    kept: usize,
}

impl PathStream {
    /// Sends the wave's accesses through the caches of compute unit `unit`, and stores their costs.
    pub(crate) fn new(path: WavePath, caches: &mut Caches, unit: usize, kept: usize) -> Self {
        let WavePath { number, runs, accesses, lines, .. } = path;
        let mut rest = &lines[..];
        let cost = |(pipe, count): (Pipe, u32)| match pipe {
            Pipe::Lds => AccessCost { latency: 0, lines: count },
            _ => caches.access(unit, rest.split_off(..count as usize).unwrap_or_default()),
        };
        let costs = Vec::from_iter(accesses.into_iter().map(cost)).into_iter();
        Self { number, segments: segments(&runs).into_iter(), costs, kept, ..Self::default() }
    }

    /// Whether two streams that have not begun would be timed the same.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.costs.as_slice() == other.costs.as_slice()
            && self.segments.as_slice() == other.segments.as_slice()
    }

    /// The wave's number and its issues, if it kept any.
    pub(crate) fn into_issues(self) -> Option<(u64, Vec<Issue>)> {
        (!self.issues.is_empty()).then_some((self.number, self.issues))
    }
}

impl InstrStream for PathStream {
    type Log = LaunchTotals;

    #[inline(always)]
    fn next(&mut self) -> Option<StreamInstr> {
        if self.segment.first == self.segment.end {
            self.segment = self.segments.next()?;
        }
        let Segment { first, end, has_empty_half, is_taken } = self.segment;
        self.segment.first += 1;
        Some(StreamInstr { instr: first, has_empty_half, is_taken: is_taken & (first + 1 == end) })
    }

    fn cost(&mut self) -> AccessCost {
        self.costs.next().unwrap_or_default()
    }

    #[inline(always)]
    fn issued(&mut self, totals: &mut LaunchTotals, issue: Issue) {
        totals.add(&issue);
        if self.issues.len() < self.kept {
            std::hint::cold_path();
            self.issues.push(issue);
        }
    }
}
