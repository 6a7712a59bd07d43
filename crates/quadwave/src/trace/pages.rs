//! Traces that are too long to hold. Roles need hindsight, so the launch runs twice.

use std::ops::ControlFlow;
use std::sync::Mutex;

use quadwave_trace::{Retention, Step};

use super::record::{AT_ONCE, ChosenWave, only, record};
use super::{RowBuilder, Trace, TraceOptions, Tracer};
use crate::{Error, Scenario};

/// The most rows of a page.
const ROWS: usize = 8192;

impl Scenario {
    /// Hands on a wave's trace a page at a time, so that memory does not grow with its length. The
    /// pages' texts join into one table. With a [`lane`](TraceOptions::lane), there is one page.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// let mut rows = 0;
    /// quadwave::Scenario::demo(&Default::default())?.trace_in_pages(&Default::default(), |page| {
    ///     rows += page.rows().len();
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert!(rows > 0);
    /// # Ok::<(), quadwave::Error>(())
    /// ```
    pub fn trace_in_pages(
        &self,
        options: &TraceOptions,
        mut each: impl FnMut(&Trace) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        self.options.on_threads(|| Tracer::new(self, options)?.pages(options, &mut each))?
    }
}

impl Tracer<'_> {
    fn pages(
        &self,
        options: &TraceOptions,
        each: &mut (dyn FnMut(&Trace) -> ControlFlow<()> + Send),
    ) -> Result<(), Error> {
        let (prepared, registers) = (&self.prepared, &self.shown.operands);
        let retention = if options.lane.is_some() { AT_ONCE } else { Retention::First(ROWS) };
        let chosen = ChosenWave::record(prepared, options, registers, retention)?;
        let row_builder = RowBuilder::new(prepared, &self.model, &chosen.recording);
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
        record(prepared, only(wave), registers, Retention::Streamed(&take))?;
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
    /// Those of the next page.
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
