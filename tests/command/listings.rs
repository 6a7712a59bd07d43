//! Listings that need `llvm-mc`, with a script in its place.

use crate::{Folder, assert_mentions};

const REPEATED: &str = "s_nop 0\n.rept 2\n  v_mov_b32 v0, 1.0\n.endr\ns_endpgm\n";

/// Runs the command with only the folder on PATH.
fn run(folder: &Folder, arguments: &str) -> (Option<i32>, String) {
    let output = folder.command(arguments).env("PATH", folder.path("")).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn macros_with_no_llvm_mc_are_inconclusive() {
    let (status, output) = run(&Folder::with(&[("a.s", REPEATED)]), "run a.s");
    assert_eq!(status, Some(3));
    assert_mentions(&output, &["a.s:2:1", "no `llvm-mc`", ".rept"]);
}

#[cfg(unix)]
fn with_llvm_mc(script: &str) -> Folder {
    use std::os::unix::fs::PermissionsExt;
    let folder =
        Folder::with(&[("a.s", REPEATED), ("llvm-mc-30", &format!("#!/bin/sh\n{script}"))]);
    std::fs::set_permissions(folder.path("llvm-mc-30"), PermissionsExt::from_mode(0o755)).unwrap();
    folder
}

#[cfg(unix)]
#[test]
fn expanded_lines_keep_their_numbers() {
    let folder = with_llvm_mc(
        "while read -r line; do case $line in .rept*|.endr) ;;\n\
         v_*) echo \"$line\"; echo \"$line\" ;; *) echo \"$line\" ;; esac; done",
    );
    let (status, output) = run(&folder, "trace a.s --json");
    assert_eq!(status, Some(0), "{output}");
    let rows = output.lines().map(|row| serde_json::from_str::<serde_json::Value>(row).unwrap());
    let lines: Vec<_> = rows.filter_map(|row| row["location"]["line"].as_u64()).collect();
    assert_eq!(lines, [1, 3, 3, 5]);
}

#[cfg(unix)]
#[test]
fn an_error_of_llvm_mc_names_the_users_line() {
    let folder = with_llvm_mc("echo '<stdin>:4:7: error: bad count' >&2; exit 1");
    let (status, output) = run(&folder, "run a.s");
    assert_eq!(status, Some(2));
    assert_mentions(&output, &["a.s:2:1", "llvm-mc: bad count"]);
}
