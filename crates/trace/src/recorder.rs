//! Records one wave of each watched group.

use quadwave_isa::{Body, Location, Operand, Registers, slot};
use quadwave_pipeline::{Watcher, WaveStart, observe_while};
use quadwave_wave::{
    AccessKind, Effects, ExecContext, Located, Observer, Program, Space, Stop, Wave,
};

use crate::cross_lane::cross_lane_reads;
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
    member: Option<usize>,
    is_current: bool,
    recording: Recording,
    masks: MaskTracker,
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
        let (recording, masks) = Default::default();
        Self {
            wanted,
            registers,
            retention,
            horizon,
            member: None,
            is_current: false,
            recording,
            masks,
        }
    }

    fn is_following(&self) -> bool {
        self.is_current && self.recording.executed < self.horizon
    }

    fn samples(&self, wave: &Wave, is_wanted: impl Fn(Operand) -> bool) -> Vec<RegisterSample> {
        let words = |operand| match operand {
            Operand::Vector(vgprs) => wave.vgpr(vgprs.first).to_vec(),
            Operand::Scalar(slots) => slots.indices().map(|slot| wave.sgpr(slot as u8)).collect(),
            _ => vec![wave.scc().into()],
        };
        let chosen = self.registers.iter().enumerate().filter(|chosen| is_wanted(*chosen.1));
        chosen
            .map(|(register, &operand)| RegisterSample { register, words: words(operand) })
            .collect()
    }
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

impl Observer for Recorder<'_> {
    fn before(&mut self, _at: &Located, wave: &Wave) {
        if self.is_current {
            self.masks.before(wave);
        }
    }

    fn after(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        if !self.is_current {
            return;
        }
        self.masks.after(self.recording.executed, at, wave);
        if matches!(at.instruction.body, Body::Export(_)) {
            self.masks.note_losses(wave.exports().valid(), wave, &mut self.recording.losses);
        }

        let stores = effects
            .accesses
            .iter()
            .filter(|access| access.kind != AccessKind::Read && access.space != Space::Scratch);
        let written = at.instruction.writes(wave.target());
        let is_kept =
            !matches!(self.retention, Retention::First(most) if self.recording.executed >= most);
        let is_written = |chosen| written.iter().any(|&location| overlaps(location, chosen));
        let (samples, accesses) = match is_kept {
            true => (self.samples(wave, is_written), effects.accesses.clone()),
            false => Default::default(),
        };
        let step = Step {
            instruction: at.index,
            exec: effects.exec,
            exec_after: wave.mask(slot::EXEC),
            written: effects.written,
            stored: stores.filter_map(|access| access.lane.map(usize::from)).collect(),
            accesses,
            is_taken: wave.has_branched(at),
            mode: self.masks.mode(),
            cross_lane_reads: cross_lane_reads(at, wave, effects),
            samples,
        };
        let recording = &mut self.recording;
        recording.activity.add(recording.executed, &step, &at.instruction, &written);
        recording.executed += 1;
        match self.retention {
            Retention::First(_) if is_kept => recording.steps.push(step),
            Retention::First(_) => {}
            Retention::Streamed(take) => {
                if !take(step) {
                    (self.member, self.is_current) = (None, false);
                }
            }
        }
    }
}

impl Watcher for Recorder<'_> {
    type Report = Recording;

    fn launched(&mut self, start: &WaveStart, wave: &Wave) {
        if self.member.is_none() && (self.wanted.is_empty() || self.wanted.contains(&start.number))
        {
            let is_preset = |chosen| match chosen {
                Operand::Vector(vgprs) => {
                    start.preset.vgprs.iter().any(|preset| preset.0 == vgprs.first)
                }
                Operand::Scalar(slots) => {
                    slots.first >= slot::EXEC || start.preset.sgprs >> slots.first & 1 != 0
                }
                _ => false,
            };
            let (number, quads, samples) =
                (start.number, start.quads.to_vec(), self.samples(wave, is_preset));
            self.recording = Recording {
                number,
                quads,
                samples,
                coverage: wave.coverage(),
                ..Recording::default()
            };
            (self.member, self.masks) = (Some(start.member), MaskTracker::at_launch());
        }
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        observe_while(self, |recorder| recorder.is_following(), wave, program, context)
            .unwrap_or_else(|| {
                let before = wave.executed();
                let stop = wave.run(program, context);
                if self.is_current {
                    self.recording.executed += (wave.executed() - before) as usize;
                    self.recording.lacks_ending = matches!(stop, Stop::Ended | Stop::Returned);
                }
                stop
            })
    }

    fn switched(&mut self, member: usize) {
        self.is_current = self.member == Some(member);
    }

    fn finished(&mut self, _member: usize, wave: &Wave, stop: &Stop) {
        if self.is_current {
            self.recording.coverage = wave.coverage();
            // The absent epilog would export under the EXEC that it is handed.
            if *stop == Stop::Returned {
                self.masks.note_losses(wave.exec(), wave, &mut self.recording.losses);
            }
        }
    }

    fn report(&mut self) -> Option<Recording> {
        self.member.take().map(|_| std::mem::take(&mut self.recording))
    }
}
