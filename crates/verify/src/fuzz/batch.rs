//! Verifies one batch of generated shaders, and reduces and saves its failures.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use quadwave_generate::{Dialect, ProgramId, ShaderIr};
use quadwave_ir::Module;
use quadwave_report::{Error, Verdict};

use super::campaign::Campaign;
use super::cause::Cause;
use super::finding;
use super::record::BatchRecord;
use super::trigger::Trigger;
use crate::reduce::Reducer;
use crate::request::{Request, SearchBudget};
use crate::subject::Subject;
use crate::symptom::Symptom;
use crate::verification::Verified;

/// Inputs for each shader: `[0]` if `llc` compiles it, and `[1]` under a policy, where a shader is
/// cheaper to make. A new shader finds more bugs than a new input does.
const INPUTS: [u64; 2] = [8, 3];
/// How many programs are drawn for one index, in search of one that can show no known fault.
const ATTEMPTS: u64 = 64;

pub(super) fn run(campaign: &Campaign, indices: Range<u64>) -> Result<BatchRecord, Error> {
    campaign.triage.count(indices.end - indices.start);
    let mut record = BatchRecord { shaders: indices.clone(), ..BatchRecord::default() };
    let (mut failed, mut reasons, mut features) =
        (BTreeSet::new(), BTreeMap::new(), BTreeSet::new());
    let inputs = INPUTS[usize::from(campaign.compiler.is_none())];
    let budget = SearchBudget { inputs, explains: false, ..SearchBudget::FULL };
    for (subject, dialect, options) in campaign.subjects(indices.start)? {
        let programs = Vec::from_iter(
            indices.clone().map(|index| generate(campaign, index, &subject, dialect)),
        );
        let text = &ShaderIr::module(programs.iter().flatten());
        let request =
            Request { file: "shader.ll".as_ref(), text, options: &options, wanted: None, budget };
        let mut verdicts = worst_by_program(request.judge(&subject)?);
        for (index, program) in indices.clone().zip(&programs) {
            let Some((program, verified)) = program.as_ref().zip(verdicts.remove(&name(index)))
            else {
                reasons.insert(index, if program.is_some() { "unread" } else { "known" });
                continue;
            };
            features.extend(program.features.iter().map(|&name| (index, name)));
            match verified.report.verdict() {
                Verdict::Pass => continue,
                Verdict::Fail => drop(failed.insert(index)),
                Verdict::Inconclusive => {
                    reasons.insert(index, verified.report.unknowns[0].kind().name());
                }
            }
            if let Some(symptom) = Symptom::of(&verified).filter(|_| !campaign.cancel.is_due()) {
                let text = &ShaderIr::module([program]);
                let signature = Cause::signature_of(symptom, text, &subject, &campaign.triage);
                if campaign.triage.admits(&signature) {
                    let name =
                        file(campaign, Request { text, ..request }, &subject, verified, index)?;
                    campaign.triage.note(signature, &name);
                    record.findings.push((index, name));
                } else {
                    record.unreduced.push(index);
                }
            }
        }
    }
    record.fail = failed.len() as u64;
    reasons
        .into_iter()
        .filter(|(index, _)| !failed.contains(index))
        .for_each(|(_, reason)| *record.reasons.entry(reason.to_owned()).or_default() += 1);
    features
        .into_iter()
        .for_each(|(_, feature)| *record.features.entry(feature.to_owned()).or_default() += 1);
    Ok(record)
}

fn name(index: u64) -> String {
    format!("shader{index}")
}

/// The first program for `index` that can show no known fault.
fn generate(
    campaign: &Campaign,
    index: u64,
    subject: &Subject,
    dialect: Dialect,
) -> Option<ShaderIr> {
    let is_new = |program: &ShaderIr| {
        campaign.known.is_empty() || {
            let own = Trigger::of(&program.definition, subject.flags());
            !campaign.known.iter().any(|fault| fault.is_in(&own))
        }
    };
    let ids = (0..ATTEMPTS).map(|attempt| ProgramId { seed: campaign.fuzz.seed, index, attempt });
    ids.map(|id| id.print(campaign.kind(index), &name(index), dialect)).find(is_new)
}

/// The worst result among each program's functions. A callee comes before its caller and wins a
/// tie, since it is the smaller.
fn worst_by_program(judged: Vec<Verified>) -> BTreeMap<String, Verified> {
    let severity = |verified: &Verified| match verified.report.verdict() {
        Verdict::Pass => 0,
        Verdict::Inconclusive => 1,
        Verdict::Fail => 2,
    };
    let mut worst = BTreeMap::<String, Verified>::new();
    for verified in judged {
        let program = verified.function.split('.').next().unwrap_or_default().to_owned();
        if worst.get(&program).is_none_or(|earlier| severity(earlier) < severity(&verified)) {
            worst.insert(program, verified);
        }
    }
    worst
}

/// Reduces a failure, and returns the name of its group. The first failure of a group is saved in
/// its folder.
fn file(
    campaign: &Campaign,
    request: Request,
    subject: &Subject,
    verified: Verified,
    index: u64,
) -> Result<String, Error> {
    let (module, plainer) = (Module::parse(request.text), plainer_modes(subject));
    let mut reducer = Reducer::new(request, &module, subject, verified, &campaign.cancel);
    // A crash is grouped by its message, but a miscompile only by its reduced form.
    if matches!(reducer.symptom, Symptom::Wrong(..)) {
        reducer.shrink();
        reducer.subject =
            plainer.iter().find(|other| reducer.fails_under(other)).unwrap_or(subject);
    }
    let cause = Cause::of(&reducer, &campaign.triage);
    if !campaign.fuzz.out.join(&cause.name).is_dir() {
        if matches!(&reducer.symptom, Symptom::Crash(message) if !message.contains("hung")) {
            reducer.shrink();
        }
        finding::save(campaign, request, &reducer, &cause, index)?;
    }
    if matches!(reducer.symptom, Symptom::Wrong(..)) {
        campaign.triage.add_group(&cause.name, cause.trigger);
    }
    Ok(cause.name)
}

/// The subject without GlobalISel, `-O0` or both, plainest first.
fn plainer_modes(subject: &Subject) -> Vec<Subject> {
    let Subject::Build(build) = subject else { return Vec::new() };
    let (selected, optimised) = (build.without("global-isel"), build.without("O0"));
    let mut builds = vec![selected.without("O0"), selected, optimised];
    builds.retain(|other| other.flags() != build.flags());
    builds.dedup_by(|a, b| a.flags() == b.flags());
    builds.into_iter().map(Subject::Build).collect()
}
