//! Why a wave stops running.

use quadwave_memory::Fault;

/// Why a wave stopped running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It executed `s_endpgm`.
    Ended,
    /// It left its code for an epilog or a caller, so its registers are its result.
    Returned,
    /// The wave jumped to this address, outside its program. A `Linker` takes it there.
    LeftProgram(u64),
    /// It executed a barrier instruction. Running it again goes on after that.
    Barrier(Barrier),
    /// Its next instruction must wait until [`Wave::grant_turn`](crate::Wave::grant_turn).
    OrderedAtomic,
    /// It has executed as many instructions as it may.
    OutOfFuel,
    /// Memory refused an access.
    Fault {
        /// The first lane that made it; none for a scalar access.
        lane: Option<u8>,
        /// The access and the cause.
        fault: Fault,
    },
    /// Its next instruction has no meaning here, for this reason.
    Unsupported(String),
}

impl Stop {
    pub(crate) fn unsupported(reason: impl ToString) -> Self {
        Self::Unsupported(reason.to_string())
    }

    /// Whether the instruction that gave it ran to its end.
    pub(crate) fn completes(&self) -> bool {
        matches!(self, Self::Ended | Self::Returned | Self::LeftProgram(_) | Self::Barrier(_))
    }
}

/// What a barrier instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    /// Tells the workgroup that this wave has arrived.
    Signal,
    /// The same, and the launcher sets SCC to whether it is the first.
    SignalIsFirst,
    /// Waits for the wave's last signal to be matched by every other wave.
    Wait,
    /// Signals, then waits.
    Both,
}
