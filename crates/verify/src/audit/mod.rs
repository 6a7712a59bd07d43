//! Checks what a trial's results cannot show: the calling convention, the kernel descriptor and the
//! order of memory accesses.

mod descriptor;
mod implicit;
mod matching;
mod order;
mod recording;
mod returns;
mod stack;
mod trial;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use quadwave_report::{Diagnostic, DiagnosticKind, Error};

use self::descriptor::Excess;
use self::recording::Recording;
pub(crate) use self::trial::Trial;

/// How many of the trials that run the same instructions are run again and recorded. Few breaches
/// depend on more than those instructions, EXEC and the address spaces of pointers.
const RECORDINGS_PER_PATH: usize = 32;

/// The checks of one function's machine code.
#[derive(Default)]
pub(crate) struct Audit {
    /// The instructions that name a register which the kernel's descriptor does not ask for.
    excesses: OnceCell<Vec<Excess>>,
    /// How many trials have run each set of instructions.
    paths: RefCell<HashMap<Vec<bool>, usize>>,
    /// A trial has shown a breach. All later ones are recorded, so that its input can be shrunk.
    has_breach: Cell<bool>,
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
        let may_vary = has_order || returns::applies(trial) || descriptor::uses_local_memory(trial);
        let mut paths = self.paths.borrow_mut();
        let count = paths.entry(trial.ran.to_vec()).or_default();
        *count += 1;
        if *count > if may_vary { RECORDINGS_PER_PATH } else { 1 } && !self.has_breach.get() {
            return Ok(None);
        }
        let recording = Recording::of(trial)?;
        let is_whole = !recording.is_truncated && !trial.outcome.order_log.is_truncated;
        if has_order && !is_whole {
            let note = "some runs were too long to hold their fences and atomics to the IR's";
            notes.push(Diagnostic::new(DiagnosticKind::OrderLimit, note));
        }
        let breach = returns::check(trial, &recording)
            .or_else(|| implicit::check(trial, &recording))
            .or_else(|| descriptor::local_memory(trial, &recording))
            .or_else(|| (has_order && is_whole).then(|| order::check(trial, &recording)).flatten());
        self.has_breach.set(self.has_breach.get() || breach.is_some());
        Ok(breach)
    }
}
