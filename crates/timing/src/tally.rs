//! Sums over the issues of a launch.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::{Cause, Issue, Op, WavePath};

/// Every wave adds to it, but only one thread at a time runs the model.
#[derive(Default)]
struct Sum(AtomicU64);

impl Sum {
    #[inline]
    fn add(&self, more: u64) {
        self.0.store(self.get() + more, Relaxed);
    }

    #[inline]
    fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

#[derive(Default)]
struct Row {
    count: Sum,
    busy: Sum,
    stalls: [Sum; Cause::ALL.len()],
}

/// What the waves of a launch did, in sum.
pub struct Tally<'a> {
    pub(crate) ops: &'a [Op],
    /// For each instruction.
    rows: Vec<Row>,
    /// Live, helper, discarded and off.
    lane_cycles: [Sum; 4],
}

impl<'a> Tally<'a> {
    /// All zero.
    pub fn new(ops: &'a [Op]) -> Self {
        Self {
            ops,
            rows: ops.iter().map(|_| Row::default()).collect(),
            lane_cycles: Default::default(),
        }
    }

    #[inline]
    pub(crate) fn add(&self, issue: &Issue) {
        let row = &self.rows[issue.op];
        row.count.add(1);
        row.busy.add(issue.busy);
        row.stalls[issue.stall.1 as usize].add(issue.stall.0);
    }

    pub(crate) fn add_lanes(&self, path: &WavePath, exec: u64, cycles: u64) {
        let running = if exec as u32 == 0 || exec >> 32 == 0 { 32 } else { 64 };
        let counts = [path.kept, !path.coverage, path.coverage & !path.kept]
            .map(|lanes| (exec & lanes).count_ones());
        for (sum, lanes) in
            self.lane_cycles.iter().zip(counts.into_iter().chain([running - exec.count_ones()]))
        {
            sum.add(cycles * u64::from(lanes));
        }
    }

    /// The lane-cycles of live, helper, discarded and switched-off lanes.
    pub fn lane_cycles(&self) -> [u64; 4] {
        self.lane_cycles.each_ref().map(Sum::get)
    }

    /// How often an instruction ran, the cycles that it took of its pipe, and its stalls by cause.
    pub fn of(&self, index: usize) -> (u64, u64, [u64; Cause::ALL.len()]) {
        let row = &self.rows[index];
        (row.count.get(), row.busy.get(), row.stalls.each_ref().map(Sum::get))
    }
}
