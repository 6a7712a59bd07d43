//! Groups failures by their likely cause, and names each group.

use std::collections::BTreeSet;

use quadwave_ir::Module;
use quadwave_loader::Build;
use quadwave_sanitize::FindingKind;

use super::triage::{FailureSignature, Triage};
use super::trigger::Trigger;
use crate::reduce::Reducer;
use crate::subject::Subject;
use crate::symptom::Symptom;

/// The features that name a group of pixel shaders, each with the prefixes of the IR operations that have it. Rarer
/// features come first.
#[rustfmt::skip]
const SHAPES: &[(&str, &[&str])] = &[
    ("init-exec", &["init.exec"]),
    ("dual-source", &["dual-source"]),
    ("global-store", &["store"]),
    ("wwm", &["strict.wwm"]),
    ("strict-wqm", &["strict.wqm"]),
    ("reduce", &["wave.reduce", "GenISA.WaveAll", "GenISA.WavePrefix"]),
    ("vote", &["wqm.vote"]),
    ("live-mask", &["live.mask"]),
    ("atomic", &["raw.buffer.atomic"]),
    ("readfirstlane", &["readfirstlane"]),
    ("ballot", &["ballot", "GenISA.WaveBallot"]),
    ("kill", &["kill"]),
    ("demote", &["wqm.demote", "GenISA.discard"]),
    ("wqm", &["wqm", "image.sample", "GenISA.Gradient"]),
    ("shuffle", &["mov.dpp", "update.dpp", "permlane", "ds.", "GenISA.simd", "GenISA.WaveShuffle"]),
    ("loop", &["loop"]),
    ("branch", &["br", "switch"]),
];

/// How many operations the name of a group of functions or kernels lists.
const NAMED_OPERATIONS: usize = 3;

pub(super) struct Cause {
    /// The name of the group's folder.
    pub name: String,
    /// What the reduced program needs in order to fail.
    pub trigger: Trigger,
    /// The first optional pass of `llc` with which the shader fails, and how many run before it.
    pub pass: Option<(String, usize)>,
}

impl Cause {
    /// The signature of a failure that has not been reduced.
    pub(super) fn signature_of(
        symptom: Symptom,
        text: &str,
        subject: &Subject,
        triage: &Triage,
    ) -> FailureSignature {
        let program = Trigger::of(text, subject.flags());
        let has_helper_side_effect =
            matches!(&symptom, Symptom::Wrong(_, findings) if side_effect(findings).is_some());
        let suspect = match pixel_shape(text) {
            None => triage.group_for(&program, "").unwrap_or_default(),
            Some(_) if has_helper_side_effect || program.mode.uses_global_isel => String::new(),
            Some(shape) => shape.to_owned(),
        };
        FailureSignature { symptom, suspect, mode: program.mode }
    }

    /// The cause of a reduced failure, whose subject has only the modes that it needs.
    pub(super) fn of(reducer: &Reducer, triage: &Triage) -> Self {
        let text = reducer.text();
        let trigger = Trigger::of(&text, reducer.subject.flags());
        let (kind, findings) = match &reducer.symptom {
            Symptom::Crash(message) => {
                let name = format!("crashes/{}", slug(message.trim_start_matches("llc ")));
                return Self { name, trigger, pass: None };
            }
            Symptom::Wrong(kind, findings) => (kind, findings),
        };
        let (place, pass) = match reducer.subject {
            Subject::Build(_) if trigger.mode.uses_global_isel => ("gisel".to_owned(), None),
            Subject::Build(_) if trigger.mode.is_unoptimised => ("o0".to_owned(), None),
            Subject::Build(build) => (String::new(), first_pass(reducer, build, &text)),
            Subject::Policy(policy) => (policy.to_string(), None),
            Subject::Listing(_) => (String::new(), None),
        };
        let ending = [&kind[..], &place, pass.as_ref().map_or("", |pass| &pass.0)].join(" ");
        // Some features have faults in their own lowering, which any pass may happen to expose, so
        // the pass is left out of the name.
        let name = match (side_effect(findings), pixel_shape(&text)) {
            (Some(finding), Some("init-exec")) => slug(&format!("init-exec {finding}")),
            (Some(finding), _) => slug(finding),
            (_, Some(shape @ ("init-exec" | "dual-source" | "global-store"))) => {
                slug(&[shape, kind, &place].join(" "))
            }
            (_, Some(shape)) => slug(&format!("{shape} {ending}")),
            // Conversions that only supply an operand survive a reduction, so a group takes
            // programs that have more operations than its own.
            (_, None) => triage.group_for(&trigger, &slug(&ending)).unwrap_or_else(|| {
                let named = Vec::from_iter(trigger.needs().into_iter().take(NAMED_OPERATIONS));
                format!("{}-{}", slug(&named.join(" ")), slug(&ending))
            }),
        };
        Self { name, trigger, pass }
    }
}

fn side_effect(findings: &BTreeSet<String>) -> Option<&String> {
    findings.iter().find(|finding| finding.starts_with(FindingKind::HelperSideEffect.name()))
}

/// The rarest of the `SHAPES` that the IR in `text` has. `None` if it is no pixel shader.
fn pixel_shape(text: &str) -> Option<&'static str> {
    let module = Module::parse(text);
    let shader = module.functions.iter().find(|function| function.convention == "amdgpu_ps")?;
    let operations = Vec::from_iter(shader.operations().map(|operation| operation.name));
    let has = |starts: &[&str]| {
        operations.iter().any(|operation| starts.iter().any(|start| operation.starts_with(start)))
    };
    Some(SHAPES.iter().find(|(_, prefixes)| has(prefixes)).map_or("plain", |(name, _)| name))
}

/// Bisects `-opt-bisect-limit` for the first pass with which the shader fails. `None` if it fails
/// with no optional pass at all.
fn first_pass(reducer: &Reducer, build: &Build, text: &str) -> Option<(String, usize)> {
    let passes_with = |count: usize| !reducer.fails_under(&Subject::Build(build.limited_to(count)));
    let passes = passes_with(0).then(|| build.optional_passes(text))??;
    let counts = Vec::from_iter(1..passes.len());
    let before = counts.partition_point(|&count| passes_with(count));
    Some((passes.get(before)?.clone(), before))
}

/// Lower-case words with dashes between them.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words.take(16)).join("-").to_ascii_lowercase().chars().take(120).collect()
}
