//! Runs each launch once, on the program's live memory, and reports it.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use quadwave_capture::{Recorder, Recording};
use quadwave_memory::AddressSpace;
use quadwave_pipeline::Totals;
use quadwave_pm4::{self as pm4, Executor, LaunchKind, LaunchReport, Launcher};
use quadwave_report::{Diagnostic, Report};
use quadwave_tools::check::{LiveChecker, LiveNames};

use super::rerun::Rerun;
use super::tally::{describe_caveats, report_of_error};
use crate::options::Options;
use crate::outcome::{Event, Launch};

pub(super) struct LiveLauncher {
    executor: Executor,
    checker: Option<LiveChecker>,
    recorder: Option<Arc<Recorder>>,
    rerun: Rerun,
    on_event: Box<dyn Fn(Event) + Send>,
}

impl LiveLauncher {
    /// Setting `cancel` stops the running launch.
    pub(super) fn new(
        command: &Command,
        options: &Options,
        recorder: Option<Arc<Recorder>>,
        cancel: Arc<AtomicBool>,
        on_event: Box<dyn Fn(Event) + Send>,
    ) -> Self {
        let mut executor = Executor::new(cancel);
        if let Some(budget) = options.budget {
            executor = executor.with_budget(budget);
        }
        let checker = options.check.clone().map(LiveChecker::new);
        Self { executor, checker, recorder, rerun: Rerun::new(command, options), on_event }
    }

    /// Adds to `report` what the sanitizer finds, if it is on.
    fn run(
        &mut self,
        launch: &pm4::Launch,
        memory: &AddressSpace,
        report: &mut Report,
    ) -> LaunchReport {
        let Some(checker) = &self.checker else { return self.executor.run(launch, memory) };
        let number = self.executor.next_number();
        let names =
            LiveNames { launch: number, commands: &|flags| self.rerun.notes(number, flags) };
        self.executor
            .run_with(launch, |runner, job| checker.run(runner, job, memory, names, report))
    }
}

impl Launcher for LiveLauncher {
    fn launch(
        &mut self,
        launch: &pm4::Launch,
        memory: &AddressSpace,
    ) -> Result<Totals, pm4::Error> {
        let mut report = Report::default();
        let recording = (self.recorder.as_ref())
            .and_then(|recorder| recorder.begin(&self.executor, launch, memory));
        let ended =
            self.run(launch, recording.as_ref().map_or(memory, Recording::memory), &mut report);
        if let (Some(recorder), Some(recording)) = (&self.recorder, recording) {
            recorder.end(recording, &ended);
        }
        let LaunchReport { number, kind, waves, result, caveats } = ended;
        if let Err(error) = &result {
            let Report { failures, unknowns, .. } = report_of_error(error);
            // The last wave that ran is the one that stopped.
            let stopped = waves.checked_sub(1).map(|wave| format!("--wave {wave}"));
            let notes = stopped.map_or_else(Vec::new, |flags| self.rerun.notes(number, &flags));
            let noted = |diagnostic: Diagnostic| diagnostic.with_notes(notes.clone());
            report.failures.extend(failures.into_iter().map(noted));
            report.unknowns.extend(unknowns.into_iter().map(noted));
        }
        report.caveats.extend(describe_caveats(&caveats));
        let launch = Launch { number, is_draw: kind == LaunchKind::Draw, waves };
        (self.on_event)(Event::new(Some(launch), report));
        result
    }
}
