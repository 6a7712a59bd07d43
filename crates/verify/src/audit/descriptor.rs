//! Holds a kernel's descriptor against the registers, LDS and scratch that its code uses.

use quadwave_isa::{Chip, Location, MemorySpace, slot};
use quadwave_loader::RegisterCounts;
use quadwave_report::{Diagnostic, DiagnosticKind};
use quadwave_wave::MemoryAccess;

use super::recording::Recording;
use super::trial::Trial;
use crate::abi::convention::Convention;

/// An instruction that names a register which the descriptor does not ask for.
pub(super) struct Excess {
    instruction: usize,
    /// It is the kernel's own, and not one of a function that the kernel may never call.
    is_own: bool,
    message: String,
}

/// The registers that a descriptor asks for.
struct Limits {
    vgprs: Option<u32>,
    /// Without VCC.
    sgprs: Option<u32>,
    has_vcc: bool,
}

fn is_kernel(trial: &Trial) -> bool {
    trial.layout.convention == Convention::Kernel && trial.abi().kernel.is_some()
}

fn breach(trial: &Trial, instruction: Option<usize>, message: String) -> Diagnostic {
    trial.breach(DiagnosticKind::KernelDescriptor, instruction, message)
}

fn limits(trial: &Trial) -> Option<Limits> {
    let chip = trial.chip();
    Some(match trial.abi().registers.filter(|_| is_kernel(trial))? {
        RegisterCounts::Directives { vgprs, sgprs, has_vcc } => {
            Limits { vgprs, sgprs, has_vcc: has_vcc.unwrap_or(true) }
        }
        RegisterCounts::Blocks { vgprs, sgprs } => Limits {
            vgprs: Some(vgprs * chip.wave64_vgpr_block * 64 / trial.launch.lanes as u32),
            sgprs: chip.sgpr_block.map(|block| sgprs * block),
            has_vcc: true,
        },
    })
}

impl Limits {
    /// Says how an operand exceeds the limits, if it does.
    fn exceeded_by(&self, location: Location, chip: &Chip) -> Option<String> {
        let (letter, registers, limit) = match location {
            Location::Vector(vgprs) => ('v', vgprs, self.vgprs?),
            Location::Scalar(sgprs) if sgprs.first < chip.sgpr_count => ('s', sgprs, self.sgprs?),
            Location::Scalar(slots) if slots.first & !1 == slot::VCC && !self.has_vcc => {
                return Some(
                    "the code uses VCC, but the kernel's descriptor does not reserve it".into(),
                );
            }
            _ => return None,
        };
        let (last, kind) = (registers.indices().end - 1, letter.to_ascii_uppercase());
        (last >= limit as usize).then(|| {
            format!("the code uses {letter}{last}, but the kernel's descriptor asks for only {limit} {kind}GPRs")
        })
    }
}

pub(super) fn excesses(trial: &Trial) -> Vec<Excess> {
    let Some(limits) = limits(trial) else { return Vec::new() };
    let (program, own) = (&trial.workload.program, trial.own_code());
    let end = trial.first_stand_in().unwrap_or(u32::MAX);
    let excesses = program.instructions().iter().filter(|at| at.offset < end).filter_map(|at| {
        let (reads, writes) =
            (at.instruction.reads(program.target()), at.instruction.writes(program.target()));
        let message = writes
            .into_iter()
            .chain(reads)
            .find_map(|used| limits.exceeded_by(used, trial.chip()))?;
        let is_own = own.contains(&at.offset);
        Some(Excess { instruction: at.index, is_own, message })
    });
    excesses.collect()
}

pub(super) fn registers(trial: &Trial, excesses: &[Excess]) -> Option<Diagnostic> {
    let excess = excesses.iter().find(|excess| excess.is_own || trial.ran[excess.instruction])?;
    Some(breach(trial, Some(excess.instruction), excess.message.clone()))
}

fn has_scratch(trial: &Trial) -> bool {
    trial.abi().compute.is_none_or(|registers| registers.scratch)
}

/// Whether a kernel may have used LDS, or scratch that it does not enable.
pub(super) fn uses_local_memory(trial: &Trial) -> bool {
    let lacks_scratch =
        !has_scratch(trial) && trial.abi().scratch_size.is_some_and(|size| size > 0);
    let mut spaces = trial.executed().filter_map(|(_, instruction)| instruction.info().memory());
    is_kernel(trial)
        && (lacks_scratch
            || spaces.any(|memory| matches!(memory.space, MemorySpace::Lds | MemorySpace::Flat)))
}

pub(super) fn local_memory(trial: &Trial, recording: &Recording) -> Option<Diagnostic> {
    if !is_kernel(trial) {
        return None;
    }
    let has_stack = trial.abi().scratch_size.is_some_and(|size| size > 0);
    if let Some(user) = recording.scratch_user.filter(|_| has_stack && !has_scratch(trial)) {
        let message = "the code uses scratch, but the kernel's descriptor does not enable it";
        return Some(breach(trial, Some(user), message.into()));
    }
    let size = u64::from(trial.abi().lds_size?);
    let refusal =
        |what: String| format!("{what}, but the kernel's descriptor asks for only {size} bytes");
    let is_in_argument = |access: &MemoryAccess| {
        let mut objects = trial.launch.local_memory.lds_objects.iter();
        objects.any(|object| access.address >= object.start.into())
    };
    let mut peaks = recording.lds_peaks.iter().filter(|_| !trial.file.module.has_dynamic_lds());
    if let Some((user, access)) =
        peaks.rfind(|(_, access)| access.address >= size && !is_in_argument(access))
    {
        let what = format!("the code accesses byte {} of LDS", access.address);
        return Some(breach(trial, Some(*user), refusal(what)));
    }
    let needed: u64 = trial.outcome.order_log.written_lds_variables.values().sum();
    (needed > size && !recording.lds_peaks.is_empty()).then(|| {
        breach(trial, None, refusal(format!("the IR writes LDS variables of {needed} bytes")))
    })
}
