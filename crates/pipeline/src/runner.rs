//! How jobs are run, apart from what they are.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use quadwave_wave::{ProgramCache, Settings};

/// The choices of whoever runs a job.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    /// Holds decoded programs from one job to the next.
    pub programs: &'a ProgramCache,
    /// How programs are decoded and executed.
    pub settings: Settings,
    /// The most instructions that one wave may execute.
    pub budget: u64,
    /// Decides the contents of registers that the job does not initialise.
    pub garbage_seed: u64,
    /// What the shader clock reads when each wave starts.
    pub clock: u64,
    /// Called with how many parts of a dispatch or bands of a draw are done, and how many there are.
    pub progress: Option<&'a (dyn Fn(u64, u64) + Sync)>,
    /// Once this is set, no further workgroup or pixel wave starts.
    pub cancel: Option<&'a AtomicBool>,
    /// The pixel whose [history](crate::Outcome::history) is recorded.
    pub explained_pixel: Option<(u32, u32)>,
}

impl<'a> Runner<'a> {
    /// A runner with default settings, and a budget of 2^24 instructions.
    pub fn new(programs: &'a ProgramCache) -> Self {
        Self {
            programs,
            settings: Settings::default(),
            budget: 1 << 24,
            garbage_seed: 0,
            clock: 0,
            progress: None,
            cancel: None,
            explained_pixel: None,
        }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.is_some_and(|flag| flag.load(Relaxed))
    }
}
