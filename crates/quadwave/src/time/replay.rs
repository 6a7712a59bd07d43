//! Drives the cycle model from a scorer's task.

use std::path::Path;

use quadwave_timing::RecordedWave;
use serde::Deserialize;

use crate::error::from_loader;
use crate::{Error, Location, Options};

/// A recording's cycles are far below this, and sums of them must not overflow.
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
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let [shader, task] = ["a.s", "task.json"].map(|name| folder.path().join(name));
/// std::fs::write(&shader, "s_mov_b32 s0, 1\ns_mov_b32 s1, 2\ns_endpgm")?;
/// std::fs::write(&task, r#"{"runs": [{"waves": [{"issue": [[0, 100], [4, null]]}]}]}"#)?;
/// assert_eq!(quadwave::replay(shader, task, &Default::default())?, [[[100, 101]]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn replay(
    shader: impl AsRef<Path>,
    task: impl AsRef<Path>,
    options: &Options,
) -> Result<Vec<Vec<Vec<u64>>>, Error> {
    let (shader, path) = (shader.as_ref(), task.as_ref());
    let text = quadwave_loader::read_text(path).map_err(from_loader)?;
    let task: Task = serde_json::from_str(&text).map_err(|error| {
        Error::at(
            Location::in_line(path.into(), error.line() as u32, String::new(), 0..0),
            format!("this is no task: {error}"),
        )
    })?;
    let stated = task
        .target
        .map(|chip| chip.parse())
        .transpose()
        .map_err(|error: Error| Error::in_file(path, error.cause()));
    let options = Options {
        target: options.target.map_or(stated, |it| Ok(Some(it)))?,
        wave_size: options.wave_size.or(task.wave_size),
        ..options.clone()
    };
    let loaded = quadwave_loader::load_file(shader, &options.for_loader()?).map_err(from_loader)?;
    let mut code = Vec::new();
    for range in loaded.image.code() {
        let mut offset = range.start;
        while offset < range.end {
            let decoded = quadwave_isa::decode(
                &loaded.image.bytes()[offset as usize..range.end as usize],
                loaded.target,
            )
            .ok();
            let size = decoded.as_ref().map_or(4, |it| it.size.into());
            code.extend(decoded.map(|it| (offset, it)));
            offset += size;
        }
    }
    let machine = super::model::machine(&options, loaded.target.generation)?;
    let predict = |run: Run| {
        let mut given = run
            .waves
            .iter()
            .flat_map(|wave| wave.issue.iter().filter_map(|it| it.1).chain(wave.start));
        if given.any(|cycle| cycle > LATEST) || run.waves.len() > WAVES {
            return Err(Error::in_file(
                path,
                format!("a run is past the limit of {WAVES} waves or of cycle {LATEST}"),
            ));
        }
        let waves = Vec::from_iter(
            run.waves
                .into_iter()
                .map(|it| RecordedWave { age: (it.start, it.slot), issue: it.issue }),
        );
        quadwave_timing::replay(&machine, loaded.target, &code, &waves).map_err(|offset| {
            Error::in_file(
                path,
                format!("{} has no instruction at byte {offset}", shader.display()),
            )
        })
    };
    task.runs.into_iter().map(predict).collect()
}
