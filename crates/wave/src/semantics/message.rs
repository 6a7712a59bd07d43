//! `s_sendmsg`. The IDs and payloads are in each guide's table of messages.

use quadwave_isa::{Instruction, MessageOp, slot};

use crate::exports::Allocation;
use crate::operand::operands;
use crate::step::{BuildResult, StepBuilder};
use crate::stop::Stop;
use crate::strips::MAX_EMITTED;
use crate::wave::Wave;

const MESSAGES: &str = "messages to other hardware are not supported";

const MSG_GS: u16 = 2;
const MSG_HS_TESSFACTOR: u16 = 2;
const MSG_GS_DONE: u16 = 3;
const MSG_DEALLOC_VGPRS: u16 = 3;
const MSG_ORDERED_PS_DONE: u16 = 7;
const MSG_GS_ALLOC_REQ: u16 = 9;

/// The bits that MSG_GS and MSG_GS_DONE have beside their ID.
const GS_CUT: u16 = 1 << 4;
const GS_EMIT: u16 = 2 << 4;
const GS_STREAM: u16 = 3 << 8;

pub(super) fn build(
    message: MessageOp,
    instruction: &Instruction,
    builder: &mut StepBuilder,
) -> BuildResult {
    let chip = builder.target.chip();
    let id = match message {
        MessageOp::Send => operands!(instruction, Scalar).immediate,
        MessageOp::SendAndHalt | MessageOp::SendAndReturn => return Err(MESSAGES.to_owned()),
    };
    let is_gs = matches!(id & !(GS_CUT | GS_EMIT | GS_STREAM), MSG_GS | MSG_GS_DONE);
    match id {
        _ if is_gs && chip.has_legacy_geometry => {
            to_geometry_engine(builder, move |wave| emit_and_cut(wave, id));
        }
        MSG_HS_TESSFACTOR => to_geometry_engine(builder, |wave| {
            wave.exports.tess_factor = Some(f32::from(wave.sgpr(slot::M0) & 1 != 0));
            Ok(())
        }),
        MSG_DEALLOC_VGPRS if chip.has_dealloc_vgprs_message => {
            if builder.may_outlive_message {
                return Err("it frees the VGPRs, but a vector instruction follows".to_owned());
            }
        }
        // A wave keeps its turn in launch order until it ends, so there is nothing to release.
        MSG_ORDERED_PS_DONE if chip.has_ordered_ps_done_message => {}
        MSG_GS_ALLOC_REQ => to_geometry_engine(builder, request_allocation),
        _ => return Err(MESSAGES.to_owned()),
    }
    Ok(())
}

/// Adds a step for a message that only the stages before the rasteriser may send.
fn to_geometry_engine(
    builder: &mut StepBuilder,
    send: impl Fn(&mut Wave) -> Result<(), Stop> + Send + Sync + 'static,
) {
    builder.action(move |wave, _| match wave.is_vertex_stage {
        true => send(wave),
        false => Err(Stop::unsupported(MESSAGES)),
    });
}

/// Records GS_ALLOC_REQ. M0 has the vertices in bits 9:0 and the primitives in bits 22:12.
fn request_allocation(wave: &mut Wave) -> Result<(), Stop> {
    let m0 = wave.sgpr(slot::M0);
    let allocation = Allocation { vertices: m0 & 0x3ff, primitives: m0 >> 12 & 0x7ff };
    match wave.exports.allocation.replace(allocation) {
        None => Ok(()),
        Some(_) => Err(Stop::unsupported("the guides do not say what a second GS_ALLOC_REQ does")),
    }
}

/// Records that each active lane has emitted a vertex, ended a strip, or both.
fn emit_and_cut(wave: &mut Wave, id: u16) -> Result<(), Stop> {
    let (lanes, stream) = (wave.exec(), usize::from((id & GS_STREAM) >> 8));
    if id & GS_EMIT != 0 && !wave.exports.strips.emit(lanes, stream) {
        return Err(Stop::Unsupported(format!("a lane emits more than {MAX_EMITTED} vertices")));
    }
    if id & GS_CUT != 0 {
        wave.exports.strips.cut(lanes, stream);
    }
    Ok(())
}
