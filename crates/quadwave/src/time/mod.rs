//! Runs a launch, and gives each wave's path to the cycle model.

mod model;
mod path;
mod recorder;
mod render;
mod replay;
mod sums;

use std::collections::BTreeMap;
use std::path::Path;

use quadwave_pipeline::{Selection, Watch};
use quadwave_timing::{Gpu, GroupResources, Issue, Param};
use serde::Serialize;

pub(crate) use self::model::{CycleModel, WaveTimer};
use self::path::PathBuilder;
use self::recorder::{GroupPaths, PathRecorder, Quota};
pub use self::replay::replay;
use crate::prepare::{JobOutput, Prepared};
use crate::run::diagnostics;
use crate::{Diagnostic, Error, Location, Report, Scenario, files};

/// The most instructions in a timeline.
const TIMELINE: usize = 200_000;

/// The entries of paths, of at most 24 bytes, that are held before the launch is known to end.
const PATH_ENTRIES: usize = 1 << 23;

/// The straight runs and memory instructions of all waves of a workgroup, unless the budget is
/// greater. The model holds them all at once.
const GROUP_STEPS: u64 = 1 << 25;

/// What [`Scenario::time`] keeps besides its sums.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TimeOptions {
    /// Keeps each issue of the first compute unit's first waves, for [`Timing::save_timeline`].
    pub timeline: bool,
}

/// How long a launch takes, and why. It prints as a report, and serialises as `--json` prints it.
///
/// ```
/// # let scenario = quadwave::Scenario::demo(&Default::default())?;
/// # let folder = tempfile::tempdir()?;
/// let mut options = quadwave::TimeOptions::default();
/// options.timeline = true;
/// let timing = scenario.time(&options)?;
/// assert_eq!(timing.listing.iter().map(|it| it.count).sum::<u64>(), timing.instructions);
/// assert!(timing.compare(&timing).contains("cycles"));
/// timing.save_timeline(folder.path().join("waves.json"))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// From the first wave's launch to the last wave's end.
    pub cycles: u64,
    /// Waves launched.
    pub waves: u64,
    /// Instructions executed, counted once for a wave.
    pub instructions: u64,
    /// The compute units that had work.
    pub compute_units: u64,
    /// The waves that a SIMD can hold.
    pub occupancy: f64,
    /// What keeps it from holding more.
    pub occupancy_limit: &'static str,
    /// The share of the cycles for which each kind of pipe was busy.
    pub pipes: BTreeMap<&'static str, f64>,
    /// The cycles for which waves waited, by cause.
    pub stalls: BTreeMap<&'static str, u64>,
    /// What the lanes of the vector pipes did.
    pub lane_cycles: LaneCycles,
    /// The figures of the machine file that are guesses and that the launch used, by their part.
    pub assumed: BTreeMap<&'static str, Vec<&'static str>>,
    /// Each instruction that ran.
    pub listing: Vec<TimedInstruction>,
    /// Whether the launch ran to its end. If not, the rest is empty.
    #[serde(flatten)]
    pub report: Report,
    #[serde(skip)]
    timeline: Vec<(u64, Vec<Issue>)>,
    /// For each instruction of the program, if there is a timeline.
    #[serde(skip)]
    texts: Vec<String>,
}

/// Lanes times the passes of their instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LaneCycles {
    /// Pixels that are written in the end, and work-items.
    pub live: u64,
    /// Lanes that were on although nothing covers them.
    pub helper: u64,
    /// Covered pixels that the shader discards, before and after it does so.
    pub discarded: u64,
    /// Lanes that were off, in the halves of the wave that ran.
    pub off: u64,
    /// A whole wave's lanes for the issue and the stall of each instruction that writes EXEC.
    pub transitions: u64,
}

/// One instruction, summed over all waves.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TimedInstruction {
    /// The instruction, and where it is.
    pub location: Location,
    /// How often it ran.
    pub count: u64,
    /// The cycles for which waves waited to issue it, by cause.
    pub stalls: BTreeMap<&'static str, u64>,
}

impl Scenario {
    /// Runs the scenario under the cycle model.
    ///
    /// ```
    /// let timing = quadwave::Scenario::demo(&Default::default())?.time(&Default::default())?;
    /// assert!(timing.cycles > 0 && timing.lane_cycles.helper > 0);
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn time(&self, options: &TimeOptions) -> Result<Timing, Error> {
        self.options.on_threads(|| launch(&Prepared::new(self)?, options))?
    }
}

pub(crate) fn launch(prepared: &Prepared, options: &TimeOptions) -> Result<Timing, Error> {
    launch_within(prepared, options, PATH_ENTRIES, GROUP_STEPS.max(prepared.launch().budget))
}

