//! Groups failures by their likely cause, and names each group.

use std::collections::BTreeSet;

use quadwave_ir::Module;
use quadwave_loader::Build;
use quadwave_sanitize::FindingKind;

use super::triage::FailureSignature;
use crate::reduce::Reducer;
use crate::subject::Subject;
use crate::symptom::Symptom;

/// The features that name a group, each with the prefixes of the IR operations that have it. Rarer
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

pub(super) struct Cause {
    /// The name of the group's folder.
    pub name: String,
    /// The first optional pass of `llc` with which the shader fails.
    pub pass: Option<String>,
}

impl Cause {
    /// The signature of a failure that has not been reduced.
    pub(super) fn signature_of(
        symptom: Symptom,
        text: &str,
        subject: &Subject,
    ) -> FailureSignature {
        let flags = if let Subject::Build(build) = subject { build.flags() } else { &[] };
        let has_helper_side_effect =
            matches!(&symptom, Symptom::Wrong(_, findings) if side_effect(findings).is_some());
        let shape =
            if has_helper_side_effect || uses_global_isel(flags) { "" } else { shape(text) };
        FailureSignature {
            symptom,
            shape,
            uses_global_isel: uses_global_isel(flags),
            is_unoptimised: is_unoptimised(flags),
        }
    }

    pub(super) fn of(reducer: &Reducer, subject: &Subject) -> Self {
        let (kind, findings) = match &reducer.symptom {
            Symptom::Crash(message) => {
                return Self {
                    name: format!("crashes/{}", slug(message.trim_start_matches("llc "))),
                    pass: None,
                };
            }
            Symptom::Wrong(kind, findings) => (kind, findings),
        };
        let text = reducer.text();
        let (place, pass) = match subject {
            Subject::Build(build)
                if uses_global_isel(build.flags())
                    && !reducer.fails_under(&Subject::Build(build.without("global-isel"))) =>
            {
                ("gisel".to_owned(), None)
            }
            Subject::Build(build) if is_unoptimised(build.flags()) => {
                let is_general = reducer.fails_under(&Subject::Build(build.without("O0")));
                (if is_general { "" } else { "o0" }.to_owned(), None)
            }
            Subject::Build(build) => (String::new(), first_pass(reducer, build, &text)),
            Subject::Policy(policy) => (policy.to_string(), None),
            Subject::Listing(_) => (String::new(), None),
        };
        // These features have faults in their own lowering, which any pass may happen to expose, so
        // the pass is left out of the name.
        let name = match (side_effect(findings), shape(&text)) {
            (Some(finding), "init-exec") => format!("init-exec {finding}"),
            (Some(finding), _) => finding.clone(),
            (_, shape @ ("init-exec" | "dual-source" | "global-store")) => {
                [shape, kind, &place].join(" ")
            }
            (_, shape) => [shape, kind, &place, pass.as_deref().unwrap_or("")].join(" "),
        };
        Self { name: slug(&name), pass }
    }
}

fn side_effect(findings: &BTreeSet<String>) -> Option<&String> {
    findings.iter().find(|finding| finding.starts_with(FindingKind::HelperSideEffect.name()))
}

fn uses_global_isel(flags: &[String]) -> bool {
    flags.iter().any(|flag| {
        matches!(flag.trim_start_matches('-'), "global-isel" | "global-isel=1" | "global-isel=true")
    })
}

fn is_unoptimised(flags: &[String]) -> bool {
    flags.iter().any(|flag| flag == "-O0")
}

/// The rarest of the `SHAPES` that the IR in `text` has.
fn shape(text: &str) -> &'static str {
    let module = Module::parse(text);
    let operations =
        Vec::from_iter(module.functions.iter().flat_map(|function| function.operations()));
    let has = |starts: &[&str]| {
        operations.iter().any(|operation| starts.iter().any(|start| operation.starts_with(start)))
    };
    SHAPES.iter().find(|(_, prefixes)| has(prefixes)).map_or("plain", |(name, _)| name)
}

/// Bisects `-opt-bisect-limit` for the first pass with which the shader fails. `None` if it fails
/// with no optional pass at all.
fn first_pass(reducer: &Reducer, build: &Build, text: &str) -> Option<String> {
    let passes_with = |count: usize| !reducer.fails_under(&Subject::Build(build.limited_to(count)));
    let passes = passes_with(0).then(|| build.optional_passes(text))??;
    let counts = Vec::from_iter(1..passes.len());
    passes.get(counts.partition_point(|&count| passes_with(count))).cloned()
}

/// Lower-case words with dashes between them.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words.take(16)).join("-").to_ascii_lowercase().chars().take(120).collect()
}
