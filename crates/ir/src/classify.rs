//! Classifies instructions and intrinsics by their effects on memory, masks and other lanes.

use quadwave_isa::ImageKind;

use crate::module::{Function, Instruction, Operand, Parameter};
use crate::types::Type;

/// Prefixes of the intrinsics that give one result for the whole wave.
#[rustfmt::skip]
const WAVE_WIDE: &[&str] = &[
    "readlane", "readfirstlane", "ballot", "icmp", "fcmp", "wave.reduce.", "GenISA.WaveBallot", "GenISA.WaveAll",
];
/// Prefixes of the other intrinsics that read other lanes.
#[rustfmt::skip]
const MOVING: &[&str] = &[
    "mov.dpp", "update.dpp", "ds.swizzle", "ds.bpermute", "ds.permute", "permlane", "writelane", "wqm.vote",
    "set.inactive", "GenISA.Wave", "GenISA.simdShuffle",
];
/// Prefixes of the intrinsics that read no other lane, but are divergent even with uniform
/// operands.
#[rustfmt::skip]
const PER_LANE: &[&str] = &[
    "mbcnt", "workitem", "live.mask", "ps.live", "inverse.ballot", "interp", "lds.", "image", "GenISA.simdLaneId",
];

/// The dimensions in the names of image intrinsics, in the order of `ImageKind::ALL`.
const DIMENSIONS: [&str; 8] =
    ["1d", "2d", "3d", "cube", "1darray", "2darray", "2dmsaa", "2darraymsaa"];

impl Instruction {
    fn calls_any(&self, prefixes: &[&str]) -> bool {
        self.is_intrinsic && prefixes.iter().any(|prefix| self.opcode.starts_with(prefix))
    }

    pub(crate) fn is_terminator(&self) -> bool {
        !self.is_intrinsic && matches!(&self.opcode[..], "br" | "switch" | "ret" | "unreachable")
    }

    /// Whether the result is one value for the whole wave.
    pub(crate) fn is_wave_wide(&self) -> bool {
        self.calls_any(WAVE_WIDE)
    }

    /// Whether the result depends on which lanes are active.
    pub(crate) fn crosses_lanes(&self) -> bool {
        self.is_wave_wide() || self.calls_any(MOVING)
    }

    /// Whether this only copies values from other lanes, so that enabling more lanes changes no
    /// defined result.
    pub(crate) fn only_fetches(&self) -> bool {
        let control = usize::from(self.calls("update.dpp")) + 1;
        let stays_in_quad = self
            .operands
            .get(control)
            .and_then(Operand::constant)
            .is_some_and(|control| control <= 0xff);
        (self.calls("mov.dpp") || self.calls("update.dpp")) && stays_in_quad
            || self.calls("GenISA.WaveShuffleIndex")
            || self.calls("GenISA.simdShuffleDown")
    }

    /// Whether the result may be divergent although the operands are uniform.
    pub(crate) fn differs_by_lane(&self) -> bool {
        self.crosses_lanes()
            || self.calls_any(PER_LANE)
            || self.has_side_effect()
            || self.uses_private_memory()
            || matches!(&self.opcode[..], "asm" | "alloca")
            || self.pointer().is_some_and(|pointer| pointer.value_type == Type::Pointer(0))
    }

    pub(crate) fn uses_private_memory(&self) -> bool {
        self.pointer().is_some_and(|pointer| pointer.value_type == Type::Pointer(5))
    }

    pub(crate) fn is_atomic(&self) -> bool {
        matches!(&self.opcode[..], "atomicrmw" | "cmpxchg")
            || self.names("atomic") && !self.names("load")
            || self.atomic_intrinsic().is_some()
    }

    pub(crate) fn is_export(&self) -> bool {
        self.names("exp") && self.result.is_none()
    }

    /// Whether this has an effect that helper lanes must not have.
    pub(crate) fn has_side_effect(&self) -> bool {
        let stores = self.opcode == "store" || self.names("store");
        (stores || self.is_atomic()) && !self.uses_private_memory()
            || self.is_export()
            || self.opcode == "call"
    }

    /// Whether dead-code elimination must keep this even if its result is unused.
    pub(crate) fn has_effect(&self) -> bool {
        self.result.is_none()
            || self.has("volatile")
            || self.is_atomic()
            || matches!(&self.opcode[..], "call" | "asm")
    }

    /// For an atomic integer addition, the index of the operand that is added.
    pub(crate) fn addend(&self) -> Option<usize> {
        match &self.opcode[..] {
            "atomicrmw" if self.has("add") => Some(1),
            name => (self.is_intrinsic && name.ends_with("buffer.atomic.add")).then_some(0),
        }
    }

