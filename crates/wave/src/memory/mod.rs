//! Loads, stores, atomics and image instructions.

mod atomic;
mod buffer;
mod disputed;
mod dword_access;
mod flat;
mod float_atomic;
mod image;
mod lds;
mod port;
mod scalar;
mod transfer;

use quadwave_isa::{Body, Instruction, Segment};

use self::atomic::Atomic;
pub use self::image::{address_vgprs, derivative_inputs};
use crate::step::{BuildResult, StepBuilder, unsupported_operation};

/// Adds the steps of a memory instruction. Swizzles and permutes do not come here.
pub(crate) fn build(instruction: &Instruction, builder: &mut StepBuilder) -> BuildResult {
    let operation = instruction.opcode.operation;
    // There are no caches to manage.
    let hints = ["_inv", "_wb", "prefetch", "atc_probe", "ds_nop"];
    if hints.iter().any(|hint| operation.contains(hint)) {
        return Ok(());
    }
    match &instruction.body {
        Body::ScalarMemory(access) => scalar::build(operation, access, builder),
        Body::Buffer(access) => buffer::build(operation, access, builder),
        Body::Flat(access) => flat::build(operation, access, builder),
        Body::Lds(access) => lds::build(operation, access, builder),
        Body::Image(access) => image::build(instruction, access, builder),
        _ => Err(unsupported_operation()),
    }
}

/// Whether it is an atomic that may reach memory outside the workgroup.
pub(crate) fn is_global_atomic(instruction: &Instruction) -> bool {
    let is_private = matches!(&instruction.body, Body::Flat(it) if it.segment == Segment::Scratch);
    instruction.opcode.operation.contains("_atomic_") && !is_private
}

/// Whether any such atomic returns a value, or they do not all commute.
pub(crate) fn order_matters<'a>(instructions: impl Iterator<Item = &'a Instruction>) -> bool {
    let class = |instruction: &Instruction| {
        let returns = match &instruction.body {
            Body::Buffer(access) => access.returns,
            Body::Image(access) => access.returns,
            Body::Flat(access) => access.destination.is_some(),
            _ => true,
        };
        Atomic::named(instruction.opcode.operation).filter(|_| !returns)?.commuting_class()
    };
    let classes: Vec<_> = instructions.filter(|it| is_global_atomic(it)).map(class).collect();
    classes.iter().any(|class| class.is_none() || *class != classes[0])
}
