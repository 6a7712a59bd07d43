//! Traces that are too long to hold. A lane's role is known only when its wave ends, so the launch
//! runs twice: once to find the roles, and once to print.

use std::ops::ControlFlow;
use std::sync::Mutex;

use quadwave_report::Error;
use quadwave_trace::{Retention, Step};

use super::layout::Layout;
use super::options::TraceOptions;
use super::page::{Page, Trace};
use super::record::{AT_ONCE, ChosenWave, only, record};
use super::registers::ShownRegisters;
use super::row_builder::RowBuilder;
use super::tracer::Tracer;
use crate::time::CycleModel;
use crate::workload::Workload;

/// The most rows of a page.
const ROWS: usize = 8192;

/// Passes a wave's trace to `each` a page at a time, so that memory does not grow with its length.
pub fn trace_in_pages(
    workload: &Workload,
    options: &TraceOptions,
    each: &mut (dyn FnMut(&Trace) -> ControlFlow<()> + Send),
) -> Result<(), Error> {
    let tracer = Tracer::new(workload, options)?;
    let registers = &tracer.shown.operands;
    let retention = if options.lane.is_some() { AT_ONCE } else { Retention::First(ROWS) };
    let chosen = ChosenWave::record(workload, options, registers, retention)?;
    let (trace, recording) = (tracer.whole(&chosen)?, &chosen.recording);
    if trace.page.unrecorded == 0 || options.lane.is_some() {
        let _ = each(&trace);
        return Ok(());
    }
    let model = CycleModel::of_code(workload, recording.code.clone())?;
    let pager = Mutex::new(Pager {
        shown: &tracer.shown,
        row_builder: RowBuilder::new(workload, &model, recording),
        layout: tracer.layout(recording, recording.executed, chosen.lane),
        trace,
        is_first: true,
        steps: Vec::new(),
        each,
        is_wanted: true,
    });
    let take = |step| pager.lock().expect("no thread panics").add(step);
    record(workload, only(recording.number), registers, Retention::Streamed(&take))?;
    pager.into_inner().expect("no thread panics").flush(true);
    Ok(())
}

struct Pager<'a> {
    shown: &'a ShownRegisters,
    row_builder: RowBuilder<'a>,
    layout: Layout,
    trace: Trace,
    is_first: bool,
    /// The steps of the next page.
    steps: Vec<Step>,
    each: &'a mut (dyn FnMut(&Trace) -> ControlFlow<()> + Send),
    is_wanted: bool,
}

impl Pager<'_> {
    /// Returns whether more steps are wanted.
    fn add(&mut self, step: Step) -> bool {
        if self.steps.len() == ROWS {
            self.flush(false);
        }
        // In a race, the second run may reach a program that the first did not.
        self.is_wanted &= step.instruction < self.row_builder.places.code.instruction_count();
        self.steps.extend(self.is_wanted.then_some(step));
        self.is_wanted
    }

    fn flush(&mut self, is_last: bool) {
        let rows = self.row_builder.rows(&std::mem::take(&mut self.steps), self.shown);
        let (lines, is_first) = (self.layout.page(&rows, is_last), self.is_first);
        self.trace.page = Page { rows, lines, unrecorded: 0, is_first, is_last };
        self.is_wanted = self.is_wanted && (self.each)(&self.trace).is_continue();
        self.is_first = false;
    }
}
