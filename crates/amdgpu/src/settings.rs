//! What the owner of a GPU chooses, and what it is told.

use std::time::Duration;

use quadwave_isa::DeviceInfo;

/// What a [`Gpu`](crate::Gpu) is made from.
pub struct Settings {
    /// The board that drivers see.
    pub board: &'static DeviceInfo,
    /// Reads the counter that the hardware's timestamps use.
    pub clock: fn() -> u64,
    /// How fast that counter runs, in kHz.
    pub clock_khz: u32,
    /// How long a queue may wait for a value in memory while the GPU is otherwise idle.
    pub wait_limit: Duration,
    /// Called from any thread.
    pub on_incident: Box<dyn Fn(Incident) + Send + Sync>,
}

/// Something that the user must hear of, where a real kernel would write to its log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Incident {
    /// A program asked for this feature of the real driver, and was refused.
    Unsupported(&'static str),
    /// A submission was invalid for this reason, so it did not run.
    Rejected(String),
    /// A queue passed [`Settings::wait_limit`] in this wait, and its context is lost.
    Stalled(String),
    /// A queue was in this wait when its process ended, so the rest of its work did not run.
    Abandoned(String),
}
