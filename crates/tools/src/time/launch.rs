//! Runs a launch, and gives each wave's path to the cycle model.

use quadwave_pipeline::{Selection, Stage, Watch};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report, words};
use quadwave_timing::{Gpu, GroupResources, Param};

use super::model::CycleModel;
use super::path::{PathBuilder, vgpr_rows};
use super::recorder::{GroupPaths, PathRecorder, Quota};
use super::sums;
use super::timeline::Timeline;
use super::timing::Timing;
use crate::diagnostics;
use crate::execution::JobOutput;
use crate::workload::Workload;

/// The most instructions in a timeline.
const TIMELINE: usize = 200_000;

/// How many path entries, of at most 24 bytes each, may be held before the launch is known to end.
const PATH_ENTRIES: usize = 1 << 23;

/// The most straight runs and memory instructions in all waves of one workgroup, unless the budget
/// is greater. The model holds a workgroup's paths all at once.
const GROUP_STEPS: u64 = 1 << 25;

/// Runs the workload, with the waves of the stage in focus under the cycle model.
pub fn time(workload: &Workload, keeps_timeline: bool) -> Result<Timing, Error> {
    time_within(workload, keeps_timeline, PATH_ENTRIES, GROUP_STEPS.max(workload.settings.budget))
}

/// An endless loop would fill the host's memory with its path. So past `entries`, the launch runs
/// on unrecorded, and is recorded again only if it ends.
fn time_within(
    workload: &Workload,
    keeps_timeline: bool,
    entries: usize,
    group_steps: u64,
) -> Result<Timing, Error> {
    let (CycleModel { machine, code, ops }, quota) =
        (CycleModel::new(workload)?, Quota::new(entries));
    let stage = workload.stage_of(&workload.program).unwrap_or(Stage::Compute);
    let builder = PathBuilder::new(&code, &ops, &machine);
    let mut gpu = Gpu::new(&machine, &ops, if keeps_timeline { TIMELINE } else { 0 });
    let mut needs = GroupResources {
        waves: 1,
        vgpr_rows: (workload.reached().iter().filter(|reached| reached.stage == stage))
            .map(|reached| vgpr_rows(&reached.program))
            .max()
            .unwrap_or(0),
        lds_bytes: workload.shader_use.declared_lds_size.into(),
    };
    let (mut was_cut_off, mut timed_waves, mut instructions) = (false, 0, 0);
    let collect = |GroupPaths { waves, charged, is_cut_off }| {
        was_cut_off = is_cut_off;
        if !quota.is_exceeded() && !is_cut_off {
            needs.waves = waves.len() as u64;
            timed_waves += needs.waves;
            let runs = waves.iter().flat_map(|path| &path.runs);
            instructions += runs.map(|run| u64::from(run.count)).sum::<u64>();
            gpu.launch(waves, needs.occupancy(&machine).groups);
            quota.give_back(charged);
        }
    };
    let execution = workload.execute(Some(Watch::new(
        Selection::All,
        || PathRecorder::new(&builder, stage, &quota, group_steps),
        collect,
    )))?;
    if let (JobOutput::Stopped(stopped), true) = (&execution.output, was_cut_off) {
        let message = format!(
            "wave {} is still running after its workgroup's waves made {group_steps} jumps and memory accesses together; if the loop ends, raise --budget above that",
            stopped.wave
        );
        let (program, position) = workload.stopped_at(stopped);
        let unknown = Diagnostic::new(DiagnosticKind::Budget, message)
            .at(workload.locate_in(&program, position));
        let unknowns = vec![unknown.in_wave(stopped.wave)];
        return Ok(Timing {
            report: Report { unknowns, ..Report::default() },
            ..Timing::default()
        });
    }
    let (mut report, totals) =
        (diagnostics::report(workload, &execution)?, execution.output.totals());
    if execution.output.stopped_wave().is_some() {
        return Ok(Timing { report, ..Timing::default() });
    }
    if quota.is_exceeded() {
        drop((execution, gpu));
        return time_within(workload, keeps_timeline, usize::MAX, group_steps);
    }
    let (cycles, compute_units) = gpu.drain();
    if timed_waves < totals.waves {
        let others = words::count(totals.waves - timed_waves, "wave");
        let message = format!("only the {stage} shader is timed, without {others} of other stages");
        report.caveats.push(Diagnostic::new(DiagnosticKind::Unsupported, message));
    }
    let (occupancy, texts) = (
        needs.occupancy(&machine),
        (0..ops.len())
            .filter(|_| keeps_timeline)
            .map(|index| workload.locate_in_code(&code, index).text().to_owned()),
    );
    let mut timing = Timing {
        cycles,
        waves: timed_waves,
        instructions,
        compute_units,
        occupancy: (occupancy.groups * needs.waves) as f64 / machine[Param::Simds] as f64,
        occupancy_limit: occupancy.limit,
        report,
        timeline: Timeline { waves: gpu.timeline, texts: texts.collect() },
        ..Timing::default()
    };
    sums::fill(&mut timing, &gpu.totals, workload, &code, &machine, &ops);
    Ok(timing)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use quadwave_memory::Snapshot;
    use quadwave_pipeline::{ComputeInputs, Dispatch, Job, Shader};
    use quadwave_report::{Location, Verdict};

    use super::*;
    use crate::{LoadedProgram, Names, RunSettings};

    /// Two workgroups of two waves, each with 9,005 instructions in 6,003 straight runs.
    fn timed(budget: u64, entries: usize, group_steps: u64) -> Timing {
        let code = "s_mov_b32 s0, 3000\nagain:\ns_barrier\ns_sub_u32 s0, s0, 1\ns_cbranch_scc0 again\ns_endpgm";
        let file =
            quadwave_loader::load_text(code, "loop.s".as_ref(), 1, &Default::default()).unwrap();
        let loaded = LoadedProgram::new(&file, 1 << 20, Default::default()).unwrap();
        let mut memory = Snapshot::default();
        memory.add(LoadedProgram::region(&file, 1 << 20)).unwrap();
        let inputs = ComputeInputs { item_id_dimensions: 1, ..Default::default() };
        let dispatch =
            Dispatch::new(Shader::new(loaded.code, file.target), inputs, [2, 1, 1], [64, 1, 1]);
        let workload = Workload {
            jobs: vec![Job::Dispatch(dispatch)],
            memory,
            program: loaded.program,
            programs: loaded.cache,
            shader_use: Default::default(),
            settings: RunSettings {
                budget,
                garbage_seed: 0,
                clock: 0,
                machine: None,
                progress: None,
            },
            names: Names {
                shader: file.into(),
                buffers: Vec::new(),
                invocation: Default::default(),
                launch: None,
                assumptions: Default::default(),
                locate_launch: Arc::new(|| Location::whole_file("loop.s")),
            },
            driver: None,
        };
        time_within(&workload, false, entries, group_steps).unwrap()
    }

    #[test]
    fn a_launch_that_outgrows_the_quota_gets_the_same_timing_or_verdict() {
        for (budget, instructions) in [(20_000, 4 * 9005), (8000, 0)] {
            let [cut, whole] = [1, usize::MAX].map(|entries| timed(budget, entries, 13_000));
            assert_eq!(cut.instructions, instructions);
            assert_eq!(format!("{cut:?}"), format!("{whole:?}"));
        }
    }

    #[test]
    fn a_workgroup_with_too_long_paths_is_inconclusive() {
        for entries in [1, usize::MAX] {
            let report = timed(20_000, entries, 10_000).report;
            assert_eq!(report.verdict(), Verdict::Inconclusive);
            assert!(report.unknowns[0].message().contains("10000 jumps"), "{report}");
        }
    }
}
