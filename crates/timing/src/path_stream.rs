//! Feeds a [`WavePath`] to the model, one instruction at a time.

use crate::path::{InstrRun, PathAccess, WavePath};
use crate::stream::{Access, InstrStream, Issue, StreamInstr};
use crate::totals::LaunchTotals;

/// Consecutive instructions. Unlike an [`InstrRun`], it holds only what their timing depends on.
#[derive(Clone, Copy, Default)]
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

#[derive(Default)]
pub(crate) struct PathStream {
    number: u64,
    segments: std::vec::IntoIter<Segment>,
    accesses: std::vec::IntoIter<PathAccess>,
    lines: Vec<u64>,
    /// How many of the lines have been accessed.
    used_lines: usize,
    /// The rest of the current segment.
    segment: Segment,
    pub issues: Vec<Issue>,
    /// How many issues to keep in `issues`, for a timeline.
    kept: usize,
}

impl PathStream {
    /// A stream that keeps its first `kept` issues.
    pub(crate) fn new(path: WavePath, kept: usize) -> Self {
        let WavePath { number, runs, accesses, lines, .. } = path;
        let (segments, accesses) = (segments(&runs).into_iter(), accesses.into_iter());
        Self { number, segments, accesses, lines, kept, ..Self::default() }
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

    fn access(&mut self) -> Access<'_> {
        let (PathAccess { passes, lines }, first) =
            (self.accesses.next().unwrap_or_default(), self.used_lines);
        self.used_lines += usize::from(lines);
        Access { passes, lines: &self.lines[first..self.used_lines] }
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
