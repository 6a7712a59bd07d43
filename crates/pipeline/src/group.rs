//! The waves that share LDS and barriers, and so run on one thread. A pixel wave is a group of one.

use quadwave_device::{Lds, Memory};
use quadwave_isa::slot;
use quadwave_wave::{Attribute, Barrier, ExecContext, LaneMask, Stop, Wave};

use crate::launch::require;
use crate::watch::{AnyWatcher, Report, Watchers};
use crate::{Error, Launch, Preset, Quad, Sgpr, Stopped, Totals, WaveStart, Workgroup};

impl Launch<'_> {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let (size, most) = (self.lds_size, Lds::MAX_SIZE);
        require!(size <= most, "it needs {size} bytes of LDS, but a workgroup has at most {most}");
        require!(
            self.sgprs.iter().all(|sgpr| usize::from(sgpr.0) < slot::COUNT),
            "there is no such SGPR"
        );
        Ok(())
    }
}

/// One wave of a group.
pub(crate) struct Member {
    pub wave: Wave,
    pub preset: Preset,
    helpers: u64,
    /// Why it is over.
    end: Option<Stop>,
    signals: u64,
    is_waiting: bool,
}

impl Member {
    pub(crate) fn launch_pixels(&mut self, coverage: u64) {
        let covered = LaneMask::new(coverage);
        self.wave.launch(covered);
        self.helpers = (covered.whole_quads().count() - covered.count()) as u64;
    }

    pub(crate) fn launch_items(&mut self, lanes: u64) {
        self.wave.launch(LaneMask::new(lanes));
    }

    #[inline]
    pub(crate) fn preset_sgpr(&mut self, slot: u8, value: u32) {
        self.wave.set_sgpr(slot, value);
        self.preset.sgprs |= 1 << slot;
    }

    pub(crate) fn preset_user_sgprs(&mut self, launch: &Launch, primitive_mask: u32) {
        for &(slot, value) in &launch.sgprs {
            self.preset_sgpr(
                slot,
                if let Sgpr::Word(word) = value { word } else { primitive_mask },
            );
        }
    }

    /// The VGPR, of which the caller fills these lanes.
    #[inline]
    pub(crate) fn preset_vgpr(&mut self, vgpr: u8, lanes: u64) -> &mut [u32] {
        self.preset.vgprs.push((vgpr, lanes));
        self.wave.vgpr_mut(vgpr)
    }

    pub(crate) fn set_parameters(
        &mut self,
        primitives: impl Iterator<Item = impl IntoIterator<Item = Attribute>>,
    ) {
        self.wave.set_parameters(primitives);
    }

    pub(crate) fn returned(&self) -> bool {
        self.end == Some(Stop::Returned)
    }
}

/// How far a group got.
pub(crate) enum Progress {
    /// It waits for its turn at an ordered atomic.
    Parked,
    Stopped(Box<Stopped>),
    Done,
}

/// Its storage is used again for one group after another.
pub(crate) struct Group<'a, 'w> {
    pub members: Vec<Member>,
    pub lds: Lds,
    pub quads: Vec<Quad>,
    /// The number of its first wave within its part of the launch.
    pub place: u64,
    /// It is the first workgroup of a dispatch.
    pub is_first: bool,
    launch: &'a Launch<'a>,
    workgroup: Option<Workgroup>,
    /// The member to run next.
    current: usize,
    /// How many barriers are complete.
    barriers: u64,
    /// How many members have neither signalled the next barrier nor ended.
    missing: usize,
    watcher: Option<Box<dyn AnyWatcher + 'w>>,
    is_watched: bool,
}

impl<'a, 'w> Group<'a, 'w> {
    pub(crate) fn new(launch: &'a Launch<'a>, waves: usize) -> Self {
        let member = || Member {
            wave: Wave::new(launch.program, launch.garbage_seed),
            preset: Preset::default(),
            helpers: 0,
            end: None,
            signals: 0,
            is_waiting: false,
        };
        Self {
            members: std::iter::repeat_with(member).take(waves).collect(),
            lds: Lds::allocate(launch.program.target().generation, launch.lds_size),
            quads: Vec::new(),
            place: 0,
            is_first: false,
            launch,
            workgroup: None,
            current: 0,
            barriers: 0,
            missing: 0,
            watcher: None,
            is_watched: false,
        }
    }

    /// Forgets the last group. The caller then launches each member.
    pub(crate) fn begin(&mut self, workgroup: Option<Workgroup>, quads: &[Quad]) {
        (self.workgroup, self.current, self.barriers, self.is_watched) = (workgroup, 0, 0, false);
        self.missing = self.members.len();
        quads.clone_into(&mut self.quads);
        self.lds.words_mut().fill(0);
        for member in &mut self.members {
            member.wave.reset(self.launch.program);
            member.wave.set_mode(self.launch.mode);
            member.wave.set_fuel(self.launch.budget);
            member.wave.set_scratch_size(self.launch.scratch_size);
            (member.helpers, member.end, member.signals, member.is_waiting) = (0, None, 0, false);
            member.preset.sgprs = 0;
            member.preset.vgprs.clear();
            member.preset.lds.clear();
        }
    }

