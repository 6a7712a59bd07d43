//! The waves that share LDS and barriers, and so run on one thread. A pixel wave is a group of one.

use quadwave_device::Lds;
use quadwave_wave::{Barrier, ExecContext, LaneMask, Linker, Stop, Wave};

use crate::error::Stopped;
use crate::job::shader::{Sgpr, Shader, Stage};
use crate::launch::Launch;
use crate::outcome::Totals;
use crate::quad::Quad;
use crate::watch::{AnyWatcher, Preset, Report, Watchers, WaveStart, Workgroup};

/// One wave of a group.
pub(crate) struct Member {
    pub wave: Wave,
    preset: Preset,
    helper_lanes: u64,
    /// `Ended` or `Returned`, once the wave has finished.
    end: Option<Stop>,
    /// How many times the wave has signalled the barrier.
    signals: u64,
    /// The wave may not go on until its last signal's barrier is complete.
    is_waiting: bool,
    /// The wave lets the others catch up, before its first ordered instruction after a barrier.
    ///
    /// A card's waves leave a barrier together, and Mesa 25.0's geometry shaders count on that:
    /// they load the offsets of transform feedback from LDS, and later store over them.
    is_held: bool,
}

impl Member {
    fn new(launch: &Launch) -> Self {
        let mut wave = Wave::new(&launch.program, launch.runner.garbage_seed);
        wave.set_texture_state(launch.shader.textures);
        wave.set_gds(launch.gds.clone());
        wave.set_start_clock(launch.runner.clock);
        Self {
            wave,
            preset: Preset::default(),
            helper_lanes: 0,
            end: None,
            signals: 0,
            is_waiting: false,
            is_held: false,
        }
    }

    fn reset(&mut self, launch: &Launch) {
        self.wave.reset(&launch.program);
        self.wave.set_mode(launch.shader.mode);
        self.wave.set_fuel(launch.runner.budget);
        self.wave.set_scratch_size(launch.shader.scratch_size);
        if launch.stage.is_geometry_engine() {
            self.wave.set_vertex_stage();
        }
        (self.helper_lanes, self.end, self.signals, self.is_waiting) = (0, None, 0, false);
        self.is_held = false;
        self.preset.sgprs = 0;
        self.preset.vgprs.clear();
        self.preset.lds.clear();
    }

    /// Activates the covered lanes of a pixel wave. The other lanes of their quads are helpers.
    pub(crate) fn launch_pixels(&mut self, coverage: u64) {
        let covered = LaneMask::new(coverage);
        self.wave.launch(covered);
        self.helper_lanes = (covered.whole_quads().count() - covered.count()) as u64;
    }

    /// Activates lanes of a wave that has no helpers.
    pub(crate) fn launch_lanes(&mut self, lanes: u64) {
        self.wave.launch(LaneMask::new(lanes));
    }

    #[inline]
    pub(crate) fn preset_sgpr(&mut self, slot: u8, value: u32) {
        self.wave.set_sgpr(slot, value);
        self.preset.sgprs |= 1 << slot;
    }

    pub(crate) fn preset_shader_sgprs(&mut self, shader: &Shader, primitive_mask: u32) {
        for &(slot, value) in &shader.sgprs {
            let word = match value {
                Sgpr::Word(word) => word,
                Sgpr::PrimMask => primitive_mask,
            };
            self.preset_sgpr(slot, word);
        }
    }

    /// Records that `lanes` of a VGPR are initialised, and returns it for the caller to fill.
    #[inline]
    pub(crate) fn preset_vgpr(&mut self, vgpr: u8, lanes: u64) -> &mut [u32] {
        self.preset.vgprs.push((vgpr, lanes));
        self.wave.vgpr_mut(vgpr)
    }

    /// Whether the wave left its code for an epilog or caller that the job lacks.
    pub(crate) fn has_returned(&self) -> bool {
        self.end == Some(Stop::Returned)
    }
}

/// How far a group got.
pub(crate) enum Progress {
    /// The group waits for its turn at an ordered atomic.
    Parked,
    Stopped(Box<Stopped>),
    Done,
}

