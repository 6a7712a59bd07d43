//! How long an instruction occupies the vector pipe.

use quadwave_isa::{AluKind, Body, DppPattern, Instruction, Op, Pipe};

use crate::machine::Machine;
use crate::param::Param::{self, *};

/// The operations that both ALUs of RDNA3 have, so that a wave64 needs one pass.
#[rustfmt::skip]
const ON_BOTH_ALUS: &[Op] = &[
    Op::V_ADD_F32, Op::V_SUB_F32, Op::V_SUBREV_F32, Op::V_MUL_F32, Op::V_MUL_DX9_ZERO_F32,
    Op::V_FMA_F32, Op::V_FMAC_F32, Op::V_FMAAK_F32, Op::V_FMAMK_F32, Op::V_MIN_F32, Op::V_MAX_F32,
    Op::V_MOV_B32, Op::V_CNDMASK_B32, Op::V_DOT2ACC_F32_F16, Op::V_ADD_F16, Op::V_SUB_F16,
    Op::V_MUL_F16, Op::V_FMA_F16, Op::V_FMAC_F16, Op::V_AND_B32, Op::V_OR_B32, Op::V_XOR_B32,
    Op::V_ADD_NC_U32, Op::V_SUB_NC_U32,
];

/// The transcendentals of a scalar.
#[rustfmt::skip]
const OF_ONE_LANE: &[Op] = &[
    Op::V_S_EXP_F16, Op::V_S_EXP_F32, Op::V_S_LOG_F16, Op::V_S_LOG_F32, Op::V_S_RCP_F16,
    Op::V_S_RCP_F32, Op::V_S_RSQ_F16, Op::V_S_RSQ_F32, Op::V_S_SQRT_F16, Op::V_S_SQRT_F32,
];

/// The full 32-bit integer multiplies, which run at a fraction of the usual rate.
const INTEGER_MULTIPLIES: &[Op] =
    &[Op::V_MUL_LO_U32, Op::V_MUL_HI_U32, Op::V_MUL_HI_I32, Op::V_MAD_U64_U32, Op::V_MAD_I64_I32];

/// A vector instruction's timing for one number of active wave halves. Times are in cycles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VectorTiming {
    pub passes: u64,
    /// From its issue until the next vector instruction may issue.
    pub next_issue: u64,
    /// From its issue until the next multi-pass instruction may issue.
    pub next_slow_issue: u64,
    /// From its first pass to the last one that occupies the main ALU.
    pub last: u64,
    /// From its first pass until a dependent instruction can execute.
    pub ready: u64,
    /// From its issue until an `s_delay_alu` that names it can release the wave, at the earliest.
    pub delay: u64,
}

impl VectorTiming {
    /// The timing of an instruction that takes `each` passes for 32 lanes, `repeats` times over.
    pub(crate) fn new(machine: &Machine, op: Op, pipe: Pipe, each: u64, repeats: u64) -> Self {
        let passes = each * repeats;
        let has_own_alu = pipe == Pipe::Transcendental && machine[TranscendentalLatency] > 1;
        // An instruction blocks issue for no longer than a multiply or a transcendental does.
        // Behind a longer one, instructions wait in the queue.
        let issued = each.min(machine[MultiplyPasses].max(machine[TranscendentalPasses]));
        // A dependent wave64 instruction starts on the low half, whose result is ready first.
        let (last, latency) = match has_own_alu {
            true => (passes - each, machine[TranscendentalLatency]),
            false => (passes - 1, machine[latency_of(op, pipe)]),
        };
        let [next_issue, next_slow_issue] = match pipe {
            Pipe::Matrix => [1, 1],
            _ if has_own_alu => [issued * (repeats - 1) + 1, issued * repeats],
            _ => [issued * repeats; 2],
        };
        Self {
            passes,
            next_issue,
            next_slow_issue,
            last,
            ready: last + latency,
            delay: match pipe {
                Pipe::Transcendental => machine[TranscendentalLatency],
                _ => passes - 1 + latency,
            },
        }
    }
}

/// The latency of an operation of the main ALU.
fn latency_of(op: Op, pipe: Pipe) -> Param {
    match op {
        _ if pipe == Pipe::Double => DoubleLatency,
        Op::V_READLANE_B32 | Op::V_READFIRSTLANE_B32 | Op::V_WRITELANE_B32 => LaneLatency,
        Op::V_DOT2ACC_F32_F16 | Op::V_DOT2ACC_F32_BF16 => VectorLatency,
        _ if op.info().alu_kind() == Some(AluKind::Dot) => DotLatency,
        _ => VectorLatency,
    }
}

/// The passes that a vector operation takes for 32 lanes, and the multiplier on them for a wave64.
pub(crate) fn passes(instruction: &Instruction, machine: &Machine) -> (u64, u64) {
    let (op, pipe) = (instruction.op(), instruction.pipe());
    let alu = if let Body::Vector(alu) = &instruction.body { Some(alu) } else { None };
    let pattern = alu.and_then(|alu| Some(alu.dpp?.pattern));
    let source_bits = op.info().source_type().map(|source| source.bits());
    let param = match pipe {
        _ if OF_ONE_LANE.contains(&op) => return (1, 1),
        Pipe::Transcendental => TranscendentalPasses,
        Pipe::Double => DoublePasses,
        Pipe::Matrix if source_bits == Some(4) => Matrix4Passes,
        Pipe::Matrix if source_bits == Some(8) => Matrix8Passes,
        Pipe::Matrix => MatrixPasses,
        _ if INTEGER_MULTIPLIES.contains(&op) => MultiplyPasses,
        _ if source_bits == Some(64) => Shift64Passes,
        _ if matches!(pattern, Some(DppPattern::Dpp8(_))) => Dpp8Passes,
        _ if machine[SinglePass] != 0 && ON_BOTH_ALUS.contains(&op) => return (1, 1),
        _ => return (1, machine[Wave64Passes]),
    };
    (machine[param], if pipe == Pipe::Matrix { 1 } else { machine[Wave64Passes] })
}
