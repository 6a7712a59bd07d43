//! A failure with its place.

use std::fmt;

use crate::cause::{Cause, Severity};
use crate::packet::PacketLocation;

/// Why a submission ended early. It prints the launch, the packet and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    launch: Option<u64>,
    packet: PacketLocation,
    cause: Cause,
}

impl Error {
    /// A failure of this packet, and of the launch with this number if the packet began one.
    pub fn new(launch: Option<u64>, packet: PacketLocation, cause: Cause) -> Self {
        Self { launch, packet, cause }
    }

    /// What the failure means for the verdict.
    pub fn severity(&self) -> Severity {
        self.cause.severity
    }

    /// The number of the launch that failed, unless the packet launches nothing.
    pub fn launch(&self) -> Option<u64> {
        self.launch
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.launch {
            Some(number) => write!(f, "launch {number} ({}): {}", self.packet, self.cause),
            None => write!(f, "{}: {}", self.packet, self.cause),
        }
    }
}

impl std::error::Error for Error {}
