//! Runs a launch, and gives each wave's path to the cycle model.

use quadwave_pipeline::{Geometry, Job, Selection, Stage, Totals, Watch};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report, words};
use quadwave_timing::{
    Gpu, GroupResources, LaunchSetup, Machine, Param, Share, Subsystem, WavePath,
};

use super::model::CycleModel;
use super::path::{PathBuilder, vgpr_rows};
use super::recorder::{GroupPaths, Limits, PathRecorder, Quota};
use super::sample::{Estimate, SAMPLE_WORK, Sample};
use super::sums::{self, Simulated};
use super::survey::Survey;
use super::timeline::Timeline;
use super::timing::{Sampling, Timing};
use crate::diagnostics;
use crate::execution::{Execution, JobOutput};
use crate::workload::Workload;

/// The most instructions in a timeline.
const TIMELINE: usize = 200_000;

/// How many path entries, of at most 24 bytes each, may be held before the launch is known to end.
const PATH_ENTRIES: usize = 1 << 23;

/// The most straight runs and memory instructions in all waves of one workgroup, unless the budget
/// is greater. The model holds a workgroup's paths all at once.
const GROUP_STEPS: u64 = 1 << 25;

/// How a launch is timed.
#[derive(Clone, Copy, Debug, Default)]
pub struct TimeOptions {
    /// Keeps the issues of the first waves.
    pub timeline: bool,
    /// Times every wave, even of a large launch.
    pub exact: bool,
}

/// The bounds on one attempt to time a launch.
#[derive(Clone, Copy)]
struct Effort {
    /// An endless loop would fill the host's memory with its path. So past this many entries, the
    /// launch runs on unrecorded, and is recorded again only if it ends.
    entries: usize,
    group_steps: u64,
    /// The size of a sample, if one may be taken.
    sample_work: Option<u64>,
}

/// Runs the workload, with the waves of the stage in focus under the cycle model.
pub fn time(workload: &Workload, options: TimeOptions) -> Result<Timing, Error> {
    let effort = Effort {
        entries: PATH_ENTRIES,
        group_steps: GROUP_STEPS.max(workload.settings.budget),
        sample_work: (!options.exact).then_some(SAMPLE_WORK),
    };
    time_within(workload, options.timeline, effort)
}

fn time_within(workload: &Workload, keeps_timeline: bool, effort: Effort) -> Result<Timing, Error> {
    let model = CycleModel::new(workload)?;
    let CycleModel { machine, code, ops } = &model;
    let stage = workload.stage_of(&workload.program).unwrap_or(Stage::Compute);
    let (survey, builder) = (
        Survey::of(workload, stage)?,
        PathBuilder::new((machine, code, ops), stage, workload.draw()),
    );
    let group = resources(workload, &model, stage, survey.group_waves);
    let occupancy = group.occupancy(machine);
    let mut sample =
        effort.sample_work.and_then(|work| Sample::plan(machine, &survey, occupancy, work));
    if let Some((sample, work)) = sample.as_mut().zip(effort.sample_work) {
        sample.measure_sharing((workload, &survey), &builder, occupancy, work)?;
    }
    let (run, selection) = match &sample {
        Some(sample) => sample.select(workload, &survey),
        None => (workload.clone(), Selection::All),
    };
    let share = sample.as_ref().map_or(Share::whole(machine), |sample| sample.share);
    let setup = LaunchSetup {
        group,
        share,
        has_cold_code: !matches!(workload.launch(), Job::Wave(_)),
        has_host_arguments: matches!(workload.launch(), Job::Dispatch(_))
            && !workload.is_from_driver(),
        timeline_room: if keeps_timeline { TIMELINE } else { 0 },
    };
    let (mut gpu, quota) = (Gpu::new(machine, ops, setup), Quota::new(effort.entries));
    let (mut was_cut_off, mut timed_waves) = (false, 0);
    let collect = |GroupPaths { waves, pixels, charged, is_cut_off }| {
        was_cut_off = is_cut_off;
        if !quota.is_exceeded() && !is_cut_off {
            timed_waves += waves.len() as u64;
            if let Some(sample) = &mut sample {
                sample.add(
                    waves.len() as u64,
                    waves.iter().map(WavePath::instructions).sum::<usize>() as u64,
                );
            }
            gpu.launch(waves, pixels);
            quota.give_back(charged);
        }
    };
    let limits = Limits { group_steps: effort.group_steps, wave_instructions: u64::MAX };
    let watch = Watch::new(selection, || PathRecorder::new(&builder, &quota, limits), collect);
    let mut execution = run.execute(Some(watch))?;
    if execution.output.stopped_wave().is_some() {
        drop(gpu);
        if sample.is_some() && !was_cut_off {
            // The first wave to stop may lie outside the sample, or none may if all of them run.
            execution = workload.execute(None)?;
            if execution.output.stopped_wave().is_none() {
                return time_within(
                    workload,
                    keeps_timeline,
                    Effort { sample_work: None, ..effort },
                );
            }
        }
        return stopped(workload, &execution, was_cut_off.then_some(effort.group_steps));
    }
    if quota.is_exceeded() {
        drop((execution, gpu));
        return time_within(workload, keeps_timeline, Effort { entries: usize::MAX, ..effort });
    }

    let (mut result, totals) = (gpu.finish(), execution.output.totals());
    let whole = Estimate { cycles: result.cycles, scale: 1.0, error: 0.0 };
    let Estimate { cycles, scale, error } =
        sample.as_ref().map_or(whole, |sample| sample.estimate(&survey, &result));
    let texts = (0..ops.len()).filter(|_| keeps_timeline);
    let texts = texts.map(|index| workload.locate_in_code(code, index).text().to_owned());
    let set_up = primitive_cycles(workload, machine, totals);
    let mut timing = Timing {
        cycles: cycles.max(set_up),
        waves: if sample.is_some() { survey.waves } else { timed_waves },
        compute_units: (result.compute_units * share.of / share.processors)
            .min(machine[Param::ComputeUnits]),
        occupancy: occupancy.waves,
        occupancy_limit: occupancy.limit,
        sampling: sample.map(|_| Sampling { waves: timed_waves, error }),
        report: diagnostics::report(workload, &execution)?,
        timeline: Timeline { waves: std::mem::take(&mut result.timeline), texts: texts.collect() },
        ..Timing::default()
    };
    if set_up > 0 {
        timing.throughputs.insert("primitive set-up", set_up as f64 / timing.cycles as f64);
    }
    if let Some(others @ 1..) = totals.waves.checked_sub(timing.waves) {
        let others = words::count(others, "wave");
        let message = format!("only the {stage} shader is timed, without {others} of other stages");
        timing.report.caveats.push(Diagnostic::new(DiagnosticKind::Unsupported, message));
    }
    sums::fill(
        &mut timing,
        &Simulated { result, share, waves: timed_waves, scale },
        workload,
        &model,
    );
    Ok(timing)
}

