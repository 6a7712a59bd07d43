//! Times whole processes.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// How often each command runs, at least.
const ROUNDS: usize = 7;

/// A busy host is slow for seconds at a time, so the rounds go on for longer than that.
const SPAN: Duration = Duration::from_secs(20);

/// The minimum of each measurement over several runs.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub peak_bytes: u64,
}

/// Runs the commands in turn, so that a slow spell of the machine hits them all.
pub(super) fn side_by_side<const N: usize>(mut commands: [Command; N]) -> Result<[Usage; N]> {
    let mut all = [Usage { cpu_ms: f64::MAX, wall_ms: f64::MAX, peak_bytes: u64::MAX }; N];
    let first = Instant::now();
    for _ in (0..).take_while(|&round| round < ROUNDS || first.elapsed() < SPAN) {
        for (command, least) in commands.iter_mut().zip(&mut all) {
            let start = Instant::now();
            let child = command.stdout(Stdio::null()).spawn();
            let ended = child.with_context(|| format!("cannot run {command:?}"))?.wait4()?;
            let (wall, cpu) = (start.elapsed(), ended.rusage.utime + ended.rusage.stime);
            ensure!(ended.status.success(), "{command:?} ended with {}", ended.status);
            least.cpu_ms = least.cpu_ms.min(cpu.as_secs_f64() * 1e3);
            least.wall_ms = least.wall_ms.min(wall.as_secs_f64() * 1e3);
            least.peak_bytes = least.peak_bytes.min(ended.rusage.maxrss);
        }
    }
    Ok(all)
}
