//! Whichever side ends, no process or file is left.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use crate::harness::{Folder, eventually};

/// Leaves a detached grandchild, and writes the numbers of both processes.
const FAMILY: &str = "(setsid sleep 1000 >/dev/null 2>&1 & echo $$ $! >partial); mv partial family";

/// Starts `quadwave exec` in a process group of its own, and waits until its program is running and
/// it has emptied the report, which it does once the janitor knows the program.
fn start(folder: &Folder, rest: &str) -> Child {
    let mut command = folder.shell(&format!("{FAMILY}; {rest}"));
    fs::write(folder.path("report.jsonl"), "earlier").unwrap();
    let child =
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually(|| folder.path("family").exists());
    eventually(|| fs::read(folder.path("report.jsonl")).unwrap() != b"earlier");
    child
}

fn send(signal: &str, target: String) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -s {signal} -- {target}")])
            .status()
            .unwrap()
            .success()
    );
}

/// A zombie counts as dead, since a container's first process may never reap it.
fn family_is_dead(folder: &Folder) -> bool {
    fs::read_to_string(folder.path("family")).unwrap().split_whitespace().all(|number| {
        fs::read_to_string(format!("/proc/{number}/stat"))
            .map_or(true, |status| status.contains(") Z "))
    })
}

#[test]
fn children_end_with_the_program() {
    let folder = Folder::new();
    folder.judge(start(&folder, "exit 9").wait_with_output().unwrap(), 9);
    eventually(|| family_is_dead(&folder));
}

#[test]
fn killing_quadwave_or_its_group_leaves_nothing() {
    for sign in ["", "-"] {
        let folder = Folder::new();
        let mut quadwave = start(&folder, "exec env -i sleep 1000");
        send("KILL", format!("{sign}{}", quadwave.id()));
        assert_eq!(quadwave.wait().unwrap().code(), None);
        eventually(|| family_is_dead(&folder) && folder.is_clean());
    }
}

#[test]
fn a_signal_reaches_the_program_and_the_report_is_finished() {
    let folder = Folder::new();
    let quadwave = start(&folder, "exec sleep 1000");
    send("TERM", quadwave.id().to_string());
    let outcome = folder.judge(quadwave.wait_with_output().unwrap(), 128 + 15);
    assert_eq!(outcome.report[0]["launches"], 0);
    eventually(|| family_is_dead(&folder));
}