    /// The result's type, if the text states it or it equals that of an operand.
    pub(crate) fn result_type(&self) -> Option<&Type> {
        let operand = |at: usize| self.operands.get(at).map(|operand| &operand.value_type);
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

    /// The calling convention of a call, spelled as [`Function::convention`] is.
    pub(crate) fn convention(&self) -> &str {
        self.words
            .iter()
            .rev()
            .skip(1)
            .find(|word| word.starts_with("amdgpu_"))
            .map_or("", |word| word)
    }

    /// Whether this is `memcpy`, `memmove` or `memset`, or an inline form of one.
    pub(crate) fn is_memory_intrinsic(&self) -> bool {
        self.is_intrinsic
            && self.operands.len() >= 3
            && matches!(self.opcode.trim_end_matches(".inline"), "memcpy" | "memmove" | "memset")
    }

    pub(crate) fn is_matrix_product(&self) -> bool {
        self.calls_any(&["wmma.", "swmmac."])
    }

    /// Whether this call matches `callee` in type, calling convention, `inreg` and `byval`.
    pub(crate) fn matches_callee(&self, callee: &Function) -> bool {
        let arguments =
            self.annotations.as_ref().map_or(&[][..], |annotations| &annotations.arguments);
        let is_passed_alike = |(number, parameter): (usize, &Parameter)| {
            let agrees = |name: &&str| {
                parameter.has(name)
                    || arguments.get(number).is_none_or(|attributes| !attributes.has(name))
            };
            ["inreg", "byval"].iter().all(agrees)
        };
        self.convention() == callee.convention.trim_end_matches("_preserve")
            && !(callee.is_chained() && self.arguments().is_empty())
            && self.explicit_type == callee.result
            && self.arguments()[..self.arguments().len() - usize::from(callee.is_chained())]
                .iter()
                .map(|operand| &operand.value_type)
                .eq(callee.parameters.iter().map(|parameter| &parameter.value_type))
            && callee.parameters.iter().enumerate().all(is_passed_alike)
    }

    pub(crate) fn discards(&self) -> bool {
        ["kill", "wqm.demote", "GenISA.discard"].iter().any(|name| self.calls(name))
    }

    /// Whether this is an image operation with implicit derivatives.
    pub(crate) fn takes_derivatives(&self) -> bool {
        let is_sample = self.names("image")
            && ["sample", "gather4", "getlod"].iter().any(|part| self.names(part));
        is_sample && !["l", "lz", "d", "cd"].iter().any(|part| self.names(part))
    }

    pub(crate) fn takes_gradient(&self) -> bool {
        self.is_intrinsic && self.opcode.starts_with("GenISA.Gradient")
    }

    /// Whether this exports to a dual-source blending target, 21 or 22.
    pub(crate) fn exports_pair(&self) -> bool {
        self.calls("exp")
            && self
                .operands
                .first()
                .and_then(Operand::constant)
                .is_some_and(|target| matches!(target, 21 | 22))
    }

    /// The last argument of Intel's wave intrinsics: 1 includes helper lanes, and 2 excludes them.
    pub(crate) fn helper_mode(&self) -> Option<u128> {
        let is_wave = self.is_intrinsic && self.opcode.starts_with("GenISA.Wave");
        self.operands.last().filter(|_| is_wave)?.constant()
    }

    pub(crate) fn dimension(&self) -> Option<ImageKind> {
        DIMENSIONS
            .iter()
            .position(|dimension| self.names(dimension))
            .map(|index| ImageKind::ALL[index])
    }

    /// For a buffer or image intrinsic, the index of its descriptor operand.
    pub(crate) fn resource(&self) -> Option<usize> {
        let is_descriptor = |words: u32| {
            move |operand: &Operand| {
                operand.value_type.count() as u32 * operand.value_type.bits() == 32 * words
                    && operand.value_type.float_format().is_none()
            }
        };
        match () {
            () if self.names("image") => self.operands.iter().rposition(is_descriptor(8)),
            () if (self.names("buffer") || self.names("tbuffer")) && !self.names("make") => {
                self.operands.iter().rposition(is_descriptor(4))
            }
            () => None,
        }
    }

    /// The pointer operand of a load, store or atomic.
    pub(crate) fn pointer(&self) -> Option<&Operand> {
        match &self.opcode[..] {
            "load" | "atomicrmw" | "cmpxchg" => self.operands.first(),
            "store" => self.operands.get(1),
            _ => self.atomic_intrinsic().and(self.operands.first()),
        }
    }

    /// For an intrinsic that is equivalent to `atomicrmw`, the name of its operation.
    pub(crate) fn atomic_intrinsic(&self) -> Option<&str> {
        let name =
            Some(&self.opcode[..]).filter(|_| self.is_intrinsic && self.operands.len() >= 2)?;
        let rest = ["global.", "flat."]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .unwrap_or(name);
        let operation = rest.strip_prefix("atomic.").or(name.strip_prefix("ds."))?;
        let is_known = ["fadd", "fmin", "fmax", "fmin.num", "fmax.num", "csub", "inc", "dec"]
            .contains(&operation);
        is_known.then_some(operation)
    }

    /// The attribute and the channel that an interpolation intrinsic reads.
    pub(crate) fn attribute(&self) -> Option<(usize, usize)> {
        let channel = match &self.opcode[..] {
            "lds.param.load" => 0,
            "interp.p1" | "interp.mov" | "interp.p1.f16" => 1,
            "interp.p2" | "interp.p2.f16" => 2,
            _ => return None,
        };
        let number = |at: usize| Some(self.operands.get(at)?.constant()? as usize);
        number(channel + 1).zip(number(channel))
    }
}
