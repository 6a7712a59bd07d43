//! The expectation on cycles.

use quadwave_report::{Diagnostic, DiagnosticKind, Error};
use quadwave_tools::time::{Timing, time};

use super::evaluator::{Evaluation, Evaluator};

impl Evaluator<'_> {
    pub(super) fn cycles(&self, min: u64, max: Option<u64>) -> Result<Evaluation, Error> {
        let wanted = match max {
            None if min == 0 => return Err(self.refuse("max", "give `min`, `max` or both")),
            Some(max) if max < min => return Err(self.refuse("max", "`max` is below `min`")),
            None => format!("at least {min}"),
            Some(max) if min == 0 => format!("at most {max}"),
            Some(max) => format!("from {min} to {max}"),
        };
        let Timing { cycles, report, .. } = time(self.workload, Default::default())?;
        // This second run can stop although the first one ended: by a race, or the model's limit.
        if let Some(stop) = report.failures.into_iter().chain(report.unknowns).next() {
            return Ok(Evaluation::Unknown(Diagnostic::new(
                DiagnosticKind::Cycles,
                stop.message(),
            )));
        }
        if (min..=max.unwrap_or(u64::MAX)).contains(&cycles) {
            return Ok(Evaluation::Met);
        }
        let failure = Diagnostic::new(
            DiagnosticKind::Cycles,
            format!("the launch takes {cycles} cycles, expected {wanted}"),
        );
        let note = format!("time it: {}", self.workload.names.invocation.command("time", ""));
        Ok(Evaluation::Unmet(failure.with_notes([note]).with_detail("cycles", cycles), Vec::new()))
    }
}