    /// Fills words of LDS by byte offset, after [`begin`](Self::begin).
    pub(crate) fn preset_lds(&mut self, pieces: &[(u32, Vec<u32>)]) {
        for (offset, words) in pieces {
            self.lds.write(*offset, bytemuck::cast_slice(words));
            let bytes = *offset..offset + 4 * words.len() as u32;
            self.members.iter_mut().for_each(|member| member.preset.lds.push(bytes.clone()));
        }
    }

    /// Shows the group to a watcher, if it is selected.
    pub(crate) fn watch(&mut self, watchers: &Watchers<'w>, first_wave: u64) {
        self.is_watched = watchers
            .selection
            .includes(first_wave..first_wave + self.members.len() as u64, &self.quads);
        if !self.is_watched {
            return;
        }
        let watcher = self.watcher.get_or_insert_with(&watchers.make);
        for (index, Member { wave, preset, .. }) in self.members.iter().enumerate() {
            let (number, coverage) = (first_wave + index as u64, wave.launch_mask().bits());
            let start = WaveStart {
                number,
                member: index,
                group: self.workgroup,
                coverage,
                quads: &self.quads,
                preset,
            };
            watcher.launched(&start, wave);
        }
    }

    pub(crate) fn report(&mut self) -> Option<Report> {
        self.watcher.as_mut().filter(|_| self.is_watched)?.report()
    }

    /// Runs each member in turn, as far as barriers let it. Every member that waits has signalled,
    /// so the group cannot deadlock.
    pub(crate) fn run(&mut self, memory: &Memory, has_turn: bool) -> Progress {
        let count = self.members.len();
        loop {
            let can_run = |member: &Member| {
                member.end.is_none() && !(member.is_waiting && member.signals > self.barriers)
            };
            let mut order = (self.current..count).chain(0..self.current);
            let Some(index) = order.find(|&index| can_run(&self.members[index])) else {
                if let Some(first_lds) = self.launch.first_lds.filter(|_| self.is_first) {
                    first_lds.get_or_init(|| self.lds.clone());
                }
                return Progress::Done;
            };
            self.current = index;
            match self.run_member(memory, has_turn) {
                Stop::OrderedAtomic => return Progress::Parked,
                Stop::Barrier(barrier) => self.arrive(barrier),
                stop => {
                    let member = &mut self.members[index];
                    if let Some(watcher) = self.watcher.as_mut().filter(|_| self.is_watched) {
                        watcher.finished(index, &member.wave, &stop);
                    }
                    if !matches!(stop, Stop::Ended | Stop::Returned) {
                        return Progress::Stopped(self.stopped(stop));
                    }
                    self.missing -= usize::from(member.signals <= self.barriers);
                    member.end = Some(stop);
                }
            }
            if self.missing == 0 {
                self.complete_barrier();
            }
        }
    }

    fn complete_barrier(&mut self) {
        let signals = self.members.iter().filter(|it| it.end.is_none()).map(|it| it.signals);
        let Some(fewest) = signals.clone().min() else { return };
        (self.barriers, self.missing) = (fewest, signals.filter(|&it| it == fewest).count());
        if let Some(watcher) = self.watcher.as_mut().filter(|_| self.is_watched) {
            watcher.barrier();
        }
    }

    fn run_member(&mut self, memory: &Memory, has_turn: bool) -> Stop {
        let Member { wave, is_waiting, .. } = &mut self.members[self.current];
        *is_waiting = false;
        if has_turn {
            wave.grant_turn();
        }
        let context = &mut ExecContext { memory, lds: &mut self.lds };
        match self.watcher.as_mut().filter(|_| self.is_watched) {
            Some(watcher) => {
                watcher.switched(self.current);
                watcher.run(wave, self.launch.program, context)
            }
            None => wave.run(self.launch.program, context),
        }
    }

    fn arrive(&mut self, barrier: Barrier) {
        if barrier == Barrier::SignalIsFirst {
            let is_first = self.members.iter().all(|member| member.signals <= self.barriers);
            self.members[self.current].wave.set_scc(is_first);
        }
        let member = &mut self.members[self.current];
        if barrier != Barrier::Wait {
            self.missing -= usize::from(member.signals <= self.barriers);
            member.signals += 1;
        }
        member.is_waiting = matches!(barrier, Barrier::Wait | Barrier::Both);
    }

    fn stopped(&self, stop: Stop) -> Box<Stopped> {
        Box::new(Stopped {
            wave: self.place + self.current as u64,
            group: self.workgroup.map(|group| group.id),
            pixels: self
                .quads
                .iter()
                .flat_map(|quad| (0..4).map(|lane| quad.pixel(lane)))
                .collect(),
            position: self.members[self.current].wave.position(),
            stop,
        })
    }

    /// Adds everything but the number of waves.
    pub(crate) fn add_to(&self, totals: &mut Totals) {
        for member in &self.members {
            totals.instructions += member.wave.executed();
            totals.covered_lanes += member.wave.launch_mask().count() as u64;
            totals.helper_lanes += member.helpers;
            totals.returned_waves += u64::from(member.returned());
        }
    }
}
