//! What each instruction does, as steps. The arithmetic itself is `quadwave-alu`'s.

mod control;
mod cross_lane;
mod export;
mod generic;
mod hardware_registers;
mod interpolation;
mod lowering;
pub(crate) mod relative;
mod scalar;
mod vector;

use quadwave_isa::{Body, Instruction, Target};

use crate::caveat::Inexactness;
use crate::memory;
use crate::settings::Settings;
use crate::step::{BuildResult, StepBuilder, Steps};

pub(crate) fn build(instruction: &Instruction, builder: &mut StepBuilder) -> BuildResult {
    let operation = instruction.opcode.operation;
    match &instruction.body {
        Body::Scalar(alu) => scalar::build(instruction, alu, builder),
        Body::Vector(alu) => vector::build(instruction.opcode, alu, builder),
        Body::Dual(halves) => vector::build_dual(halves, builder),
        Body::Parameter(parameter) => interpolation::build(operation, parameter, builder),
        Body::Export(fields) => export::build(fields, builder),
        Body::Lds(access) if cross_lane::is_permute(operation) => {
            cross_lane::build_permute(operation, access, builder)
        }
        _ => memory::build(instruction, builder),
    }
}

/// How well an instruction is simulated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Support {
    /// The same bits as the hardware's.
    Exact,
    /// Within this bound.
    Approximate(&'static str),
    /// A wave stops at it, for this reason.
    Unsupported(String),
}

/// How well an instruction is simulated.
pub fn support(instruction: &Instruction, target: Target) -> Support {
    let mut steps = Steps::default();
    if let Err(reason) =
        build(instruction, &mut StepBuilder::new(&mut steps, target, Settings::default()))
    {
        return Support::Unsupported(reason);
    }
    let bound = steps.caveats.iter().find_map(|caveat| match caveat.inexactness {
        Inexactness::Approximate(bound) => Some(bound),
        Inexactness::Open(_) => None,
    });
    bound.map_or(Support::Exact, Support::Approximate)
}
