//! The kinds of instruction that mask handling tells apart.

use crate::module::{Instruction, Operand};
use crate::{Function, Parameter, Type};

#[rustfmt::skip]
const WAVE_WIDE: &[&str] = &[
    "readlane", "readfirstlane", "ballot", "icmp", "fcmp", "wave.reduce.", "GenISA.WaveBallot", "GenISA.WaveAll",
];
#[rustfmt::skip]
const MOVING: &[&str] = &[
    "mov.dpp", "update.dpp", "ds.swizzle", "ds.bpermute", "ds.permute", "permlane", "writelane", "wqm.vote",
    "set.inactive", "GenISA.Wave", "GenISA.simdShuffle",
];
#[rustfmt::skip]
const PER_LANE: &[&str] = &[
    "mbcnt", "workitem", "live.mask", "ps.live", "inverse.ballot", "interp", "lds.", "image", "GenISA.simdLaneId",
];

impl Instruction {
    fn calls_any(&self, prefixes: &[&str]) -> bool {
        self.is_intrinsic && prefixes.iter().any(|prefix| self.opcode.starts_with(prefix))
    }

    pub(crate) fn is_terminator(&self) -> bool {
        !self.is_intrinsic && matches!(&self.opcode[..], "br" | "switch" | "ret" | "unreachable")
    }

    /// It gives one result for the whole wave.
    pub(crate) fn is_wave_wide(&self) -> bool {
        self.calls_any(WAVE_WIDE)
    }

    /// Its result depends on which lanes take part.
    pub(crate) fn crosses_lanes(&self) -> bool {
        self.is_wave_wide() || self.calls_any(MOVING)
    }

    /// It only copies from other lanes, so more lanes taking part spoil nothing that is defined.
    pub(crate) fn only_fetches(&self) -> bool {
        let control = usize::from(self.calls("update.dpp")) + 1;
        let stays_in_quad =
            self.operands.get(control).and_then(Operand::constant).is_some_and(|it| it <= 0xff);
        (self.calls("mov.dpp") || self.calls("update.dpp")) && stays_in_quad
            || self.calls("GenISA.WaveShuffleIndex")
            || self.calls("GenISA.simdShuffleDown")
    }

    /// Its result may differ between lanes that give it the same operands.
    pub(crate) fn differs_by_lane(&self) -> bool {
        self.crosses_lanes()
            || self.calls_any(PER_LANE)
            || self.has_side_effect()
            || self.uses_private_memory()
            || matches!(&self.opcode[..], "asm" | "alloca")
            || self.pointer().is_some_and(|it| it.value_type == Type::Pointer(0))
    }

    pub(crate) fn uses_private_memory(&self) -> bool {
        self.pointer().is_some_and(|it| it.value_type == Type::Pointer(5))
    }

    pub(crate) fn is_atomic(&self) -> bool {
        matches!(&self.opcode[..], "atomicrmw" | "cmpxchg")
            || self.names("atomic") && !self.names("load")
            || self.atomic_intrinsic().is_some()
    }

    pub(crate) fn is_export(&self) -> bool {
        self.names("exp") && self.result.is_none()
    }

    /// A helper lane must not do it.
    pub(crate) fn has_side_effect(&self) -> bool {
        let stores = self.opcode == "store" || self.names("store");
        (stores || self.is_atomic()) && !self.uses_private_memory()
            || self.is_export()
            || self.opcode == "call"
    }

    /// It stays even if nothing uses its result.
    pub(crate) fn has_effect(&self) -> bool {
        self.result.is_none()
            || self.has("volatile")
            || self.is_atomic()
            || matches!(&self.opcode[..], "call" | "asm")
    }

    /// The operand that an atomic integer addition adds.
    pub(crate) fn addend(&self) -> Option<usize> {
        match &self.opcode[..] {
            "atomicrmw" if self.has("add") => Some(1),
            name => (self.is_intrinsic && name.ends_with("buffer.atomic.add")).then_some(0),
        }
    }

    /// Where the text gives it, or it follows from an operand's.
    pub(crate) fn result_type(&self) -> Option<&Type> {
        let operand = |at: usize| self.operands.get(at).map(|it| &it.value_type);
        match &self.opcode[..] {
            "alloca" | "getelementptr" | "extractvalue" | "cmpxchg" => None,
            _ if self.explicit_type != Type::Void => Some(&self.explicit_type),
            "icmp" | "fcmp" => Some(&Type::Int(1)),
            "select" | "atomicrmw" => operand(1),
            "extractelement" => operand(0).map(Type::element),
            _ => operand(0),
        }
    }

    pub(crate) fn loads(&self) -> bool {
        self.opcode == "load" || self.names("load") && self.resource().is_some()
    }

    /// Whether this call has the callee's type and calling convention, and passes each argument its way.
    pub(crate) fn matches_callee(&self, callee: &Function) -> bool {
        let convention = self.words.iter().rev().skip(1).find(|it| it.starts_with("amdgpu_"));
        let arguments = self.annotations.as_ref().map_or(&[][..], |it| &it.arguments);
        let is_passed_alike = |(number, parameter): (usize, &Parameter)| {
            let agrees = |name: &&str| {
                parameter.has(name) || arguments.get(number).is_none_or(|it| !it.has(name))
            };
            ["inreg", "byval"].iter().all(agrees)
        };
        convention.map_or("", String::as_str) == callee.convention
            && self.explicit_type == callee.result
            && self
                .operands
                .iter()
                .map(|it| &it.value_type)
                .eq(callee.parameters.iter().map(|it| &it.value_type))
            && callee.parameters.iter().enumerate().all(is_passed_alike)
    }

    pub(crate) fn discards(&self) -> bool {
        ["kill", "wqm.demote", "GenISA.discard"].iter().any(|name| self.calls(name))
    }
}
