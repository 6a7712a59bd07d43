//! Watches the program: passes signals to it, reports events, and decides when the GPU stops.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use quadwave_amdgpu::Gpu;
use quadwave_report::DiagnosticKind;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::janitor::Janitor;
use super::tally::{Tally, inconclusive};
use crate::outcome::Event;

/// How often the caller's signal flag is read.
const SIGNAL_PERIOD: Duration = Duration::from_millis(50);
/// A terminal sends its signals to the program too. They are passed on only if the program outlives
/// this delay, so that a second copy does not interrupt its own clean-up.
const TERMINAL_SIGNAL_DELAY: Duration = Duration::from_secs(1);
/// How long a cancelled launch has to stop, before the session ends without it.
const CANCEL_GRACE: Duration = Duration::from_secs(1);

/// What the other threads tell the supervisor.
pub(super) enum Notice {
    Event(Box<Event>),
    ProgramEnded {
        was_killed: bool,
    },
    /// No more calls can be answered.
    ServerFailed,
    GpuStopped,
}

/// Blocks until the program ends. It stays a zombie, so that its number cannot be reused yet.
pub(super) fn wait_for_end(program: Pid) -> Notice {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let status =
        rustix::io::retry_on_intr(|| rustix::process::waitid(WaitId::Pid(program), options));
    Notice::ProgramEnded {
        was_killed: !status.ok().flatten().is_some_and(|status| status.exited()),
    }
}

pub(super) struct Supervisor<'a> {
    pub program: Pid,
    /// `None` once the program has ended.
    pub janitor: Option<Janitor>,
    pub gpu: &'a Gpu,
    /// Stops the running launch.
    pub cancel: &'a AtomicBool,
    /// The number of a signal that the caller received, or 0.
    pub signal: &'a AtomicUsize,
}

impl Supervisor<'_> {
    /// Returns when the GPU has stopped, or has ignored a request to stop for too long.
    pub(super) fn run(
        mut self,
        notices: Receiver<Notice>,
        mut on_event: impl FnMut(&Event),
    ) -> Tally {
        let mut tally = Tally::new();
        let (mut delayed, mut cancelled_at) = (None, None);
        loop {
            let notice = notices.recv_timeout(SIGNAL_PERIOD).ok();
            let is_quiet = notice.is_none();
            match notice {
                Some(Notice::Event(mut event)) => {
                    let is_worth_showing = tally.add(&mut event);
                    if is_worth_showing {
                        on_event(&event);
                    }
                }
                None => {}
                Some(Notice::ProgramEnded { was_killed }) => {
                    // The program's children go first, or they could submit work for ever.
                    self.janitor.take().into_iter().for_each(Janitor::finish);
                    if was_killed { self.stop_gpu() } else { self.gpu.drain() }
                }
                Some(Notice::ServerFailed) => self.pass_on(Signal::KILL),
                Some(Notice::GpuStopped) => return tally,
            }
            match Signal::from_named_raw(self.signal.swap(0, SeqCst) as i32) {
                Some(signal)
                    if self.janitor.is_some() && [Signal::INT, Signal::QUIT].contains(&signal) =>
                {
                    delayed = delayed.or(Some((signal, Instant::now() + TERMINAL_SIGNAL_DELAY)));
                }
                Some(signal) => self.pass_on(signal),
                None => {}
            }
            if let Some((signal, _)) = delayed.take_if(|(_, due)| *due <= Instant::now()) {
                self.pass_on(signal);
            }
            if is_quiet
                && self.cancel.load(SeqCst)
                && cancelled_at.get_or_insert_with(Instant::now).elapsed() > CANCEL_GRACE
            {
                let message = "a launch was still running when the program was stopped".into();
                let mut unfinished =
                    Event::new(None, inconclusive(DiagnosticKind::NoResult, message));
                tally.add(&mut unfinished);
                on_event(&unfinished);
                return tally;
            }
        }
    }

    /// After the program has ended, a signal abandons the work that it left in the queues.
    fn pass_on(&self, signal: Signal) {
        if self.janitor.is_none() {
            return self.stop_gpu();
        }
        // This fails only if the program has changed its user.
        let _ = rustix::process::kill_process(self.program, signal);
    }

    fn stop_gpu(&self) {
        self.gpu.stop();
        self.cancel.store(true, SeqCst);
    }
}

/// If the caller's callback panics, the GPU's thread must not wait for ever.
impl Drop for Supervisor<'_> {
    fn drop(&mut self) {
        self.stop_gpu();
    }
}
