//! What each instruction does, as steps. The arithmetic itself is in `quadwave-alu`.

mod control;
mod cross_lane;
mod export;
mod generic;
mod hardware_registers;
mod interpolation;
mod lowering;
mod message;
pub(crate) mod relative;
mod scalar;
pub(crate) mod shared_vgprs;
mod vector;

use quadwave_isa::{Body, Class, Instruction, Op, Target};

use crate::caveat::Inexactness;
use crate::memory;
use crate::operand::operands;
use crate::settings::Settings;
use crate::step::{BuildResult, StepBuilder, Steps, unsupported_operation};

/// Adds the steps of an instruction.
///
/// This match has no `_` arm, so a new class of operation does not compile until it is given steps
/// or a reason for having none.
pub(crate) fn build(instruction: &Instruction, builder: &mut StepBuilder) -> BuildResult {
    let op = instruction.op();
    match op.class() {
        Class::Salu(_) | Class::ScalarCompare(_) => scalar::arithmetic(instruction, builder),
        Class::SaveExec(save) => scalar::save_exec(save, instruction, builder),
        Class::ScalarMoveRelative(kind) => relative::move_scalar(kind, instruction, builder),
        Class::GprIndex(change) => relative::set_indexing(change, instruction, builder),
        Class::GetPc => control::get_pc(instruction, builder),
        Class::Branch(branch) => control::branch(branch, instruction, builder),
        Class::End(end) => control::end(end, builder),
        Class::Trap(_) => Err(control::TRAPS.to_owned()),
        // Every instruction completes before the next begins, so there is nothing to wait for.
        Class::Wait(_) => Ok(()),
        Class::Hint(hint) => control::hint(hint, instruction, builder),
        Class::Barrier(barrier) => control::barrier(barrier, instruction, builder),
        Class::Message(message) => message::build(message, instruction, builder),
        Class::HardwareRegister(access) => hardware_registers::build(access, instruction, builder),

        // Its operands span four VGPRs, which only the matrix path handles.
        Class::Valu(_) if op == Op::V_MQSAD_U32_U8 => {
            vector::matrix_op(op, operands!(instruction, Vector), builder)
        }
        Class::Valu(_) | Class::VectorCompare(_) => match &instruction.body {
            Body::Dual(halves) => vector::dual(halves, builder),
            _ => vector::arithmetic(op, None, operands!(instruction, Vector), builder),
        },
        Class::VectorMoveRelative(kind) => {
            vector::move_relative(kind, operands!(instruction, Vector), builder)
        }
        Class::Swap { is_relative } => {
            vector::swap(op, is_relative, operands!(instruction, Vector), builder)
        }
        Class::Matrix(_) => vector::matrix_op(op, operands!(instruction, Vector), builder),
        Class::CrossLane(kind) => cross_lane::build(kind, instruction, builder),
        Class::Interpolate(step) => match &instruction.body {
            Body::Parameter(parameter) => interpolation::vintrp(step, parameter, builder),
            _ => vector::arithmetic(op, None, operands!(instruction, Vector), builder),
        },
        Class::ParameterLoad => interpolation::load(operands!(instruction, Parameter), builder),
        Class::LdsDirectLoad => {
            Err("direct reads of LDS by pixel shaders are not supported".to_owned())
        }
        Class::Export => export::build(operands!(instruction, Export), builder),

        Class::Memory(access) => memory::build(access, instruction, builder),
        Class::Image(op) => memory::image::build(op, operands!(instruction, Image), builder),
        Class::Cache(cache) => memory::build_cache(cache),
        Class::Gds(op) => memory::gds::build(op, operands!(instruction, Lds), builder),
        Class::RayStack => Err("ray tracing is not supported".to_owned()),
        Class::AllocateVgprs | Class::Illegal | Class::Clock => Err(unsupported_operation()),
    }
}

/// How faithfully an instruction is simulated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Support {
    /// The result has the same bits as the hardware's.
    Exact,
    /// The result is within this bound of the hardware's.
    Approximate(&'static str),
    /// A wave stops at the instruction, for this reason.
    Unsupported(String),
}

/// How faithfully `instruction` is simulated.
pub fn support(instruction: &Instruction, target: Target) -> Support {
    let mut steps = Steps::default();
    if let Err(reason) =
        build(instruction, &mut StepBuilder::new(&mut steps, target, Settings::default()))
    {
        return Support::Unsupported(reason);
    }
    let bound = steps.caveats.iter().find_map(|caveat| match caveat.inexactness {
        Inexactness::Approximate(bound) => Some(bound),
        Inexactness::ApproximateDescriptor(_) | Inexactness::Open(_) => None,
    });
    bound.map_or(Support::Exact, Support::Approximate)
}
