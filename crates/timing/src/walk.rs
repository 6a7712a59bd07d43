//! Walks a recorded path for the cycle model.

use quadwave_isa::Pipe;

use crate::{Caches, Cost, Course, Issue, Step, Tally, WavePath};

pub(crate) struct Walk<'a> {
    path: WavePath,
    costs: std::vec::IntoIter<Cost>,
    tally: &'a Tally<'a>,
    /// The run that it is in, and how much of that it has given out.
    run: usize,
    within: u32,
    /// The cycles of each lane in that run so far.
    lane_cycles: u64,
    issues: Vec<Issue>,
    /// How many of its issues it keeps.
    kept: usize,
}

impl<'a> Walk<'a> {
    /// Sends the wave's accesses through the caches of a compute unit.
    pub(crate) fn new(
        mut path: WavePath,
        caches: &mut Caches,
        unit: usize,
        tally: &'a Tally,
        kept: usize,
    ) -> Self {
        let (lines, accesses) =
            (std::mem::take(&mut path.lines), std::mem::take(&mut path.accesses));
        let mut rest = &lines[..];
        let cost = |(pipe, count): (Pipe, u32)| match pipe {
            Pipe::Lds => Cost { latency: 0, lines: count },
            _ => caches.access(unit, rest.split_off(..count as usize).unwrap_or_default()),
        };
        let costs = Vec::from_iter(accesses.into_iter().map(cost)).into_iter();
        Self { path, costs, tally, run: 0, within: 0, lane_cycles: 0, issues: Vec::new(), kept }
    }

    /// The wave's number and its issues, if it kept any.
    pub(crate) fn into_issues(self) -> Option<(u64, Vec<Issue>)> {
        (!self.issues.is_empty()).then_some((self.path.number, self.issues))
    }
}

impl Course for Walk<'_> {
    #[inline(always)]
    fn next(&mut self) -> Option<Step> {
        let mut run = self.path.runs.get(self.run)?;
        if self.within == run.count {
            self.tally.add_lanes(&self.path, run.exec, std::mem::take(&mut self.lane_cycles));
            (self.run, self.within) = (self.run + 1, 0);
            run = self.path.runs.get(self.run)?;
        }
        let index = (run.first + self.within) as usize;
        let op = &self.tally.ops[index];
        (self.within, self.lane_cycles) = (self.within + 1, self.lane_cycles + op.lane_cycles());
        Some(Step {
            op: index,
            has_empty_half: run.exec as u32 == 0 || run.exec >> 32 == 0,
            is_taken: run.is_taken && self.within == run.count,
            cost: if op.accesses_memory() {
                self.costs.next().unwrap_or_default()
            } else {
                Cost::default()
            },
            known: None,
        })
    }

    #[inline]
    fn issued(&mut self, issue: Issue) {
        self.tally.add(&issue);
        if self.issues.len() < self.kept {
            self.issues.push(issue);
        }
    }
}
