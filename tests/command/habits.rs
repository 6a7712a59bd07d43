//! `check --all`, `run --save-scenario`, and the note on which `llc` was picked.

use crate::{Folder, assert_mentions, white_draw};

const MISSING_WAIT: &str =
    "s_load_b32 s4, s[0:1], 0\nv_mov_b32 v0, s4\nexp mrt0 v0, v0, v0, v0 done\ns_endpgm";

#[test]
fn a_folder_means_bare_shaders_too_only_with_all() {
    let draw = white_draw("");
    let folder = Folder::with(&[
        ("a.ron", &draw[..]),
        ("b.S", MISSING_WAIT),
        ("c.bin", "data"),
        ("d.md", ""),
    ]);
    assert_eq!(folder.run("check . --json", 0).json().len(), 1);

    let all = folder.run("check --all . --json", 1);
    let files = Vec::from_iter(all.json().iter().map(|report| report["file"].clone()));
    assert_eq!(files, ["./a.ron", "./b.S"]);
    assert_mentions(&all.stderr, &["checked only if named", "has 1"]);
}

#[test]
fn run_saves_the_scenario_that_trace_saves() {
    let folder = Folder::with(&[("a.s", MISSING_WAIT)]);
    folder.run("run a.s --save-scenario run.ron", 0);
    folder.command("trace a.s --save-scenario trace.ron").output().unwrap();
    assert_eq!(folder.read("run.ron"), folder.read("trace.ron"));
    assert_mentions(&folder.run("run run.ron --save-scenario b.ron", 2).stderr, &["already"]);
    assert_mentions(&folder.run("run a.s --save-scenario a.s", 2).stderr, &["overwrite"]);
}

#[test]
#[cfg(unix)]
fn the_llc_is_named_only_when_there_was_a_choice() {
    use std::os::unix::fs::symlink;

    let folder = Folder::with(&[("a.ll", "define amdgpu_ps void @main() {\n  ret void\n}\n")]);
    // Each stands in for an llc that fails.
    let install = |name| std::fs::copy("/bin/sh", folder.path(name)).unwrap();
    let notes = |arguments| {
        let output = folder.command(arguments).env("PATH", folder.path("")).output().unwrap();
        assert!(!String::from_utf8_lossy(&output.stdout).contains("using"));
        let lines = String::from_utf8(output.stderr).unwrap();
        Vec::from_iter(lines.lines().filter(|line| line.contains("using")).map(str::to_owned))
    };
    install("llc-21");
    symlink("llc-21", folder.path("llc-20")).unwrap();
    assert_eq!(notes("disasm a.ll"), [""; 0]);

    install("llc-19");
    let picked = folder.path("llc-21");
    let note = format!("note: using {}; --llc can name llc-19 instead", picked.display());
    assert_eq!(notes("verify a.ll a.ll --json"), [note]);
    assert_eq!(notes("disasm a.ll --llc llc-19"), [""; 0]);
}
