//! Scalar instructions that work bit by bit, as those on lane masks do.

use quadwave_isa::{Operand, ScalarAlu, slot};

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

pub(crate) fn logic(name: &str, alu: &ScalarAlu) -> Option<Logic> {
    let has = |word| name.split('_').any(|part| part == word);
    let (gate, complements_result) = match name.split('_').nth(1)? {
        "mov" => (Gate::Copy, false),
        "not" => (Gate::Copy, true),
        "cselect" => (Gate::Select, false),
        "wqm" => (Gate::WholeQuad, false),
        verb @ ("and" | "nand") => (Gate::And, verb == "nand"),
        verb @ ("or" | "nor") => (Gate::Or, verb == "nor"),
        verb @ ("xor" | "xnor") => (Gate::Xor, verb == "xnor"),
        _ => return None,
    };
    let named = if let Some(Operand::Scalar(slots)) = alu.destination {
        Some(usize::from(slots.first))
    } else {
        None
    };
    let words = 1 + u8::from(has("b64"));
    let exec = (has("saveexec") || has("wrexec"))
        .then_some(Operand::Scalar(quadwave_isa::Registers { first: slot::EXEC, count: words }));
    let second = exec.or(alu.sources[1].map(|source| source.0)).unwrap_or(Operand::Null);
    let inputs = [(alu.sources[0]?.0, has("not0")), (second, has("not1"))];
    let target = if exec.is_some() { EXEC } else { named? };
    let copy = exec.and(named).map(|named| (named, has("saveexec")));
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
        copies_old: has("saveexec"),
    };
    Some(Logic { gate, inputs, complements_result, words: words.into(), target, copy, exactness })
}
