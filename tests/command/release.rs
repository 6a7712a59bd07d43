//! Holds the command to what the release did, which `cargo xtask release` records in `tests/release`.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::Folder;

/// The JSON keys that hold a command's results, rather than its wording. Predicted cycles are not
/// among them: they improve with the model.
#[rustfmt::skip]
const RESULTS: [&str; 12] = [
    "file", "verdict", "statistics", "exports", "returned",
    "shaders", "pass", "fail", "inconclusive", "unreduced", "resumed", "remaining",
];

/// What the release answered to a command.
struct Answer<'a> {
    command: &'a str,
    status: i32,
    objects: Vec<Value>,
}

fn answers<'a>(commands: &str, recorded: &'a str) -> Vec<Answer<'a>> {
    let answers = Vec::from_iter(recorded.split("\n$ ").skip(1).map(|text| {
        let mut lines = text.lines();
        Answer {
            command: lines.next().unwrap(),
            status: lines.next().unwrap().parse().unwrap(),
            objects: lines.map(|line| serde_json::from_str(line).unwrap()).collect(),
        }
    }));
    let listed = commands.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let is_current = !answers.is_empty() && listed.eq(answers.iter().map(|answer| answer.command));
    assert!(is_current, "the commands have changed: run `cargo xtask release`");
    answers
}

/// The release's inputs, and what it wrote from them.
fn released_files() -> Folder {
    let folder = Folder::with::<&str>(&[]);
    for part in ["inputs", "written"] {
        let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release").join(part);
        for entry in walkdir::WalkDir::new(&top) {
            let from = entry.unwrap().into_path();
            let to = folder.0.path().join(from.strip_prefix(&top).unwrap());
            if from.is_dir() {
                std::fs::create_dir_all(to).unwrap();
            } else {
                std::fs::copy(from, to).unwrap();
            }
        }
    }
    folder
}

/// Today's JSON for the command, which must have every key of the release's, with its type.
fn repeat(answer: &Answer) -> Vec<Value> {
    let output = released_files().run(answer.command, answer.status);
    let objects = if answer.command.contains("--json") { output.json() } else { Vec::new() };
    let lost = lost_keys(&answer.objects, &objects);
    assert!(lost.is_empty(), "{} no longer gives {lost:?}:\n{}", answer.command, output.stdout);
    objects
}

fn lost_keys(released: &[Value], today: &[Value]) -> Vec<String> {
    let [released, today] = [released, today].map(|objects| {
        let mut keys = BTreeSet::new();
        objects.iter().for_each(|object| add_keys(object, "", &mut keys));
        keys
    });
    released.difference(&today).cloned().collect()
}

/// Adds each key's path, alone and with its type. A null has no type, and an integer is a number.
fn add_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    let types: &[&str] = match value {
        Value::Null => &[],
        Value::Bool(_) => &["boolean"],
        Value::Number(number) if number.is_f64() => &["number"],
        Value::Number(_) => &["number", "integer"],
        Value::String(_) => &["string"],
        Value::Array(items) => {
            items.iter().for_each(|item| add_keys(item, &format!("{path}[]"), keys));
            &["array"]
        }
        // Only the causes that occur are keys here. The crate `timing` holds their names.
        Value::Object(causes) if path.ends_with(".stalls") => {
            causes.values().for_each(|cycles| add_keys(cycles, &format!("{path}.*"), keys));
            &["object"]
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| add_keys(field, &format!("{path}.{key}"), keys));
            &["object"]
        }
    };
    keys.insert(path.to_owned());
    keys.extend(types.iter().map(|name| format!("{path}: {name}")));
}

/// Whether `today` has all of `released`. An object may have gained keys.
fn contains(today: &Value, released: &Value) -> bool {
    match (today, released) {
        (Value::Object(today), Value::Object(released)) => {
            released.iter().all(|(key, old)| today.get(key).is_some_and(|new| contains(new, old)))
        }
        (Value::Array(today), Value::Array(released)) => {
            today.len() == released.len()
                && today.iter().zip(released).all(|(new, old)| contains(new, old))
        }
        _ => today == released,
    }
}

/// The results of each object, with the kinds of its failures and findings.
fn results(objects: &[Value]) -> Value {
    let of_object = |object: &Value| {
        let present = RESULTS.iter().filter_map(|&key| Some((key, object.get(key)?.clone())));
        let mut results = Value::from_iter(present);
        for key in ["failures", "findings"] {
            results[key] = match &object[key] {
                Value::Array(entries) => {
                    entries.iter().map(|entry| entry["kind"].clone()).collect()
                }
                of_campaign => of_campaign.clone(),
            };
        }
        results
    };
    objects.iter().map(of_object).collect()
}

#[test]
fn released_files_give_the_same_results() {
    let commands = include_str!("../release/commands/reopen.txt");
    answers(commands, include_str!("../release/answers/reopen.txt")).par_iter().for_each(
        |answer| {
            let (today, released) = (results(&repeat(answer)), results(&answer.objects));
            assert!(contains(&today, &released), "{}:\n{today}\nwas\n{released}", answer.command);
        },
    );
}

#[test]
fn released_commands_keep_their_options_and_json_keys() {
    let commands = include_str!("../release/commands/interface.txt");
    let answers = answers(commands, include_str!("../release/answers/interface.txt"));
    answers.par_iter().for_each(|answer| drop(repeat(answer)));
}

#[test]
fn every_released_command_takes_the_common_options_and_chips() {
    let folder = Folder::with::<&str>(&[]);
    let common = "--target gfx900 --wave-size 32 --shader a.s --entry main --llc llc --budget 1 \
        --garbage-seed 1 --machine a.ron --threads 1024 --json";
    let commands =
        "run check trace view time verify modes fuzz merge reduce asm disasm completions";
    // The options before `-h` are still parsed.
    for command in commands.split(' ') {
        folder.run(&format!("{command} {common} -h"), 0);
        folder.run(&format!("{command} --no-such-option -h"), 2);
    }
    let chips = "900 902 909 90c 1030 1031 1032 1033 1034 1035 1036 1100 1101 1102 1103 1200 1201";
    for chip in chips.split(' ') {
        folder.run(&format!("--target gfx{chip} time --print-machine"), 0);
    }
    folder.run("-V", 0);
}

#[test]
fn a_lost_key_a_changed_type_and_a_changed_result_are_noticed() {
    let released = [json!({"cycles": 1, "pass": 1, "findings": [{"kind": "race"}], "note": null})];
    let grown = [
        json!({"cycles": 1, "pass": 1, "findings": [{"kind": "race", "new": 1}], "note": "", "new": 1}),
    ];
    assert!(lost_keys(&released, &grown).is_empty());
    assert!(contains(&results(&grown), &results(&released)));
    let broken = [json!({"cycles": 1.5, "pass": 1, "findings": [{"kind": 1}]})];
    let lost = lost_keys(&released, &broken);
    assert_eq!(lost, [".cycles: integer", ".findings[].kind: string", ".note"]);
    for (key, value) in [("pass", json!(2)), ("findings", json!([{"kind": "hazard"}]))] {
        let mut changed = released.clone();
        changed[0][key] = value;
        assert!(!contains(&results(&changed), &results(&released)), "{key}");
    }
}
