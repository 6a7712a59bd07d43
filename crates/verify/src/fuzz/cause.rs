//! Guesses which failures have one cause.

use std::collections::BTreeSet;

use quadwave_ir::Module;
use quadwave_loader::Build;

use super::triage::FailureSignature;
use crate::reduce::{Reducer, Symptom};
use crate::unit::Subject;

/// What a reduced shader may have, by the start of an operation's name. The rarer come first.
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
    /// The folder of its group.
    pub name: String,
    /// The first optional pass of `llc` with which the shader fails.
    pub pass: Option<String>,
}

impl Cause {
    /// What can be told of a failure before it is reduced.
    pub(super) fn signature_of(
        symptom: Symptom,
        text: &str,
        subject: &Subject,
    ) -> FailureSignature {
        let flags = if let Subject::Build(build) = subject { build.flags() } else { &[] };
        let is_told =
            matches!(&symptom, Symptom::Wrong(_, findings) if side_effect(findings).is_some());
        let shape = if is_told || uses_global_isel(flags) { "" } else { shape(text) };
        (symptom, shape, uses_global_isel(flags), is_unoptimised(flags))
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
        // The pass that bares a fault of the shape's own lowering is a matter of chance.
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
    findings.iter().find(|it| it.starts_with("helper-side-effect"))
}

fn uses_global_isel(flags: &[String]) -> bool {
    flags.iter().any(|it| {
        matches!(it.trim_start_matches('-'), "global-isel" | "global-isel=1" | "global-isel=true")
    })
}

fn is_unoptimised(flags: &[String]) -> bool {
    flags.iter().any(|it| it == "-O0")
}

/// The rarest of its traits.
fn shape(text: &str) -> &'static str {
    let module = Module::parse(text);
    let operations = Vec::from_iter(module.functions.iter().flat_map(|it| it.operations()));
    let has = |starts: &[&str]| {
        operations.iter().any(|it| starts.iter().any(|start| it.starts_with(start)))
    };
    SHAPES.iter().find(|it| has(it.1)).map_or("plain", |it| it.0)
}

/// `None` if it fails with no optional pass at all.
fn first_pass(reducer: &Reducer, build: &Build, text: &str) -> Option<String> {
    let passes_with = |count: usize| !reducer.fails_under(&Subject::Build(build.limited_to(count)));
    let passes = passes_with(0).then(|| build.optional_passes(text))??;
    let counts = Vec::from_iter(1..passes.len());
    passes.get(counts.partition_point(|&count| passes_with(count))).cloned()
}

/// Lower-case words with dashes between them.
fn slug(text: &str) -> String {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    Vec::from_iter(words.take(16)).join("-").to_ascii_lowercase().chars().take(120).collect()
}
