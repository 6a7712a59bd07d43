//! Ends the program's processes and removes the folder, even if quadwave itself is killed.
//!
//! That takes a second process, which waits for a pipe to close. It is a shell because a library
//! cannot start its own executable again, and cannot safely fork. It runs after every session, so
//! the path that is needed in an emergency is the one that is always tested.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// `$1` is the folder. The program's descendants, however detached, are the processes whose
/// `LD_PRELOAD` names that folder, which is random. The search is repeated in case one forks.
const SCRIPT: &str = r#"
trap '' HUP INT TERM
read -r program && { read -r ended || kill -KILL "$program"; }
for round in 1 2 3 4 5 6 7 8; do
    found=$(grep -lsF -- "$1/" /proc/[0-9]*/environ)
    [ -n "$found" ] || break
    for file in $found; do file=${file#/proc/}; kill -KILL "${file%/environ}"; done
done
rm -rf -- "$1"
"#;

/// Dropping it cleans up, and waits until that is done.
pub(super) struct Janitor(Child);

impl Janitor {
    pub(super) fn start(folder: &Path) -> io::Result<Self> {
        let mut search_path = OsString::from("/usr/bin:/bin:");
        search_path.push(std::env::var_os("PATH").unwrap_or_default());
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "quadwave-janitor"]).arg(folder).current_dir("/");
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // A signal to quadwave's process group must miss it, and so must an enclosing janitor.
        shell.process_group(0).env_clear().env("PATH", search_path).spawn().map(Self)
    }

    /// Names the program, which may clear its environment and so escape the search.
    pub(super) fn watch(&mut self, program: &Child) {
        self.tell(&program.id().to_string());
    }

    /// Cleans up after a program that has ended by itself.
    pub(super) fn finish(mut self) {
        self.tell("ended");
    }

    fn tell(&mut self, line: &str) {
        // A janitor that somebody killed is no reason to stop the program.
        let _ = self.0.stdin.as_mut().map(|pipe| pipe.write_all(format!("{line}\n").as_bytes()));
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        // This closes the pipe first.
        let _ = self.0.wait();
    }
}