/// A running group. Its storage is reused for one group after another.
pub(crate) struct Group<'a, 'w> {
    pub members: Vec<Member>,
    pub lds: Lds,
    /// The quads of a pixel wave.
    pub quads: Vec<Quad>,
    /// The number of its first wave, counted from the start of its part of the launch.
    pub first_wave: u64,
    /// The same from the start of the run, which is known only if the run is watched.
    pub number: Option<u64>,
    /// Members that an earlier, larger group needed.
    spare_members: Vec<Member>,
    launch: &'a Launch<'a>,
    linker: Linker<'a>,
    workgroup: Option<Workgroup>,
    /// The index of the member to run next.
    current: usize,
    completed_barriers: u64,
    /// How many members have neither signalled the next barrier nor ended.
    missing: usize,
    watcher: Option<Box<dyn AnyWatcher + 'w>>,
    is_watched: bool,
}

impl<'a, 'w> Group<'a, 'w> {
    pub(crate) fn new(launch: &'a Launch<'a>) -> Self {
        Self {
            members: Vec::new(),
            lds: Lds::allocate(launch.shader.target.chip(), launch.shader.lds_size),
            quads: Vec::new(),
            first_wave: 0,
            number: None,
            spare_members: Vec::new(),
            launch,
            linker: Linker::new(launch.runner.programs, &launch.program),
            workgroup: None,
            current: 0,
            completed_barriers: 0,
            missing: 0,
            watcher: None,
            is_watched: false,
        }
    }

    /// Replaces the last group with a workgroup, or else with one wave that shades `quads`. The
    /// caller then launches each member.
    pub(crate) fn begin(&mut self, workgroup: Option<Workgroup>, quads: &[Quad]) {
        let waves = workgroup.map_or(1, |workgroup| workgroup.waves);
        if self.members.len() > waves {
            self.spare_members.extend(self.members.drain(waves..));
        }
        while self.members.len() < waves {
            self.members.push(self.spare_members.pop().unwrap_or_else(|| Member::new(self.launch)));
        }
        self.members.iter_mut().for_each(|member| member.reset(self.launch));
        (self.workgroup, self.current, self.is_watched) = (workgroup, 0, false);
        (self.completed_barriers, self.missing) = (0, waves);
        quads.clone_into(&mut self.quads);
        self.lds.words_mut().fill(0);
    }

    /// Fills words of LDS by byte offset, after [`begin`](Self::begin).
    pub(crate) fn preset_lds(&mut self, pieces: &[(u32, Vec<u32>)]) {
        for (offset, words) in pieces {
            self.lds.write(*offset, bytemuck::cast_slice(words));
            let bytes = *offset..offset + 4 * words.len() as u32;
            self.members.iter_mut().for_each(|member| member.preset.lds.push(bytes.clone()));
        }
    }

    /// Announces the group to a watcher, if it is selected. `first_wave` counts from the run's start.
    pub(crate) fn watch(&mut self, watchers: &Watchers<'w>, first_wave: u64) {
        let waves = first_wave..first_wave + self.members.len() as u64;
        self.number = Some(first_wave);
        self.is_watched = watchers.selection.includes(waves.clone(), &self.quads);
        if !self.is_watched {
            return;
        }
        let watcher = self.watcher.get_or_insert_with(&watchers.make);
        for (number, (index, member)) in waves.zip(self.members.iter().enumerate()) {
            let start = WaveStart {
                number,
                stage: self.launch.stage,
                program: &self.launch.program,
                member: index,
                group: self.workgroup,
                coverage: member.wave.launch_mask().bits(),
                quads: &self.quads,
                preset: &member.preset,
            };
            watcher.launched(&start, &member.wave);
        }
    }

    pub(crate) fn report(&mut self) -> Option<Report> {
        self.watcher.as_mut().filter(|_| self.is_watched)?.report()
    }

