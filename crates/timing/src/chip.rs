//! The compute units of a GPU, and the caches behind them.

use crate::walk::Walk;
use crate::{Caches, Figure, Issue, Machine, Tally, Unit, WavePath};

/// A unit takes on so many instructions at once, to keep its state in the host's cache.
const BATCH: usize = 8_000;

/// What setting a wave up counts as, so that short waves do not pile up.
const SET_UP: usize = 200;

/// A compute unit, and the workgroups that wait for it.
struct Backlog<'a> {
    unit: Unit<'a, Walk<'a>>,
    waiting: Vec<Vec<Walk<'a>>>,
    instructions: usize,
}

/// Workgroups go to its compute units in turn, so the cycles do not depend on any threads.
pub struct Chip<'a> {
    machine: &'a Machine,
    tally: &'a Tally<'a>,
    units: Vec<Backlog<'a>>,
    most: u64,
    caches: Caches,
    groups: usize,
    /// How many more issues the timeline takes.
    room: usize,
    /// The number and the issues of the first compute unit's first waves.
    pub timeline: Vec<(u64, Vec<Issue>)>,
}

impl<'a> Chip<'a> {
    /// An idle one with cold caches, whose timeline keeps so many issues.
    pub fn new(machine: &'a Machine, tally: &'a Tally<'a>, room: usize) -> Self {
        Self {
            machine,
            tally,
            units: Vec::new(),
            caches: Caches::new(machine),
            groups: 0,
            most: 1,
            room,
            timeline: Vec::new(),
        }
    }

    /// Launches a workgroup once its compute unit holds fewer than `most`.
    pub fn launch(&mut self, waves: Vec<WavePath>, most: u64) {
        let number = self.groups % self.machine[Figure::ComputeUnits] as usize;
        if number == self.units.len() {
            let unit = Unit::new(self.machine, self.tally.ops);
            self.units.push(Backlog { unit, waiting: Vec::new(), instructions: 0 });
        }
        (self.groups, self.most) = (self.groups + 1, most);
        self.units[number].instructions +=
            waves.iter().map(|it| it.instructions() + SET_UP).sum::<usize>();
        let walks = waves.into_iter().map(|path| {
            let kept = if number == 0 { self.room.min(path.instructions()) } else { 0 };
            self.room -= kept;
            Walk::new(path, &mut self.caches, number, self.tally, kept)
        });
        let walks = walks.collect();
        self.units[number].waiting.push(walks);
        if self.units[number].instructions >= BATCH {
            self.catch_up(number);
        }
    }

    fn catch_up(&mut self, number: usize) {
        let Backlog { unit, waiting, instructions } = &mut self.units[number];
        *instructions = 0;
        for walks in waiting.drain(..) {
            unit.launch(walks, self.most);
            self.timeline.extend(unit.finished().filter_map(Walk::into_issues));
        }
    }

    /// Runs every wave to its end. Returns that cycle, and how many compute units had work.
    pub fn drain(&mut self) -> (u64, u64) {
        let mut cycles = 0;
        for number in 0..self.units.len() {
            self.catch_up(number);
            let unit = &mut self.units[number].unit;
            cycles = cycles.max(unit.drain());
            self.timeline.extend(unit.finished().filter_map(Walk::into_issues));
        }
        (cycles, self.units.len() as u64)
    }
}
