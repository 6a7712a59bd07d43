//! Turns a wave's steps into rows, with remarks on what happened to the lanes.

use quadwave_isa::Location::Vector;
use quadwave_isa::{AluKind, Body};
use quadwave_report::words;
use quadwave_timing::Issue;
use quadwave_trace::{CrossLaneKind, CrossLaneRead, Mode, Recording, Roles, Step};
use quadwave_wave::LaneMask;

use super::registers::ShownRegisters;
use super::rows::TraceRow;
use crate::time::{CycleModel, WaveTimer};
use crate::workload::Workload;

pub(crate) struct RowBuilder<'a> {
    workload: &'a Workload,
    pub(super) roles: Roles,
    wave_timer: WaveTimer<'a>,
    /// How many steps have become rows.
    steps_done: usize,
    /// For each VGPR, the last instruction that wrote it, and the lanes written.
    last_writes: Vec<Option<(usize, LaneMask)>>,
    mode: Mode,
    /// The lanes that a branch, and not a change of mode, has switched off.
    branched_off: LaneMask,
}

impl<'a> RowBuilder<'a> {
    pub(crate) fn new(
        workload: &'a Workload,
        model: &'a CycleModel,
        recording: &Recording,
    ) -> Self {
        Self {
            workload,
            roles: Roles::of(recording, workload.is_pixel()),
            wave_timer: model.wave_timer(recording.number),
            steps_done: 0,
            last_writes: vec![None; 256],
            mode: Mode::Exact,
            branched_off: LaneMask::NONE,
        }
    }

    /// The rows of the wave's next steps, with no registers.
    pub(crate) fn plain_rows(&mut self, steps: &[Step]) -> Vec<TraceRow> {
        let issues = self.wave_timer.issues(steps);
        steps.iter().zip(issues).map(|(step, issue)| self.row(step, issue)).collect()
    }

    pub(super) fn rows(&mut self, steps: &[Step], shown: &ShownRegisters) -> Vec<TraceRow> {
        let mut rows = self.plain_rows(steps);
        rows.iter_mut()
            .zip(steps)
            .for_each(|(row, step)| row.registers = shown.contents(&step.samples));
        rows
    }

    fn row(&mut self, step: &Step, issue: Issue) -> TraceRow {
        let number = self.steps_done;
        self.steps_done += 1;
        use quadwave_trace::Role::{Demoted, Helper, Killed, Live};
        let (program, mask) = (&self.workload.program, |role| self.roles.lanes(role, number + 1));
        let instruction = &program.instructions()[step.instruction].instruction;
        let mode = step.mode;
        let mut notes = Vec::new();
        let mut note = |lanes: LaneMask, text: &dyn Fn(String) -> String| {
            notes.extend((!lanes.is_empty()).then(|| text(words::lanes(lanes))))
        };
        for (role, verb) in [(Demoted, "demotes"), (Killed, "kills")] {
            note(mask(role) & !self.roles.lanes(role, number), &|lanes| format!("{verb} {lanes}"));
        }
        if instruction.info().alu_kind() == Some(AluKind::WholeQuad) {
            let woken = step.exec_after & self.branched_off & (mask(Live) | mask(Helper));
            note(woken, &|lanes| format!("turns on {lanes}, which a branch had switched off"));
        }
        note(step.stored & !mask(Live) & !mask(quadwave_trace::Role::Empty), &|lanes| {
            format!("writes memory from {lanes}, although not live")
        });
        if matches!(instruction.body, Body::Export(_)) && step.exec.is_empty() {
            notes.push("no lane is on, so no pixel is written".to_owned());
        }
        step.cross_lane_reads
            .iter()
            .for_each(|crossing| self.describe(crossing, mask(Live), &mut notes));
        notes.dedup();

        let is_branch = mode == self.mode || mode == Mode::Exact && self.mode == Mode::WholeQuad;
        let went_off = step.exec
            & !step.exec_after
            & if mode == self.mode { !LaneMask::NONE } else { mask(Live) };
        self.branched_off = (self.branched_off | if is_branch { went_off } else { LaneMask::NONE })
            & !step.exec_after;
        for written in instruction.writes(program.target()) {
            if let Vector(vgprs) = written {
                self.last_writes[vgprs.indices()].fill(Some((step.instruction, step.written)));
            }
        }
        TraceRow {
            step: number,
            cycle: issue.cycle,
            stall: issue.stall,
            location: self.workload.locate(step.instruction),
            changed: std::mem::replace(&mut self.mode, mode) != mode
                || mask(Live) != self.roles.lanes(Live, number),
            mode,
            exec: step.exec_after.bits(),
            live: mask(Live).bits(),
            helper: mask(Helper).bits(),
            demoted: mask(Demoted).bits(),
            killed: mask(Killed).bits(),
            notes,
            sources: sources(step, program.target().wave_size.lanes()),
            registers: Vec::new(),
        }
    }

    fn describe(&self, crossing: &CrossLaneRead, live: LaneMask, notes: &mut Vec<String>) {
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
                notes.push(format!("reads {} of v{register}", words::lanes(fetched)))
            }
            CrossLaneKind::Derivative => {
                notes.push("takes derivatives from the first three lanes of each quad".to_owned())
            }
            CrossLaneKind::DualSource if !fetched.is_empty() => notes
                .push("takes half of each pixel's data from the other lane of its pair".to_owned()),
            _ if !refused.is_empty() => {
                notes.push(format!("gets nothing from {}: off in EXEC", words::lanes(refused)))
            }
            _ => {}
        }
        if let Some((writer, written)) = self.last_writes[usize::from(register)] {
            let stale =
                fetched & !written & !live & !self.roles.lanes(quadwave_trace::Role::Empty, 0);
            let writer = self.workload.locate(writer).short();
            notes.extend((!stale.is_empty()).then(|| {
                format!(
                    "v{register} is stale in {}: off when {writer} wrote it",
                    words::lanes(stale)
                )
            }));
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