/// What each group of the stage takes up.
fn resources(workload: &Workload, model: &CycleModel, stage: Stage, waves: u64) -> GroupResources {
    let programs = workload.reached().into_iter().filter(|reached| reached.stage == stage);
    // Only a workgroup that spans two L0 caches needs to empty one after a barrier.
    let needs_wgp_mode = || {
        let after_barriers = model.ops.split(|op| op.parts() == [Subsystem::Barrier]);
        after_barriers.skip(1).any(|ops| ops.iter().take(2).any(|op| op.invalidates_l0()))
    };
    GroupResources {
        waves,
        vgpr_rows: programs.map(|reached| vgpr_rows(&reached.program)).max().unwrap_or(0),
        lds_bytes: workload.shader_use.declared_lds_size.into(),
        is_wgp_mode: workload.shader_use.declared_wgp_mode.unwrap_or_else(needs_wgp_mode),
    }
}

/// The cycles in which a draw's primitives are set up, those that are culled included.
fn primitive_cycles(workload: &Workload, machine: &Machine, totals: Totals) -> u64 {
    let primitives = workload.draw().map_or(0, |draw| match &draw.geometry {
        Geometry::Triangles(vertices) => vertices.len() as u64 / 3,
        Geometry::Shaded(..) => {
            totals.geometry.clipper_invocations.max(totals.geometry.input_primitives)
        }
    });
    (primitives * machine[Param::PrimitiveInterval]).div_ceil(machine[Param::ShaderEngines])
}

/// The timing of a launch that did not end. `cut_off` is the limit on a workgroup's steps, if that
/// was the reason.
fn stopped(
    workload: &Workload,
    execution: &Execution,
    cut_off: Option<u64>,
) -> Result<Timing, Error> {
    let report = match (&execution.output, cut_off) {
        (JobOutput::Stopped(stopped), Some(steps)) => {
            let message = format!(
                "wave {} is still running after its workgroup's waves made {steps} jumps and memory accesses together; if the loop ends, raise --budget above that",
                stopped.wave
            );
            let (program, position) = workload.stopped_at(stopped);
            let unknown = Diagnostic::new(DiagnosticKind::Budget, message)
                .at(workload.locate_in(&program, position));
            Report { unknowns: vec![unknown.in_wave(stopped.wave)], ..Report::default() }
        }
        _ => diagnostics::report(workload, execution)?,
    };
    Ok(Timing { report, ..Timing::default() })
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
                card: None,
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
        time_within(&workload, false, Effort { entries, group_steps, sample_work: None }).unwrap()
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
