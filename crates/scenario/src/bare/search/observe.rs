//! Shows a launch on one thread to a single observer.

use std::sync::{Mutex, MutexGuard, PoisonError};

use quadwave_pipeline::{Selection, Watch, Watcher, WaveStart};
use quadwave_report::Error;
use quadwave_tools::JobOutput;
use quadwave_wave::{ExecContext, Observer, Program, Stop, Wave};

use crate::prepare::Prepared;

pub(super) trait LaunchObserver: Observer + Send {
    /// A wave is about to start or go on. Returns whether to observe it.
    fn resume(&mut self, number: u64, wave: &Wave) -> bool;
}

/// Runs the launch, and returns the observer with the launch's results.
pub(super) fn observe<F: LaunchObserver>(
    prepared: &Prepared,
    selection: Selection,
    observer: F,
) -> Result<(F, JobOutput), Error> {
    let observer = Mutex::new(observer);
    let make = || ObserverAdapter { observer: &observer, numbers: Vec::new(), current: 0 };
    let execution = prepared.workload.execute(Some(Watch::new(selection, make, drop)))?;
    Ok((observer.into_inner().unwrap_or_else(PoisonError::into_inner), execution.output))
}

/// Passes the waves of one workgroup to the shared observer.
struct ObserverAdapter<'a, F> {
    observer: &'a Mutex<F>,
    /// The number of each member in launch order.
    numbers: Vec<u64>,
    current: usize,
}

impl<F> ObserverAdapter<'_, F> {
    fn lock(&self) -> MutexGuard<'_, F> {
        self.observer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<F> Observer for ObserverAdapter<'_, F> {}

impl<F: LaunchObserver> Watcher for ObserverAdapter<'_, F> {
    type Report = ();

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        self.numbers.truncate(start.member);
        self.numbers.push(start.number);
    }

    fn switched(&mut self, member: usize) {
        self.current = member;
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        let mut observer = self.lock();
        match observer.resume(self.numbers[self.current], wave) {
            true => wave.run_observed(program, context, &mut *observer as &mut dyn Observer),
            false => wave.run(program, context),
        }
    }

    fn report(&mut self) -> Option<()> {
        None
    }
}
