//! What the sanitizer needs to know about each instruction, worked out once.

use quadwave_isa::{
    Access, BarrierOp, Body, Class, FlatAccess, Instruction, Op, Operand, Payload, Segment, Target,
    Wait,
};
use quadwave_wave::Barrier;

use crate::async_op::{AsyncOp, loads_into_lds};
use crate::flow::Flow;
use crate::logic::{Gate, Logic, UNREAD};
use crate::registers::{EXEC_BITS, RegisterSet, SCC, bits};

/// What a write of EXEC means for the lanes that it turns on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExecWrite {
    /// The lanes come back from a branch, or from exact mode.
    Restore,
    /// `s_wqm` of EXEC itself: helpers come on, and so do lanes that a branch has off.
    WholeQuad,
    /// `s_wqm` of a saved mask, with which Mesa 26 ends a branch or loop in whole quad mode.
    RestoreQuads,
    /// EXEC becomes all ones, and its old value is saved.
    WholeWave,
    /// All ones are moved to EXEC. That begins whole wave mode too, or else ends a branch in a wave
    /// that the compiler knows to be full.
    AllLanes,
    /// EXEC is complemented, which begins or ends a whole-wave region, as around `set.inactive`.
    Flip,
}

/// One instruction's registers and data flow.
pub(crate) struct InstrInfo {
    pub flow: Flow,
    /// `Some` if the instruction writes EXEC.
    pub switch: Option<ExecWrite>,
    pub vector_reads: Box<[u8]>,
    /// The VGPRs written, except the status VGPR of `tfe` and `lwe`, which is written only on a
    /// fault.
    pub vector_writes: Box<[u8]>,
    pub reads: RegisterSet,
    pub writes: RegisterSet,
    /// The first scalar slot written, other than SCC, where a lane mask would begin. [`UNREAD`] if
    /// there is none.
    pub mask_written: u8,
    pub waits: Box<[Wait]>,
    pub async_op: Option<AsyncOp>,
    /// Register values decide which lanes, registers or words of LDS or scratch the instruction
    /// uses, so a wave's path alone does not prove it clean.
    pub is_value_dependent: bool,
    /// The instruction loads whole words around the bytes that the source asks for.
    pub is_overfetch: bool,
    /// The two factors of `v_dot4_u32_u8`. Mesa sums some of the bytes of a word with it.
    pub dot_factors: Option<[Operand; 2]>,
    pub barrier: Option<Barrier>,
    /// A bit for each row of `RULES` that watches the instruction.
    pub rules: u32,
}

/// Whether the instruction writes LDS or global memory, which other waves can see.
pub(crate) fn changes_memory(instruction: &Instruction) -> bool {
    match &instruction.body {
        _ if loads_into_lds(instruction) => true,
        Body::Flat(access) if access.segment == Segment::Scratch => false,
        _ => instruction.info().writes_memory(),
    }
}

fn is_value_dependent(instruction: &Instruction, target: Target) -> bool {
    match &instruction.body {
        Body::Vector(alu) if instruction.info().cross_lane().is_some() => alu.sources[1..]
            .iter()
            .flatten()
            .any(|source| source.operand.constant(source.value_type).is_none()),
        Body::Scalar(_) => {
            instruction.waits(target.chip()).iter().any(|wait| wait.register.is_some())
        }
        Body::Lds(_) => instruction.op() != Op::DS_SWIZZLE_B32,
        Body::Flat(access) => access.segment != Segment::Global || access.lds,
        Body::Buffer(access) => access.lds,
        // On gfx9, the descriptor says how many coordinates an address has.
        Body::Image(_) => !target.chip().has_image_dim,
        _ => false,
    }
}

fn dot_factors(instruction: &Instruction) -> Option<[Operand; 2]> {
    match &instruction.body {
        Body::Vector(alu) if instruction.op() == Op::V_DOT4_U32_U8 && alu.dpp.is_none() => {
            Some([alu.sources[0]?.operand, alu.sources[1]?.operand])
        }
        _ => None,
    }
}

