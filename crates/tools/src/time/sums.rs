//! Turns the model's totals into the figures that users read.

use std::collections::BTreeSet;

use quadwave_isa::Pipe;
use quadwave_timing::{Cause, InstrTiming, InstrTotals, LaunchTotals, Machine, Param, Subsystem};
use quadwave_trace::Code;

use super::timing::{LaneCycles, TimedInstruction, Timing};
use crate::workload::Workload;

pub(super) fn fill(
    timing: &mut Timing,
    tally: &LaunchTotals,
    workload: &Workload,
    code: &Code,
    machine: &Machine,
    ops: &[InstrTiming],
) {
    let [live, helper, discarded, off] = tally.lane_cycles;
    let (mut transitions, mut parts) = (0, BTreeSet::from([Subsystem::Issue, Subsystem::Launch]));
    let simds = timing.waves.min(timing.compute_units * machine[Param::Simds]);
    for (index, op) in ops.iter().enumerate() {
        let InstrTotals { count: count @ 1.., busy, stalls } = tally.rows[index] else { continue };
        if op.writes_exec() {
            transitions += u64::from(workload.wave_size()) * (count + stalls.iter().sum::<u64>());
        }
        let stalls =
            Cause::ALL.iter().map(Into::into).zip(stalls).filter(|(_, cycles)| *cycles > 0);
        stalls
            .clone()
            .for_each(|(cause, cycles)| *timing.stalls.entry(cause).or_default() += cycles);
        if let Some((name, is_shared)) = pipe(op.pipe) {
            let cycles = timing.cycles * if is_shared { timing.compute_units } else { simds };
            *timing.pipes.entry(name).or_default() += busy as f64 / cycles.max(1) as f64;
        }
        parts.extend(op.parts());
        timing.listing.push(TimedInstruction {
            location: workload.locate_in_code(code, index),
            count,
            stalls: stalls.collect(),
        });
    }
    timing.lane_cycles = LaneCycles { live, helper, discarded, off, transitions };
    for &figure in
        Param::ALL.iter().filter(|&&param| machine.assumes(param) && parts.contains(&param.part()))
    {
        timing.assumed.entry(figure.part().into()).or_default().push(figure.into());
    }
}

/// A pipe's name in reports, and whether the SIMDs of a compute unit share it.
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
