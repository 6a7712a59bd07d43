//! A progress bar for long runs.

use std::io::{IsTerminal, stderr};
use std::sync::Arc;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use quadwave::Scenario;

/// How long work runs before its bar appears.
const PATIENCE: Duration = Duration::from_millis(500);

/// A bar on standard error, if that is a terminal. It is cleared when dropped.
pub(crate) struct Progress(Arc<OnceLock<ProgressBar>>);

impl Progress {
    /// Follows the runs of a scenario.
    pub(crate) fn of(scenario: &mut Scenario) -> Self {
        let bar = Arc::new(OnceLock::new());
        if stderr().is_terminal() {
            let (bar, start) = (bar.clone(), Instant::now());
            let name = scenario.file().display().to_string();
            scenario.on_progress(move |done, total| {
                if start.elapsed() > PATIENCE {
                    let bar = bar.get_or_init(|| new_bar(&name));
                    bar.set_length(total);
                    bar.set_position(done);
                }
            });
        }
        Self(bar)
    }

    /// Counts the files of a folder.
    pub(crate) fn of_files(count: usize) -> Self {
        let bar = OnceLock::new();
        if count > 1 && stderr().is_terminal() {
            bar.get_or_init(|| new_bar("files")).set_length(count as u64);
        }
        Self(bar.into())
    }

    /// Counts the shaders of a campaign.
    pub(crate) fn of_shaders() -> Self {
        let bar = OnceLock::new();
        if stderr().is_terminal() {
            bar.get_or_init(|| new_bar(""));
        }
        Self(bar.into())
    }

    pub(crate) fn show(&self, done: u64, total: u64, message: String) {
        if let Some(bar) = self.0.get() {
            bar.set_length(total);
            bar.set_position(done);
            bar.set_message(message);
        }
    }

    pub(crate) fn count_file(&self) {
        self.0.get().inspect(|bar| bar.inc(1));
    }

    /// Hides the bar while something is printed.
    pub(crate) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match self.0.get() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

fn new_bar(name: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta} left");
    ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message(name.to_owned())
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = self.0.get() {
            bar.finish_and_clear();
        }
    }
}
