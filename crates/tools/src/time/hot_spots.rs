//! The loops and lines in which the waves spend the most cycles.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use quadwave_timing::{InstrTotals, Param};

use super::model::CycleModel;
use super::timing::HotSpot;
use crate::workload::Workload;

/// How many of each kind are kept.
const KEPT: usize = 5;

pub(super) struct Profile<'a> {
    workload: &'a Workload,
    model: &'a CycleModel,
    rows: &'a [InstrTotals],
    /// For each instruction, the cycles of all waves in those before it.
    before: Vec<u64>,
}

impl<'a> Profile<'a> {
    pub(super) fn new(
        workload: &'a Workload,
        model: &'a CycleModel,
        rows: &'a [InstrTotals],
    ) -> Self {
        let mut before = vec![0];
        for (index, (row, op)) in rows.iter().zip(&model.ops).enumerate() {
            let issues =
                if op.is_folded() { 0 } else { row.count * model.machine[Param::IssueInterval] };
            before.push(before[index] + issues + row.stalls.iter().sum::<u64>());
        }
        Self { workload, model, rows, before }
    }

    fn cycles(&self, range: RangeInclusive<usize>) -> u64 {
        self.before[range.end() + 1] - self.before[*range.start()]
    }

    /// The hottest of some candidates, each with its cycles, first instruction and any last one.
    fn hottest(&self, mut spots: Vec<(u64, usize, Option<usize>)>) -> Vec<HotSpot> {
        spots.sort_by_key(|&(cycles, first, _)| (std::cmp::Reverse(cycles), first));
        let locate = |index| self.workload.locate_in_code(&self.model.code, index);
        let spot = |(cycles, first, last): (u64, usize, Option<usize>)| HotSpot {
            location: locate(first),
            end: last.map(locate),
            count: self.rows[first].count,
            cycles,
            share: cycles as f64 / self.before[self.rows.len()] as f64,
        };
        spots.into_iter().filter(|spot| spot.0 > 0).take(KEPT).map(spot).collect()
    }

    /// A loop is the code from an instruction to the last branch back to it.
    pub(super) fn loops(&self) -> Vec<HotSpot> {
        let (CycleModel { code, ops, .. }, mut ends) = (self.model, BTreeMap::new());
        for (index, op) in ops.iter().enumerate().filter(|&(index, _)| self.rows[index].count > 0) {
            let Some(target) = op.target.filter(|&target| target <= op.offset) else { continue };
            let own = code.find(index).1;
            let first =
                index - own + ops[index - own..index].partition_point(|op| op.offset < target);
            ends.extend((self.rows[first].count > 0).then_some((first, index)));
        }
        let spots =
            ends.into_iter().map(|(first, last)| (self.cycles(first..=last), first, Some(last)));
        self.hottest(spots.collect())
    }

    /// A line is one of the source, with all its instructions, or else a single instruction.
    pub(super) fn lines(&self) -> Vec<HotSpot> {
        let (mut spots, mut by_source) = (Vec::new(), BTreeMap::new());
        for index in (0..self.rows.len()).filter(|&index| self.rows[index].count > 0) {
            let location = self.workload.locate_in_code(&self.model.code, index);
            let place = location.source().map_or(spots.len(), |source| {
                *by_source.entry((source.file.clone(), source.line)).or_insert(spots.len())
            });
            if place == spots.len() {
                spots.push((0, index, None));
            }
            spots[place].0 += self.cycles(index..=index);
        }
        self.hottest(spots)
    }
}
