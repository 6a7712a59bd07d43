//! Scalar instructions that work bit by bit, as those on lane masks do.

use quadwave_isa::{AluKind, Class, OpInfo, Operand, Registers, Salu, ScalarAlu, slot};

use crate::registers::EXEC;

/// The operation on each pair of bits.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gate {
    Copy,
    Select,
    WholeQuad,
    And,
    Or,
    Xor,
}

/// A bitwise scalar instruction, with the implicit operands of `saveexec` and `wrexec` spelt out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Logic {
    pub gate: Gate,
    /// Each operand, and whether it is complemented first.
    pub inputs: [(Operand, bool); 2],
    pub complements_result: bool,
    /// 1 for `_b32`, and 2 for `_b64`.
    pub words: usize,
    /// The first slot of the result.
    pub target: usize,
    /// For `saveexec` and `wrexec`, the first slot of the named destination, and true if it gets
    /// the old EXEC rather than the new one.
    pub copy: Option<(usize, bool)>,
    pub exactness: Exactness,
}

/// How the instruction propagates exactness. A mask is *exact* if it holds only live lanes, as EXEC
/// does at launch.
///
/// Each `u8` is the first slot of a mask. Absent ones are [`INEXACT`] or [`UNREAD`], so that
/// propagation needs no branches.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Exactness {
    pub inputs: [u8; 2],
    /// The result is exact only if both inputs are. Otherwise one is enough.
    pub needs_both: bool,
    pub target: u8,
    pub copy: u8,
    pub copies_old: bool,
}

/// A slot past the real registers that is never exact.
const INEXACT: u8 = 254;
/// A slot past the real registers that absorbs writes, and that nothing reads.
pub(crate) const UNREAD: u8 = 255;

/// Describes a scalar instruction, if it works bit by bit.
pub(crate) fn logic(info: &OpInfo, alu: &ScalarAlu) -> Option<Logic> {
    let binary = |logic: quadwave_isa::Logic| {
        let gate = match logic.gate {
            quadwave_isa::Gate::And => Gate::And,
            quadwave_isa::Gate::Or => Gate::Or,
            quadwave_isa::Gate::Xor => Gate::Xor,
        };
        (gate, logic.inverts_inputs, logic.inverts_result)
    };
    let (gate, complements_inputs, complements_result) = match info.class {
        Class::SaveExec(save) => binary(save.logic),
        Class::Salu(Salu { kind, has_immediate: false, .. }) => match kind {
            AluKind::Move => (Gate::Copy, [false; 2], false),
            AluKind::Not => (Gate::Copy, [false; 2], true),
            AluKind::Select => (Gate::Select, [false; 2], false),
            AluKind::WholeQuad => (Gate::WholeQuad, [false; 2], false),
            AluKind::Logic(logic) => binary(logic),
            _ => return None,
        },
        _ => return None,
    };
    let saves_old = matches!(info.class, Class::SaveExec(save) if save.saves_old);
    let named = if let Some(Operand::Scalar(slots)) = alu.destination {
        Some(usize::from(slots.first))
    } else {
        None
    };
    let words = 1 + u8::from(info.is_64_bit());
    let exec = matches!(info.class, Class::SaveExec(_))
        .then_some(Operand::Scalar(Registers { first: slot::EXEC, count: words }));
    let second = exec.or(alu.sources[1].map(|source| source.0)).unwrap_or(Operand::Null);
    let inputs = [(alu.sources[0]?.0, complements_inputs[0]), (second, complements_inputs[1])];
    let target = if exec.is_some() { EXEC } else { named? };
    let copy = exec.and(named).map(|named| (named, saves_old));
    let exactness = Exactness {
        inputs: inputs.map(|input| match input {
            (Operand::Scalar(slots), false) if gate != Gate::WholeQuad && !complements_result => {
                slots.first
            }
            _ => INEXACT,
        }),
        needs_both: matches!(gate, Gate::Or | Gate::Xor),
        target: target as u8,
        copy: copy.map_or(UNREAD, |copy| copy.0 as u8),
        copies_old: saves_old,
    };
    Some(Logic { gate, inputs, complements_result, words: words.into(), target, copy, exactness })
}
