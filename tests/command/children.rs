//! What becomes of `llc` and its own children. Shell scripts stand in for it.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use crate::{Folder, assert_mentions};

const IR: &str = "define amdgpu_ps float @main(float %x) {\n  ret float %x\n}\n";

fn with_llc(script: &str) -> Folder {
    let version = "case $* in *--version*) echo 'LLVM version 22.1.0'; exit;; esac";
    let folder =
        Folder::with(&[("llc", &format!("#!/bin/sh\n{version}\n{script}")[..]), ("a.ll", IR)]);
    fs::set_permissions(folder.path("llc"), PermissionsExt::from_mode(0o755)).unwrap();
    assert!(Command::new("mkfifo").arg(folder.path("alive")).status().unwrap().success());
    folder
}

/// The named pipe `alive` reads as ended once the script and its child are both dead.
const HANGS: &str = "exec 3>alive; trap '' TERM INT; echo call >>calls; sleep 1000; true";

fn signal(child: &Child, name: &str) {
    let kill = format!("kill -s {name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn the_children_of_llc_die_with_us_and_leave_no_files() {
    for name in ["TERM", "KILL"] {
        let (folder, temporary) = (with_llc(HANGS), tempfile::tempdir().unwrap());
        let mut command = folder.command("verify a.ll --llc ./llc");
        let mut quadwave = command.env("TMPDIR", temporary.path()).spawn().unwrap();
        let mut alive = File::open(folder.path("alive")).unwrap();
        signal(&quadwave, name);
        assert_eq!(quadwave.wait().unwrap().code(), None);
        assert_eq!(alive.read(&mut [0]).unwrap(), 0);
        assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
    }
}

#[test]
fn a_campaign_that_is_told_to_stop_calls_llc_no_more() {
    let folder = with_llc(HANGS);
    let mut command = folder.command("fuzz --llc ./llc --count 5 --threads 1");
    let quadwave = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut alive = File::open(folder.path("alive")).unwrap();
    signal(&quadwave, "TERM");
    let output = quadwave.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["stopped with 5 to do"]);
    assert_eq!(alive.read(&mut [0]).unwrap(), 0);
    assert!(fs::read_to_string(folder.path("calls")).unwrap_or_default().lines().count() <= 1);
}

#[test]
fn endless_output_of_llc_is_inconclusive_and_shows_its_start() {
    let output = with_llc("echo 'first words' >&2; yes >&2").run("verify a.ll --llc ./llc", 3);
    assert_mentions(&output.stdout, &["more than the limit of 64 MiB", "first words"]);
    let output = with_llc("yes s_nop 0").run("run a.ll --llc ./llc", 3);
    assert_mentions(&output.stderr, &["more than the limit of 64 MiB"]);
}

#[test]
fn llc_needs_no_temporary_folder() {
    let folder = with_llc("printf 'main:\\ns_endpgm\\n'");
    let mut command = folder.command("asm a.ll --llc ./llc -o a.bin");
    assert!(command.env("TMPDIR", folder.path("missing")).status().unwrap().success());
    assert_eq!(folder.read("a.bin").len(), 4);
}
