//! `fuzz`, `merge` and `reduce`. A policy that lacks a rule stands in for a faulty compiler.

use serde_json::Value;

use crate::{Folder, assert_mentions};

const FAULTY: &str = "--policy amd --without exact-side-effects";

fn summary(folder: &Folder, command: &str) -> Value {
    folder.run(&format!("{command} --json"), 1).json().pop().unwrap()
}

#[test]
fn shards_split_a_campaign_and_each_finding_fails_again() {
    let (folder, fuzz) = (Folder::with::<&str>(&[]), format!("fuzz {FAULTY} --seed 3 --count 50"));
    let whole = summary(&folder, &format!("{fuzz} -o whole --threads 1"));
    for shard in 1..=2 {
        assert_eq!(
            summary(&folder, &format!("{fuzz} --shard {shard}/2 -o part{shard}"))["shaders"],
            25
        );
    }
    let merged = summary(&folder, "merge part1 part2 -o merged");
    for key in ["shaders", "pass", "fail", "features"] {
        assert_eq!(merged[key], whole[key], "{key}");
    }
    for name in merged["findings"].as_object().unwrap().keys() {
        folder.run(&format!("verify merged/{name}/shader.ll {FAULTY}"), 1);
        assert!(
            String::from_utf8(folder.read(&format!("merged/{name}/shader.ll")))
                .unwrap()
                .lines()
                .count()
                <= 60
        );
    }

    // A kill can cut the journal's last line short.
    let journal =
        std::fs::read_dir(folder.path("whole/.journal")).unwrap().next().unwrap().unwrap().path();
    let bytes = std::fs::read(&journal).unwrap();
    std::fs::write(&journal, &bytes[..bytes.len() - 9]).unwrap();
    let resumed = summary(&folder, &format!("{fuzz} -o whole"));
    assert_eq!(
        [&resumed["resumed"], &resumed["shaders"], &resumed["fail"]],
        [&25.into(), &whole["shaders"], &whole["fail"]]
    );
}

#[test]
fn reduce_keeps_the_failure_and_drops_the_rest() {
    let folder = crate::policies::with_rule("exact-side-effects");
    let padded = String::from_utf8(folder.read("a.ll"))
        .unwrap()
        .replace("  ret float %red", "  %idle = fmul float %red, 3.0\n  ret float %idle");
    std::fs::write(folder.path("a.ll"), padded).unwrap();
    folder.run(&format!("reduce a.ll {FAULTY} -o b.ll"), 0);
    let reduced = String::from_utf8(folder.read("b.ll")).unwrap();
    assert_mentions(&reduced, &["atomic.add"]);
    assert!(!reduced.contains("%idle"), "{reduced}");
    folder.run(&format!("verify b.ll {FAULTY}"), 1);
    folder.run("verify b.ll --policy amd", 0);
}

#[cfg(unix)]
#[test]
fn a_crash_of_the_compiler_is_no_miscompile() {
    use std::os::unix::fs::PermissionsExt;
    let script = "#!/bin/sh\ncase $1 in *version) echo 'LLVM version 22.1.0'; exit;; esac\n\
        case $(cat) in *'@shader1('*) echo 'LLVM ERROR: no registers' >&2; exit 134;; esac";
    let folder = Folder::with(&[("llc", script)]);
    std::fs::set_permissions(folder.path("llc"), PermissionsExt::from_mode(0o755)).unwrap();
    let summary = folder.run("fuzz --llc ./llc --count 2 --json", 3).json().pop().unwrap();
    assert_eq!(summary["fail"], 0);
    assert!(summary["findings"].as_object().unwrap().keys().all(|key| key.starts_with("crashes/")));
    assert!(folder.path("findings/crashes").is_dir());
}

#[test]
fn a_campaign_that_judged_nothing_is_no_pass() {
    let folder = Folder::with::<&str>(&[]);
    folder.run("fuzz --policy amd --time-limit 0", 3);
    folder.run("merge findings --out all", 3);
}

#[test]
fn known_faults_are_not_met_again() {
    let (folder, fuzz) = (Folder::with::<&str>(&[]), format!("fuzz {FAULTY} --seed 3 --count 25"));
    let before = summary(&folder, &format!("{fuzz} -o first"))["fail"].as_u64().unwrap();
    let again = folder.command(&format!("{fuzz} --known first -o second --json")).output().unwrap();
    let again: Value = serde_json::from_slice(&again.stdout).unwrap();
    assert!(again["fail"].as_u64().unwrap() < before, "{again}");
    assert_eq!([&again["shaders"], &again["inconclusive"]], [25, 0]);
}
