//! Checks that a C function outside the module is passed the implicit inputs that its caller got.
//! The IDs are compared with the call's arguments.

use quadwave_loader::{ArgumentKind, HiddenArgument, KernelSgprs};
use quadwave_report::{Diagnostic, DiagnosticKind};
use quadwave_wave::Wave;

use super::recording::{Recording, pair};
use super::trial::Trial;
use crate::abi::convention::Convention;
use crate::abi::layout::IMPLICIT_SGPRS;
use crate::outside::boundary::Passing;

/// The inputs of 64 bits, in the order of [`IMPLICIT_SGPRS`], and where a kernel has each from.
const INPUTS: [(&str, KernelSgprs); 4] = [
    ("dispatch pointer", KernelSgprs::DispatchPointer),
    ("queue pointer", KernelSgprs::QueuePointer),
    ("pointer to the implicit arguments", KernelSgprs::ArgumentsPointer),
    ("dispatch ID", KernelSgprs::DispatchId),
];

pub(super) fn check(trial: &Trial, recording: &Recording) -> Option<Diagnostic> {
    let entry = recording.entry.as_deref().filter(|_| !recording.calls.is_empty())?;
    INPUTS.into_iter().enumerate().find_map(|(input, (name, source))| {
        let (sgprs, waivers) = &IMPLICIT_SGPRS[input];
        let wanted = match trial.layout.convention {
            _ if !is_passed_on(trial, waivers[0]) => return None,
            Convention::Function => pair(entry, sgprs.start),
            Convention::Kernel => kernels_input(trial, entry, source)?,
            _ => return None,
        };
        let (call, found) = recording.calls.iter().find(|(_, found)| found[input] != wanted)?;
        let (first, last, found) = (sgprs.start, sgprs.end - 1, found[input]);
        let message = format!(
            "at this call, s[{first}:{last}] holds {found:#x} in place of the {name}, {wanted:#x}"
        );
        Some(trial.breach(DiagnosticKind::CallingConvention, Some(*call), message))
    })
}

/// Whether the function has an input, and every outside callee may read it.
fn is_passed_on(trial: &Trial, waiver: &str) -> bool {
    let reads = |site: &Passing| match site {
        Passing::Call(callee, _) => {
            callee.convention.is_empty() && !callee.attributes.contains_key(waiver)
        }
        Passing::Assembly(..) => true,
    };
    !trial.layout.function.attributes.contains_key(waiver)
        && trial.boundary.sites.values().all(reads)
}

/// An input of a kernel, if its descriptor and metadata say where it is.
fn kernels_input(trial: &Trial, entry: &Wave, source: KernelSgprs) -> Option<u64> {
    let kernel = trial.abi().kernel.as_ref()?;
    let arguments = kernel.arguments.as_ref()?;
    let position = kernel.user_sgprs.iter().position(|&own| own == source)?;
    let value = pair(entry, kernel.user_sgprs[..position].iter().map(|own| own.count()).sum());
    if source != KernelSgprs::ArgumentsPointer {
        return Some(value);
    }
    let first = ArgumentKind::Hidden(HiddenArgument::BlockCount(0));
    Some(value + u64::from(arguments.iter().find(|argument| argument.kind == first)?.offset))
}
