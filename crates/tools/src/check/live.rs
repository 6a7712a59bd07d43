//! Checks a driver's launches as they run on a program's own memory.

use quadwave_memory::AddressSpace;
use quadwave_pipeline::{Error as JobError, Job, Outcome, Runner};
use quadwave_report::Report;
use quadwave_sanitize::{AnalysisCache, LaunchInfo, LaunchSanitizer};

use super::findings::FindingPolicy;
use crate::listing::Listings;
use crate::sanitize::{Naming, SanitizerOutput};

/// The sanitizer for one launch after another. Each runs once, and has its usual effects.
pub struct LiveChecker {
    policy: FindingPolicy,
    cache: AnalysisCache,
}

/// What messages call a live launch.
pub struct LiveNames<'a> {
    /// The launch's number.
    pub launch: u64,
    /// The notes that tell how to trace the launch with these flags of `quadwave trace`.
    pub commands: &'a dyn Fn(&str) -> Vec<String>,
}

impl LiveChecker {
    /// A checker that has seen no program.
    pub fn new(policy: FindingPolicy) -> Self {
        Self { policy, cache: AnalysisCache::default() }
    }

    /// Runs a job, and adds to `report` what the sanitizer finds, even if the job does not finish.
    pub fn run(
        &self,
        runner: &Runner,
        job: Job,
        memory: &AddressSpace,
        names: LiveNames,
        report: &mut Report,
    ) -> Result<Outcome, JobError> {
        let mut sanitizer = LaunchSanitizer::new(LaunchInfo::of(&job), &self.cache);
        let result = runner.run(&[job], memory, Some(sanitizer.watch()));
        let mut found = sanitizer.finish(match &result {
            Err(JobError::Stopped(stopped)) => Some(stopped.wave),
            _ => None,
        });
        // Wording a finding takes a listing of its program.
        found.findings.retain(|(finding, _)| self.policy.severity(finding.kind()).is_some());
        let listings = Listings::new(format!("launch {}", names.launch));
        let naming = Naming {
            locate: &|place| listings.locate(place.stage, place.program, place.index),
            buffers: &[],
            commands: names.commands,
        };
        let output = SanitizerOutput::new(&naming, &found);
        self.policy.apply(output.findings, result.is_ok(), report);
        report.caveats.extend(output.caveats);
        result
    }
}
