//! Holds a function to its calling convention when it returns, as `AMDGPUCallingConv.td` and
//! AMDGPUUsage's "Non-Kernel Functions" state it. EXEC and extensions are compared with the results.

use quadwave_isa::{AluKind, Branch, Class, Counter, Location};
use quadwave_report::{Diagnostic, DiagnosticKind};
use quadwave_wave::{LaneMask, Wave};

use super::recording::{OpKind, Pending, Recording};
use super::trial::Trial;
use crate::abi::convention::{self, Convention};
use crate::abi::layout::Slot;

/// The bits of MODE that choose how denormals are treated. LLVM does not restore the rounding mode.
const DENORMAL_MODE: u32 = 0xf0;

/// The intrinsics with which the IR itself sets MODE.
const MODE_SETTERS: [&str; 4] =
    ["llvm.set.fp", "llvm.reset.fp", "llvm.amdgcn.s.setreg", "llvm.amdgcn.s.denorm.mode"];

/// The first VGPR whose inactive lanes a chain function preserves.
const CHAIN_VGPRS: u8 = 8;

/// Whether the code may return, or pass control to code that is not there.
pub(super) fn applies(trial: &Trial) -> bool {
    let layout = trial.layout;
    layout.convention.is_called() || !layout.results.is_empty() || trial.has_outside_calls()
}

pub(super) fn check(trial: &Trial, recording: &Recording) -> Option<Diagnostic> {
    if let Some((instruction, message)) = &recording.stack.breach {
        return Some(breach(trial, Some(*instruction), message.clone()));
    }
    if let Some((entry, exit)) = recording.entry.as_deref().zip(recording.chained.as_deref()) {
        return chain_vgprs(trial, entry, exit);
    }
    let exit = recording.exit.as_deref()?;
    if let Some(breach) = missing_end(trial, recording) {
        return Some(breach);
    }
    early_use(trial, recording).or_else(|| in_flight(trial, recording, exit)).or_else(|| {
        let entry = recording.entry.as_deref().filter(|_| trial.layout.convention.is_called())?;
        sgprs(trial, entry, exit)
            .or_else(|| vgprs(trial, entry, exit))
            .or_else(|| mode(trial, entry, exit))
    })
}

fn breach(trial: &Trial, instruction: Option<usize>, message: String) -> Diagnostic {
    trial.breach(DiagnosticKind::CallingConvention, instruction, message)
}

/// The executor takes the end of a listing for a return, as a shader with an epilog needs.
fn missing_end(trial: &Trial, recording: &Recording) -> Option<Diagnostic> {
    let (layout, last) = (trial.layout, recording.last?);
    let jumps = [Branch::SetPc, Branch::SwapPc].map(Class::Branch);
    let end = match layout.convention {
        _ if jumps.contains(&trial.instruction(last).info().class) => return None,
        convention if convention.is_called() => "a return",
        Convention::Kernel => "`s_endpgm`",
        _ if layout.results.is_empty() && trial.is_compiled() => "`s_endpgm`",
        _ => return None,
    };
    Some(breach(
        trial,
        Some(last),
        format!("the wave runs past the end of the code, without {end}"),
    ))
}

fn early_use(trial: &Trial, recording: &Recording) -> Option<Diagnostic> {
    let (instruction, counter) = recording.early_use?;
    let message = format!(
        "the function uses a register before a wait for {}, on which its caller may have left an operation",
        counter.name(trial.chip())
    );
    Some(breach(trial, Some(instruction), message))
}

/// The code that a wave returns to assumes that only `vscnt` may be above zero.
fn in_flight(trial: &Trial, recording: &Recording, exit: &Wave) -> Option<Diagnostic> {
    let is_called = trial.layout.convention.is_called() && trial.is_compiled();
    let must_finish = |pending: &&Pending| {
        let is_shared =
            pending.op.is_some_and(|op| matches!(recording.ops[op].kind, OpKind::Access(_)));
        pending.writes_registers
            || is_called && is_shared && pending.ticket.queue() != Counter::Store
    };
    let pending = recording.pending.iter().find(must_finish)?;
    let what =
        pending.instruction.map_or("an operation of its caller".into(), |at| trial.quote(at));
    let counter = pending.ticket.queue().name(trial.chip());
    let message = format!("the code returns before a wait for {counter} has completed {what}");
    Some(breach(trial, Some(exit.position()), message))
}

/// Whether LLVM may leave the saving of registers to the callers, which it then knows all of.
fn has_known_callers(trial: &Trial) -> bool {
    let function = trial.layout.function;
    let mut heading = trial.file.text[function.span.clone()].split_whitespace().take(2);
    function.attributes.contains_key("norecurse")
        && heading.any(|word| matches!(word, "internal" | "private"))
}

