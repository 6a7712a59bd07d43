//! What the sanitizer needs to know about each instruction, worked out once.

use quadwave_isa::{Body, Generation, Instruction, Operand, Segment, Target, Wait};
use quadwave_wave::Barrier;

use crate::async_op::{AsyncOp, loads_into_lds};
use crate::logic::{Gate, Logic, UNREAD, logic};
use crate::registers::{EXEC_BITS, RegisterSet, SCC, bits};

/// How values flow through an instruction.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    /// The instruction writes no register, as with `s_nop` and `s_waitcnt`.
    None,
    Scalar,
    /// A scalar operation that works bit by bit, as those on lane masks do.
    Logic(Logic),
    Branch,
    /// Each lane's results depend on its own operands.
    Vector,
    /// VINTERP, which reads fixed lanes of each quad for P0, P10 and P20.
    Interpolation,
    /// DPP, permlanes, swizzles and permutes.
    Move {
        fetches_inactive: bool,
    },
    ReadLane,
    WriteLane,
    Memory,
    Export,
}

/// What a write of EXEC means for the lanes that it turns on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExecWrite {
    /// The lanes come back from a branch, or from exact mode.
    Restore,
    /// `s_wqm`: helpers come on.
    WholeQuad,
    /// EXEC becomes all ones.
    WholeWave,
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
    pub barrier: Option<Barrier>,
    /// A bit for each row of `RULES` that watches the instruction.
    pub rules: u32,
}

/// Whether the instruction writes LDS or global memory, which other waves can see.
pub(crate) fn changes_memory(instruction: &Instruction) -> bool {
    let name = instruction.opcode.operation;
    match &instruction.body {
        _ if loads_into_lds(instruction) => true,
        Body::Flat(access) if access.segment == Segment::Scratch => false,
        Body::Lds(_) => !name.starts_with("ds_load") && !is_permute(name),
        _ => name.contains("_store") || name.contains("_atomic"),
    }
}

fn is_value_dependent(instruction: &Instruction, target: Target) -> bool {
    let name = instruction.opcode.operation;
    match &instruction.body {
        Body::Vector(alu) if name.contains("lane") => {
            alu.sources[1..].iter().flatten().any(|it| it.operand.constant(it.value_type).is_none())
        }
        Body::Scalar(_) => {
            instruction.waits(target.generation).iter().any(|wait| wait.register.is_some())
        }
        Body::Lds(_) => name != "ds_swizzle_b32",
        Body::Flat(access) => access.segment != Segment::Global || access.lds,
        Body::Buffer(access) => access.lds,
        // On gfx9, the descriptor says how many coordinates an address has.
        Body::Image(_) => target.generation == Generation::Gfx9,
        _ => false,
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

fn is_permute(name: &str) -> bool {
    name.contains("permute") || name.contains("swizzle") || name.contains("permlane")
}

impl InstrInfo {
    pub(crate) fn new(instruction: &Instruction, target: Target) -> Self {
        let (name, generation) = (instruction.opcode.operation, target.generation);
        let (reads, writes) = (
            RegisterSet::of(&instruction.reads(target)),
            RegisterSet::of(&instruction.writes(target)),
        );
        let flow = match &instruction.body {
            Body::Scalar(_)
                if name.starts_with("s_cbranch")
                    || name.ends_with("pc_b64") && name != "s_getpc_b64" =>
            {
                Flow::Branch
            }
            Body::Scalar(_) if writes.is_empty() => Flow::None,
            Body::Scalar(alu) => logic(name, alu).map_or(Flow::Scalar, Flow::Logic),
            Body::Vector(alu) if let Some(dpp) = alu.dpp => {
                Flow::Move { fetches_inactive: dpp.fetch_inactive }
            }
            Body::Vector(_) | Body::Lds(_) if is_permute(name) => {
                Flow::Move { fetches_inactive: !name.starts_with("ds_") || name.contains("_fi_") }
            }
            Body::Vector(alu) if alu.wait_exp.is_some() => Flow::Interpolation,
            Body::Vector(_) if name.starts_with("v_read") => Flow::ReadLane,
            Body::Vector(_) if name == "v_writelane_b32" => Flow::WriteLane,
            Body::Vector(_) | Body::Dual(_) | Body::Parameter(_) => Flow::Vector,
            Body::Export(_) => Flow::Export,
            _ => Flow::Memory,
        };
        let is_all = |input: &(Operand, bool)| *input == (Operand::Integer(-1), false);
        let switch = match flow {
            Flow::Logic(Logic { gate: Gate::WholeQuad, .. }) => ExecWrite::WholeQuad,
            Flow::Logic(Logic { gate: Gate::Copy, complements_result: true, .. }) => {
                ExecWrite::Flip
            }
            Flow::Logic(Logic { gate: Gate::Xor, inputs, .. }) if inputs.iter().any(is_all) => {
                ExecWrite::Flip
            }
            Flow::Logic(Logic { gate: Gate::Copy | Gate::Or, inputs, .. })
                if inputs.iter().any(is_all) =>
            {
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
            waits: instruction.waits(generation).into(),
            async_op: AsyncOp::of(instruction, generation),
            barrier: match name {
                "s_barrier" => Some(Barrier::Both),
                "s_barrier_signal" => Some(Barrier::Signal),
                "s_barrier_signal_isfirst" => Some(Barrier::SignalIsFirst),
                "s_barrier_wait" => Some(Barrier::Wait),
                _ => None,
            },
            is_value_dependent: is_value_dependent(instruction, target),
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
