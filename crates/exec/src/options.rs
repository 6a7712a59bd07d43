//! What the caller chooses.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use quadwave_capture::CaptureOptions;
use quadwave_isa::{Chip, DeviceInfo};
use quadwave_report::Error;
use quadwave_tools::check::FindingPolicy;

/// How to run a program.
pub struct Options {
    /// The chip that runs the shaders.
    pub chip: &'static Chip,
    /// The board that the driver sees: one of the chip's.
    pub board: &'static DeviceInfo,
    /// The most instructions that one wave may execute, in place of the default.
    pub budget: Option<u64>,
    /// Runs every launch under the sanitizer, and says which findings count.
    pub check: Option<FindingPolicy>,
    /// Saves launches in a file.
    pub capture: Option<CaptureOptions>,
    /// The threads that run waves, in place of rayon's global pool.
    pub pool: Option<rayon::ThreadPool>,
    /// Store a signal's number here to pass it to the program.
    pub signal: Arc<AtomicUsize>,
}

/// The board whose chip has this name, such as `gfx1201`.
pub fn find_board(name: &str) -> Result<(&'static Chip, &'static DeviceInfo), Error> {
    let boards =
        || Chip::ALL.iter().flat_map(|&chip| chip.devices.iter().map(move |board| (chip, board)));
    boards().find(|(_, board)| board.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known = Vec::from_iter(boards().map(|(_, board)| board.name)).join(", ");
        Error::usage(format!("`exec` does not support {name}; use one of {known}"))
    })
}
