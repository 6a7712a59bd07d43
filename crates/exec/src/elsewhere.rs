//! Systems other than Linux, which have no amdgpu driver to stand in for.

use std::process::Command;

use quadwave_report::Error;

use crate::options::Options;
use crate::outcome::{Event, Summary};

/// A running program. None can exist on this system.
pub enum Session {}

impl Session {
    /// Always fails.
    pub fn start(_: Command, _: Options) -> Result<Self, Error> {
        Err(Error::usage("`exec` needs Linux"))
    }

    /// Cannot be called.
    pub fn wait(self, _: impl FnMut(&Event)) -> Result<Summary, Error> {
        match self {}
    }
}
