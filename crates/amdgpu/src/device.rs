//! The state that all of a GPU's clients share.

use std::sync::Arc;

use rustix::io::Errno;

use crate::buffer::VideoMemory;
use crate::scheduler::Scheduler;
use crate::settings::{Incident, Settings};

pub(crate) struct Device {
    pub settings: Settings,
    pub memory: Arc<VideoMemory>,
    pub scheduler: Scheduler,
}

impl Device {
    /// Tells the user that `feature` is missing, and returns the error for the program.
    pub(crate) fn unsupported(&self, feature: &'static str) -> Errno {
        (self.settings.on_incident)(Incident::Unsupported(feature));
        Errno::OPNOTSUPP
    }
}
