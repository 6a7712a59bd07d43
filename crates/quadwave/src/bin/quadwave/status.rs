//! How a command ends.

use std::io;
use std::process::ExitCode;

/// An exit status. With several inputs the greatest wins, so the order here is their precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Pass,
    Inconclusive,
    Fail,
    BadInput,
}

impl Status {
    pub(crate) fn code(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Fail => 1,
            Self::BadInput => 2,
            Self::Inconclusive => 3,
        }
    }

    /// The last line of a command with several inputs.
    pub(crate) fn tally(statuses: &[Self]) -> String {
        let kinds = [
            (Self::Pass, "passed"),
            (Self::Fail, "failed"),
            (Self::Inconclusive, "inconclusive"),
            (Self::BadInput, "with bad input"),
        ];
        let counts = kinds
            .map(|(kind, word)| (statuses.iter().filter(|&&status| status == kind).count(), word));
        Vec::from_iter(
            counts
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, word)| format!("{count} {word}")),
        )
        .join(", ")
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        status.code().into()
    }
}

impl From<quadwave::Verdict> for Status {
    fn from(verdict: quadwave::Verdict) -> Self {
        match verdict {
            quadwave::Verdict::Pass => Self::Pass,
            quadwave::Verdict::Fail => Self::Fail,
            quadwave::Verdict::Inconclusive => Self::Inconclusive,
        }
    }
}

/// What stops a command before it has a result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Input(#[from] quadwave::Error),
    #[error("{0}")]
    Usage(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Failure {
    /// Prints the message on standard error.
    pub(crate) fn report(&self) -> Status {
        match self {
            // A broken pipe means that the reader, such as `head`, wants no more output.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => Status::Pass,
            Self::Input(error) => {
                crate::output::complain(&error.render(true));
                if error.is_inconclusive() { Status::Inconclusive } else { Status::BadInput }
            }
            _ => {
                let red = crate::output::FAIL;
                crate::output::complain(&format!("{red}error{red:#}: {self}"));
                Status::BadInput
            }
        }
    }
}

/// What every subcommand returns.
pub(crate) type Outcome = Result<Status, Failure>;
