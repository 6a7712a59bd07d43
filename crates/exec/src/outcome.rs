//! What a session reports.

use std::process::ExitStatus;

use quadwave_report::{Error, Report, Verdict};

/// One draw or dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    /// Launches count from 0, in the order of execution.
    pub number: u64,
    /// False for a dispatch.
    pub is_draw: bool,
    /// How many waves ran.
    pub waves: u64,
}

/// A launch that has ended, or a problem outside any launch.
#[derive(Clone, Debug)]
pub struct Event {
    /// `None` for a problem with another packet, a submission or an ioctl.
    pub launch: Option<Launch>,
    /// What was found.
    pub report: Report,
    /// The part of it that is worth showing: no approximation, no finding that an earlier launch
    /// has had, and only the first warning of each rule.
    pub news: Report,
}

impl Event {
    /// An event in which everything is new.
    pub fn new(launch: Option<Launch>, report: Report) -> Self {
        Self { launch, news: report.clone(), report }
    }
}

/// The result of a whole session.
#[derive(Clone, Debug)]
pub struct Summary {
    /// How many launches began.
    pub launches: u64,
    /// Their waves.
    pub waves: u64,
    /// The worst verdict of any event.
    pub worst: Verdict,
    /// The problems outside launches, and one finding of each cause.
    pub report: Report,
    /// Whether any process submitted work.
    pub has_work: bool,
    /// If a capture was asked for: how many launches it holds, or why it was not written.
    pub captured: Option<Result<usize, Error>>,
    /// How the program ended.
    pub program_status: ExitStatus,
}

impl Summary {
    /// quadwave's own verdict. A program that never used the GPU has not passed.
    pub fn verdict(&self) -> Verdict {
        if self.worst == Verdict::Pass && !self.has_work {
            Verdict::Inconclusive
        } else {
            self.worst
        }
    }

    /// The program's own status if that is not 0, with a signal counted as a shell counts it.
    /// Otherwise 1 for a failure, 3 for an inconclusive run, and 2 if no work was submitted or
    /// the capture was not written.
    pub fn exit_code(&self) -> u8 {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&self.program_status) {
            return 128 | signal as u8;
        }
        match (self.program_status.code(), self.worst) {
            (Some(code @ 1..), _) => code as u8,
            _ if matches!(self.captured, Some(Err(_))) => 2,
            (_, Verdict::Fail) => 1,
            (_, Verdict::Inconclusive) => 3,
            (_, Verdict::Pass) if self.has_work => 0,
            (_, Verdict::Pass) => 2,
        }
    }
}
