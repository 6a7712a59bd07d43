//! Checks what a trial's results cannot show: the calling convention, the kernel descriptor and the
//! order of memory accesses.

mod descriptor;
mod matching;
mod order;
mod recording;
mod returns;
mod stack;
mod trial;

use std::cell::OnceCell;

use quadwave_report::{Diagnostic, DiagnosticKind, Error};

use self::descriptor::Excess;
use self::recording::Recording;
pub(crate) use self::trial::Trial;

/// The checks of one function's machine code.
#[derive(Default)]
pub(crate) struct Audit {
    /// The instructions that name a register which the kernel's descriptor does not ask for.
    excesses: OnceCell<Vec<Excess>>,
}

impl Audit {
    /// The first breach that a trial shows. Adds to `notes` what could not be checked.
    pub(crate) fn run(
        &self,
        trial: &Trial,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Option<Diagnostic>, Error> {
        let excesses = self.excesses.get_or_init(|| descriptor::excesses(trial));
        if let Some(breach) = descriptor::registers(trial, excesses) {
            return Ok(Some(breach));
        }
        let has_order = order::has_constraints(trial);
        if !(has_order || returns::applies(trial) || descriptor::uses_local_memory(trial)) {
            return Ok(None);
        }
        let recording = Recording::of(trial)?;
        let is_whole = !recording.is_truncated && !trial.outcome.order_log.is_truncated;
        if has_order && !is_whole {
            let note = "some runs were too long to hold their fences and atomics to the IR's";
            notes.push(Diagnostic::new(DiagnosticKind::OrderLimit, note));
        }
        Ok(returns::check(trial, &recording)
            .or_else(|| descriptor::local_memory(trial, &recording))
            .or_else(|| (has_order && is_whole).then(|| order::check(trial, &recording)).flatten()))
    }
}
