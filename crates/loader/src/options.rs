//! What a caller may choose about loading.

use std::path::PathBuf;

use quadwave_isa::{Chip, WaveSize};

use crate::child::Cancel;

/// Choices that override what a file says. They come from the command line or a scenario.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The function to run. Needed only if the file has several.
    pub entry: Option<String>,
    /// The chip.
    pub chip: Option<&'static Chip>,
    /// The wave size.
    pub wave_size: Option<WaveSize>,
    /// The compiler of `.ll` files, if not the newest on `PATH`.
    pub llc: Option<PathBuf>,
    /// Further flags for `llc`.
    pub llc_flags: Vec<String>,
    /// The time limit of `llc`. The default is one minute.
    pub llc_timeout: Option<std::time::Duration>,
    /// When to kill a running `llc`, and to start no more.
    pub cancel: Cancel,
}
