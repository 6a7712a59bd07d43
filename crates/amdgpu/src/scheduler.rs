//! Runs submissions.
//!
//! One thread serves all queues of all processes, and always advances the oldest submission that
//! can run. So launches have one reproducible order, and a queue yields only when it must wait.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use crate::buffer::Buffer;
use crate::client::Client;
use crate::context::Queue;
use crate::fence::Fence;
use crate::hardware::{Hardware, IndirectBuffer, Progress};
use crate::notifier::{Notifier, lock};
use crate::settings::{Incident, Settings};
use crate::vm::View;

/// How often a blocked queue looks at memory. The host's stores wake nobody.
const POLL_PERIOD: Duration = Duration::from_millis(1);
/// The most that one sleep counts towards the wait limit, in case the whole process was suspended.
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

/// The contents of one CS ioctl.
pub(crate) struct Submission {
    pub queue: Arc<Queue>,
    pub buffers: Vec<IndirectBuffer>,
    pub dependencies: Fence,
    pub user_fence: Option<UserFence>,
    pub view: View,
    pub client: Weak<Mutex<Client>>,
}

/// Eight bytes that receive a submission's sequence number when it has finished.
pub(crate) struct UserFence {
    pub buffer: Arc<Buffer>,
    pub first_word: usize,
}

/// Whether the scheduler should go on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    #[default]
    Running,
    /// Finish the work that needs no help from the host, and then stop.
    Draining,
    Stopped,
}

#[derive(Default)]
pub(crate) struct Scheduler {
    inbox: Mutex<Inbox>,
    /// Wakes the scheduler's thread.
    work: Notifier,
    /// Wakes callers, when a fence is signalled or added to a sync object.
    pub fences: Notifier,
    callbacks: Mutex<Vec<Callback>>,
}

#[derive(Default)]
struct Inbox {
    jobs: Vec<Job>,
    total: u64,
    phase: Phase,
}

struct Callback {
    fence: Fence,
    action: Box<dyn FnOnce() + Send>,
}

struct Job {
    submission: Submission,
    sequence: u64,
    has_started: bool,
    wait: Option<Wait>,
}

/// A job's current wait for memory.
struct Wait {
    description: String,
    /// How long the GPU has been idle since it began.
    idle_time: Duration,
}

impl Scheduler {
    /// Queues a submission, and returns its sequence number.
    pub(crate) fn submit(&self, submission: Submission) -> u64 {
        let mut inbox = lock(&self.inbox);
        let sequence = submission.queue.submitted.fetch_add(1, SeqCst) + 1;
        inbox.jobs.push(Job { submission, sequence, has_started: false, wait: None });
        inbox.total += 1;
        drop(inbox);
        self.work.notify();
        sequence
    }

    pub(crate) fn submissions(&self) -> u64 {
        lock(&self.inbox).total
    }

    pub(crate) fn phase(&self) -> Phase {
        lock(&self.inbox).phase
    }

    pub(crate) fn enter(&self, phase: Phase) {
        let mut inbox = lock(&self.inbox);
        inbox.phase = inbox.phase.max(phase);
        drop(inbox);
        self.work.notify();
        self.fences.notify();
    }

    /// Runs `action` once `fence` is signalled, which may be at once.
    pub(crate) fn when_signalled(&self, fence: Fence, action: Box<dyn FnOnce() + Send>) {
        lock(&self.callbacks).push(Callback { fence, action });
        self.run_callbacks();
    }

    fn run_callbacks(&self) {
        for callback in
            lock(&self.callbacks).extract_if(.., |callback| callback.fence.is_signalled())
        {
            (callback.action)();
        }
    }

