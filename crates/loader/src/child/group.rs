//! A process group that does not outlive us.
//!
//! No code of ours runs after SIGKILL, and a library must not handle its user's signals. So the
//! group's leader is a shell that reads a pipe from us. The system closes that pipe however we end,
//! and the shell then kills the group.

use std::io::{self, Write};
use std::process::{Child, Command};

/// A process group whose members are killed when this is dropped. On a host with no shell or no
/// process groups, it does nothing.
pub(super) struct ProcessGroup {
    leader: Option<Child>,
}

impl ProcessGroup {
    /// Makes a group, in which `command` will start.
    #[cfg(unix)]
    pub(super) fn for_command(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        // The trap protects the shell from a wrapper script that signals its own group. `$child`
        // covers a wrapper that starts a new group, as `timeout` does.
        const SCRIPT: &str = "trap '' HUP INT QUIT TERM TSTP TTIN TTOU; \
            read child && { read end; kill -s KILL -- -$child; }; kill -s KILL 0";
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).env_clear().process_group(0);
        match shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
            Ok(leader) => {
                command.process_group(leader.id().cast_signed());
                Ok(Self { leader: Some(leader) })
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self { leader: None }),
            Err(error) => Err(error),
        }
    }

    #[cfg(not(unix))]
    pub(super) fn for_command(_: &mut Command) -> io::Result<Self> {
        Ok(Self { leader: None })
    }

    /// Also kills the group that `child` may make for itself.
    pub(super) fn follow(&mut self, child: &Child) {
        if let Some(pipe) = self.leader.as_mut().and_then(|leader| leader.stdin.as_mut()) {
            // This fails only if the group has been killed already.
            let _ = pipe.write_all(format!("{}\n", child.id()).as_bytes());
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(leader) = &mut self.leader {
            // `wait` closes the pipe first.
            let _ = leader.wait();
        }
    }
}