/// An endless loop would fill the host's memory with its path. So past `entries`, the launch runs
/// on unrecorded, and is recorded again only if it ends.
fn launch_within(
    prepared: &Prepared,
    options: &TimeOptions,
    entries: usize,
    group_steps: u64,
) -> Result<Timing, Error> {
    let (CycleModel { machine, ops }, quota) = (CycleModel::new(prepared)?, Quota::new(entries));
    let builder = PathBuilder::new(&prepared.program, &ops, &machine);
    let mut gpu = Gpu::new(&machine, &ops, if options.timeline { TIMELINE } else { 0 });
    let mut needs = GroupResources {
        waves: 1,
        vgpr_rows: builder.vgpr_rows,
        lds_bytes: prepared
            .scenario
            .model
            .shader
            .lds_size
            .or(prepared.scenario.shader.abi.lds_size)
            .unwrap_or(0)
            .into(),
    };
    let mut was_cut_off = false;
    let collect = |GroupPaths { waves, charged, is_cut_off }| {
        was_cut_off = is_cut_off;
        if !quota.is_exceeded() && !is_cut_off {
            needs.waves = waves.len() as u64;
            gpu.launch(waves, needs.occupancy(&machine).groups);
            quota.give_back(charged);
        }
    };
    let execution = prepared.execute(Some(Watch::new(
        Selection::All,
        || PathRecorder::new(&builder, &quota, group_steps),
        collect,
    )))?;
    if let (JobOutput::Stopped(stopped), true) = (&execution.product, was_cut_off) {
        let message = format!(
            "wave {} is still running after its workgroup's waves made {group_steps} jumps and memory accesses together; if the loop ends, raise --budget above that",
            stopped.wave
        );
        let unknown = Diagnostic::new("budget", message).at(prepared.locate(stopped.position));
        let unknowns = vec![unknown.with_detail("wave", stopped.wave)];
        return Ok(Timing {
            report: Report { unknowns, ..Report::default() },
            ..Timing::default()
        });
    }
    let (report, totals) = (diagnostics::report(prepared, &execution)?, execution.product.totals());
    if execution.product.stopped_wave().is_some() {
        return Ok(Timing { report, ..Timing::default() });
    }
    if quota.is_exceeded() {
        drop((execution, gpu));
        return launch_within(prepared, options, usize::MAX, group_steps);
    }
    let (cycles, compute_units) = gpu.drain();
    let (occupancy, texts) = (
        needs.occupancy(&machine),
        (0..ops.len()).filter(|_| options.timeline).map(|it| prepared.locate(it).text().to_owned()),
    );
    let mut timing = Timing {
        cycles,
        waves: totals.waves,
        instructions: totals.instructions,
        compute_units,
        occupancy: (occupancy.groups * needs.waves) as f64 / machine[Param::Simds] as f64,
        occupancy_limit: occupancy.limit,
        report,
        timeline: gpu.timeline,
        texts: texts.collect(),
        ..Timing::default()
    };
    sums::fill(&mut timing, &gpu.totals, prepared, &machine, &ops);
    Ok(timing)
}

impl Timing {
    /// Writes the timeline in Chrome's trace format, which Perfetto opens. A cycle shows as a microsecond.
    pub fn save_timeline(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let mut events = Vec::new();
        for (wave, issues) in &self.timeline {
            let simd = issues.first().map_or(0, |it| it.simd);
            let named = |kind, name: String| serde_json::json!({ "ph": "M", "name": kind, "pid": simd + 1, "tid": wave + 1, "args": { "name": name } });
            events.extend([
                named("process_name", format!("SIMD {simd}")),
                named("thread_name", format!("wave {wave}")),
            ]);
            let slice = |name: &str, category, start: u64, length: u64| serde_json::json!({ "ph": "X", "name": name, "cat": category, "pid": simd + 1, "tid": wave + 1, "ts": start, "dur": length });
            for &Issue { instr, cycle, stall: (stall, cause), .. } in
                issues.iter().filter(|it| it.busy > 0)
            {
                events.extend((stall > 0).then(|| {
                    slice(&format!("stall: {}", <&str>::from(cause)), "stall", cycle - stall, stall)
                }));
                events.push(slice(&self.texts[instr], "issue", cycle, 1));
            }
        }
        files::write_atomically(path.as_ref(), |out| {
            Ok(serde_json::to_writer(out, &serde_json::json!({ "traceEvents": events }))?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two workgroups of two waves, each with 9,005 instructions in 6,003 straight runs.
    fn timed(budget: u64, entries: usize, group_steps: u64) -> Timing {
        let code = "s_mov_b32 s0, 3000\nagain:\ns_barrier\ns_sub_u32 s0, s0, 1\ns_cbranch_scc0 again\ns_endpgm";
        let launch = "Dispatch(groups: (2, 1, 1), group_size: (64, 1, 1))";
        let text = format!(
            "(shader: (code: {code:?}, stage: Compute), budget: {budget}, launch: {launch})"
        );
        let scenario = Scenario::parse(&text, &Default::default()).unwrap();
        let prepared = Prepared::new(&scenario).unwrap();
        launch_within(&prepared, &Default::default(), entries, group_steps).unwrap()
    }

    #[test]
    fn a_launch_that_outgrows_the_quota_gets_the_same_timing_or_verdict() {
        for (budget, instructions) in [(20_000, 4 * 9005), (8000, 0)] {
            let [cut, whole] = [1, usize::MAX].map(|entries| timed(budget, entries, 13_000));
            assert_eq!(cut.instructions, instructions);
            assert_eq!(serde_json::json!(cut), serde_json::json!(whole));
        }
    }

    #[test]
    fn a_workgroup_with_too_long_paths_is_inconclusive() {
        for entries in [1, usize::MAX] {
            let report = timed(20_000, entries, 10_000).report;
            assert_eq!(report.verdict(), crate::Verdict::Inconclusive);
            assert!(report.unknowns[0].message().contains("10000 jumps"), "{report}");
        }
    }
}
