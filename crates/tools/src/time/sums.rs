//! Turns the model's totals into the figures that users read.

use std::collections::BTreeSet;

use quadwave_isa::Pipe;
use quadwave_report::words;
use quadwave_timing::{Cause, InstrTotals, LaunchResult, Level, Param, Share, Subsystem};

use super::hot_spots::Profile;
use super::model::CycleModel;
use super::timing::{LaneCycles, TimedInstruction, Timing};
use crate::workload::Workload;

/// A resource that is busy for this share of the time is said to bound the launch.
const BOUND: f64 = 0.6;

/// What was simulated.
pub(super) struct Simulated {
    pub result: LaunchResult,
    pub share: Share,
    pub waves: u64,
    /// The factor from its sums to those of the whole launch.
    pub scale: f64,
}

/// Completes a timing that has its cycles, waves and compute units.
pub(super) fn fill(
    timing: &mut Timing,
    simulated: &Simulated,
    workload: &Workload,
    model: &CycleModel,
) {
    let scaled = |sum: u64| (sum as f64 * simulated.scale).round() as u64;
    let rows = Vec::from_iter(simulated.result.totals.rows.iter().map(|row| InstrTotals {
        count: scaled(row.count),
        busy: scaled(row.busy),
        stalls: row.stalls.map(scaled),
    }));
    let mut transitions = 0;
    for (index, op) in model.ops.iter().enumerate() {
        let InstrTotals { count: count @ 1.., stalls, .. } = rows[index] else { continue };
        if op.writes_exec() {
            transitions += u64::from(workload.wave_size()) * (count + stalls.iter().sum::<u64>());
        }
        let stalls =
            Cause::ALL.iter().map(Into::into).zip(stalls).filter(|(_, cycles)| *cycles > 0);
        stalls
            .clone()
            .for_each(|(cause, cycles)| *timing.stalls.entry(cause).or_default() += cycles);
        timing.instructions += count;
        timing.listing.push(TimedInstruction {
            location: workload.locate_in_code(&model.code, index),
            count,
            stalls: stalls.collect(),
        });
    }
    let [live, helper, discarded, off] = simulated.result.totals.lane_cycles.map(scaled);
    timing.lane_cycles = LaneCycles { live, helper, discarded, off, transitions };
    let lanes = (live + helper + discarded + off).max(1) as f64;
    (timing.helper_share, timing.divergence_share) =
        ((helper + discarded) as f64 / lanes, off as f64 / lanes);
    let profile = Profile::new(workload, model, &rows);
    (timing.loops, timing.lines) = (profile.loops(), profile.lines());
    add_resources(timing, simulated, model);
    add_assumed(timing, workload, model, &rows);
    timing.bound = bound(timing, &simulated.result);

    let machine = &model.machine;
    (timing.card, timing.clock_mhz) = (machine.card, machine[Param::ClockMhz]);
    timing.microseconds = timing.cycles as f64 / timing.clock_mhz as f64;
    let simds = machine[Param::ComputeUnits] * machine[Param::Simds];
    if timing.waves < simds || timing.compute_units < machine[Param::ComputeUnits] {
        timing.warnings.push(format!(
            "the launch is too small to fill the chip: it has {} for {simds} SIMDs, and uses {} of {}",
            words::count(timing.waves, "wave"),
            timing.compute_units,
            words::count(machine[Param::ComputeUnits], "compute unit"),
        ));
    }
}

/// Adds how busy each resource was, and the hit rates.
fn add_resources(timing: &mut Timing, simulated: &Simulated, model: &CycleModel) {
    let Simulated { result, share, waves, .. } = simulated;
    // Until the first wave has its code, a sample does nothing that the whole launch repeats.
    let idle = if timing.sampling.is_some() { result.start_cycles } else { 0 };
    let cycles = (result.cycles - idle).max(1) as f64;
    let simds = (*waves).min(result.compute_units * model.machine[Param::Simds]);
    for (op, row) in model.ops.iter().zip(&result.totals.rows).filter(|(_, row)| row.count > 0) {
        if let Some((name, is_shared)) = pipe(op.pipe) {
            let copies = if is_shared { result.compute_units } else { simds };
            *timing.pipes.entry(name).or_default() += row.busy as f64 / cycles / copies as f64;
        }
    }
    let links = Level::ALL.iter().zip(result.traffic).map(|(level, own)| (level.into(), own.busy));
    let used = links.chain(result.front_end).filter(|&(_, busy)| busy > 0.0);
    timing.throughputs.extend(used.map(|(name, busy)| (name, (busy / cycles).min(1.0))));
    for (&level, traffic) in Level::ALL.iter().zip(result.traffic) {
        if level != Level::Dram && traffic.reads > 0 {
            // What a sample misses in L2, the rest of the chip would partly have fetched.
            let sharers = if level == Level::L2 { share.sharers } else { 1.0 };
            let misses = (traffic.reads - traffic.hits) as f64 / sharers;
            timing.hit_rates.insert(level.into(), 1.0 - misses / traffic.reads as f64);
        }
    }
}

fn add_assumed(timing: &mut Timing, workload: &Workload, model: &CycleModel, rows: &[InstrTotals]) {
    let mut parts = BTreeSet::from([Subsystem::Issue, Subsystem::Launch, Subsystem::Fetch]);
    parts.extend(workload.draw().iter().flat_map(|_| [Subsystem::Raster, Subsystem::Caches]));
    let used = model.ops.iter().zip(rows).filter(|(_, row)| row.count > 0);
    parts.extend(used.flat_map(|(op, _)| op.parts()));
    for &param in Param::ALL {
        if model.machine.assumes(param) && parts.contains(&param.part()) {
            timing.assumed.entry(param.part().into()).or_default().push(param.into());
        }
    }
}

/// The busiest resource or, if none is busy enough and the waves do not mostly wait for each other,
/// what they wait for.
fn bound(timing: &Timing, result: &LaunchResult) -> String {
    let pipes = timing.pipes.iter().map(|(name, &share)| (share, format!("the {name} pipe")));
    let others = timing.throughputs.iter().map(|(&name, &share)| {
        let is_link = Level::ALL.iter().any(|level| <&str>::from(level) == name);
        (share, if is_link { format!("{name} bandwidth") } else { format!("the {name}") })
    });
    let waits = timing.stalls.iter().max_by_key(|(_, cycles)| **cycles).map(|(&cause, _)| cause);
    let is_crowded =
        [Cause::OtherWave, Cause::Queue].iter().any(|cause| waits == Some(cause.into()));
    let is_cold = 2 * result.start_cycles > timing.cycles;
    match pipes.chain(others).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((share, name)) if share >= BOUND || is_crowded && !is_cold => {
            format!("{name}, busy {:.0}% of the time", 100.0 * share)
        }
        _ if is_cold => "latency: the first fetch of the code".into(),
        _ => match waits {
            Some(cause) => format!("latency: the waves mostly wait for `{cause}`"),
            None => "latency: each wave's own instructions".into(),
        },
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
