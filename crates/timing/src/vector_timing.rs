//! How long an instruction takes of the vector pipe.

use quadwave_isa::Pipe;

use crate::Machine;
use crate::Param::*;

/// The operations that both ALUs of RDNA3 have, so that a wave64 needs one pass.
#[rustfmt::skip]
const ON_BOTH_ALUS: &[&str] = &[
    "v_add_f32", "v_sub_f32", "v_subrev_f32", "v_mul_f32", "v_mul_dx9_zero_f32", "v_fma_f32", "v_fmac_f32", "v_fmaak_f32",
    "v_fmamk_f32", "v_min_f32", "v_max_f32", "v_mov_b32", "v_cndmask_b32", "v_dot2acc_f32_f16", "v_add_f16", "v_sub_f16",
    "v_mul_f16", "v_fma_f16", "v_fmac_f16", "v_and_b32", "v_or_b32", "v_xor_b32", "v_add_nc_u32", "v_sub_nc_u32",
];

/// In cycles, for the lanes that are on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VectorTiming {
    pub passes: u64,
    /// From its issue to that of the next vector instruction, and of the next of several passes.
    pub issue: [u64; 2],
    /// From its first pass to the last that the main unit takes part in, and to its result.
    pub last: u64,
    pub ready: u64,
    /// From its issue until `s_delay_alu` lets go, at the least.
    pub delay: u64,
    /// The depth of the queue behind it, and when it leaves that after its first pass.
    pub queue: [u64; 2],
}

impl VectorTiming {
    /// It takes so many passes for 32 lanes, so many times.
    pub(crate) fn new(machine: &Machine, pipe: Pipe, each: u64, repeats: u64) -> Self {
        let passes = each * repeats;
        let is_beside = pipe == Pipe::Transcendental && machine[TranscendentalLatency] > 1;
        // Longer operations wait in the queue, and not at issue.
        let issued = each.min(machine[MultiplyPasses].max(machine[TranscendentalPasses]));
        // A dependent instruction begins with the first half, whose result comes first.
        let (last, latency) = match is_beside {
            true => (passes - each, machine[TranscendentalLatency]),
            false => (passes - 1, machine[VectorLatency]),
        };
        let queue =
            if passes == 1 { [VectorQueue, VectorRelease] } else { [SlowQueue, SlowRelease] };
        Self {
            passes,
            issue: match pipe {
                Pipe::Matrix => [1, 1],
                _ if is_beside => [issued * (repeats - 1) + 1, issued * repeats],
                _ => [issued * repeats; 2],
            },
            last,
            ready: last + latency,
            delay: match pipe {
                Pipe::Transcendental => machine[TranscendentalLatency],
                _ => passes - 1 + machine[VectorLatency],
            },
            queue: queue.map(|it| machine[it]),
        }
    }
}

/// The passes of a vector operation for 32 lanes, and how many times a wave64 takes them.
pub(crate) fn passes(name: &str, pipe: Pipe, machine: &Machine) -> (u64, u64) {
    let is_product = ["v_mul_lo_", "v_mul_hi_", "v_mad_u64_", "v_mad_i64_"]
        .iter()
        .any(|it| name.starts_with(it))
        && name.ends_with("32");
    let param = match pipe {
        Pipe::Transcendental => TranscendentalPasses,
        Pipe::Double => DoublePasses,
        Pipe::Matrix if name.ends_with('4') => Matrix4Passes,
        Pipe::Matrix if name.ends_with('8') => Matrix8Passes,
        Pipe::Matrix => MatrixPasses,
        _ if is_product => MultiplyPasses,
        _ if name.ends_with("64") => Shift64Passes,
        _ if machine[SinglePass] != 0 && ON_BOTH_ALUS.contains(&name) => return (1, 1),
        _ => return (1, machine[Wave64Passes]),
    };
    (machine[param], if pipe == Pipe::Matrix { 1 } else { machine[Wave64Passes] })
}
