//! Chooses the lines of a trace's text: which rows are folded away, and where source text stands.
//!
//! A folded trace shows each instruction the first time that it runs, and again only where it has
//! something new to say. So its length follows the code's, however many trips the loops take.

use std::collections::VecDeque;
use std::sync::Arc;

use quadwave_loader::SourcePosition;
use quadwave_report::Location;
use quadwave_trace::Trip;

use super::registers::RegisterValue;
use super::rows::TraceRow;

/// A trace of up to this many rows is not folded.
const SHORT_TRACE: usize = 200;
/// A fold of up to this many rows would save too little.
const SHORT_FOLD: usize = 3;
/// A source line's text is printed again once this many others have been.
const RECENT_SOURCES: usize = 8;

/// One entry of a table.
#[derive(Clone, Debug)]
pub(super) enum Line {
    /// The rows that follow are in the program that holds this instruction.
    Program(Arc<Location>),
    Source(SourcePosition),
    /// The page's row with this index.
    Row(usize),
    Fold(Fold),
    /// This many rows are left out of an [abridged](abridge) table.
    Gap(usize),
}

/// Shortens a long table to its start, its end, and the rows between that discard lanes or warn.
/// Folding does nothing for code that was unrolled or inlined.
pub(super) fn abridge(lines: &[Line], rows: &[TraceRow]) -> Vec<Line> {
    const LONGEST: usize = 250;
    const START: usize = 20;
    const END: usize = 80;
    const NOTABLE: usize = 20;
    if lines.len() <= LONGEST {
        return lines.to_vec();
    }
    let (mut kept, mut notable) = (Vec::new(), 0);
    for (number, line) in lines.iter().enumerate() {
        let (count, is_notable) = match line {
            Line::Row(index) => (1, rows[*index].discards || rows[*index].warnings != 0),
            Line::Fold(fold) => (fold.rows, false),
            _ => (0, false),
        };
        let is_between = (START..lines.len() - END).contains(&number);
        notable += usize::from(is_between && is_notable);
        if !is_between || is_notable && notable <= NOTABLE || matches!(line, Line::Program(_)) {
            kept.push(line.clone());
        } else if let Some(Line::Gap(before)) = kept.last_mut() {
            *before += count;
        } else if count > 0 {
            kept.push(Line::Gap(count));
        }
    }
    kept
}

/// Consecutive rows that one loop repeats.
#[derive(Clone, Debug)]
pub(super) struct Fold {
    pub header: Arc<Location>,
    pub first: Trip,
    pub last: Trip,
    pub rows: usize,
    /// The last of its trips that began with the marked lane on.
    pub marked_until: Option<usize>,
    /// The last value that it gave each shown register.
    pub registers: Vec<RegisterValue>,
}

/// Lays out the pages of one trace.
pub(super) struct Layout {
    is_folded: bool,
    marked_lane: Option<usize>,
    /// For each site that has been shown, the warnings that it has had.
    shown: Vec<Option<u8>>,
    fold: Option<Fold>,
    /// The program of the last row that was shown, if programs are named.
    program: Option<usize>,
    names_programs: bool,
    recent_sources: VecDeque<SourcePosition>,
    lines: Vec<Line>,
}

impl Layout {
    /// For a trace with this many rows in all its pages.
    pub(super) fn new(
        rows: usize,
        unfold: bool,
        marked_lane: Option<usize>,
        names_programs: bool,
    ) -> Self {
        Self {
            is_folded: !unfold && rows > SHORT_TRACE,
            marked_lane,
            shown: Vec::new(),
            fold: None,
            program: None,
            names_programs,
            recent_sources: VecDeque::new(),
            lines: Vec::new(),
        }
    }

    pub(super) fn is_folded(&self) -> bool {
        self.is_folded
    }

    /// The lines of the next page. A fold may begin on an earlier one.
    pub(super) fn page(&mut self, rows: &[TraceRow], is_last: bool) -> Vec<Line> {
        for (index, row) in rows.iter().enumerate() {
            // The last row says where the wave stopped.
            let is_shown = self.note(row) || is_last && index + 1 == rows.len();
            match row.repeat.as_ref().filter(|_| self.is_folded && !is_shown) {
                Some((trip, header)) => {
                    if self.fold.as_ref().is_some_and(|fold| trip.entered < fold.first.entered) {
                        self.end_fold(&rows[..index]);
                    }
                    self.hide(row, *trip, header);
                }
                None => {
                    self.end_fold(&rows[..index]);
                    self.show(index, row);
                }
            }
        }
        std::mem::take(&mut self.lines)
    }

    /// Returns whether a row says something that none before it did.
    fn note(&mut self, row: &TraceRow) -> bool {
        self.shown.resize(self.shown.len().max(row.site + 1), None);
        let before = self.shown[row.site];
        self.shown[row.site] = Some(before.unwrap_or(0) | row.warnings);
        row.discards || self.shown[row.site] != before
    }

    fn hide(&mut self, row: &TraceRow, trip: Trip, header: &Arc<Location>) {
        let fold = self.fold.get_or_insert_with(|| Fold {
            header: header.clone(),
            first: trip,
            last: trip,
            rows: 0,
            marked_until: None,
            registers: Vec::new(),
        });
        fold.rows += 1;
        if trip.entered == fold.first.entered {
            fold.last = trip;
            if self.marked_lane.is_some_and(|lane| trip.exec.contains(lane)) {
                fold.marked_until = Some(trip.number);
            }
        }
        for value in &row.registers {
            match fold.registers.iter_mut().find(|old| old.name == value.name) {
                Some(old) => old.clone_from(value),
                None => fold.registers.push(value.clone()),
            }
        }
    }

    /// `before` is the page up to the end of the fold.
    fn end_fold(&mut self, before: &[TraceRow]) {
        match self.fold.take() {
            Some(fold) if fold.rows <= SHORT_FOLD.min(before.len()) => {
                (before.len() - fold.rows..before.len()).for_each(|at| self.show(at, &before[at]));
            }
            fold => self.lines.extend(fold.map(Line::Fold)),
        }
    }

    fn show(&mut self, index: usize, row: &TraceRow) {
        if self.names_programs && self.program.replace(row.program) != Some(row.program) {
            self.lines.push(Line::Program(row.location.clone()));
        }
        let source = row.location.source().filter(|source| !self.recent_sources.contains(source));
        if let Some(source) = source {
            self.recent_sources.truncate(RECENT_SOURCES - 1);
            self.recent_sources.push_front(source.clone());
            self.lines.push(Line::Source(source.clone()));
        }
        self.lines.push(Line::Row(index));
    }
}
