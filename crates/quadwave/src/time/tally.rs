//! Sums over the issues of a launch.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use quadwave_isa::Pipe;
use quadwave_timing::{Cause, Figure, Issue, Machine, Op, Part};

use super::path::WavePath;
use super::{LaneCycles, TimedInstruction, Timing};
use crate::prepare::Prepared;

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

pub(super) struct Tally<'a> {
    pub ops: &'a [Op],
    lanes: u64,
    /// For each instruction.
    rows: Vec<Row>,
    /// Live, helper, discarded and off.
    lane_cycles: [Sum; 4],
}

impl<'a> Tally<'a> {
    pub(super) fn new(ops: &'a [Op], lanes: usize) -> Self {
        Self {
            ops,
            lanes: lanes as u64,
            rows: ops.iter().map(|_| Row::default()).collect(),
            lane_cycles: Default::default(),
        }
    }

    #[inline]
    pub(super) fn add(&self, issue: &Issue) {
        let row = &self.rows[issue.op];
        row.count.add(1);
        row.busy.add(issue.busy);
        row.stalls[issue.stall.1 as usize].add(issue.stall.0);
    }

    pub(super) fn add_lanes(&self, path: &WavePath, exec: u64, cycles: u64) {
        let running = if exec as u32 == 0 || exec >> 32 == 0 { 32 } else { 64 };
        let counts = [path.kept, !path.coverage, path.coverage & !path.kept]
            .map(|lanes| (exec & lanes).count_ones());
        for (sum, lanes) in
            self.lane_cycles.iter().zip(counts.into_iter().chain([running - exec.count_ones()]))
        {
            sum.add(cycles * u64::from(lanes));
        }
    }

    pub(super) fn fill(&self, timing: &mut Timing, prepared: &Prepared, machine: &Machine) {
        let [live, helper, discarded, off] = self.lane_cycles.each_ref().map(Sum::get);
        let (mut transitions, mut parts) = (0, BTreeSet::from([Part::Issue, Part::Launch]));
        let simds = timing.waves.min(timing.compute_units * machine[Figure::Simds]);
        for (index, (row, op)) in
            self.rows.iter().zip(self.ops).enumerate().filter(|it| it.1.0.count.get() > 0)
        {
            let stalls =
                Cause::ALL.iter().zip(&row.stalls).map(|(cause, sum)| (cause.into(), sum.get()));
            let instruction = TimedInstruction {
                location: prepared.locate(index),
                count: row.count.get(),
                stalls: stalls.filter(|it| it.1 > 0).collect(),
            };
            instruction
                .stalls
                .iter()
                .for_each(|(cause, cycles)| *timing.stalls.entry(cause).or_default() += cycles);
            if op.writes_exec() {
                transitions +=
                    self.lanes * (instruction.count + instruction.stalls.values().sum::<u64>());
            }
            if let Some((name, is_shared)) = pipe(op.pipe) {
                let cycles = timing.cycles * if is_shared { timing.compute_units } else { simds };
                *timing.pipes.entry(name).or_default() +=
                    row.busy.get() as f64 / cycles.max(1) as f64;
            }
            parts.extend(op.parts());
            timing.listing.push(instruction);
        }
        timing.lane_cycles = LaneCycles { live, helper, discarded, off, transitions };
        for &figure in
            Figure::ALL.iter().filter(|&&it| machine.assumes(it) && parts.contains(&it.part()))
        {
            timing.assumed.entry(figure.part().into()).or_default().push(figure.into());
        }
    }
}

/// Its name, and whether the SIMDs of a compute unit share it.
fn pipe(pipe: Pipe) -> Option<(&'static str, bool)> {
    Some(match pipe {
        Pipe::Control | Pipe::Message | Pipe::Branch => return None,
        Pipe::Scalar | Pipe::ScalarMemory => ("scalar", false),
        Pipe::Vector | Pipe::Double => ("vector", false),
        Pipe::Transcendental => ("transcendental", false),
        Pipe::Matrix => ("matrix", false),
        Pipe::VectorMemory => ("memory", true),
        Pipe::Lds | Pipe::LdsDirect => ("lds", true),
        Pipe::Export => ("export", true),
    })
}
