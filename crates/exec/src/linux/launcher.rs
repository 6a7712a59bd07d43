//! Runs each launch once, on the program's live memory, and reports it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use quadwave_memory::AddressSpace;
use quadwave_pipeline::Totals;
use quadwave_pm4::{self as pm4, Executor, LaunchKind, LaunchReport, Launcher};

use super::tally::{describe_caveats, report_of_error};
use crate::options::Options;
use crate::outcome::{Event, Launch};

pub(super) struct LiveLauncher {
    executor: Executor,
    on_event: Box<dyn Fn(Event) + Send>,
}

impl LiveLauncher {
    /// Setting `cancel` stops the running launch.
    pub(super) fn new(
        options: &Options,
        cancel: Arc<AtomicBool>,
        on_event: Box<dyn Fn(Event) + Send>,
    ) -> Self {
        let mut executor = Executor::new(cancel);
        if let Some(budget) = options.budget {
            executor = executor.with_budget(budget);
        }
        Self { executor, on_event }
    }
}

impl Launcher for LiveLauncher {
    fn launch(
        &mut self,
        launch: &pm4::Launch,
        memory: &AddressSpace,
    ) -> Result<Totals, pm4::Error> {
        let LaunchReport { number, kind, waves, result, caveats } =
            self.executor.run(launch, memory);
        let mut report = result.as_ref().err().map(report_of_error).unwrap_or_default();
        report.caveats = describe_caveats(&caveats);
        let launch = Launch { number, is_draw: kind == LaunchKind::Draw, waves };
        (self.on_event)(Event { launch: Some(launch), report });
        result
    }
}
