//! Launches of a program, saved in a file.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use quadwave_capture::LaunchSummary;

use crate::error::Error;
use crate::exec::{Launch, LaunchKind};
use crate::target::Chip;

/// A file that [`Exec`](crate::Exec) wrote, whose launches replay with no program and no driver.
///
/// [`Scenario::of_capture`](crate::Scenario::of_capture) gives one to the tools. Cloning is cheap.
///
/// ```
/// use quadwave::{Capture, Options, Scenario};
///
/// let capture = Capture::open("shaders/format-1.qwc")?;
/// let (first, mut options) = (capture.launches()[0], Options::default());
/// options.launch = Some(first.number);
/// let run = Scenario::of_capture(&capture, &options)?.run()?;
/// assert_eq!((run.statistics().waves, run.same_as_live()), (first.waves, Some(true)));
/// # Ok::<(), quadwave::Error>(())
/// ```
#[derive(Clone)]
pub struct Capture(pub(crate) Arc<quadwave_capture::Capture>);

impl Capture {
    /// Whether a file is meant as a capture: its name ends in `.qwc`, or it begins as one does.
    pub fn is_named_by(file: impl AsRef<Path>) -> bool {
        quadwave_capture::Capture::is_named_by(file.as_ref())
    }

    /// Opens a capture. One that is damaged or past a limit is refused.
    pub fn open(file: impl AsRef<Path>) -> Result<Self, Error> {
        quadwave_capture::Capture::open(file.as_ref())
            .map(|capture| Self(capture.into()))
            .map_err(Error)
    }

    /// The chip that the launches ran on.
    pub fn chip(&self) -> Chip {
        Chip(self.0.chip())
    }

    /// The launches in the order of execution, with the numbers that they had in the program's run.
    pub fn launches(&self) -> Vec<Launch> {
        let launch = |LaunchSummary { number, is_draw, waves }| Launch {
            number,
            kind: if is_draw { LaunchKind::Draw } else { LaunchKind::Dispatch },
            waves,
        };
        self.0.launches().map(launch).collect()
    }

    /// A launch in a few words, such as its size and targets, and how it ended if it did not finish.
    pub fn describe(&self, launch: u64) -> Result<String, Error> {
        quadwave_capture::describe(&self.0, launch).map_err(Error)
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Capture").field("file", &self.0.file()).finish_non_exhaustive()
    }
}
