//! One executed instruction of a recording.

use quadwave_wave::{LaneMask, MemoryAccess};

use crate::cross_lane::CrossLaneRead;
use crate::loops::Trip;
use crate::masks::Mode;

/// One executed instruction.
#[derive(Clone, Debug)]
pub struct Step {
    /// The instruction's index in the recording's [`Code`](crate::Code).
    pub instruction: usize,
    /// The same number in every step that runs this instruction under the same chain of calls.
    pub site: usize,
    /// If the site has run before: the present trip of the outermost loop that repeats it.
    pub trip: Option<Trip>,
    /// EXEC before the instruction.
    pub exec: LaneMask,
    /// EXEC after the instruction.
    pub exec_after: LaneMask,
    /// The lanes of the vector destination that were written.
    pub written: LaneMask,
    /// The lanes that changed memory outside their own scratch.
    pub stored: LaneMask,
    /// The instruction's memory accesses.
    pub accesses: Vec<MemoryAccess>,
    /// The instruction is a branch that was taken.
    pub is_taken: bool,
    /// The mode of EXEC after the instruction.
    pub mode: Mode,
    /// What the instruction read in other lanes.
    pub cross_lane_reads: Vec<CrossLaneRead>,
    /// The new contents of those chosen registers that the instruction wrote.
    pub samples: Vec<RegisterSample>,
}

/// The contents of a chosen register.
#[derive(Clone, Debug)]
pub struct RegisterSample {
    /// The register's index in the list that the `Recorder` was given.
    pub register: usize,
    /// Each lane of a VGPR, or each word of scalar registers.
    pub words: Vec<u32>,
}
