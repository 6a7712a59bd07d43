//! Drives the cycle model from a task: the paths of waves that were recorded on hardware.

use std::path::Path;

use quadwave_report::{Error, Location};
use quadwave_timing::{RecordedWave, Replay};
use serde::Deserialize;

use crate::workload::wave_size;

/// The latest cycle that a task may name. Real ones are far below it, and sums must not overflow.
const LATEST: u64 = 1 << 48;
/// The most waves in one run.
const WAVES: usize = 4096;

#[derive(Deserialize)]
struct Task {
    target: Option<String>,
    wave_size: Option<u32>,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    waves: Vec<Wave>,
}

#[derive(Deserialize)]
struct Wave {
    #[serde(default)]
    slot: u64,
    start: Option<u64>,
    issue: Vec<(u32, Option<u64>)>,
}

/// Predicts the cycle of each instruction, for each wave of each run of a task.
///
/// A task gives the byte offsets that each wave of one SIMD ran, and the cycles that memory decided.
pub fn replay(
    shader: &Path,
    task_file: &Path,
    mut options: quadwave_loader::Options,
    machine: Option<&Path>,
) -> Result<Vec<Vec<Vec<u64>>>, Error> {
    let text = quadwave_loader::read_text(task_file)?;
    let task: Task = serde_json::from_str(&text).map_err(|error| {
        Error::at(
            Location::in_line(task_file.into(), error.line() as u32, String::new(), 0..0),
            format!("this is no task: {error}"),
        )
    })?;
    if let Some(chip) = task.target.as_ref().filter(|_| options.chip.is_none()) {
        options.chip = Some(
            quadwave_isa::Chip::named(chip).map_err(|error| Error::in_file(task_file, error))?,
        );
    }
    if let Some(lanes) = task.wave_size.filter(|_| options.wave_size.is_none()) {
        options.wave_size = Some(wave_size(lanes).map_err(Error::usage)?);
    }
    let loaded = quadwave_loader::load_file(shader, &options)?;
    let mut code = Vec::new();
    for range in loaded.image.code() {
        let mut offset = range.start;
        while offset < range.end {
            let decoded = quadwave_isa::decode(
                &loaded.image.bytes()[offset as usize..range.end as usize],
                loaded.target,
            )
            .ok();
            let size = decoded.as_ref().map_or(4, |instruction| instruction.size.into());
            code.extend(decoded.map(|instruction| (offset, instruction)));
            offset += size;
        }
    }
    let machine = super::model::machine(machine, loaded.target.chip(), task.target.as_deref())?;
    let kernel = Replay::new(&machine, loaded.target, &code);
    let predict = |run: Run| {
        let mut given = run
            .waves
            .iter()
            .flat_map(|wave| wave.issue.iter().filter_map(|(_, cycle)| *cycle).chain(wave.start));
        if given.any(|cycle| cycle > LATEST) || run.waves.len() > WAVES {
            return Err(Error::in_file(
                task_file,
                format!("a run is past the limit of {WAVES} waves or of cycle {LATEST}"),
            ));
        }
        let waves = Vec::from_iter(
            run.waves
                .into_iter()
                .map(|wave| RecordedWave { age: (wave.start, wave.slot), issue: wave.issue }),
        );
        kernel.predict(&waves).map_err(|offset| {
            Error::in_file(
                task_file,
                format!("{} has no instruction at byte {offset}", shader.display()),
            )
        })
    };
    task.runs.into_iter().map(predict).collect()
}
