//! Builds a trace from a recorded wave.

use quadwave_pipeline::Stage;
use quadwave_report::{Error, Report, words};
use quadwave_trace::{Recording, Role, Roles, deciding_steps};

use super::layout::Layout;
use super::loops::{self, LoopSummary};
use super::options::TraceOptions;
use super::page::{Page, Trace};
use super::record::{AT_ONCE, ChosenWave};
use super::registers::ShownRegisters;
use super::row_builder::RowBuilder;
use super::samples::LaneSamples;
use crate::time::CycleModel;
use crate::workload::Workload;

/// Runs the workload and records one wave.
pub fn trace(workload: &Workload, options: &TraceOptions) -> Result<Trace, Error> {
    let tracer = Tracer::new(workload, options)?;
    tracer.whole(&ChosenWave::record(workload, options, &tracer.shown.operands, AT_ONCE)?)
}

/// Turns recordings of one workload's waves into traces.
pub(super) struct Tracer<'a> {
    pub workload: &'a Workload,
    pub options: &'a TraceOptions,
    pub shown: ShownRegisters,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(workload: &'a Workload, options: &'a TraceOptions) -> Result<Self, Error> {
        Ok(Self { workload, options, shown: ShownRegisters::parse(workload, &options.registers)? })
    }

    pub(super) fn whole(&self, chosen: &ChosenWave) -> Result<Trace, Error> {
        let mut trace = self.trace(&chosen.recording, chosen.lane, self.options.lane.is_some())?;
        trace.remarks.splice(0..0, chosen.remark.clone());
        Ok(Trace { report: chosen.report.clone(), ..trace })
    }

    /// A slice has only the instructions that decided the marked lane's result.
    pub(super) fn trace(
        &self,
        recording: &Recording,
        marked_lane: Option<usize>,
        is_slice: bool,
    ) -> Result<Trace, Error> {
        let model = CycleModel::of_code(self.workload, recording.code.clone())?;
        let mut row_builder = RowBuilder::new(self.workload, &model, recording);
        let mut rows = row_builder.rows(&recording.steps, &self.shown);
        let unrecorded = recording.executed - recording.steps.len();
        let mut remarks = Vec::new();
        match marked_lane.filter(|_| is_slice) {
            Some(lane) if unrecorded == 0 => {
                let deciding = deciding_steps(recording, &row_builder.roles, lane);
                rows.retain(|row| deciding.binary_search(&row.step).is_ok());
            }
            Some(lane) => {
                rows.retain(|row| row.is_on(lane as u32) || row.discards);
                remarks.push(format!(
                    "the wave is too long to tell what decided lane {lane}; these ran with it on"
                ));
            }
            None => {}
        }
        let mut layout = self.layout(recording, rows.len(), marked_lane);
        let summarise = |own| LoopSummary::new(own, marked_lane, &mut row_builder.places);
        let loops = Vec::from_iter(recording.loops.iter().map(summarise));
        let is_folded = layout.is_folded() && !loops.is_empty();
        if is_folded {
            remarks.push(loop_heading(recording));
            remarks.extend(loops::lines(&loops, marked_lane));
        }
        Ok(Trace {
            launch: self.workload.names.launch,
            wave: recording.number,
            stage: recording.stage.to_string(),
            wave_size: recording.code.target().wave_size.lanes() as u32,
            pixels: recording.pixels(),
            samples: LaneSamples::of(recording),
            registers: self.shown.contents(&recording.samples),
            executed: recording.executed,
            loops,
            heading: self.heading(recording, &row_builder.roles),
            remarks,
            marked_lane,
            shown_lanes: shown_lanes(recording),
            has_source: rows.iter().any(|row| row.location.source().is_some()),
            is_unfolded: self.options.unfold,
            is_folded,
            page: Page { lines: layout.page(&rows, true), rows, unrecorded, ..Page::WHOLE },
            report: Report::default(),
        })
    }

    /// The layout of this many rows of a wave.
    pub(super) fn layout(&self, recording: &Recording, rows: usize, lane: Option<usize>) -> Layout {
        let has_jumped = recording.code.programs().nth(1).is_some();
        Layout::new(rows, self.options.unfold, lane, has_jumped)
    }

    fn heading(&self, recording: &Recording, roles: &Roles) -> String {
        let (number, target) = (recording.number, recording.code.target());
        let name = match self.workload.names.launch {
            Some(launch) => format!("{} wave {number} of launch {launch}", recording.stage),
            None if self.workload.is_from_driver() => format!("{} wave {number}", recording.stage),
            None => format!("wave {number}"),
        };
        let live = words::count(recording.coverage.count(), "live lane");
        match recording.stage {
            Stage::Pixel | Stage::Compute => {
                let helpers = words::count(roles.lanes(Role::Helper, 0).count(), "helper");
                format!("{name} ({target}): {live}, {helpers}")
            }
            _ => format!("{name} ({target}): {live}"),
        }
    }
}

fn loop_heading(recording: &Recording) -> String {
    let Recording { executed, followed, .. } = recording;
    match followed < executed {
        true => format!("it runs {executed} instructions, and in the first {followed}:"),
        false => format!("it runs {executed} instructions:"),
    }
}

/// How many of a wave's lanes are shown: all but its trailing empty quads.
pub(crate) fn shown_lanes(recording: &Recording) -> usize {
    recording.coverage.whole_quads().lanes().last().map_or(4, |last| last + 1)
}