fn sgprs(trial: &Trial, entry: &Wave, exit: &Wave) -> Option<Diagnostic> {
    let (layout, saves) = (trial.layout, !has_known_callers(trial));
    let role = |sgpr: u8| match sgpr {
        0..4 if !layout.has_flat_scratch => Some("part of the scratch descriptor"),
        32 => Some("the stack pointer"),
        33 => Some("the frame pointer"),
        _ => (saves && convention::saves_sgpr(layout.convention, sgpr)).then_some("callee-saved"),
    };
    let (sgpr, role) = (0..trial.chip().sgpr_count)
        .filter(|&sgpr| entry.sgpr(sgpr) != exit.sgpr(sgpr))
        .find_map(|sgpr| Some((sgpr, role(sgpr)?)))?;
    let (before, after) = (entry.sgpr(sgpr), exit.sgpr(sgpr));
    let message = format!(
        "s{sgpr} is {role}, but holds {before:#x} at the call and {after:#x} at the return"
    );
    let writer = last_writer(
        trial,
        |location| matches!(location, Location::Scalar(slots) if slots.indices().contains(&sgpr.into())),
    );
    Some(breach(trial, writer, message))
}

fn vgprs(trial: &Trial, entry: &Wave, exit: &Wave) -> Option<Diagnostic> {
    let active = entry.exec();
    let is_result = |vgpr: u8| {
        trial.layout.results.iter().any(|result| match result.slot {
            Slot::Vgpr(first) => {
                vgpr >= first && u32::from(vgpr - first) < result.bits.div_ceil(32)
            }
            _ => false,
        })
    };
    let (inactive, saves) = (!writable_lanes(trial, active), !has_known_callers(trial));
    changed_vgpr(trial, entry, exit, |vgpr| {
        let is_saved = saves && convention::saves_vgpr(vgpr) && !is_result(vgpr);
        if is_saved { active | inactive } else { inactive }
    })
}

/// At a chain call, `amdgpu_cs_chain_preserve` also keeps the active lanes past its arguments.
fn chain_vgprs(trial: &Trial, entry: &Wave, exit: &Wave) -> Option<Diagnostic> {
    let (layout, active) = (trial.layout, entry.exec());
    if trial.mentions("llvm.amdgcn.init.") {
        return None;
    }
    let inactive = !writable_lanes(trial, active);
    let preserves = layout.function.convention == "amdgpu_cs_chain_preserve";
    changed_vgpr(trial, entry, exit, |vgpr| match vgpr {
        ..CHAIN_VGPRS => LaneMask::NONE,
        _ if preserves && !layout.arguments.concat().contains(&Slot::Vgpr(vgpr)) => {
            active | inactive
        }
        _ => inactive,
    })
}

/// The first VGPR that has changed in one of the lanes that are `kept` of it.
fn changed_vgpr(
    trial: &Trial,
    entry: &Wave,
    exit: &Wave,
    kept: impl Fn(u8) -> LaneMask,
) -> Option<Diagnostic> {
    let (vgpr, lane) =
        (0..=u8::MAX).filter(|&vgpr| entry.vgpr(vgpr) != exit.vgpr(vgpr)).find_map(|vgpr| {
            let mut lanes = (kept(vgpr) & LaneMask::first(entry.lanes())).lanes();
            Some((vgpr, lanes.find(|&lane| entry.vgpr(vgpr)[lane] != exit.vgpr(vgpr)[lane])?))
        })?;
    let is_active = entry.exec().contains(lane);
    let why = if is_active { "is callee-saved" } else { "belongs to an inactive lane" };
    let (before, after) = (entry.vgpr(vgpr)[lane], exit.vgpr(vgpr)[lane]);
    let message = format!(
        "v{vgpr} of lane {lane} {why}, but holds {before:#x} at the call and {after:#x} at the return"
    );
    let writer = last_writer(
        trial,
        |location| matches!(location, Location::Vector(vgprs) if vgprs.indices().contains(&vgpr.into())),
    );
    Some(breach(trial, writer, message))
}

/// The lanes whose unsaved VGPRs the function may write: the active ones, and those that the IR
/// itself asks for.
fn writable_lanes(trial: &Trial, active: LaneMask) -> LaneMask {
    if trial.mentions("llvm.amdgcn.writelane") {
        return !LaneMask::NONE;
    }
    let mut kinds = trial.executed().filter_map(|(_, instruction)| instruction.info().alu_kind());
    if kinds.any(|kind| kind == AluKind::WholeQuad) { active.whole_quads() } else { active }
}

fn mode(trial: &Trial, entry: &Wave, exit: &Wave) -> Option<Diagnostic> {
    let [before, after] = [entry, exit].map(|wave| wave.mode() & DENORMAL_MODE);
    (before != after && !MODE_SETTERS.iter().any(|name| trial.mentions(name))).then(|| {
        let message = format!(
            "MODE's denormal bits are {before:#x} at the call and {after:#x} at the return"
        );
        breach(trial, Some(exit.position()), message)
    })
}

/// The last instruction in the code that ran and writes such a register.
fn last_writer(trial: &Trial, is_register: impl Fn(&Location) -> bool) -> Option<usize> {
    let target = trial.workload.program.target();
    let writer = trial.executed().rfind(|(_, own)| own.writes(target).iter().any(&is_register));
    writer.map(|(index, _)| index)
}
