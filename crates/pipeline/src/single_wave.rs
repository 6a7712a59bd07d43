//! Running one wave with given registers.

use quadwave_isa::slot;

use crate::error::{Error, require};
use crate::group::{Group, Progress};
use crate::job::compute::SingleWave;
use crate::job::shader::Stage;
use crate::launch::{Launch, Run, first_lanes};
use crate::pixel::attributes::differences;

/// Runs the wave on this thread.
pub(crate) fn run<'a>(job: &'a SingleWave, run: &mut Run<'a, '_>) -> Result<(), Error> {
    let stage = if job.compute { Stage::Compute } else { Stage::Pixel };
    let launch = Launch::new(run, stage, &job.shader)?;
    let mut group = Group::new(&launch);
    start(job, &mut group)?;
    group.first_wave = run.outcome.totals.waves;
    if let Some(watch) = &run.watch {
        group.watch(&watch.watchers, group.first_wave);
    }
    let progress = group.run(true);
    if let Some((report, watch)) = group.report().zip(run.watch.as_mut()) {
        (watch.collect)(report);
    }
    if let Progress::Stopped(stopped) = progress {
        return Err(Error::Stopped(stopped));
    }
    run.outcome.totals.waves += 1;
    group.add_to(&mut run.outcome.totals);
    run.outcome.wave = group.members.pop().map(|member| Box::new(member.wave));
    run.outcome.lds = Some(group.lds);
    Ok(())
}

fn start(job: &SingleWave, group: &mut Group) -> Result<(), Error> {
    let target = job.shader.target;
    let lanes = target.wave_size.lanes();
    let exec = job.exec.unwrap_or(first_lanes(lanes));
    require!(exec <= first_lanes(lanes), "exec {exec:#x} does not fit a wave of {lanes} lanes");

    group.begin(None, &[]);
    let member = &mut group.members[0];
    if job.compute {
        member.launch_lanes(exec);
    } else {
        member.launch_pixels(exec);
    }
    if job.vertex {
        member.wave.set_vertex_stage();
    }
    member.preset_shader_sgprs(&job.shader, 0);
    member.wave.set_parameters([job.attributes.iter().copied().map(differences)].into_iter());
    for (vgpr, words) in &job.vgprs {
        let count = words.len();
        require!(count <= lanes, "v{vgpr} is given {count} words, but has {lanes} lanes");
        member.preset_vgpr(*vgpr, first_lanes(count))[..count].copy_from_slice(words);
    }
    for (offset, words) in &job.scratch {
        member.wave.scratch_mut(*offset)[..words.len()].copy_from_slice(words);
    }
    if job.compute && target.chip().has_architected_sgprs {
        let [x, y, z] = job.group_id;
        for (ttmp, word) in [(7, z << 16 | y & 0xffff), (8, 0), (9, x)] {
            member.preset_sgpr(slot::TTMP + ttmp, word);
        }
    }
    group.preset_lds(&job.lds);
    Ok(())
}
