//! Instructions in which a lane reads another, each with its rule for lanes that are off.

mod dpp;
mod gather;
mod permute;
mod single_lane;

use quadwave_isa::{CrossLane, Instruction};

pub(super) use self::dpp::{stage_dpp, stage_quad_reads};
use crate::operand::operands;
use crate::step::{BuildResult, StepBuilder};

/// Builds an instruction that does nothing but move words between lanes.
pub(super) fn build(
    kind: CrossLane,
    instruction: &Instruction,
    builder: &mut StepBuilder,
) -> BuildResult {
    match kind {
        CrossLane::ReadLane | CrossLane::ReadFirstLane => {
            single_lane::read(operands!(instruction, Vector), builder)
        }
        CrossLane::WriteLane => single_lane::write(operands!(instruction, Vector), builder),
        CrossLane::Permlane16 { crosses_rows, is_variable } => {
            permute::permlane16(crosses_rows, is_variable, operands!(instruction, Vector), builder)
        }
        CrossLane::Permlane64 => permute::permlane64(operands!(instruction, Vector), builder),
        CrossLane::Swizzle => permute::swizzle(operands!(instruction, Lds), builder),
        CrossLane::Permute => permute::forward(operands!(instruction, Lds), builder),
        CrossLane::BackwardPermute { fetches_inactive } => {
            permute::backward(fetches_inactive, operands!(instruction, Lds), builder)
        }
    }
}
