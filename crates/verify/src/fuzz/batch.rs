//! Judges one batch of shaders, and files its failures.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use quadwave_generate::{Shader, ShaderIr};
use quadwave_ir::Module;
use quadwave_report::{Error, Verdict};
use serde::{Deserialize, Serialize};

use super::cause::Cause;
use super::finding;
use super::setting::Campaign;
use crate::campaign::SearchBudget;
use crate::reduce::{Reducer, Symptom};
use crate::unit::{Request, Subject};
use crate::verification::Verified;

/// Inputs for each shader that was compiled, and for each under a policy, which costs less to
/// make. Another shader finds more than another input does.
const INPUTS: [u64; 2] = [8, 3];

/// What became of a batch. It is a line of the journal, so its names are part of the format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct BatchRecord {
    pub shaders: Range<u64>,
    pub fail: u64,
    pub reasons: BTreeMap<String, u64>,
    pub features: BTreeMap<String, u64>,
    /// The index of each shader that failed or broke the compiler, and the folder of its group.
    pub findings: Vec<(u64, String)>,
    /// The indices of the failures that are in no group.
    pub unreduced: Vec<u64>,
}

impl BatchRecord {
    /// A batch whose finding has been deleted is run again.
    pub(super) fn is_saved_in(&self, out: &Path) -> bool {
        self.findings.iter().all(|it| out.join(&it.1).is_dir())
    }
}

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
        let effort = SearchBudget {
            inputs: INPUTS[usize::from(campaign.compiler.is_none())],
            explains: false,
            ..SearchBudget::FULL
        };
        let request = Request {
            file: "shader.ll".as_ref(),
            text: &ShaderIr::module(&printed),
            options: &options,
            wanted: None,
            effort,
        };
        let mut verdicts = BTreeMap::from_iter(
            request.judge(&subject)?.into_iter().map(|it| (it.function.clone(), it)),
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
        .filter(|it| !failed.contains(&it.0))
        .for_each(|it| *record.reasons.entry(it.1).or_default() += 1);
    features.into_iter().for_each(|it| *record.features.entry(it.1.to_owned()).or_default() += 1);
    Ok(record)
}

/// Returns the folder of the shader's group, which it fills if it is the first.
fn file(
    campaign: &Campaign,
    request: Request,
    subject: &Subject,
    verified: Verified,
    index: u64,
) -> Result<String, Error> {
    let module = Module::parse(request.text);
    let mut reducer = Reducer::new(request, &module, subject, verified, &campaign.cancel);
    // A crash is known by its message, and a miscompile only by its reduced shape.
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
