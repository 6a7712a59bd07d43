//! Why a wave stops running.

use quadwave_memory::Fault;

/// Why a wave stopped running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The wave executed `s_endpgm`.
    Ended,
    /// The wave left a loaded file for an absent epilog or caller, so its registers are its result.
    Returned,
    /// The wave jumped to this address, outside its program. A `Linker` takes it there.
    LeftProgram(u64),
    /// The wave executed a barrier instruction. When it is run again, it resumes after that.
    Barrier(Barrier),
    /// The next instruction must run in launch order, and waits for `Wave::grant_turn`.
    OrderedAtomic,
    /// The wave has used up the budget of instructions that `Wave::set_fuel` gave it.
    OutOfFuel,
    /// Memory refused an access.
    Fault {
        /// The first lane whose access was refused, or `None` for a scalar access.
        lane: Option<u8>,
        /// The access and the cause.
        fault: Fault,
    },
    /// The next instruction cannot be simulated, for this reason.
    Unsupported(String),
}

impl Stop {
    pub(crate) fn unsupported(reason: impl ToString) -> Self {
        Self::Unsupported(reason.to_string())
    }

    /// Whether the instruction that caused the stop counts as executed.
    pub(crate) fn completes(&self) -> bool {
        matches!(self, Self::Ended | Self::Returned | Self::LeftProgram(_) | Self::Barrier(_))
    }
}

/// What a barrier instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    /// Tells the workgroup that this wave has arrived.
    Signal,
    /// Signals too, and the launcher must set SCC to whether this wave is the first to arrive.
    SignalIsFirst,
    /// Waits until every other wave of the workgroup has signalled as often as this one.
    Wait,
    /// Signals, then waits.
    Both,
}
