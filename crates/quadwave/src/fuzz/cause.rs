//! Guesses which failures have one cause.

use quadwave_ir::Module;
use quadwave_loader::Build;

use crate::reduce::{Reducer, Symptom};
use crate::verify::Subject;

/// What a reduced shader may have, by the start of an operation's name. The rarer come first.
#[rustfmt::skip]
const TRAITS: &[(&str, &[&str])] = &[
    ("init-exec", &["init.exec"]),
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
    ("global-store", &["store"]),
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
    pub(super) fn of(reducer: &Reducer, subject: &Subject) -> Self {
        let kind = match &reducer.symptom {
            Symptom::Crash(message) => {
                return Self {
                    name: format!("crashes/{}", slug(message.trim_start_matches("llc "))),
                    pass: None,
                };
            }
            Symptom::Wrong(kind, _) => kind,
        };
        let text = reducer.text();
        let module = Module::parse(&text);
        let operations = Vec::from_iter(module.functions.iter().flat_map(|it| it.operations()));
        let has = |starts: &[&str]| {
            operations.iter().any(|it| starts.iter().any(|start| it.starts_with(start)))
        };
        let shape = TRAITS.iter().find(|it| has(it.1)).map_or("plain", |it| it.0);
        let (place, pass) = match subject {
            Subject::Build(build) => {
                let is_global =
                    build.flags().iter().any(|it| it.trim_start_matches('-') == "global-isel");
                (if is_global { "gisel" } else { "" }.to_owned(), first_pass(reducer, build, &text))
            }
            Subject::Policy(policy) => (policy.to_string(), None),
            Subject::Listing(_) => (String::new(), None),
        };
        Self { name: slug(&[shape, kind, &place, pass.as_deref().unwrap_or("")].join(" ")), pass }
    }
}

/// `None` if it fails with no optional pass at all.
fn first_pass(reducer: &Reducer, build: &Build, text: &str) -> Option<String> {
    let passes_with = |count: usize| !reducer.fails_under(&Subject::Build(build.limited_to(count)));
    let passes = (!build.flags().iter().any(|it| it == "-O0") && passes_with(0))
        .then(|| build.optional_passes(text))??;
    let counts = Vec::from_iter(1..passes.len());
    passes.get(counts.partition_point(|&count| passes_with(count))).cloned()
}

/// Lower-case words with dashes between them.
fn slug(text: &str) -> String {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    Vec::from_iter(words.take(16)).join("-").to_ascii_lowercase().chars().take(120).collect()
}
