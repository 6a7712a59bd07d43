//! What a viewer shows.

use quadwave_report::{Error, Report};

use crate::workload::Workload;

/// Launches by number. A scenario has only launch 0.
pub trait Launches: Send + Sync {
    /// A launch for the tools to run.
    fn workload(&self, number: u64) -> Result<Workload, Error>;

    /// The verdict on it.
    fn check(&self, number: u64) -> Result<Report, Error>;

    /// A captured launch in a few words.
    fn describe(&self, number: u64) -> Result<String, Error>;
}

/// One launch of a capture.
#[derive(Clone, Copy, Debug)]
pub struct LaunchEntry {
    /// Its number in the program's run.
    pub number: u64,
    /// False for a dispatch.
    pub is_draw: bool,
    /// How many waves ran.
    pub waves: u64,
}

/// The launches, and where the page opens.
pub struct Subject {
    /// The name of the user's file.
    pub title: String,
    /// Runs the launches.
    pub launches: Box<dyn Launches>,
    /// The launches to list, in order. Empty if the page is of one launch.
    pub frame: Vec<LaunchEntry>,
    /// The launch that `waves` and `pixels` are of, and that is chosen at first.
    pub focus: u64,
    /// Waves to hold. The page opens on the first.
    pub waves: Vec<u64>,
    /// The same for the waves that shade these pixels.
    pub pixels: Vec<(u32, u32)>,
    /// The command that views the file again, without an output. A counterexample has none.
    pub command: Option<String>,
}
