//! Expectations on lane masks at a label.

use quadwave_report::{Diagnostic, DiagnosticKind, Error, words};
use quadwave_tools::trace;
use quadwave_trace::{Role, Roles};
use quadwave_wave::LaneMask;

use super::evaluator::{Evaluation, Evaluator};
use crate::edit::Edit;
use crate::model::Lanes;

impl Evaluator<'_> {
    pub(super) fn lanes(&self, expected: &Lanes) -> Result<Evaluation, Error> {
        let Lanes { at: label, visit, wave, exec, live, helper, demoted, killed } = expected;
        let offset = self.scenario().shader.labels.get(label);
        let offset = offset
            .ok_or_else(|| self.refuse("at", format!("the shader has no label `{label}`")))?;
        let (program, trace) = (&self.workload.program, self.trace_note(&format!("--wave {wave}")));
        let recording = trace::record_wave(self.workload, (*wave).into())?;
        let recording = recording
            .ok_or_else(|| self.refuse("wave", format!("the launch has no wave {wave}")))?;
        let steps = recording.steps.iter().enumerate();
        let visits: Vec<_> =
            steps.filter(|(_, step)| Some(step.instruction) == program.index_of(*offset)).collect();
        let Some(&(done, step)) = visits.get(*visit as usize) else {
            let message = format!(
                "wave {wave} reaches `{label}` {}, so there is no visit {visit}",
                words::count(visits.len(), "time")
            );
            let diagnostic = Diagnostic::new(DiagnosticKind::Lanes, message).with_notes([trace]);
            let is_whole = recording.executed == recording.steps.len();
            return Ok(if is_whole {
                Evaluation::Unmet(diagnostic, Vec::new())
            } else {
                Evaluation::Unknown(diagnostic)
            });
        };
        let roles = Roles::of(&recording);
        let masks = [
            ("exec", exec, step.exec),
            ("live", live, roles.lanes(Role::Live, done)),
            ("helper", helper, roles.lanes(Role::Helper, done)),
            ("demoted", demoted, roles.lanes(Role::Demoted, done)),
            ("killed", killed, roles.lanes(Role::Killed, done)),
        ];
        let (mut notes, mut edits) = (Vec::new(), Vec::new());
        for (field, wanted, found) in masks {
            if let Some(wanted) = wanted.map(LaneMask::new).filter(|&wanted| wanted != found) {
                notes.push(format!(
                    "`{field}` is {found:?} ({found}), expected {wanted:?} ({wanted})"
                ));
                edits.push(Edit::Set(self.place.field(field), format!("{found:?}")));
            }
        }
        if notes.is_empty() {
            return Ok(Evaluation::Met);
        }
        let failure =
            Diagnostic::new(DiagnosticKind::Lanes, format!("the lanes at `{label}` differ"));
        Ok(Evaluation::Unmet(failure.with_notes(notes).with_notes([trace]), edits))
    }
}
