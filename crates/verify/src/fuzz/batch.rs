//! Verifies one batch of generated shaders, and reduces and saves its failures.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use quadwave_generate::{Shader, ShaderIr};
use quadwave_ir::Module;
use quadwave_report::{Error, Verdict};

use super::campaign::Campaign;
use super::cause::Cause;
use super::finding;
use super::record::BatchRecord;
use crate::reduce::Reducer;
use crate::request::{Request, SearchBudget};
use crate::subject::Subject;
use crate::symptom::Symptom;
use crate::verification::Verified;

/// Inputs for each shader: `[0]` if `llc` compiles it, and `[1]` under a policy, where a shader is
/// cheaper to make. A new shader finds more bugs than a new input does.
const INPUTS: [u64; 2] = [8, 3];

pub(super) fn run(campaign: &Campaign, indices: Range<u64>) -> Result<BatchRecord, Error> {
    let shaders = Vec::from_iter(
        indices.clone().map(|index| (index, Shader::numbered(campaign.fuzz.seed, index))),
    );
    campaign.triage.count(indices.end - indices.start);
    let mut record = BatchRecord { shaders: indices.clone(), ..BatchRecord::default() };
    let (mut failed, mut reasons, mut features) =
        (BTreeSet::new(), BTreeMap::new(), BTreeSet::new());
    for (subject, dialect, options) in campaign.subjects(indices.start)? {
        let printed = Vec::from_iter(
            shaders.iter().map(|(index, shader)| shader.print(&format!("shader{index}"), dialect)),
        );
        let budget = SearchBudget {
            inputs: INPUTS[usize::from(campaign.compiler.is_none())],
            explains: false,
            ..SearchBudget::FULL
        };
        let request = Request {
            file: "shader.ll".as_ref(),
            text: &ShaderIr::module(&printed),
            options: &options,
            wanted: None,
            budget,
        };
        let mut verdicts = BTreeMap::from_iter(
            request
                .judge(&subject)?
                .into_iter()
                .map(|verified| (verified.function.clone(), verified)),
        );
        for ((index, _), own) in shaders.iter().zip(&printed) {
            features.extend(own.features.iter().map(|&name| (*index, name)));
            let Some(verified) = verdicts.remove(&format!("shader{index}")) else {
                reasons.insert(*index, "unread".to_owned());
                continue;
            };
            match verified.report.verdict() {
                Verdict::Pass => continue,
                Verdict::Fail => drop(failed.insert(*index)),
                Verdict::Inconclusive => drop(
                    reasons.insert(*index, verified.report.unknowns[0].kind().name().to_owned()),
                ),
            }
            if let Some(symptom) = Symptom::of(&verified).filter(|_| !campaign.cancel.is_due()) {
                let text = &ShaderIr::module([own]);
                let signature = Cause::signature_of(symptom, text, &subject);
                if campaign.triage.admits(&signature) {
                    let name =
                        file(campaign, Request { text, ..request }, &subject, verified, *index)?;
                    campaign.triage.note(signature, &name);
                    record.findings.push((*index, name));
                } else {
                    record.unreduced.push(*index);
                }
            }
        }
    }
    record.fail = failed.len() as u64;
    reasons
        .into_iter()
        .filter(|(index, _)| !failed.contains(index))
        .for_each(|(_, reason)| *record.reasons.entry(reason).or_default() += 1);
    features
        .into_iter()
        .for_each(|(_, feature)| *record.features.entry(feature.to_owned()).or_default() += 1);
    Ok(record)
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
    let module = Module::parse(request.text);
    let mut reducer = Reducer::new(request, &module, subject, verified, &campaign.cancel);
    // A crash is grouped by its message, but a miscompile only by its reduced form.
    if matches!(reducer.symptom, Symptom::Wrong(..)) {
        reducer.shrink();
    }
    let cause = Cause::of(&reducer, subject);
    let folder = campaign.fuzz.out.join(&cause.name);
    if !folder.is_dir() {
        if matches!(&reducer.symptom, Symptom::Crash(message) if !message.contains("hung")) {
            reducer.shrink();
        }
        let reduced = reducer.confirm()?;
        if !campaign.cancel.is_due() {
            finding::save(campaign, request, subject, &cause, reduced, index)?;
        }
    }
    Ok(cause.name)
}
