//! Builds a trace from a recorded wave.

use quadwave_report::{Error, Report, words};
use quadwave_trace::Recording;

use super::options::TraceOptions;
use super::page::Trace;
use super::record::{AT_ONCE, ChosenWave, pixels};
use super::registers::ShownRegisters;
use super::row_builder::RowBuilder;
use crate::time::CycleModel;
use crate::workload::Workload;

/// Runs the workload and records one wave.
pub fn trace(workload: &Workload, options: &TraceOptions) -> Result<Trace, Error> {
    let tracer = Tracer::new(workload, options)?;
    let chosen = ChosenWave::record(workload, options, &tracer.shown.operands, AT_ONCE)?;
    Ok(tracer.whole(chosen, options))
}

/// Turns recordings of one workload's waves into traces.
pub(super) struct Tracer<'a> {
    pub workload: &'a Workload,
    pub model: CycleModel,
    pub shown: ShownRegisters,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(workload: &'a Workload, options: &TraceOptions) -> Result<Self, Error> {
        let shown = ShownRegisters::parse(workload, &options.registers)?;
        Ok(Self { workload, model: CycleModel::new(workload)?, shown })
    }

    pub(super) fn whole(
        &self,
        ChosenWave { recording, lane, report }: ChosenWave,
        options: &TraceOptions,
    ) -> Trace {
        let trace = self.trace(&recording, options.lane.map(|lane| lane as usize));
        Trace { marked_lane: lane, report, ..trace }
    }

    /// With a lane, it keeps only the instructions that decided that lane's result.
    pub(super) fn trace(&self, recording: &Recording, lane: Option<usize>) -> Trace {
        let Self { workload, model, shown } = self;
        let (program, mut row_builder) =
            (&workload.program, RowBuilder::new(workload, model, recording));
        let mut rows = row_builder.rows(&recording.steps, shown);
        if let Some(lane) = lane {
            let deciding =
                quadwave_trace::deciding_steps(recording, &row_builder.roles, program, lane);
            rows.retain(|row| deciding.binary_search(&row.step).is_ok());
        }
        let counts = [
            (recording.coverage, "live lane"),
            (row_builder.roles.lanes(quadwave_trace::Role::Helper, 0), "helper"),
        ];
        let counts = counts.map(|(lanes, noun)| words::count(lanes.count(), noun)).join(", ");
        Trace {
            wave: recording.number,
            wave_size: workload.wave_size(),
            pixels: pixels(recording),
            registers: shown.contents(&recording.samples),
            executed: recording.executed,
            rows,
            heading: format!("wave {} ({}): {counts}", recording.number, program.target()),
            marked_lane: lane,
            shown_lanes: recording.coverage.whole_quads().lanes().last().map_or(4, |last| last + 1),
            unrecorded: recording.executed - recording.steps.len(),
            is_first: true,
            is_last: true,
            report: Report::default(),
        }
    }
}
