//! What each operation suggests about the inputs that it reads.
//!
//! These are heuristics. An operation that none of them names says nothing about its operands,
//! which may give a poorer guess but never a wrong verdict. Guesses are numbered in reports, so any
//! change here changes what users see.

use quadwave_isa::{
    AluKind, AtomicFunction, Class, Gate, ImageOp, LodSource, Logic, Op, Pipe, Predicate,
};

/// How what is known of an operation's sources carries over to its result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Transfer {
    /// The result is the last source.
    Copy,
    /// A 64-bit multiply-add, whose last source is the base of an address.
    WideAddend,
    /// A scalar left shift, which scales an index.
    ShiftLeft,
    /// A scalar multiply, which scales an index.
    Multiply,
    /// A sum, which offsets an address.
    Add,
    /// The result is still the input that it was made from, as after a carry into an address's high
    /// word, a mask that patches a descriptor, or a choice between two pointers.
    Patch,
    Unknown,
}

/// The family of an ALU operation, unless it is a packed or SOPK form. Those are not followed.
fn plain_kind(op: Op) -> Option<AluKind> {
    match op.class() {
        Class::Salu(salu) if !salu.has_immediate => Some(salu.kind),
        Class::Valu(valu) if !valu.is_packed => Some(valu.kind),
        _ => None,
    }
}

fn is_scalar(op: Op) -> bool {
    op.info().pipe() == Pipe::Scalar
}

pub(super) fn is_float(op: Op) -> bool {
    op.info().types.iter().any(|data_type| data_type.is_float())
}

pub(super) fn transfer(op: Op) -> Transfer {
    let patches = |logic: Logic| logic.gate != Gate::Xor && !logic.inverts_result;
    match (op, plain_kind(op)) {
        (Op::V_READFIRSTLANE_B32, _) | (_, Some(AluKind::Move)) => Transfer::Copy,
        (Op::V_MAD_U64_U32 | Op::V_MAD_I64_I32, _) => Transfer::WideAddend,
        (_, Some(AluKind::ShiftLeft)) if is_scalar(op) => Transfer::ShiftLeft,
        (_, Some(AluKind::Multiply | AluKind::MultiplyHigh)) if is_scalar(op) => Transfer::Multiply,
        (Op::V_ADD_CO_CI_U32, _) | (_, Some(AluKind::Add | AluKind::AddShift)) => Transfer::Add,
        (Op::S_ADDC_U32 | Op::S_CSELECT_B32 | Op::S_CSELECT_B64 | Op::V_AND_OR_B32, _) => {
            Transfer::Patch
        }
        (_, Some(AluKind::Logic(logic))) if patches(logic) => Transfer::Patch,
        _ if matches!(op.class(), Class::SaveExec(save) if patches(save.logic)) => Transfer::Patch,
        _ => Transfer::Unknown,
    }
}

/// Whether the operation treats its sources as counts: it multiplies, divides by shifting, compares
/// or converts them.
pub(super) fn reads_counts(op: Op) -> bool {
    use AluKind::*;
    match plain_kind(op) {
        Some(Multiply | MultiplyHigh | ShiftRight | Convert | ConvertPacked) => true,
        Some(ShiftRightSigned) => is_scalar(op),
        _ => op.info().compare().is_some_and(|compare| !compare.has_immediate),
    }
}

/// Whether the operation is the sort of integer arithmetic that makes or tests an index.
pub(super) fn reads_integers(op: Op) -> bool {
    use AluKind::*;
    let is_reversed = op.info().valu().is_some_and(|valu| valu.is_reversed);
    !is_float(op)
        && match plain_kind(op) {
            Some(Add | AddShift | Multiply | MultiplyHigh | MultiplyAdd | ShiftLeft | ShiftOr) => {
                true
            }
            Some(Subtract) => !is_reversed,
            Some(AddWithCarry | SubtractWithBorrow | ShiftAdd) => !is_scalar(op) && !is_reversed,
            _ => op.info().compare().is_some_and(|compare| {
                !compare.has_immediate && compare.predicate != Predicate::Never
            }),
        }
}

/// Whether the result holds two 16-bit values, as a packed export takes them.
pub(super) fn packs_halves(op: Op) -> bool {
    op.info().valu().is_some_and(|valu| matches!(valu.kind, AluKind::ConvertPacked | AluKind::Pack))
}

/// Whether the operation leaves a result in memory, as those of a compute shader must. Atomics that
/// only accumulate in LDS do not count.
pub(super) fn stores(op: Op) -> bool {
    let info = op.info();
    info.is_store()
        || info.atomic().is_some_and(|atomic| {
            info.pipe() != Pipe::Lds || atomic.function == AtomicFunction::Swap
        })
}

/// Whether the operation suggests a pixel shader: it enters whole quad mode, interpolates, or
/// samples with a level of detail that comes from derivatives.
pub(super) fn needs_quads(op: Op) -> bool {
    match op.class() {
        Class::Salu(salu) => salu.kind == AluKind::WholeQuad,
        Class::Interpolate(_) | Class::ParameterLoad => true,
        Class::Image(ImageOp::Sample(address)) => {
            !matches!(address.lod, LodSource::Explicit | LodSource::Zero)
        }
        _ => false,
    }
}