fn status_vgpr(instruction: &Instruction) -> Option<u8> {
    let data = match &instruction.body {
        Body::Buffer(access) if access.tfe => access.data?,
        Body::Image(access) if access.tfe || access.lwe => access.data?,
        _ => return None,
    };
    Some(data.first + (data.count - 1))
}

/// A transposing load names wave32's registers, and in wave64 fills only the first half of them.
fn unfilled_vgprs(instruction: &Instruction, target: Target) -> RegisterSet {
    let access = instruction.info().memory().map(|memory| memory.access);
    match &instruction.body {
        Body::Flat(FlatAccess { destination: Some(vgprs), .. })
            if access == Some(Access::Load(Payload::Transposed)) =>
        {
            let filled = usize::from(vgprs.count) * 32 / target.wave_size.lanes();
            RegisterSet::of_vgprs(vgprs.indices().skip(filled))
        }
        _ => RegisterSet::default(),
    }
}

impl InstrInfo {
    pub(crate) fn new(instruction: &Instruction, target: Target) -> Self {
        let chip = target.chip();
        let (reads, writes) = (
            RegisterSet::of(&instruction.reads(target)),
            RegisterSet::of(&instruction.writes(target))
                .without(unfilled_vgprs(instruction, target)),
        );
        let flow = Flow::of(instruction, !writes.is_empty());
        let is_all = |input: &(Operand, bool)| *input == (Operand::Integer(-1), false);
        let switch = match flow {
            Flow::Logic(Logic { gate: Gate::WholeQuad, .. }) if reads.scalars & EXEC_BITS != 0 => {
                ExecWrite::WholeQuad
            }
            Flow::Logic(Logic { gate: Gate::WholeQuad, .. }) => ExecWrite::RestoreQuads,
            Flow::Logic(Logic { gate: Gate::Copy, complements_result: true, .. }) => {
                ExecWrite::Flip
            }
            Flow::Logic(Logic { gate: Gate::Xor, inputs, .. }) if inputs.iter().any(is_all) => {
                ExecWrite::Flip
            }
            Flow::Logic(Logic { gate: Gate::Copy, inputs, .. }) if inputs.iter().any(is_all) => {
                ExecWrite::AllLanes
            }
            Flow::Logic(Logic { gate: Gate::Or, inputs, .. }) if inputs.iter().any(is_all) => {
                ExecWrite::WholeWave
            }
            _ => ExecWrite::Restore,
        };
        let status = status_vgpr(instruction);
        Self {
            flow,
            switch: (writes.scalars & EXEC_BITS != 0).then_some(switch),
            vector_reads: reads.vgprs().collect(),
            vector_writes: writes.vgprs().filter(|&vgpr| Some(vgpr) != status).collect(),
            reads,
            writes,
            mask_written: bits(writes.scalars & !(1 << SCC))
                .next()
                .map_or(UNREAD, |slot| slot as u8),
            waits: instruction.waits(chip).into(),
            async_op: AsyncOp::of(instruction, chip),
            barrier: match instruction.info().class {
                Class::Barrier(BarrierOp::SignalAndWait) => Some(Barrier::Both),
                Class::Barrier(BarrierOp::Signal) => Some(Barrier::Signal),
                Class::Barrier(BarrierOp::SignalIsFirst) => Some(Barrier::SignalIsFirst),
                Class::Barrier(BarrierOp::Wait) => Some(Barrier::Wait),
                _ => None,
            },
            is_value_dependent: is_value_dependent(instruction, target),
            is_overfetch: false,
            dot_factors: dot_factors(instruction),
            rules: 0,
        }
    }

    #[inline]
    pub(crate) fn touches(&self) -> RegisterSet {
        self.reads.or(self.writes)
    }

    /// Whether the instruction may write or copy a lane mask, which includes spilling it to a lane
    /// of a VGPR.
    pub(crate) fn moves_masks(&self) -> bool {
        self.writes.scalars != 0 || self.flow == Flow::WriteLane
    }

    pub(crate) fn may_write_mask(&self) -> bool {
        self.mask_written != UNREAD
    }
}
