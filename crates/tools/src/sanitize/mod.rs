//! Runs a launch under the sanitizer, and words what it found.

mod render;

use quadwave_report::{Diagnostic, Error};
use quadwave_sanitize::{AnalysisCache, LaunchFindings, LaunchInfo, LaunchSanitizer};

pub(crate) use self::render::Naming;
use crate::execution::Execution;
use crate::workload::Workload;

/// What the sanitizer has to say about a run.
#[derive(Default)]
pub struct SanitizerOutput {
    /// One for each cause, with no severity yet.
    pub findings: Vec<Diagnostic>,
    /// What the sanitizer could not look at.
    pub caveats: Vec<Diagnostic>,
    /// For each instruction of the workload's program, whether a wave ran it: a vector instruction with a lane on.
    pub ran: Vec<bool>,
}

impl SanitizerOutput {
    /// Words what a launch's sanitizer found.
    pub(crate) fn new(naming: &Naming, found: &LaunchFindings) -> Self {
        let findings = found.findings.iter();
        Self {
            findings: findings
                .map(|(finding, waves)| render::finding(naming, found, finding, *waves))
                .collect(),
            caveats: found.omissions.iter().copied().map(render::caveat).collect(),
            ran: Vec::new(),
        }
    }
}

/// Runs the workload under the sanitizer, and keeps this many repeats of findings in later waves.
pub(crate) fn find(
    workload: &Workload,
    repeats: usize,
) -> Result<(Execution, LaunchFindings), Error> {
    let (mut info, cache) = (LaunchInfo::of(workload.launch()), AnalysisCache::default());
    (info.is_guessed, info.is_callee) = (workload.is_guessed(), workload.shader_use.is_function);
    let mut sanitizer = LaunchSanitizer::new(info, &cache);
    sanitizer.keep_repeats(repeats);
    let execution = workload.execute(Some(sanitizer.watch()))?;
    let found = sanitizer.finish(execution.output.stopped_wave());
    Ok((execution, found))
}

/// Runs the workload under the sanitizer, and words what it found.
pub fn execute(workload: &Workload) -> Result<(Execution, SanitizerOutput), Error> {
    let (execution, found) = find(workload, 0)?;
    let naming = Naming {
        locate: &|place| workload.locate_in(place.program, place.index),
        buffers: &workload.names.buffers,
        commands: &|flags| vec![workload.names.invocation.trace_note(flags)],
    };
    let ran = found.ran(&workload.program);
    Ok((execution, SanitizerOutput { ran, ..SanitizerOutput::new(&naming, &found) }))
}
