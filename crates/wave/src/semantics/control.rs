//! Branches, calls, barriers, and the instructions that affect only timing.

use quadwave_isa::{Generation, Instruction, Operand, ScalarAlu, slot};
use quadwave_memory::ADDRESS_MASK;
use quadwave_simd::{Pair, Sink, spare};

use crate::code::Linkage;
use crate::exports::Allocation;
use crate::operand::ScalarOperands;
use crate::step::{BuildResult, SlowPath, StepBuilder};
use crate::stop::{Barrier, Stop};
use crate::wave::Wave;

/// Operations that change no register and no memory, by how their names begin.
const WITHOUT_EFFECT: &[&str] = &[
    "s_nop",
    "s_wait",
    "s_delay_alu",
    "s_clause",
    "s_sleep",
    "s_wakeup",
    "s_setprio",
    "s_version",
    "s_icache_inv",
    "s_set_inst_prefetch_distance",
    "s_inst_prefetch",
    "s_incperflevel",
    "s_decperflevel",
    "s_ttracedata",
    // These branch only under a debugger.
    "s_cbranch_cdbg",
];

const WORKGROUP_BARRIER: i8 = -1;
const DEALLOCATE_VGPRS: u16 = 3;
const ORDERED_PIXELS_DONE: u16 = 7;
const GS_ALLOC_REQ: u16 = 9;
/// The bit of gfx12's `s_sleep` that makes a wave sleep until another wakes it.
const SLEEP_FOREVER: u16 = 1 << 15;

pub(super) fn build(
    instruction: &Instruction,
    alu: &ScalarAlu,
    operands: ScalarOperands,
    builder: &mut StepBuilder,
) -> Option<BuildResult> {
    let operation = instruction.opcode.operation;
    let generation = builder.target.generation;
    if operation == "s_sleep"
        && generation >= Generation::Gfx12
        && alu.immediate & SLEEP_FOREVER != 0
    {
        return Some(
            Err("sleeping until another wave sends a wake-up is not supported".to_owned()),
        );
    }
    if WITHOUT_EFFECT.iter().any(|start| operation.starts_with(start)) {
        return Some(Ok(()));
    }
    let target = instruction.branch_target(builder.offset).unwrap_or(u32::MAX);
    let condition = condition(operation, builder);
    if condition.is_some() || matches!(operation, "s_branch" | "s_call_b64") {
        if operation == "s_call_b64" {
            link(operands.destination, builder);
        }
        builder.jump(target, condition);
        return Some(Ok(()));
    }
    let barrier = |kind| SlowPath::Leave(Stop::Barrier(kind));
    let names_workgroup = matches!(alu.sources[0], Some((Operand::Integer(WORKGROUP_BARRIER), _)));
    let slow_path = match operation {
        "s_endpgm" | "s_endpgm_ordered_ps_done" => SlowPath::Leave(Stop::Ended),
        "s_code_end" if builder.linkage == Linkage::File => SlowPath::Leave(Stop::Returned),
        "s_code_end" => return Some(Err("the wave has run past the end of its code".to_owned())),
        "s_setpc_b64" => SlowPath::JumpTo(operands.sources[0]),
        "s_getpc_b64" => {
            link(operands.destination, builder);
            return Some(Ok(()));
        }

        "s_swappc_b64" => {
            let saved = Sink::slots(spare::STAGED_SCALARS, 2);
            builder.fast_path(move |registers| {
                saved.write(registers, operands.sources[0].read(registers))
            });
            link(operands.destination, builder);
            SlowPath::JumpTo(Pair::slots(spare::STAGED_SCALARS, 2))
        }
        "s_barrier" => barrier(Barrier::Both),
        "s_barrier_signal" if names_workgroup => barrier(Barrier::Signal),
        "s_barrier_signal_isfirst" if names_workgroup => barrier(Barrier::SignalIsFirst),
        "s_barrier_wait" if alu.immediate as i8 == WORKGROUP_BARRIER => barrier(Barrier::Wait),
        "s_sendmsg" if generation >= Generation::Gfx11 && alu.immediate == DEALLOCATE_VGPRS => {
            return Some(match builder.may_outlive_message {
                true => Err("it frees the VGPRs, but a vector instruction follows".to_owned()),
                false => Ok(()),
            });
        }
        "s_sendmsg" if generation < Generation::Gfx11 && alu.immediate == ORDERED_PIXELS_DONE => {
            return Some(Ok(()));
        }
        "s_sendmsg" if alu.immediate == GS_ALLOC_REQ => {
            builder.action(|wave, _| request_allocation(wave));
            return Some(Ok(()));
        }
        _ => return refusal(operation).map(|what| Err(format!("{what} are not supported"))),
    };
    builder.slow_path(slow_path);
    Some(Ok(()))
}

/// Records GS_ALLOC_REQ. M0 has the vertices in bits 9:0 and the primitives in bits 22:12 (the
/// table of messages in the RDNA2, RDNA3 and RDNA4 guides).
fn request_allocation(wave: &mut Wave) -> Result<(), Stop> {
    if !wave.is_vertex_stage {
        return Err(Stop::unsupported("messages to other hardware are not supported"));
    }
    let m0 = wave.sgpr(slot::M0);
    let allocation = Allocation { vertices: m0 & 0x3ff, primitives: m0 >> 12 & 0x7ff };
    match wave.exports.allocation.replace(allocation) {
        None => Ok(()),
        Some(_) => Err(Stop::unsupported("the guides do not say what a second GS_ALLOC_REQ does")),
    }
}

/// What a conditional branch tests, and whether it is taken when that is zero.
fn condition(operation: &str, builder: &StepBuilder) -> Option<(Pair, bool)> {
    let mask = |first| Pair::slots(first, builder.target.wave_size.mask_dwords());
    Some(match operation.strip_prefix("s_cbranch_")? {
        "scc0" => (Pair::slots(spare::SCC, 1), true),
        "scc1" => (Pair::slots(spare::SCC, 1), false),
        "vccz" => (mask(slot::VCC), true),
        "vccnz" => (mask(slot::VCC), false),
        "execz" => (mask(slot::EXEC), true),
        "execnz" => (mask(slot::EXEC), false),
        _ => return None,
    })
}

/// Writes the address of the next instruction.
fn link(destination: Sink, builder: &mut StepBuilder) {
    // gfx12 does not extend the sign of its 48 bits, so compilers follow with `s_sext_i32_i16`.
    let kept = if builder.target.generation == Generation::Gfx12 { ADDRESS_MASK } else { u64::MAX };
    let address = builder.next_address & kept;
    builder.fast_path(move |registers| destination.write(registers, address));
}

fn refusal(operation: &str) -> Option<&'static str> {
    Some(match operation {
        "s_trap" | "s_sethalt" | "s_setkill" | "s_endpgm_saved" => "traps",
        _ if operation.starts_with("s_rfe") => "traps",
        _ if operation.starts_with("s_sendmsg") => "messages to other hardware",
        _ if operation.contains("barrier") => "barriers other than the workgroup's",
        _ => return None,
    })
}
