//! Runs a launch under the sanitizer, and merges what its waves found.

mod story;

use std::sync::atomic::AtomicU64;

use quadwave_pipeline::{ColorTarget, ExportFormat, Selection, Watch};
use quadwave_sanitize::{Finding, GroupReport, Plan, Races, Sanitizer, Setting};

use crate::prepare::{Execution, Prepared, Work};
use crate::{Diagnostic, Error};

/// What the sanitizer has to say about a run.
#[derive(Default)]
pub(crate) struct Found {
    pub findings: Vec<Diagnostic>,
    /// What it could not look at.
    pub caveats: Vec<Diagnostic>,
}

pub(crate) fn execute(prepared: &Prepared) -> Result<(Execution, Found), Error> {
    let plan = Plan::new(&prepared.program, setting(prepared));
    let first_waves: Vec<_> =
        prepared.program.instructions().iter().map(|_| AtomicU64::new(u64::MAX)).collect();
    let (mut merged, mut races) = (Vec::new(), Races::default());
    let collect = |report: GroupReport| {
        races.add(&report);
        report.findings.into_iter().for_each(|finding| merge(&mut merged, finding));
    };
    let execution = prepared.execute(Some(Watch::new(
        Selection::All,
        || Sanitizer::new(&plan, &first_waves),
        collect,
    )))?;
    let incomplete =
        "the launch makes too many accesses to memory, so only the first were searched for races";
    let caveats =
        Vec::from_iter((!races.is_complete()).then(|| Diagnostic::new("race-limit", incomplete)));
    // Which waves ran beyond one that stopped depends on the threads.
    let last = execution.product.stopped_wave().unwrap_or(u64::MAX - 1);
    let first_waves: Vec<_> = first_waves
        .into_iter()
        .map(|it| Some(it.into_inner()).filter(|&wave| wave <= last))
        .collect();
    races
        .find()
        .into_iter()
        .chain(quadwave_sanitize::hazards(&plan, &first_waves))
        .for_each(|it| merge(&mut merged, it));
    let findings =
        merged.iter().map(|(finding, waves)| story::tell(prepared, finding, *waves)).collect();
    Ok((execution, Found { findings, caveats }))
}

/// Keeps the first finding of each cause, with the number of waves that have it.
fn merge(merged: &mut Vec<(Finding, u64)>, finding: Finding) {
    match merged.iter_mut().find(|known| known.0.key() == finding.key()) {
        Some(known) => known.1 += 1,
        None => merged.push((finding, 1)),
    }
}

fn setting(prepared: &Prepared) -> Setting {
    let (is_pixel, is_guessed) = (prepared.is_pixel(), prepared.scenario.is_bare());
    let mut setting = Setting { is_pixel, is_guessed, is_dual_source: false, used_words: [0xf; 9] };
    if let Work::Draw(draw) = &prepared.work {
        setting.is_dual_source =
            draw.targets[0].and_then(|it| it.blend).is_some_and(|it| it.is_dual_source());
        for (number, target) in draw.targets.iter().enumerate() {
            let unbound = if number == 1 && setting.is_dual_source { 0xf } else { 0 };
            setting.used_words[number] =
                target.map_or(unbound, |it| used_words(it, draw.exports[number]));
        }
    }
    setting
}

/// A blend may read any channel. Without one, only those that are stored matter.
fn used_words(target: ColorTarget, format: ExportFormat) -> u8 {
    let channels = target.write_mask.unwrap_or(0xf) & ((1 << target.format.channels()) - 1);
    match format {
        _ if target.blend.is_some() => 0xf,
        ExportFormat::Float32 | ExportFormat::Float32R | ExportFormat::Float32Rg => channels,
        ExportFormat::Float32Ra => 0xf,
        _ => u8::from(channels & 3 != 0) | u8::from(channels & 12 != 0) << 1,
    }
}
