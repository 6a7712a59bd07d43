//! Instructions in which a lane reads another, each with its rule for lanes that are off.

mod dpp;
mod gather;
mod permute;
mod single_lane;

use quadwave_isa::VectorAlu;

pub(super) use self::dpp::{stage_dpp, stage_quad_reads};
pub(super) use self::permute::{build_permute, is_permute};
use crate::step::{BuildResult, StepBuilder};

/// Builds a vector instruction that does nothing but move words between lanes.
pub(super) fn build_vector(
    operation: &str,
    alu: &VectorAlu,
    builder: &mut StepBuilder,
) -> Option<BuildResult> {
    Some(match operation {
        "v_readlane_b32" | "v_readfirstlane_b32" => single_lane::read(alu, builder),
        "v_writelane_b32" => single_lane::write(alu, builder),
        _ => permute::permlane(operation.strip_prefix("v_permlane")?, alu, builder),
    })
}
