//! What every kind of expectation is tested with.

use quadwave_report::{Diagnostic, Error, WrongResult};
use quadwave_tools::{Execution, Workload};

use crate::edit::Edit;
use crate::outline::ValuePath;
use crate::prepare::Prepared;
use crate::prepare::data::DataReader;
use crate::scenario::Scenario;

/// How many wrong values a message lists.
pub(super) const LISTED: usize = 5;

/// The result of testing one expectation.
pub(crate) enum Evaluation {
    Met,
    /// With the edits that would make the scenario expect the present result.
    Unmet(Diagnostic, Vec<Edit>),
    Unknown(Diagnostic),
}

/// A finished run, and the place of the expectation that it is tested against.
pub(crate) struct Evaluator<'a> {
    pub prepared: &'a Prepared<'a>,
    /// What ran: the prepared workload, or its alternative interpretation.
    pub workload: &'a Workload,
    pub execution: &'a Execution,
    pub place: ValuePath,
}

impl Evaluator<'_> {
    pub(crate) fn scenario(&self) -> &Scenario {
        self.prepared.scenario
    }

    pub(crate) fn reader(&self) -> DataReader<'_> {
        DataReader::of(self.scenario(), &self.prepared.resources)
    }

    /// An error at a field of the expectation or, if that is not written, at the expectation.
    pub(crate) fn refuse(&self, field: &'static str, cause: impl ToString) -> Error {
        self.scenario().source.error(&self.place.field(field), cause)
    }

    pub(crate) fn tolerance(&self, stated: f64) -> Result<f64, Error> {
        if stated >= 0.0 {
            Ok(stated)
        } else {
            Err(self.refuse("tolerance", "a tolerance must be zero or more"))
        }
    }

    pub(crate) fn trace_note(&self, flags: &str) -> String {
        self.workload.names.invocation.trace_note(flags)
    }

    /// Marks a diagnostic with a pixel, and adds the command that explains that pixel.
    pub(crate) fn about_pixel(&self, diagnostic: Diagnostic, (x, y): (u32, u32)) -> Diagnostic {
        diagnostic.at_pixel((x, y)).with_notes([self.trace_note(&format!("--why {x},{y}"))])
    }

    /// Met if no result is wrong.
    pub(crate) fn evaluation(
        &self,
        failure: Diagnostic,
        wrong: Vec<WrongResult>,
        edits: Vec<Edit>,
    ) -> Evaluation {
        if wrong.is_empty() {
            return Evaluation::Met;
        }
        let failure = failure.with_wrong_results(wrong.into_iter().take(LISTED));
        Evaluation::Unmet(failure.with_notes([self.trace_note("")]), edits)
    }
}
