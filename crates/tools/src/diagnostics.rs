//! What any run reports: a wave that stopped, approximations, and behaviour that is left open.

use std::collections::{BTreeMap, BTreeSet};

use quadwave_isa::Op;
use quadwave_pipeline::Stopped;
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report};
use quadwave_wave::{Caveat, Inexactness, Program, Stop};

use crate::agreement::agree;
use crate::execution::{Execution, JobOutput};
use crate::workload::{StageProgram, Workload};

/// The report on a run, with no expectation tested.
pub fn report(workload: &Workload, execution: &Execution) -> Result<Report, Error> {
    let Some(question) = open_question(workload) else {
        return Ok(of_settled_run(workload, execution));
    };
    let other = workload.alternative()?.execute(None)?;
    Ok(under_both_interpretations(workload, [execution, &other], question))
}

/// What to report if a result turns out to depend on the open behaviour that the waves met.
pub fn open_question(workload: &Workload) -> Option<Diagnostic> {
    let programs = workload.reached();
    hit_caveats(&programs).find_map(|(program, caveat)| {
        let Inexactness::Open(question) = caveat.inexactness else { return None };
        let message =
            format!("the result depends on behaviour that AMD's guides leave open: {question}");
        Some(
            Diagnostic::new(DiagnosticKind::OpenBehaviour, message)
                .at(workload.locate_in(program, caveat.instruction)),
        )
    })
}

fn hit_caveats(programs: &[StageProgram]) -> impl Iterator<Item = (&Program, &Caveat)> {
    programs.iter().flat_map(|StageProgram { program, .. }| {
        program
            .caveats()
            .iter()
            .filter(|caveat| caveat.was_hit())
            .map(|caveat| (&**program, caveat))
    })
}

/// The report on a run that was repeated under the alternative interpretation.
pub fn under_both_interpretations(
    workload: &Workload,
    [execution, other]: [&Execution; 2],
    question: Diagnostic,
) -> Report {
    match agree(workload, execution, other) {
        true => of_settled_run(workload, execution),
        false => Report {
            unknowns: vec![question],
            caveats: approximations(workload),
            ..Report::default()
        },
    }
}

/// The report on a run whose result does not depend on open behaviour.
pub fn of_settled_run(workload: &Workload, execution: &Execution) -> Report {
    let mut report = Report { caveats: approximations(workload), ..Report::default() };
    if let JobOutput::Stopped(stopped) = &execution.output {
        add_stop(workload, stopped, &mut report);
    }
    report
}

fn add_stop(workload: &Workload, stopped: &Stopped, report: &mut Report) {
    let wave = stopped.wave;
    let (program, position) = workload.stopped_at(stopped);
    let opcode = &program.instructions()[position].instruction.opcode;
    let (kind, message) = match &stopped.stop {
        Stop::Fault { lane, fault } => {
            let pixel = lane.and_then(|lane| stopped.pixels.get(usize::from(lane)));
            let pixel = pixel.map(|(x, y)| format!(" (pixel {x},{y})")).unwrap_or_default();
            let lane = lane.map(|lane| format!(", lane {lane}{pixel}")).unwrap_or_default();
            (DiagnosticKind::MemoryFault, format!("memory fault in wave {wave}{lane}: {fault}"))
        }
        Stop::Unsupported(reason) => {
            (DiagnosticKind::Unsupported, format!("cannot run `{opcode}`: {reason}"))
        }
        _ => {
            let budget = workload.settings.budget;
            (
                DiagnosticKind::Budget,
                format!(
                    "wave {wave} is still running after {budget} instructions; if the loop ends, raise --budget"
                ),
            )
        }
    };
    let diagnostic = Diagnostic::new(kind, message)
        .at(workload.locate_in(&program, position))
        .in_wave(wave)
        .with_trap(opcode.op() == Op::S_TRAP)
        .with_notes([workload.names.invocation.trace_note(&format!("--wave {wave}"))]);
    match (&stopped.stop, workload.is_guessed()) {
        (Stop::Fault { .. }, false) => report.failures.push(diagnostic),
        (Stop::Fault { .. }, true) => {
            let note = "the inputs were guessed, so they may be at fault; edit those that `trace --save-scenario` writes";
            report.unknowns.push(diagnostic.with_notes([note.to_owned()]));
        }
        _ => report.unknowns.push(diagnostic),
    }
}

fn approximations(workload: &Workload) -> Vec<Diagnostic> {
    let mut by_bound: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (program, caveat) in hit_caveats(&workload.reached()) {
        if let Inexactness::Approximate(bound) | Inexactness::ApproximateDescriptor(bound) =
            caveat.inexactness
        {
            let mnemonic =
                program.instructions()[caveat.instruction].instruction.opcode.to_string();
            by_bound.entry(bound).or_default().insert(mnemonic);
        }
    }
    let describe = |(bound, mnemonics): (&str, BTreeSet<String>)| {
        let names = Vec::from_iter(mnemonics);
        let message = format!("relied on the approximate {} (bound: {bound})", names.join(", "));
        Diagnostic::new(DiagnosticKind::Approximate, message).with_detail("operations", names)
    };
    by_bound.into_iter().map(describe).collect()
}
