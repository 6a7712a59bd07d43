//! Finds accesses of different waves that nothing orders.

use quadwave_wave::{AccessKind, MemoryAccess, Space};

use crate::{Finding, Problem};

/// The most runs of bytes that are kept for a launch.
const MOST_RUNS: usize = 1 << 23;

/// How many overlapping runs each new one is compared with, among writes and among reads.
const COMPARED: usize = 6;

/// Consecutive bytes that one instruction of one wave touched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    start: u64,
    size: u32,
    instruction: u32,
    wave: u32,
    group: u32,
    /// How many barriers its group had passed.
    epoch: u32,
    kind: AccessKind,
    /// An atomic of its group came before it.
    acquired: bool,
    /// One came after it.
    released: bool,
}

/// The accesses of one group to one address space.
#[derive(Default)]
pub(crate) struct Log {
    pub runs: Vec<Run>,
    /// The runs before this one are released.
    released: usize,
}

/// Who makes an access, and when.
#[derive(Clone, Copy)]
pub(crate) struct Actor {
    pub instruction: usize,
    pub wave: u64,
    pub group: u64,
    pub epoch: u32,
    pub acquired: bool,
    /// Its loads bypass the caches, which is how compilers make atomic ones.
    pub is_coherent: bool,
}

impl Log {
    #[inline]
    pub(crate) fn add(&mut self, accesses: &[MemoryAccess], space: Space, actor: Actor) {
        let mut open: Option<Run> = None;
        for access in accesses.iter().filter(|access| access.space == space) {
            let (start, end) = (access.address, access.address + u64::from(access.size));
            if let Some(run) = open.as_mut().filter(|run| start <= run.end() && run.start <= end) {
                let (start, end) = (start.min(run.start), end.max(run.end()));
                (run.start, run.size) = (start, (end - start) as u32);
                continue;
            }
            let kind = if actor.is_coherent && access.kind == AccessKind::Read {
                AccessKind::Atomic
            } else {
                access.kind
            };
            let (instruction, wave, group) =
                (actor.instruction as u32, actor.wave as u32, actor.group as u32);
            let Actor { epoch, acquired, .. } = actor;
            let run = Run {
                start,
                size: access.size,
                instruction,
                wave,
                group,
                epoch,
                kind,
                acquired,
                released: false,
            };
            self.keep(open.replace(run));
        }
        self.keep(open);
    }

    fn keep(&mut self, run: Option<Run>) {
        self.runs.extend(run.filter(|_| self.runs.len() < MOST_RUNS));
    }

    /// An atomic may publish what came before it: this wave's accesses, and those behind a barrier.
    pub(crate) fn release(&mut self) {
        self.runs[self.released..].iter_mut().for_each(|run| run.released = true);
        self.released = self.runs.len();
    }

    pub(crate) fn clear(&mut self) {
        self.runs.clear();
        self.released = 0;
    }
}

impl Run {
    fn end(&self) -> u64 {
        self.start + u64::from(self.size)
    }

    fn races_with(&self, other: &Self) -> bool {
        let is_ordered = self.wave == other.wave
            || self.group == other.group && self.epoch != other.epoch
            || self.released && other.acquired
            || other.released && self.acquired;
        !is_ordered && (self.kind != other.kind || self.kind == AccessKind::Write)
    }
}

/// One finding for each pair of instructions that race.
pub(crate) fn find(runs: &mut [Run], space: Space) -> Vec<Finding> {
    runs.sort_unstable_by_key(|run| (run.start, run.wave, run.instruction, run.epoch, run.size));
    let (mut findings, mut overlapping): (Vec<Finding>, [Vec<Run>; 2]) = Default::default();
    for run in runs.iter() {
        overlapping.iter_mut().for_each(|list| list.retain(|it| it.end() > run.start));
        if let Some(other) = overlapping.iter().flatten().find(|other| run.races_with(other)) {
            let [earlier, later] = if other.wave < run.wave { [other, run] } else { [run, other] };
            if findings.iter().all(|known| known.instruction != later.instruction as usize) {
                let problem = Problem::Race {
                    other: earlier.instruction as usize,
                    other_wave: earlier.wave.into(),
                    place: (space, run.start),
                };
                let (instruction, wave) = (later.instruction as usize, later.wave.into());
                findings.push(Finding::of_no_lane(problem, instruction, wave));
            }
        }
        let list = &mut overlapping[usize::from(run.kind == AccessKind::Write)];
        let is_repeat = |it: &Run| {
            (it.wave, it.epoch, it.kind) == (run.wave, run.epoch, run.kind) && it.end() >= run.end()
        };
        if !list.iter().any(is_repeat) {
            if list.len() == COMPARED {
                list.remove(0);
            }
            list.push(*run);
        }
    }
    findings
}

/// Gathers the accesses of a whole launch to the device's memory.
#[derive(Default)]
pub struct Races(Vec<Run>);

impl Races {
    /// Takes those of one group.
    pub fn add(&mut self, report: &crate::GroupReport) {
        self.0.extend(report.runs.iter().take(MOST_RUNS - self.0.len()));
    }

    /// Whether there was room for every access.
    pub fn is_complete(&self) -> bool {
        self.0.len() < MOST_RUNS
    }

    /// The races among them.
    pub fn find(mut self) -> Vec<Finding> {
        find(&mut self.0, Space::Global)
    }
}
