//! Traces that are too long to hold. A lane's role is known only when its wave ends, so the launch
//! runs twice: once to find the roles, and once to print.

use std::ops::ControlFlow;
use std::sync::Mutex;

use quadwave_report::Error;
use quadwave_trace::{Retention, Step};

use super::options::TraceOptions;
use super::page::Trace;
use super::record::{AT_ONCE, ChosenWave, only, record};
use super::row_builder::RowBuilder;
use super::tracer::Tracer;
use crate::workload::Workload;

/// The most rows of a page.
const ROWS: usize = 8192;

/// Passes a wave's trace to `each` a page at a time, so that memory does not grow with its length.
pub fn trace_in_pages(
    workload: &Workload,
    options: &TraceOptions,
    each: &mut (dyn FnMut(&Trace) -> ControlFlow<()> + Send),
) -> Result<(), Error> {
    Tracer::new(workload, options)?.pages(options, each)
}

impl Tracer<'_> {
    fn pages(
        &self,
        options: &TraceOptions,
        each: &mut (dyn FnMut(&Trace) -> ControlFlow<()> + Send),
    ) -> Result<(), Error> {
        let (workload, registers) = (self.workload, &self.shown.operands);
        let retention = if options.lane.is_some() { AT_ONCE } else { Retention::First(ROWS) };
        let chosen = ChosenWave::record(workload, options, registers, retention)?;
        let row_builder = RowBuilder::new(workload, &self.model, &chosen.recording);
        let page = self.whole(chosen, options);
        if page.unrecorded == 0 || options.lane.is_some() {
            let _ = each(&page);
            return Ok(());
        }
        let (wave, page) = (page.wave, Trace { unrecorded: 0, is_last: false, ..page });
        let pager = Mutex::new(Pager {
            tracer: self,
            row_builder,
            page,
            steps: Vec::new(),
            each,
            is_wanted: true,
        });
        let take = |step| pager.lock().expect("no thread panics").add(step);
        record(workload, only(wave), registers, Retention::Streamed(&take))?;
        let mut pager = pager.into_inner().expect("no thread panics");
        pager.page.is_last = true;
        pager.flush();
        Ok(())
    }
}

struct Pager<'a> {
    tracer: &'a Tracer<'a>,
    row_builder: RowBuilder<'a>,
    page: Trace,
    /// The steps of the next page.
    steps: Vec<Step>,
    each: &'a mut (dyn FnMut(&Trace) -> ControlFlow<()> + Send),
    is_wanted: bool,
}

impl Pager<'_> {
    /// Returns whether more steps are wanted.
    fn add(&mut self, step: Step) -> bool {
        if self.steps.len() == ROWS {
            self.flush();
        }
        self.steps.push(step);
        self.is_wanted
    }

    fn flush(&mut self) {
        self.page.rows =
            self.row_builder.rows(&std::mem::take(&mut self.steps), &self.tracer.shown);
        self.is_wanted = self.is_wanted && (self.each)(&self.page).is_continue();
        self.page.is_first = false;
    }
}