    pub(crate) fn run(&self, hardware: &mut impl Hardware, settings: &Settings) {
        let mut processors = Processors { hardware, by_queue: Vec::new() };
        let mut jobs = VecDeque::new();
        loop {
            let seen = self.work.count();
            let mut inbox = lock(&self.inbox);
            jobs.extend(inbox.jobs.drain(..));
            let phase = inbox.phase;
            drop(inbox);
            if phase == Phase::Stopped {
                return;
            }
            if self.advance_oldest(&mut jobs, &mut processors, settings) {
                continue;
            }
            if phase == Phase::Draining {
                for wait in jobs.into_iter().filter_map(|job| job.wait) {
                    (settings.on_incident)(Incident::Abandoned(wait.description));
                }
                return;
            }
            let start = Instant::now();
            self.work.sleep(seen, if jobs.is_empty() { Duration::MAX } else { POLL_PERIOD });
            for wait in jobs.iter_mut().filter_map(|job| job.wait.as_mut()) {
                wait.idle_time += start.elapsed().min(LONGEST_SLEEP);
            }
        }
    }

    /// Returns whether any job made progress.
    fn advance_oldest(
        &self,
        jobs: &mut VecDeque<Job>,
        processors: &mut Processors<impl Hardware>,
        settings: &Settings,
    ) -> bool {
        for (index, job) in jobs.iter_mut().enumerate().filter(|(_, job)| job.is_ready()) {
            match job.advance(processors) {
                Progress::Paused => {
                    job.wait = None;
                    return true;
                }
                Progress::Blocked(description) => match &job.wait {
                    Some(wait) if wait.description == description => {
                        // A process that has gone cannot end the wait.
                        let incident = if job.submission.client.strong_count() == 0 {
                            Incident::Abandoned
                        } else if wait.idle_time >= settings.wait_limit {
                            Incident::Stalled
                        } else {
                            continue;
                        };
                        (settings.on_incident)(incident(description));
                        job.submission.queue.lose();
                    }
                    // The packets before a new wait may have released another queue.
                    _ => {
                        job.wait = Some(Wait { description, idle_time: Duration::ZERO });
                        return true;
                    }
                },
                Progress::Failed => job.submission.queue.lose(),
                Progress::Finished => {}
            }
            job.signal();
            self.run_callbacks();
            self.fences.notify();
            jobs.remove(index);
            return true;
        }
        false
    }
}

impl Job {
    fn is_ready(&self) -> bool {
        let Submission { queue, dependencies, .. } = &self.submission;
        queue.completed.get() + 1 == self.sequence && dependencies.is_signalled()
    }

    fn advance<H: Hardware>(&mut self, processors: &mut Processors<H>) -> Progress {
        let Submission { queue, buffers, view, client, .. } = &mut self.submission;
        if queue.is_lost() {
            return Progress::Failed;
        }
        if let Some(client) = client.upgrade() {
            lock(&client).vm.extend(view);
        }
        let (hardware, processor) = processors.of(queue);
        if !std::mem::replace(&mut self.has_started, true) {
            hardware.submit(processor, buffers);
        }
        hardware.advance(processor, &view.space)
    }

    /// Signals the job's fences. As in the kernel, a failed job does so too, so that nobody hangs.
    fn signal(&self) {
        // The program must see the job's stores before its fence.
        std::sync::atomic::fence(SeqCst);
        if let Some(UserFence { buffer, first_word }) = &self.submission.user_fence {
            let halves = [self.sequence as u32, (self.sequence >> 32) as u32];
            for (cell, half) in buffer.pages.words()[*first_word..].iter().zip(halves) {
                cell.store(half, Relaxed);
            }
        }
        self.submission.queue.completed.set(self.sequence);
    }
}

/// The hardware's state for each queue that has run something.
struct Processors<'a, H: Hardware> {
    hardware: &'a mut H,
    by_queue: Vec<(Weak<Queue>, H::Queue)>,
}

impl<H: Hardware> Processors<'_, H> {
    fn of(&mut self, queue: &Arc<Queue>) -> (&mut H, &mut H::Queue) {
        self.by_queue.retain(|(known, _)| known.strong_count() > 0);
        let known =
            self.by_queue.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(queue));
        let index = known.unwrap_or_else(|| {
            self.by_queue.push((Arc::downgrade(queue), self.hardware.create_queue(queue.ring)));
            self.by_queue.len() - 1
        });
        (self.hardware, &mut self.by_queue[index].1)
    }
}
