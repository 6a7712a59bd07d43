//! How long an instruction occupies the scalar pipe.

use quadwave_isa::{Instruction, Op};

use crate::machine::Machine;
use crate::param::Param::*;
use crate::registers::{RegisterUse, SCC};

/// Times are in cycles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScalarTiming {
    pub passes: u16,
    /// From its execution to that of a dependent instruction.
    pub latency: u32,
    /// Two of its sources lie in one bank, and so take a cycle more to read than it takes to execute.
    pub has_conflict: bool,
}

impl ScalarTiming {
    pub(crate) fn new(
        machine: &Machine,
        instruction: &Instruction,
        registers: &RegisterUse,
    ) -> Self {
        let passes = match instruction.op() {
            Op::S_MUL_I32 | Op::S_MULK_I32 | Op::S_MUL_HI_U32 | Op::S_MUL_HI_I32 => {
                machine[ScalarMultiplyPasses]
            }
            Op::S_MUL_U64 => machine[ScalarMultiply64Passes],
            _ => 1,
        };
        let is_float = instruction.info().types.iter().any(|data_type| data_type.is_float());
        let latency =
            machine[if is_float { ScalarFloatLatency } else { ScalarLatency }] + passes - 1;
        // A bank delivers four consecutive SGPRs at a time.
        let rows =
            || registers.scalar_reads.iter().filter(|&&slot| slot != SCC).map(|slot| slot / 4);
        let bank = |row: u8| u64::from(row).checked_rem(machine[ScalarBanks]);
        let has_conflict =
            rows().any(|a| rows().any(|b| a != b && bank(a).is_some() && bank(a) == bank(b)));
        Self {
            passes: passes as u16,
            latency: latency as u32,
            has_conflict: has_conflict && passes == 1,
        }
    }
}
