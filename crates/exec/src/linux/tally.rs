//! Turns failures into diagnostics, and adds events up.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::process::ExitStatus;

use quadwave_amdgpu::Incident;
use quadwave_pm4::Severity;
use quadwave_report::{Diagnostic, DiagnosticKind, Report, Verdict};
use quadwave_sanitize::FindingKind;
use quadwave_tools::check::DistinctFindings;
use quadwave_wave::{CaveatHit, Inexactness};

use crate::outcome::{Event, Summary};

/// The most distinct problems outside launches that are reported.
const MAX_PROBLEMS: usize = 100;

pub(super) fn inconclusive(kind: DiagnosticKind, message: String) -> Report {
    Report { unknowns: vec![Diagnostic::new(kind, message)], ..Report::default() }
}

pub(super) fn report_of_error(error: &quadwave_pm4::Error) -> Report {
    let message = error.to_string();
    match error.severity() {
        Severity::Fault => Report {
            failures: vec![Diagnostic::new(DiagnosticKind::MemoryFault, message)],
            ..Report::default()
        },
        Severity::Unsupported => inconclusive(DiagnosticKind::Unsupported, message),
        Severity::Cancelled => inconclusive(DiagnosticKind::NoResult, message),
    }
}

/// One diagnostic for each approximation or open case. A launch on live memory cannot be repeated
/// under the other interpretation, so an open case is only noted.
pub(super) fn describe_caveats(hits: &[CaveatHit]) -> Vec<Diagnostic> {
    let mut opcodes = BTreeMap::<_, BTreeSet<_>>::new();
    for &CaveatHit { opcode, inexactness } in hits {
        let (Inexactness::Approximate(text)
        | Inexactness::ApproximateDescriptor(text)
        | Inexactness::Open(text)) = inexactness;
        let is_open = matches!(inexactness, Inexactness::Open(_));
        opcodes.entry((is_open, text)).or_default().insert(opcode.to_string());
    }
    let describe = |((is_open, text), opcodes): ((bool, &str), BTreeSet<String>)| {
        let opcodes = Vec::from_iter(opcodes);
        let names = opcodes.join(", ");
        let diagnostic = if is_open {
            let message = format!(
                "{names} met behaviour that AMD's guides leave open, and used the first interpretation: {text}"
            );
            Diagnostic::new(DiagnosticKind::OpenBehaviour, message)
        } else {
            let message = format!("relied on the approximate {names} (bound: {text})");
            Diagnostic::new(DiagnosticKind::Approximate, message)
        };
        diagnostic.with_detail("operations", opcodes)
    };
    opcodes.into_iter().map(describe).collect()
}

pub(super) fn report_of_incident(incident: Incident) -> Report {
    match incident {
        Incident::Unsupported(feature) => {
            inconclusive(DiagnosticKind::Unsupported, format!("not supported: {feature}"))
        }
        Incident::Rejected(reason) => inconclusive(
            DiagnosticKind::NoResult,
            format!("a submission was rejected because of {reason}"),
        ),
        Incident::Abandoned(wait) => inconclusive(
            DiagnosticKind::NoResult,
            format!("a process ended with queued work that did not run: {wait}"),
        ),
        Incident::Stalled(wait) => {
            inconclusive(DiagnosticKind::Budget, format!("a queue waited too long: {wait}"))
        }
    }
}

/// Why no work reached the GPU, as far as can be told.
pub(super) fn report_of_no_work(was_opened: bool) -> Report {
    let diagnostic = |message: &str, notes: &[&str]| {
        Diagnostic::new(DiagnosticKind::NoResult, message)
            .with_notes(notes.iter().map(|&note| note.to_owned()))
    };
    let windows = "OpenGL in a window needs MESA_LOADER_DRIVER_OVERRIDE=zink LIBGL_KOPPER_DRI2=1, or it \
                   silently uses llvmpipe";
    let diagnostic = if was_opened {
        diagnostic(
            "a driver opened the GPU, but no process submitted work to it",
            &["if the program found no device, its Mesa may be older than the chip", windows],
        )
    } else {
        diagnostic(
            "no process opened the GPU, so none submitted work to it",
            &[
                "Vulkan needs Mesa's RADV: the package `mesa-vulkan-drivers` on Debian, Ubuntu and Fedora, \
                 or `vulkan-radeon` on Arch",
                "OpenGL needs Mesa's radeonsi: `libgl1-mesa-dri` and `libegl-mesa0` on Debian and Ubuntu, \
                 `mesa-dri-drivers` on Fedora, or `mesa` on Arch",
                windows,
                "the program must be dynamically linked and 64-bit, and must keep LD_PRELOAD",
            ],
        )
    };
    Report { unknowns: vec![diagnostic], ..Report::default() }
}

/// The sums over the events so far.
pub(super) struct Tally {
    launches: u64,
    waves: u64,
    worst: Verdict,
    problems: Report,
    findings: DistinctFindings,
    /// The kind and rule of each warning that has been shown.
    warned: HashSet<(FindingKind, Option<String>)>,
}

impl Tally {
    pub(super) fn new() -> Self {
        let (problems, findings, warned) = Default::default();
        Self { launches: 0, waves: 0, worst: Verdict::Pass, problems, findings, warned }
    }

    /// Returns whether the event is worth showing. A driver may repeat a refused call many times.
    /// Takes what is not worth showing out of a launch's news.
    pub(super) fn add(&mut self, Event { launch, report, news }: &mut Event) -> bool {
        if self.worst != Verdict::Fail && report.verdict() != Verdict::Pass {
            self.worst = report.verdict();
        }
        if let Some(launch) = launch {
            self.launches += 1;
            self.waves += launch.waves;
            news.findings.retain(|finding| self.add_finding(launch.number, finding));
            news.caveats.retain(|caveat| caveat.kind() != DiagnosticKind::Approximate);
            return true;
        }
        let mut is_new = false;
        let Report { failures, unknowns, .. } = &mut self.problems;
        for (known, added) in [(failures, &report.failures), (unknowns, &report.unknowns)] {
            for diagnostic in added {
                if known.len() < MAX_PROBLEMS && !known.contains(diagnostic) {
                    known.push(diagnostic.clone());
                    is_new = true;
                }
            }
        }
        is_new
    }

    /// Returns whether the finding is worth showing. A compiler that does not know a hazard has it
    /// in nearly every shader.
    fn add_finding(&mut self, launch: u64, finding: &Diagnostic) -> bool {
        let rule = || finding.detail("rule").map(ToString::to_string);
        self.findings.add(launch, finding)
            && (finding.is_error()
                || finding.finding_kind().is_some_and(|kind| self.warned.insert((kind, rule()))))
    }

    /// `no_work` explains why nothing was submitted, if nothing was.
    pub(super) fn finish(self, program_status: ExitStatus, no_work: Option<Report>) -> Summary {
        let Self { launches, waves, worst, problems: mut report, findings, .. } = self;
        report.findings = findings.into_findings();
        let has_work = no_work.is_none();
        report.unknowns.extend(no_work.into_iter().flat_map(|no_work| no_work.unknowns));
        Summary { launches, waves, worst, report, has_work, captured: None, program_status }
    }
}
