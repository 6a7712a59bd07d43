//! Records one wave of each watched group.

use std::sync::Arc;

use quadwave_isa::{Body, Location, Operand, Registers, slot};
use quadwave_pipeline::{Watcher, WaveStart, observe_while};
use quadwave_wave::{
    AccessKind, Effects, ExecContext, Located, Observer, Program, Space, Stop, Wave,
};

use crate::cross_lane::cross_lane_reads;
use crate::loops::LoopTracker;
use crate::masks::MaskTracker;
use crate::recording::Recording;
use crate::step::{RegisterSample, Step};

/// What a recorder does with a wave's steps.
#[derive(Clone, Copy)]
pub enum Retention<'a> {
    /// The recording keeps this many steps.
    First(usize),
    /// Each step is passed to this function, until it returns `false`.
    Streamed(&'a (dyn Fn(Step) -> bool + Sync)),
}

/// Makes [`Recording`]s.
pub struct Recorder<'a> {
    wanted: &'a [u64],
    registers: &'a [Operand],
    retention: Retention<'a>,
    /// After about this many instructions, the wave runs on unobserved.
    horizon: usize,
    /// The member of the group that is running.
    current: usize,
    subject: Option<Subject>,
}

/// The wave that is being recorded.
struct Subject {
    member: usize,
    recording: Recording,
    masks: MaskTracker,
    loops: LoopTracker,
    /// The program that the wave is in, and the index of its first instruction in the recording.
    program: Arc<Program>,
    first_instruction: usize,
}

impl<'a> Recorder<'a> {
    /// Records the first wave of each group whose number is in `wanted`, or the very first if that
    /// is empty. Each of `registers` is one VGPR or a range of scalar registers. Masks are tracked
    /// for at least `horizon` instructions.
    pub fn new(
        wanted: &'a [u64],
        registers: &'a [Operand],
        retention: Retention<'a>,
        horizon: usize,
    ) -> Self {
        Self { wanted, registers, retention, horizon, current: 0, subject: None }
    }

    /// The recorded wave, if it is the one that is running.
    fn running(&mut self) -> Option<&mut Subject> {
        self.subject.as_mut().filter(|subject| subject.member == self.current)
    }

    fn is_following(&mut self) -> bool {
        let horizon = self.horizon;
        self.running().is_some_and(|subject| subject.recording.executed < horizon)
    }
}

/// The contents of those of `registers` that are wanted.
fn samples(
    registers: &[Operand],
    wave: &Wave,
    is_wanted: impl Fn(Operand) -> bool,
) -> Vec<RegisterSample> {
    let words = |operand| match operand {
        Operand::Vector(vgprs) => wave.vgpr(vgprs.first).to_vec(),
        Operand::Scalar(slots) => slots.indices().map(|slot| wave.sgpr(slot as u8)).collect(),
        _ => vec![wave.scc().into()],
    };
    let chosen = registers.iter().enumerate().filter(|chosen| is_wanted(*chosen.1));
    chosen.map(|(register, &operand)| RegisterSample { register, words: words(operand) }).collect()
}

fn overlaps(written: Location, chosen: Operand) -> bool {
    let meet = |a: Registers, b: Registers| a.indices().any(|index| b.indices().contains(&index));
    match (written, chosen) {
        (Location::Vector(a), Operand::Vector(b)) | (Location::Scalar(a), Operand::Scalar(b)) => {
            meet(a, b)
        }
        (written, chosen) => written == Location::Scc && matches!(chosen, Operand::Special(_)),
    }
}

