//! Records the path of each wave, in bounded memory even if the wave never ends.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use quadwave_isa::Pipe;
use quadwave_pipeline::{Quad, Watcher, WaveStart, observe_while};
use quadwave_timing::{InstrRun, PixelWork, WavePath};
use quadwave_wave::{
    Effects, ExecContext, LaneMask, Located, Observer, Program, Stop, Wave, sample_inputs,
};

use super::path::{Footprint, PathBuilder};
use super::texture;

/// How far a recorder lets waves run.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The most straight runs and memory instructions of a group. More stop the launch.
    pub group_steps: u64,
    /// A wave counts as ended after this many instructions.
    pub wave_instructions: u64,
}

/// Limits how many path entries (runs and cache lines) all recorders hold for the model at once.
pub(super) struct Quota {
    most: usize,
    held: AtomicUsize,
    is_exceeded: AtomicBool,
}

impl Quota {
    pub(super) fn new(most: usize) -> Self {
        Self { most, held: AtomicUsize::new(0), is_exceeded: AtomicBool::new(false) }
    }

    /// Once it is exceeded, nothing more is recorded, and the paths are incomplete.
    pub(super) fn is_exceeded(&self) -> bool {
        self.is_exceeded.load(Relaxed)
    }

    fn take(&self, entries: usize) {
        if self.held.fetch_add(entries, Relaxed) + entries > self.most {
            self.is_exceeded.store(true, Relaxed);
        }
    }

    pub(super) fn give_back(&self, entries: usize) {
        self.held.fetch_sub(entries, Relaxed);
    }
}

/// The paths of one workgroup.
pub(super) struct GroupPaths {
    pub waves: Vec<WavePath>,
    /// Empty unless the group is a pixel wave.
    pub pixels: PixelWork,
    /// How many entries they took from the [`Quota`].
    pub charged: usize,
    /// The recorder stopped the group, because it took too many steps.
    pub is_cut_off: bool,
}

pub(super) struct PathRecorder<'a> {
    builder: &'a PathBuilder<'a>,
    /// The index in the launch's code at which the running program begins.
    first_index: usize,
    quota: &'a Quota,
    /// The entries of this group that were taken from the quota, and those still to take.
    charged: usize,
    uncharged: usize,
    /// The quota has not been exceeded.
    is_storing: bool,
    /// The straight runs and memory instructions of this group.
    steps: u64,
    limits: Limits,
    is_cut_off: bool,
    /// The path of each wave of the group.
    paths: Vec<WavePath>,
    current: usize,
    quads: Vec<Quad>,
    footprint: Footprint,
    /// How many runs the last wave had, as the capacity to reserve for the next.
    last_length: usize,
}

impl<'a> PathRecorder<'a> {
    pub(super) fn new(builder: &'a PathBuilder<'a>, quota: &'a Quota, limits: Limits) -> Self {
        Self {
            builder,
            first_index: 0,
            quota,
            charged: 0,
            uncharged: 0,
            is_storing: true,
            steps: 0,
            limits,
            is_cut_off: false,
            paths: Vec::new(),
            current: 0,
            quads: Vec::new(),
            footprint: Footprint::default(),
            last_length: 0,
        }
    }

    /// Charges new entries to the quota, and returns whether the group may go on.
    fn may_go_on(&mut self) -> bool {
        // Entries are charged in batches, so that short waves do not contend for the counter.
        if self.uncharged > 4096 {
            self.quota.take(self.uncharged);
            self.charged += std::mem::take(&mut self.uncharged);
        }
        self.is_storing = !self.quota.is_exceeded();
        self.steps <= self.limits.group_steps
    }
}

impl Observer for PathRecorder<'_> {
    fn enter_program(&mut self, program: &Program) -> bool {
        self.builder.code.first_index(program).map(|first| self.first_index = first).is_some()
    }

    fn skip_block(&mut self, at: &Located, _wave: &Wave) -> usize {
        self.builder.block_lengths[self.first_index + at.index] as usize
    }

    fn after_block(&mut self, from: &Located, exec: LaneMask, wave: &Wave) {
        self.steps += 1;
        if !self.is_storing {
            return;
        }
        let first = self.first_index + from.index;
        let count = self.builder.block_lengths[first];
        let last = first + count as usize - 1;
        let is_taken = self.builder.ops[last].pipe == Pipe::Branch
            && wave.has_branched(self.builder.code.at(last));
        self.uncharged += 1;
        self.paths[self.current].add(InstrRun {
            first: first as u32,
            count,
            exec: exec.bits(),
            is_taken,
        });
    }

    fn before(&mut self, at: &Located, wave: &Wave) {
        if self.is_storing
            && let Some(op) = at.instruction.info().image()
            && let Some(inputs) = sample_inputs(&at.instruction, wave)
        {
            let Footprint { spans, passes } = &mut self.footprint;
            *passes = texture::footprint(self.builder.machine, (op, &inputs), wave.exec(), spans);
        }
    }

    fn after(&mut self, at: &Located, _wave: &Wave, effects: &Effects) {
        self.steps += 1;
        if !self.is_storing {
            return;
        }
        let path = &mut self.paths[self.current];
        let lines = path.lines.len();
        let (index, exec) = (self.first_index + at.index, effects.exec.bits());
        path.add(InstrRun { first: index as u32, count: 1, exec, is_taken: false });
        if self.builder.ops[index].accesses_memory() {
            self.builder.add_access(path, index, &effects.accesses, &mut self.footprint);
        }
        self.uncharged += 1 + path.lines.len() - lines;
    }
}

impl Watcher for PathRecorder<'_> {
    type Report = GroupPaths;

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        if start.stage != self.builder.stage {
            return;
        }
        start.quads.clone_into(&mut self.quads);
        let runs = Vec::with_capacity(self.last_length);
        self.paths.push(WavePath { number: start.number, runs, ..WavePath::default() });
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        if self.paths.is_empty() {
            return wave.run(program, context);
        }
        let fuel = wave.fuel();
        wave.set_fuel(fuel.min(self.limits.wave_instructions));
        let stop = observe_while(self, Self::may_go_on, wave, program, context);
        wave.set_fuel(fuel);
        self.is_cut_off = stop.is_none();
        match stop {
            Some(Stop::OutOfFuel) if self.limits.wave_instructions < fuel => Stop::Ended,
            stop => stop.unwrap_or(Stop::OutOfFuel),
        }
    }

    fn switched(&mut self, member: usize) {
        self.current = member;
    }

    fn finished(&mut self, member: usize, wave: &Wave, stop: &Stop) {
        if self.paths.is_empty() {
            return;
        }
        let kept = if self.builder.has_exports && *stop == Stop::Ended {
            wave.exports().valid() & wave.coverage()
        } else {
            wave.coverage()
        };
        (self.paths[member].coverage, self.paths[member].kept) =
            (wave.coverage().bits(), kept.bits());
        self.last_length = self.paths[member].runs.len().min(256);
    }

    fn report(&mut self) -> Option<GroupPaths> {
        if self.paths.is_empty() {
            return None;
        }
        let room = Vec::with_capacity(self.paths.len());
        let waves = std::mem::replace(&mut self.paths, room);
        (self.uncharged, self.steps) = (0, 0);
        let charged = std::mem::take(&mut self.charged);
        let pixels = match self.quads[..] {
            [] => PixelWork::default(),
            _ => self.builder.backends.work(&self.quads, waves[0].kept),
        };
        Some(GroupPaths { waves, pixels, charged, is_cut_off: self.is_cut_off })
    }
}
