//! Turns a wave's steps into rows, with remarks on what happened to the lanes.

use quadwave_isa::Location::Vector;
use quadwave_isa::{AluKind, Body, Instruction};
use quadwave_pipeline::Stage;
use quadwave_report::words;
use quadwave_timing::Issue;
use quadwave_trace::Role::{Demoted, Empty, Helper, Killed, Live};
use quadwave_trace::{CrossLaneKind, CrossLaneRead, Mode, Recording, Roles, Step};
use quadwave_wave::LaneMask;

use super::places::Places;
use super::registers::ShownRegisters;
use super::rows::{TraceRow, Warning};
use crate::time::{CycleModel, WaveTimer};
use crate::workload::Workload;

pub(crate) struct RowBuilder<'a> {
    pub(super) places: Places<'a>,
    pub(super) roles: Roles,
    stage: Stage,
    wave_timer: WaveTimer<'a>,
    /// How many steps have become rows.
    steps_done: usize,
    /// For each VGPR, the last instruction that wrote it, and the lanes written.
    last_writes: Vec<Option<(usize, LaneMask)>>,
    mode: Mode,
    /// The lanes that a branch, and not a change of mode, has switched off.
    branched_off: LaneMask,
}

/// The remarks on one step.
#[derive(Default)]
struct Notes {
    texts: Vec<String>,
    warnings: u8,
}

impl Notes {
    fn add(&mut self, warning: Option<Warning>, text: String) {
        self.warnings |= warning.map_or(0, |warning| 1 << warning as u8);
        if self.texts.last() != Some(&text) {
            self.texts.push(text);
        }
    }

    /// Adds a remark on some lanes, if there are any.
    fn on(
        &mut self,
        lanes: LaneMask,
        warning: Option<Warning>,
        text: impl FnOnce(String) -> String,
    ) {
        if !lanes.is_empty() {
            self.add(warning, text(words::lanes(lanes)));
        }
    }
}

impl<'a> RowBuilder<'a> {
    pub(crate) fn new(
        workload: &'a Workload,
        model: &'a CycleModel,
        recording: &Recording,
    ) -> Self {
        Self {
            places: Places::new(workload, &recording.code),
            roles: Roles::of(recording),
            stage: recording.stage,
            wave_timer: model.wave_timer(recording.number),
            steps_done: 0,
            last_writes: vec![None; 256],
            mode: Mode::Exact,
            branched_off: LaneMask::NONE,
        }
    }

    /// The rows of the wave's next steps, with no registers.
    pub(crate) fn plain_rows(&mut self, steps: &[Step]) -> Vec<TraceRow> {
        let (issues, code) = (self.wave_timer.issues(steps), self.places.code.clone());
        let row = |(step, issue): (&Step, _)| {
            self.row(step, &code.at(step.instruction).instruction, issue)
        };
        steps.iter().zip(issues).map(row).collect()
    }

    pub(super) fn rows(&mut self, steps: &[Step], shown: &ShownRegisters) -> Vec<TraceRow> {
        let mut rows = self.plain_rows(steps);
        rows.iter_mut()
            .zip(steps)
            .for_each(|(row, step)| row.registers = shown.contents(&step.samples));
        rows
    }

    fn row(&mut self, step: &Step, instruction: &Instruction, issue: Issue) -> TraceRow {
        let (number, target) = (self.steps_done, self.places.code.target());
        let notes = self.notes(step, instruction);
        self.steps_done += 1;
        let [live, helper, demoted, killed] =
            [Live, Helper, Demoted, Killed].map(|role| self.roles.lanes(role, number + 1));

        let mode = step.mode;
        let is_branch = mode == self.mode || mode == Mode::Exact && self.mode == Mode::WholeQuad;
        let went_off =
            step.exec & !step.exec_after & if mode == self.mode { !LaneMask::NONE } else { live };
        self.branched_off = (self.branched_off | if is_branch { went_off } else { LaneMask::NONE })
            & !step.exec_after;
        for written in instruction.writes(target) {
            if let Vector(vgprs) = written {
                self.last_writes[vgprs.indices()].fill(Some((step.instruction, step.written)));
            }
        }
        let discards = live != self.roles.lanes(Live, number);
        TraceRow {
            step: number,
            cycle: issue.cycle,
            stall: issue.stall,
            location: self.places.locate(step.instruction),
            program: step.instruction - self.places.code.find(step.instruction).1,
            site: step.site,
            repeat: step.trip.map(|trip| (trip, self.places.locate(trip.header))),
            warnings: notes.warnings,
            discards,
            changed: std::mem::replace(&mut self.mode, mode) != mode || discards,
            mode,
            exec: step.exec_after.bits(),
            live: live.bits(),
            helper: helper.bits(),
            demoted: demoted.bits(),
            killed: killed.bits(),
            notes: notes.texts,
            sources: sources(step, target.wave_size.lanes()),
            registers: Vec::new(),
        }
    }