    /// Runs each member in turn, as far as barriers let it. Every member that waits has signalled,
    /// so the group cannot deadlock. Without `has_turn`, it parks at its first ordered atomic.
    pub(crate) fn run(&mut self, has_turn: bool) -> Progress {
        let count = self.members.len();
        loop {
            let can_run = |member: &Member| {
                let is_blocked = member.is_waiting && member.signals > self.completed_barriers;
                member.end.is_none() && !is_blocked
            };
            let mut order = (self.current..count).chain(0..self.current);
            let Some(index) = order.find(|&index| can_run(&self.members[index])) else {
                return Progress::Done;
            };
            self.current = index;
            match self.run_current(has_turn) {
                Stop::OrderedAtomic if !has_turn => return Progress::Parked,
                Stop::OrderedAtomic => {
                    self.members[index].is_held = false;
                    self.current = (index + 1) % count;
                }
                Stop::Barrier(barrier) => self.arrive(barrier),
                stop => {
                    let member = &mut self.members[index];
                    if let Some(watcher) = self.watcher.as_mut().filter(|_| self.is_watched) {
                        watcher.finished(index, &member.wave, &stop);
                    }
                    if !matches!(stop, Stop::Ended | Stop::Returned) {
                        return Progress::Stopped(self.stopped(index, stop));
                    }
                    self.missing -= usize::from(member.signals <= self.completed_barriers);
                    member.end = Some(stop);
                }
            }
            if self.missing == 0 {
                self.complete_barrier();
            }
        }
    }

    fn run_current(&mut self, has_turn: bool) -> Stop {
        let Member { wave, is_waiting, is_held, .. } = &mut self.members[self.current];
        *is_waiting = false;
        if *is_held {
            wave.revoke_turn();
        } else if has_turn {
            wave.grant_turn();
        }
        let context = &mut ExecContext { memory: self.launch.memory, lds: &mut self.lds };
        match self.watcher.as_mut().filter(|_| self.is_watched) {
            Some(watcher) => {
                watcher.switched(self.current);
                self.linker.run(wave, context, |wave, program, context| {
                    watcher.run(wave, program, context)
                })
            }
            None => {
                self.linker.run(wave, context, |wave, program, context| wave.run(program, context))
            }
        }
    }

    /// Applies the barrier instruction that the current member has just executed.
    fn arrive(&mut self, barrier: Barrier) {
        let completed = self.completed_barriers;
        if barrier == Barrier::SignalIsFirst {
            let is_first = self.members.iter().all(|member| member.signals <= completed);
            self.members[self.current].wave.set_scc(is_first);
        }
        let member = &mut self.members[self.current];
        if barrier != Barrier::Wait {
            self.missing -= usize::from(member.signals <= completed);
            member.signals += 1;
        }
        member.is_waiting = matches!(barrier, Barrier::Wait | Barrier::Both);
        member.is_held = member.is_waiting && self.launch.stage == Stage::Geometry;
    }

    fn complete_barrier(&mut self) {
        let running = self.members.iter().filter(|member| member.end.is_none());
        let signals = running.map(|member| member.signals);
        let Some(fewest) = signals.clone().min() else { return };
        self.completed_barriers = fewest;
        self.missing = signals.filter(|&count| count == fewest).count();
        if let Some(watcher) = self.watcher.as_mut().filter(|_| self.is_watched) {
            watcher.barrier();
        }
    }

    /// Describes a member that stops the job where it now is. The wave's number counts from the
    /// start of the group's part.
    pub(crate) fn stopped(&self, member: usize, stop: Stop) -> Box<Stopped> {
        let wave = &self.members[member].wave;
        let (program, position) = (self.linker.program(wave), wave.position());
        let pixels = self.quads.iter().flat_map(|quad| (0..4).map(|lane| quad.pixel(lane)));
        let workgroup = self.workgroup.filter(|_| self.launch.stage == Stage::Compute);
        Box::new(Stopped {
            stage: self.launch.stage,
            wave: self.first_wave + member as u64,
            group: workgroup.map(|workgroup| workgroup.id),
            pixels: pixels.collect(),
            position,
            address: program.address_of(position),
            instruction: program.instructions()[position].instruction.opcode.to_string(),
            stop,
        })
    }

    /// Stops the job at a member that has broken its stage's protocol, which would hang a GPU.
    pub(crate) fn refuse(&self, member: usize, reason: impl Into<String>) -> Box<Stopped> {
        self.stopped(member, Stop::Unsupported(reason.into()))
    }

    /// Adds the sums of a finished group, except for its number of waves.
    pub(crate) fn add_to(&self, totals: &mut Totals) {
        for member in &self.members {
            totals.instructions += member.wave.executed();
            let covered_lanes = member.wave.launch_mask().count() as u64;
            totals.covered_lanes += covered_lanes;
            if self.launch.stage == Stage::Pixel {
                totals.pixel_invocations += covered_lanes;
            }
            totals.helper_lanes += member.helper_lanes;
            totals.returned_waves += u64::from(member.has_returned());
        }
    }
}
