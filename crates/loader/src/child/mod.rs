//! Runs an outside tool, such as `llc`, within limits of time and output.
//!
//! The tool and all that it starts die when the call returns, or when this process dies. Its input
//! and output go through pipes, so there are no files to leave behind.

mod group;
#[cfg(all(test, unix))]
mod tests;

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use self::group::ProcessGroup;

/// The default time limit of a tool.
pub const TIMEOUT: Duration = Duration::from_secs(60);
/// The most bytes that a tool may print on each of its two streams.
const MAX_OUTPUT: usize = 64 << 20;
/// When standard error is cut, this many bytes are kept from its start, and at least as many from
/// its end.
const KEPT_MESSAGES: usize = 1 << 20;
/// After a tool has exited, how long to wait for more output from its own children, such as `tee`.
const DRAIN_TIME: Duration = Duration::from_secs(1);
/// The longest time between two checks of the time limit and of [`Cancel`].
const POLL: Duration = Duration::from_millis(20);

/// When to abandon work that is under way. By default, never.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    /// Work is abandoned as soon as this flag is set.
    pub flag: Arc<AtomicBool>,
    /// Work is abandoned at this time.
    pub deadline: Option<Instant>,
}

impl Cancel {
    /// Whether the flag is set or the deadline has passed.
    pub fn is_due(&self) -> bool {
        self.flag.load(Ordering::Relaxed) || self.deadline.is_some_and(|at| Instant::now() >= at)
    }
}

/// What a tool printed, and how it ended.
#[derive(Debug)]
pub struct Output {
    /// The tool's exit status, or why it was killed.
    pub status: Result<ExitStatus, Killed>,
    /// Standard output.
    pub stdout: Vec<u8>,
    /// Standard error, without its middle if it is very long.
    pub stderr: String,
}

/// Why a tool was killed. It prints as the rest of a sentence that begins with the tool's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Killed {
    /// It ran past the time limit.
    #[error("hung for {} seconds", .0.as_secs())]
    TimedOut(Duration),
    /// It printed past the limit of a stream.
    #[error("printed more than the limit of {} MiB", MAX_OUTPUT >> 20)]
    TooMuchOutput,
    /// The caller cancelled it.
    #[error("was interrupted")]
    Cancelled,
}

/// Runs `command` with `input` on its standard input. An error means that it could not be run.
pub fn run(
    mut command: Command,
    input: &[u8],
    timeout: Duration,
    cancel: &Cancel,
) -> io::Result<Output> {
    let mut printed = Printed::default();
    if cancel.is_due() {
        return Ok(printed.into_output(Err(Killed::Cancelled)));
    }
    let mut group = ProcessGroup::for_command(&mut command)?;
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    group.follow(&child);
    let status = connect(&mut child, input)
        .and_then(|chunks| wait(&mut child, &chunks, &mut printed, timeout, cancel));
    drop(group);
    child.kill().and_then(|()| child.wait())?;
    Ok(printed.into_output(status?))
}

#[derive(Clone, Copy)]
enum Stream {
    Stdout,
    Stderr,
}

type Chunk = io::Result<(Stream, Vec<u8>)>;

/// Serves each pipe from a thread. None is joined, since a daemon could hold its pipe for ever.
fn connect(child: &mut Child, input: &[u8]) -> io::Result<Receiver<Chunk>> {
    let (Some(mut stdin), Some(stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped")
    };
    let thread = || thread::Builder::new().stack_size(128 << 10);
    let (input, (sender, chunks)) = (input.to_vec(), mpsc::sync_channel(4));
    let second_sender = sender.clone();
    // A tool need not read all of its input.
    thread().spawn(move || drop(stdin.write_all(&input)))?;
    thread().spawn(move || forward(stdout, Stream::Stdout, &sender))?;
    thread().spawn(move || forward(stderr, Stream::Stderr, &second_sender))?;
    Ok(chunks)
}

fn forward(mut pipe: impl Read, stream: Stream, sender: &SyncSender<Chunk>) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        let chunk = match pipe.read(&mut buffer) {
            Ok(0) => return,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map(|length| (stream, buffer[..length].to_vec())),
        };
        if sender.send(chunk).is_err() {
            return;
        }
    }
}

/// Gathers output until the tool has exited and its pipes are closed, or until it must be killed.
fn wait(
    child: &mut Child,
    chunks: &Receiver<Chunk>,
    printed: &mut Printed,
    timeout: Duration,
    cancel: &Cancel,
) -> io::Result<Result<ExitStatus, Killed>> {
    let (start, mut pause) = (Instant::now(), Duration::from_micros(50));
    let mut quiet_since = None;
    loop {
        match chunks.recv_timeout(POLL) {
            Ok(chunk) => {
                let (stream, bytes) = chunk?;
                if let Err(killed) = printed.add(stream, &bytes) {
                    return Ok(Err(killed));
                }
                quiet_since = None;
            }
            Err(RecvTimeoutError::Timeout) => {
                if let Some(status) = child.try_wait()?
                    && quiet_since.get_or_insert_with(Instant::now).elapsed() > DRAIN_TIME
                {
                    return Ok(Ok(status));
                }
            }
            // A tool that has closed its pipes is nearly always about to exit.
            Err(RecvTimeoutError::Disconnected) => match child.try_wait()? {
                Some(status) => return Ok(Ok(status)),
                None => {
                    thread::sleep(pause);
                    pause = POLL.min(2 * pause);
                }
            },
        }
        if cancel.is_due() {
            return Ok(Err(Killed::Cancelled));
        }
        if start.elapsed() > timeout {
            return Ok(Err(Killed::TimedOut(timeout)));
        }
    }
}

#[derive(Default)]
struct Printed {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    /// The bytes printed on standard error, including those that were dropped.
    stderr_length: usize,
}

impl Printed {
    fn add(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Killed> {
        match stream {
            Stream::Stdout if self.stdout.len() + bytes.len() <= MAX_OUTPUT => {
                self.stdout.extend_from_slice(bytes);
            }
            Stream::Stderr if self.stderr_length + bytes.len() <= MAX_OUTPUT => {
                self.stderr_length += bytes.len();
                self.stderr.extend_from_slice(bytes);
                if self.stderr.len() > 3 * KEPT_MESSAGES {
                    self.stderr.drain(KEPT_MESSAGES..self.stderr.len() - KEPT_MESSAGES);
                }
            }
            _ => return Err(Killed::TooMuchOutput),
        }
        Ok(())
    }

    fn into_output(self, status: Result<ExitStatus, Killed>) -> Output {
        Output { status, stdout: self.stdout, stderr: String::from_utf8_lossy(&self.stderr).into() }
    }
}