    /// The remarks on the next step.
    fn notes(&mut self, step: &Step, instruction: &Instruction) -> Notes {
        let (mut notes, number) = (Notes::default(), self.steps_done);
        let mask = |role| self.roles.lanes(role, number + 1);
        for (role, verb) in [(Demoted, "demotes"), (Killed, "kills")] {
            let lost = mask(role) & !self.roles.lanes(role, number);
            notes.on(lost, None, |lanes| format!("{verb} {lanes}"));
        }
        if instruction.info().alu_kind() == Some(AluKind::WholeQuad) {
            let woken = step.exec_after & self.branched_off & (mask(Live) | mask(Helper));
            notes.on(woken, Some(Warning::WakesLanes), |lanes| {
                format!("turns on {lanes}, which a branch had switched off")
            });
        }
        let not_live = !mask(Live) & !mask(Empty);
        notes.on(step.stored & not_live, Some(Warning::StoresWhileNotLive), |lanes| {
            format!("writes memory from {lanes}, although not live")
        });
        let is_export = matches!(instruction.body, Body::Export(_));
        if is_export && step.exec.is_empty() && self.stage == Stage::Pixel {
            let text = "no lane is on, so no pixel is written";
            notes.add(Some(Warning::EmptyExport), text.to_owned());
        }
        for crossing in &step.cross_lane_reads {
            self.describe(crossing, not_live, &mut notes);
        }
        notes
    }

    fn describe(&mut self, crossing: &CrossLaneRead, not_live: LaneMask, notes: &mut Notes) {
        let register = crossing.register;
        let sources = |is_served| -> LaneMask {
            let reads = crossing
                .reads
                .iter()
                .filter(|read| crossing.served.contains(read.0.into()) == is_served);
            reads.map(|read| usize::from(read.1)).collect()
        };
        let (fetched, refused) = (sources(true), sources(false));
        match crossing.kind {
            CrossLaneKind::Scalar => {
                notes.on(fetched, None, |lanes| format!("reads {lanes} of v{register}"));
            }
            CrossLaneKind::Derivative => {
                let text = "takes derivatives from the first three lanes of each quad";
                notes.add(None, text.to_owned());
            }
            CrossLaneKind::DualSource if !fetched.is_empty() => {
                let text = "takes half of each pixel's data from the other lane of its pair";
                notes.add(None, text.to_owned());
            }
            _ => notes.on(refused, Some(Warning::ReadsLanesThatAreOff), |lanes| {
                format!("gets nothing from {lanes}: off in EXEC")
            }),
        }
        if let Some((writer, written)) = self.last_writes[usize::from(register)] {
            notes.on(fetched & !written & not_live, Some(Warning::ReadsStaleLanes), |lanes| {
                let writer = self.places.describe(writer);
                format!("v{register} is stale in {lanes}: off when {writer} wrote it")
            });
        }
    }
}

fn sources(step: &Step, lanes: usize) -> Vec<Option<u8>> {
    let Some(moved) = step.cross_lane_reads.iter().find(|read| read.kind == CrossLaneKind::Move)
    else {
        return Vec::new();
    };
    let mut sources = vec![None; lanes];
    moved.reads.iter().for_each(|&(lane, from)| sources[usize::from(lane)] = Some(from));
    sources
}
