//! Checks every wave of one launch, and merges what they found.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use quadwave_pipeline::{Selection, Stage, Watch};
use quadwave_wave::Program;
use rustc_hash::FxHashMap;

use crate::cache::AnalysisCache;
use crate::finding::{Finding, FindingKey, MOST_FINDINGS, Problem};
use crate::kinds::FindingKind;
use crate::launch_info::LaunchInfo;
use crate::omission::Omission;
use crate::programs::{LaunchProgram, LaunchPrograms};
use crate::race::Races;
use crate::report::GroupReport;
use crate::sanitizer::Sanitizer;

/// The sanitizer for one run of a launch. It only watches, so the launch may be on live memory.
pub struct LaunchSanitizer<'a> {
    info: LaunchInfo,
    cache: &'a AnalysisCache,
    programs: LaunchPrograms,
    merged: Merged,
    races: Vec<(Stage, Races)>,
}

/// What the sanitizer found in a launch.
pub struct LaunchFindings {
    /// The first finding of each cause, with the number of waves that have it.
    pub findings: Vec<(Finding, u64)>,
    /// The same causes in later waves, each after its index in `findings`. Empty unless
    /// [asked for](LaunchSanitizer::keep_repeats).
    pub repeats: Vec<(usize, Finding)>,
    /// What could not be judged.
    pub omissions: BTreeSet<Omission>,
    programs: LaunchPrograms,
    last_wave: u64,
}

/// An instruction that a finding names.
#[derive(Clone, Copy)]
pub struct InstructionPlace<'a> {
    /// The stage that ran it.
    pub stage: Stage,
    /// Its program.
    pub program: &'a Arc<Program>,
    /// Its index there.
    pub index: usize,
}

impl<'a> LaunchSanitizer<'a> {
    /// A sanitizer that has seen no wave.
    pub fn new(info: LaunchInfo, cache: &'a AnalysisCache) -> Self {
        let (programs, merged, races) = Default::default();
        Self { info, cache, programs, merged, races }
    }

    /// Keeps this many findings that repeat an earlier wave's, without their quads.
    pub fn keep_repeats(&mut self, most: usize) {
        self.merged.most_repeats = most;
    }

    /// The watch to run the launch with.
    pub fn watch(&mut self) -> Watch<'_> {
        let (info, cache, programs) = (&self.info, self.cache, &self.programs);
        let (merged, races) = (&mut self.merged, &mut self.races);
        let collect = move |(stage, report): (Stage, GroupReport)| {
            if !info.has_output_ring(stage) {
                let known = races.iter().position(|(known, _)| *known == stage);
                let index = known.unwrap_or(races.len());
                races.extend(known.is_none().then(|| (stage, Races::default())));
                races[index].1.add(&report);
            }
            merged.add(report, programs);
        };
        Watch::new(Selection::All, move || Sanitizer::new(info, cache, programs), collect)
    }

    /// Runs the checks that need the whole launch. `stopped_wave` is the wave that could not
    /// finish, if there is one.
    pub fn finish(self, stopped_wave: Option<u64>) -> LaunchFindings {
        let Self { info, programs, mut merged, races, .. } = self;
        // Which waves ran beyond one that stopped depends on the threads.
        let last_wave = stopped_wave.unwrap_or(u64::MAX - 1);
        races.into_iter().for_each(|(_, races)| merged.add(races.find(&info), &programs));
        programs
            .iter()
            .for_each(|program| merged.add(hazards(program, &info, last_wave), &programs));
        let Merged { findings, repeats, omissions, .. } = merged;
        LaunchFindings { findings, repeats, omissions, programs, last_wave }
    }
}

/// The hazards among the instructions that the waves up to `last_wave` executed.
fn hazards(program: &LaunchProgram, info: &LaunchInfo, last_wave: u64) -> GroupReport {
    let first_waves = program.executed.first_waves(last_wave);
    let executed = first_waves.iter().map(Option::is_some).collect();
    let hazards = program.known.hazards(executed, info.is_callee);
    let mut report = GroupReport::default();
    for hazard in hazards.found {
        let problem = hazard.rule.problem(program.first + hazard.producer);
        let wave = first_waves[hazard.consumer].expect("a consumer was executed");
        report.add(Finding::without_lanes(problem, program.first + hazard.consumer, wave));
    }
    report.omissions.extend(hazards.gave_up.then_some(Omission::HazardLimit));
    report
}

impl LaunchFindings {
    /// The instruction with a number that a finding gives.
    pub fn place(&self, instruction: usize) -> InstructionPlace<'_> {
        let (entry, index) = self.programs.find(instruction);
        InstructionPlace { stage: entry.stage, program: entry.program(), index }
    }

    /// Identifies a finding among those of other launches of the same code.
    pub fn cause(&self, finding: &Finding) -> FindingKey {
        finding.cause(|instruction| {
            let (entry, index) = self.programs.find(instruction);
            (entry.known.code_hash(), index)
        })
    }

    /// For each instruction of a program, whether a wave ran it: a vector instruction with a lane on.
    pub fn ran(&self, program: &Arc<Program>) -> Vec<bool> {
        match self.programs.iter().find(|entry| Arc::ptr_eq(entry.program(), program)) {
            Some(entry) => entry.executed.ran(program, self.last_wave),
            None => vec![false; program.instructions().len()],
        }
    }
}

/// Whether a finding is a race of two stores in a stage that repeats stores by design. Each group
/// shades the vertices that it shares with others, each primitive that survives culling marks its
/// vertices, and every invocation of a hull shader may set its patch's outputs.
fn is_repeated_store(finding: &Finding, programs: &LaunchPrograms) -> bool {
    let Problem::Race { other, .. } = finding.problem else { return false };
    [finding.instruction, other].into_iter().all(|instruction| {
        let (entry, index) = programs.find(instruction);
        entry.stage.is_geometry_engine()
            && entry.program().instructions()[index].instruction.info().is_store()
    })
}

/// The reports of the groups so far.
#[derive(Default)]
struct Merged {
    findings: Vec<(Finding, u64)>,
    repeats: Vec<(usize, Finding)>,
    most_repeats: usize,
    /// Indices into `findings`.
    by_key: FxHashMap<FindingKey, usize>,
    count_by_kind: FxHashMap<FindingKind, usize>,
    omissions: BTreeSet<Omission>,
}

impl Merged {
    fn add(&mut self, mut report: GroupReport, programs: &LaunchPrograms) {
        self.omissions.extend(report.omissions);
        report.findings.retain(|finding| !is_repeated_store(finding, programs));
        for finding in report.findings {
            match self.by_key.entry(finding.key()) {
                Entry::Occupied(known) => {
                    self.findings[*known.get()].1 += 1;
                    if self.repeats.len() < self.most_repeats {
                        self.repeats.push((*known.get(), Finding { quads: Vec::new(), ..finding }));
                    }
                }
                Entry::Vacant(entry) => {
                    let count = self.count_by_kind.entry(finding.kind()).or_default();
                    if *count == MOST_FINDINGS {
                        self.omissions.insert(Omission::FindingLimit(finding.kind().name()));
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