impl Subject {
    /// Takes in an instruction that has just run. The step lacks its samples and accesses.
    fn follow(
        &mut self,
        at: &Located,
        wave: &Wave,
        effects: &Effects,
        written: &[Location],
    ) -> Step {
        let Self { recording, masks, loops, program, .. } = self;
        let (number, instruction) = (recording.executed, self.first_instruction + at.index);
        masks.after(number, at, wave);
        if matches!(at.instruction.body, Body::Export(_)) {
            masks.note_losses(wave.exports().valid(), wave, &mut recording.losses);
        }
        let stores = effects
            .accesses
            .iter()
            .filter(|access| access.kind != AccessKind::Read && access.space != Space::Scratch);
        let address = program.address_of(at.index);
        let (site, trip) = loops.add(number, (instruction, address), at, effects.exec);
        let step = Step {
            instruction,
            site,
            trip,
            exec: effects.exec,
            exec_after: wave.mask(slot::EXEC),
            written: effects.written,
            stored: stores.filter_map(|access| access.lane.map(usize::from)).collect(),
            accesses: Vec::new(),
            is_taken: wave.has_branched(at),
            mode: masks.mode(),
            cross_lane_reads: cross_lane_reads(at, wave, effects),
            samples: Vec::new(),
        };
        recording.activity.add(number, &step, &at.instruction, written);
        recording.executed += 1;
        recording.followed += 1;
        step
    }
}

impl Observer for Recorder<'_> {
    fn enter_program(&mut self, _program: &Program) -> bool {
        true
    }

    fn before(&mut self, _at: &Located, wave: &Wave) {
        if let Some(subject) = self.running() {
            subject.masks.before(wave);
        }
    }

    fn after(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        let (registers, retention) = (self.registers, self.retention);
        let Some(subject) = self.running() else { return };
        let written = at.instruction.writes(wave.target());
        let mut step = subject.follow(at, wave, effects, &written);
        if matches!(retention, Retention::First(most) if subject.recording.executed > most) {
            return;
        }
        let is_written = |chosen| written.iter().any(|&location| overlaps(location, chosen));
        step.samples = samples(registers, wave, is_written);
        step.accesses.clone_from(&effects.accesses);
        match retention {
            Retention::First(_) => subject.recording.steps.push(step),
            Retention::Streamed(take) => {
                if !take(step) {
                    self.subject = None;
                }
            }
        }
    }
}

impl Watcher for Recorder<'_> {
    type Report = Recording;

    fn launched(&mut self, start: &WaveStart, wave: &Wave) {
        let is_wanted = self.wanted.is_empty() || self.wanted.contains(&start.number);
        if self.subject.is_some() || !is_wanted {
            return;
        }
        let is_preset = |chosen| match chosen {
            Operand::Vector(vgprs) => {
                start.preset.vgprs.iter().any(|preset| preset.0 == vgprs.first)
            }
            Operand::Scalar(slots) => {
                slots.first >= slot::EXEC || start.preset.sgprs >> slots.first & 1 != 0
            }
            _ => false,
        };
        let samples = samples(self.registers, wave, is_preset);
        self.subject = Some(Subject {
            member: start.member,
            recording: Recording::new(start, wave.coverage(), samples),
            masks: MaskTracker::at_launch(),
            loops: LoopTracker::default(),
            program: start.program.clone(),
            first_instruction: 0,
        });
    }

    fn entered(&mut self, program: &Arc<Program>) {
        if let Some(subject) = self.running() {
            subject.program = program.clone();
            subject.first_instruction = subject.recording.code.include(program);
            subject.masks.enter_program(subject.first_instruction);
        }
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        observe_while(self, Self::is_following, wave, program, context).unwrap_or_else(|| {
            let before = wave.executed();
            let stop = wave.run(program, context);
            if let Some(Subject { recording, .. }) = self.running() {
                recording.executed += (wave.executed() - before) as usize;
                recording.lacks_ending = matches!(stop, Stop::Ended | Stop::Returned);
            }
            stop
        })
    }

    fn switched(&mut self, member: usize) {
        self.current = member;
    }

    fn finished(&mut self, _member: usize, wave: &Wave, stop: &Stop) {
        if let Some(Subject { recording, masks, .. }) = self.running() {
            recording.coverage = wave.coverage();
            // The absent epilog would export under the EXEC that it is handed.
            if *stop == Stop::Returned {
                masks.note_losses(wave.exec(), wave, &mut recording.losses);
            }
        }
    }

    fn report(&mut self) -> Option<Recording> {
        let Subject { recording, loops, .. } = self.subject.take()?;
        Some(Recording { loops: loops.finish(), ..recording })
    }
}
