//! Runs a launch under the sanitizer, and merges what its waves found.

mod render;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use quadwave_pipeline::{ColorTarget, Draw, ExportFormat, Selection, Watch};
use quadwave_report::{Diagnostic, Error};
use quadwave_sanitize::{
    Executed, Finding, FindingKey, GroupReport, LaunchInfo, MOST_FINDINGS, Omission,
    ProgramAnalysis, Races, Sanitizer,
};

use crate::execution::Execution;
use crate::workload::Workload;

/// What the sanitizer has to say about a run.
#[derive(Default)]
pub struct SanitizerOutput {
    /// One for each cause, with no severity yet.
    pub findings: Vec<Diagnostic>,
    /// What the sanitizer could not look at.
    pub caveats: Vec<Diagnostic>,
    /// For each instruction, whether a wave ran it: a vector instruction with a lane on.
    pub ran: Vec<bool>,
}

/// Runs the workload under the sanitizer.
pub fn execute(workload: &Workload) -> Result<(Execution, SanitizerOutput), Error> {
    let program = &workload.program;
    let (analysis, executed) =
        (ProgramAnalysis::new(program, launch_info(workload)), Executed::new(program));
    let (mut merged, mut races) = (Merged::default(), Races::default());
    let collect = |report: GroupReport| {
        races.add(&report);
        merged.add(report);
    };
    let watch = Watch::new(Selection::All, || Sanitizer::new(&analysis, &executed), collect);
    let execution = workload.execute(Some(watch))?;
    // Which waves ran beyond one that stopped depends on the threads.
    let last_wave = execution.output.stopped_wave().unwrap_or(u64::MAX - 1);
    merged.add(races.find());
    merged.add(quadwave_sanitize::hazards(&analysis, &executed.first_waves(last_wave)));
    let render = |(finding, waves): &(Finding, u64)| render::finding(workload, finding, *waves);
    let found = SanitizerOutput {
        findings: merged.findings.iter().map(render).collect(),
        caveats: merged.omissions.into_iter().map(render::caveat).collect(),
        ran: executed.ran(program, last_wave),
    };
    Ok((execution, found))
}

/// The reports of a whole launch.
#[derive(Default)]
struct Merged {
    /// The first finding of each cause, with the number of waves that have it.
    findings: Vec<(Finding, u64)>,
    /// Indices into `findings`.
    by_key: HashMap<FindingKey, usize>,
    count_by_kind: HashMap<&'static str, usize>,
    omissions: BTreeSet<Omission>,
}

impl Merged {
    fn add(&mut self, report: GroupReport) {
        self.omissions.extend(report.omissions);
        for finding in report.findings {
            let kind = finding.kind().name();
            match self.by_key.entry(finding.key()) {
                Entry::Occupied(known) => self.findings[*known.get()].1 += 1,
                Entry::Vacant(entry) => {
                    let count = self.count_by_kind.entry(kind).or_default();
                    if *count == MOST_FINDINGS {
                        self.omissions.insert(Omission::FindingLimit(kind));
                        continue;
                    }
                    *count += 1;
                    entry.insert(self.findings.len());
                    self.findings.push((finding, 1));
                }
            }
        }
    }
}

fn launch_info(workload: &Workload) -> LaunchInfo {
    let (is_pixel, is_guessed) = (workload.is_pixel(), workload.is_guessed());
    let is_callee = workload.shader_use.is_function;
    let mut launch_info =
        LaunchInfo { is_pixel, is_guessed, is_callee, is_dual_source: false, used_words: [0xf; 9] };
    if let Some(Draw { targets, pixel: Some(pixel), .. }) = workload.draw() {
        launch_info.is_dual_source = targets.colors[0]
            .and_then(|target| target.blend)
            .is_some_and(|blend| blend.is_dual_source());
        for (number, target) in targets.colors.iter().enumerate() {
            let unbound = if number == 1 && launch_info.is_dual_source { 0xf } else { 0 };
            launch_info.used_words[number] =
                target.map_or(unbound, |target| used_words(target, pixel.exports[number]));
        }
    }
    launch_info
}

/// A bit for each word of an export that reaches its target. A blend may read any channel.
fn used_words(target: ColorTarget, format: ExportFormat) -> u8 {
    let channels =
        target.write_mask.unwrap_or(0xf) & ((1 << target.view.surface.format.channels()) - 1);
    match format {
        _ if target.blend.is_some() => 0xf,
        ExportFormat::Float32 | ExportFormat::Float32R | ExportFormat::Float32Rg => channels,
        ExportFormat::Float32Ra => 0xf,
        _ => u8::from(channels & 3 != 0) | u8::from(channels & 12 != 0) << 1,
    }
}
