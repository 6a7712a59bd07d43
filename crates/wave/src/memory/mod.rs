//! Loads, stores, atomics and image instructions.

mod atomic;
mod buffer;
mod disputed;
mod dword_access;
mod flat;
mod float_atomic;
pub(crate) mod gds;
pub(crate) mod image;
mod lds;
mod port;
mod scalar;
mod transfer;
mod transposed;

use quadwave_isa::{Body, CacheAction, CacheOp, Instruction, MemoryOp, MemorySpace};

use self::atomic::Atomic;
pub use self::image::{SampleInputs, address_vgprs, derivative_inputs, sample_inputs};
use crate::operand::operands;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};

/// Adds the steps of a load, store or atomic. Its size, type and addressing all come from `op`, so
/// a new opcode of a known kind needs no code here.
pub(crate) fn build(
    op: MemoryOp,
    instruction: &Instruction,
    builder: &mut StepBuilder,
) -> BuildResult {
    match op.space {
        MemorySpace::ScalarGlobal | MemorySpace::ScalarBuffer => {
            scalar::build(op, operands!(instruction, ScalarMemory), builder)
        }
        MemorySpace::ScalarScratch => Err(unsupported_operation()),
        MemorySpace::Buffer | MemorySpace::TypedBuffer => {
            buffer::build(op, operands!(instruction, Buffer), builder)
        }
        MemorySpace::Flat | MemorySpace::Global | MemorySpace::Scratch => {
            flat::build(op, operands!(instruction, Flat), builder)
        }
        MemorySpace::Lds => lds::build(op, operands!(instruction, Lds), builder),
    }
}

/// Memory has no caches here, so managing them takes no steps.
pub(crate) fn build_cache(op: CacheOp) -> BuildResult {
    match op.action {
        CacheAction::Invalidate
        | CacheAction::WriteBack
        | CacheAction::WriteBackInvalidate
        | CacheAction::Prefetch
        | CacheAction::ProbeTranslation => Ok(()),
        // On hardware this may lose stores, depending on what the cache holds.
        CacheAction::Discard => Err(unsupported_operation()),
    }
}

/// Whether the instruction is an atomic that may reach memory outside its workgroup.
pub(crate) fn is_global_atomic(instruction: &Instruction) -> bool {
    let info = instruction.info();
    let is_local = |op: MemoryOp| matches!(op.space, MemorySpace::Lds | MemorySpace::Scratch);
    info.atomic().is_some() && !info.memory().is_some_and(is_local)
}

/// Whether the order of the global atomics among `instructions` can affect a result: one returns a
/// value, or they do not all commute.
pub(crate) fn order_matters<'a>(instructions: impl Iterator<Item = &'a Instruction>) -> bool {
    let class = |instruction: &Instruction| {
        let returns = match &instruction.body {
            Body::Buffer(access) => access.returns,
            Body::Image(access) => access.returns,
            Body::Flat(access) => access.destination.is_some(),
            _ => true,
        };
        Atomic::new(instruction.info().atomic().filter(|_| !returns)?).ok()?.commuting_class()
    };
    let classes: Vec<_> =
        instructions.filter(|instruction| is_global_atomic(instruction)).map(class).collect();
    classes.iter().any(|class| class.is_none() || *class != classes[0])
}
