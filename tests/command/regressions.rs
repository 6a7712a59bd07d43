//! `verify` in a compiler's CI: expected verdicts, a baseline, `sed` lines and other inputs.
//! Shell scripts stand in for LLVM's programs.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::{Folder, assert_mentions};

const IR: &str = "\
; RUN: sed 's/OPCODE/add/' %s | llc -mcpu=gfx900 | FileCheck %s
define i32 @same(i32 %a) {
  ret i32 %a
}
define i32 @sum(i32 %a, i32 %b) {
  %c = OPCODE i32 %a, %b
  ret i32 %c
}
";

/// A folder with the compilers `right` and `wrong`, which ignore their input.
fn folder() -> Folder {
    let compiler = |opcode: &str| {
        let function = |name: &str, code: &str| {
            format!(
                ".type {name},@function\n{name}:\ns_waitcnt 0\n{code}s_setpc_b64 s[30:31]\n.size {name}, .-{name}\n"
            )
        };
        let code = function("same", "") + &function("sum", &format!("{opcode} v0, v0, v1\n"));
        format!(
            "#!/bin/sh\ncat >/dev/null\ncat <<'END'\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n{code}END\n"
        )
    };
    let scripts = [
        ("right-llc", compiler("v_add_u32")),
        ("wrong-llc", compiler("v_sub_u32")),
        ("right-llvm-dis", "#!/bin/sh\ncat >/dev/null\ncat a.ll\n".to_owned()),
    ];
    let folder = Folder::with(&scripts);
    for (name, _) in scripts {
        std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    std::fs::write(folder.path("a.ll"), IR).unwrap();
    folder
}

#[test]
fn only_a_change_from_the_expected_verdicts_fails() {
    let (folder, verify) = (folder(), "verify a.ll --expected verdicts.txt");
    assert_mentions(&folder.run(verify, 2).stderr, &["verdicts.txt", "--record"]);
    folder.run(&format!("{verify} --llc ./wrong-llc --record"), 0);
    let recorded = String::from_utf8(folder.read("verdicts.txt")).unwrap();
    assert_mentions(
        &recorded,
        &["pass a.ll @same -mcpu=gfx900", "fail a.ll @sum", "after s/OPCODE/add/"],
    );

    let edited =
        format!("\u{feff}# Known\n{recorded}inconclusive  other.ll\n").replace('\n', "\r\n");
    std::fs::write(folder.path("verdicts.txt"), edited).unwrap();
    assert_mentions(
        &folder.run(&format!("{verify} --llc ./wrong-llc"), 0).stdout,
        &["2 as expected"],
    );
    let changed = folder.run(&format!("{verify} --llc ./right-llc --json"), 1).json();
    assert_eq!(changed.len(), 1);
    assert_eq!([&changed[0]["verdict"], &changed[0]["expected"]], ["pass", "fail"]);

    folder.run(&format!("{verify} --llc ./right-llc --record"), 0);
    let recorded = String::from_utf8(folder.read("verdicts.txt")).unwrap();
    assert_mentions(&recorded, &["# Known\r\n", "pass a.ll @sum", "inconclusive other.ll"]);
    folder.run(&format!("{verify} --llc ./missing --record"), 2);
    assert_eq!(folder.read("verdicts.txt"), recorded.as_bytes());
}

#[test]
fn a_verdict_with_no_line_fails_only_if_it_is_a_failure() {
    let folder = folder();
    std::fs::write(folder.path("verdicts.txt"), "").unwrap();
    folder.run("verify a.ll --expected verdicts.txt --llc ./right-llc", 0);
    folder.run("verify a.ll --expected verdicts.txt --llc ./wrong-llc", 1);
    std::fs::write(folder.path("verdicts.txt"), "\npassed a.ll").unwrap();
    assert_mentions(
        &folder.run("verify a.ll --expected verdicts.txt", 2).stderr,
        &["verdicts.txt:2"],
    );
}

#[test]
fn a_baseline_shows_both_verdicts_and_skips_identical_code() {
    let output = folder().run("verify a.ll --llc ./wrong-llc --baseline-llc ./right-llc", 1);
    assert_mentions(&output.stdout, &["fail a.ll @sum", "with ./right-llc: pass", "1 not run"]);
    assert!(!output.stdout.contains("@same"), "{}", output.stdout);
}

#[test]
fn each_sed_line_is_a_build_and_none_reaches_a_shell() {
    let folder = folder();
    let more = "; RUN: sed -e 's|OPCODE|sub|g' %s > %t.ll\n; RUN: llc -mcpu=gfx900 < %t.ll\n\
        ; RUN: sed 's/OPCODE/touch x/e' %s | llc -mcpu=gfx900\n";
    std::fs::write(folder.path("a.ll"), format!("{IR}{more}")).unwrap();
    let output = folder.run("verify a.ll --function sum --llc ./right-llc", 1);
    assert_mentions(
        &output.stdout,
        &["after s|OPCODE|sub|g", "1 passed, 1 failed", "skipped a.ll: sed 's/OPCODE/touch"],
    );
}

#[test]
fn bitcode_is_read_from_standard_input() {
    let folder = folder();
    let mut verify = folder.command("verify - --llc ./right-llc");
    let mut child = verify.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"BC\xc0\xde\0").unwrap();
    assert_mentions(
        &String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap(),
        &["2 passed"],
    );

    std::fs::write(folder.path("a.bc"), b"BC\xc0\xde\0").unwrap();
    assert_mentions(&folder.run("verify a.bc --llc ./wrong-llc", 2).stderr, &["needs llvm-dis"]);
}
