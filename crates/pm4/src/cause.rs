//! What can go wrong, apart from where it happened.

use std::fmt;

use quadwave_memory::Fault;

/// What a failure means for the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The program or its driver did wrong: an unmapped address or a malformed packet.
    Fault,
    /// The simulator cannot tell: something is not modelled, or did not end within its budget.
    Unsupported,
    /// The caller asked for the launch to stop.
    Cancelled,
}

/// Why a packet or a launch could not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// What the failure means for the verdict.
    pub severity: Severity,
    /// A clause that follows the packet's name and address.
    pub message: String,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<Fault> for Cause {
    fn from(fault: Fault) -> Self {
        Self { severity: Severity::Fault, message: fault.to_string() }
    }
}

/// A [`Cause`] for a packet or a state that no GPU accepts.
macro_rules! malformed {
    ($($message:tt)+) => {
        $crate::cause::Cause {
            severity: $crate::cause::Severity::Fault,
            message: format!($($message)+),
        }
    };
}

/// A [`Cause`] that names a feature which is not modelled.
macro_rules! unsupported {
    ($($feature:tt)+) => {
        $crate::cause::Cause {
            severity: $crate::cause::Severity::Unsupported,
            message: format!("not supported: {}", format_args!($($feature)+)),
        }
    };
}

pub(crate) use {malformed, unsupported};
