//! Shows a launch on one thread to a single observer.

use std::sync::{Mutex, MutexGuard, PoisonError};

use quadwave_pipeline::{Selection, Watch, Watcher, WaveStart};
use quadwave_wave::{Observer, Program, Stop, Surroundings, Wave};

use crate::Error;
use crate::prepare::{Prepared, Product};

pub(super) trait Follower: Observer + Send {
    /// A wave is about to start or go on. Returns whether to observe it.
    fn resume(&mut self, number: u64, wave: &Wave) -> bool;
}

/// Runs the launch, and gives the follower back with what the launch left.
pub(super) fn follow<F: Follower>(
    prepared: &Prepared,
    selection: Selection,
    follower: F,
) -> Result<(F, Product), Error> {
    let follower = Mutex::new(follower);
    let make = || Relay { follower: &follower, numbers: Vec::new(), current: 0 };
    let execution = prepared.execute(Some(Watch::new(selection, make, drop)))?;
    Ok((follower.into_inner().unwrap_or_else(PoisonError::into_inner), execution.product))
}

/// Hands the waves of one group to the follower.
struct Relay<'a, F> {
    follower: &'a Mutex<F>,
    /// The number of each member in launch order.
    numbers: Vec<u64>,
    current: usize,
}

impl<F> Relay<'_, F> {
    fn lock(&self) -> MutexGuard<'_, F> {
        self.follower.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<F> Observer for Relay<'_, F> {}

impl<F: Follower> Watcher for Relay<'_, F> {
    type Report = ();

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        self.numbers.truncate(start.member);
        self.numbers.push(start.number);
    }

    fn switched(&mut self, member: usize) {
        self.current = member;
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, surroundings: &mut Surroundings) -> Stop {
        let mut follower = self.lock();
        match follower.resume(self.numbers[self.current], wave) {
            true => wave.run_observed(program, surroundings, &mut *follower as &mut dyn Observer),
            false => wave.run(program, surroundings),
        }
    }

    fn report(&mut self) -> Option<()> {
        None
    }
}
