//! A compute unit: the workgroups that it holds, and their barriers.

use std::collections::BTreeSet;

use crate::arbiter::NEVER;
use crate::control::Control;
use crate::instr::{InstrTiming, Instrs};
use crate::machine::Machine;
use crate::memory::MemoryPaths;
use crate::param::Param::*;
use crate::scoreboard::ScoreboardEntry;
use crate::simd::{Pause, Simd};
use crate::slot::{Storage, WaveSlot};
use crate::stream::InstrStream;

/// A workgroup that has waves on the compute unit.
#[derive(Clone)]
struct ResidentGroup {
    id: u64,
    /// How many of its waves have not ended.
    waves: usize,
    /// The latest cycle in which one of its waves ended.
    end: u64,
}

/// A compute unit, whose waves take their instructions from streams of type `C`.
#[derive(Clone)]
pub(crate) struct ComputeUnit<'a, C> {
    machine: &'a Machine,
    instrs: &'a Instrs,
    simds: Vec<Simd<C>>,
    pub(crate) memory: MemoryPaths,
    /// The workgroups that it holds.
    groups: Vec<ResidentGroup>,
    /// How many waves it has launched.
    launched: u64,
    /// The earliest cycle in which it can launch another wave.
    next_launch: u64,
    /// The latest cycle in which a workgroup ended.
    end: u64,
    finished: Vec<C>,
    spare: Vec<Storage>,
    has_barriers: bool,
    /// The scoreboard entries that the program can write, which must be cleared between waves.
    written: Vec<ScoreboardEntry>,
}

impl<'a, C: InstrStream> ComputeUnit<'a, C> {
    /// An idle compute unit.
    pub(crate) fn new(machine: &'a Machine, instrs: &'a Instrs) -> Self {
        let simds = (0..machine[Simds]).map(|number| Simd::new(number as usize)).collect();
        Self {
            machine,
            instrs,
            simds,
            memory: MemoryPaths::default(),
            groups: Vec::new(),
            launched: 0,
            next_launch: 0,
            end: 0,
            finished: Vec::new(),
            spare: Vec::new(),
            has_barriers: instrs
                .iter()
                .any(|instr| matches!(instr.control, Control::Barrier | Control::BarrierWait)),
            written: Vec::from_iter(BTreeSet::from_iter(
                instrs.iter().flat_map(InstrTiming::written).chain(ScoreboardEntry::named()),
            )),
        }
    }

    /// Runs until fewer than `most_groups` workgroups are left, and then launches one on the
    /// emptiest SIMDs.
    pub(crate) fn launch(&mut self, waves: Vec<C>, most_groups: u64, log: &mut C::Log) {
        if self.groups.len() as u64 >= most_groups {
            // If every wave that ends is replaced on its own SIMD, the order in which SIMDs finish
            // waves does not matter, so one may run ahead.
            let each = self.simds[0].slots.len();
            let may_run_ahead = !self.has_barriers
                && self.groups.len() as u64 == most_groups
                && self.groups.len() == each * self.simds.len()
                && self.simds.iter().all(|simd| simd.slots.len() == each)
                && waves.len() == 1;
            while self.groups.len() as u64 >= most_groups && self.issue(may_run_ahead, log) {}
            self.next_launch = self.next_launch.max(self.end);
        }
        let (group, first) = (self.launched, self.launched as usize);
        for stream in waves {
            let count = self.simds.len();
            let simd = (first..first + count)
                .map(|simd| simd % count)
                .min_by_key(|&simd| self.simds[simd].slots.len())
                .unwrap_or(0);
            self.place(stream, simd, group, self.next_launch, log);
            self.next_launch += self.machine[LaunchInterval];
        }
    }

    /// Puts a wave of workgroup `group` on a SIMD, from cycle `start`.
    pub(crate) fn place(
        &mut self,
        stream: C,
        simd: usize,
        group: u64,
        start: u64,
        log: &mut C::Log,
    ) {
        self.launched += 1;
        match self.groups.iter_mut().find(|resident| resident.id == group) {
            Some(known) => known.waves += 1,
            None => self.groups.push(ResidentGroup { id: group, waves: 1, end: 0 }),
        }
        let storage = self.spare.pop().unwrap_or_default();
        let mut slot = WaveSlot::new(stream, self.launched, group, start, storage);
        if slot.advance((self.machine, self.instrs), simd, log).is_some() {
            self.simds[simd].slots.push(slot);
            self.simds[simd].arbitrate(self.instrs);
        } else {
            self.end_wave(slot);
        }
    }

    /// Runs every wave to its end, and returns that cycle.
    pub(crate) fn drain(&mut self, log: &mut C::Log) -> u64 {
        while self.issue(!self.has_barriers, log) {}
        self.end
    }

    /// Takes the streams of the waves that have ended.
    pub(crate) fn finished(&mut self) -> impl Iterator<Item = C> {
        self.finished.drain(..)
    }

    /// Issues the instruction that is due first, and with `may_run_ahead` perhaps more of its
    /// SIMD's. Returns false if no wave can issue.
    fn issue(&mut self, may_run_ahead: bool, log: &mut C::Log) -> bool {
        let Some(simd) = self
            .simds
            .iter_mut()
            .min_by_key(|simd| simd.next())
            .filter(|simd| simd.next() != NEVER)
        else {
            return false;
        };
        match simd.run((self.machine, self.instrs), &mut self.memory, log, may_run_ahead) {
            Pause::Turn => {}
            Pause::Barrier(index) => {
                let WaveSlot { group, after, .. } = simd.slots[index];
                self.release(group, after);
            }
            Pause::End(index) => {
                let slot = simd.slots.remove(index);
                simd.arbitrate(self.instrs);
                self.end_wave(slot);
            }
        }
        true
    }

    fn end_wave(&mut self, slot: WaveSlot<C>) {
        // The other waves of the workgroup may be waiting at a barrier for this one alone.
        if self.has_barriers {
            self.release(slot.group, slot.after);
        }
        let index =
            self.groups.iter().position(|group| group.id == slot.group).expect("it was launched");
        let ResidentGroup { waves, end, .. } = &mut self.groups[index];
        (*waves, *end) = (*waves - 1, slot.end().max(*end));
        if *waves == 0 {
            self.end = self.end.max(self.groups.remove(index).end);
        }
        let (stream, storage) = slot.vacate(&self.written);
        self.finished.push(stream);
        self.spare.push(storage);
    }

    /// Releases the waves of `group` that wait at a barrier which all its remaining waves have
    /// signalled.
    fn release(&mut self, group: u64, now: u64) {
        let members =
            self.simds.iter().flat_map(|simd| &simd.slots).filter(|slot| slot.group == group);
        let signalled = members.map(|slot| slot.signals).min().unwrap_or(0);
        for simd in &mut self.simds {
            let mut waiting = simd
                .slots
                .iter_mut()
                .filter(|slot| {
                    slot.group == group && slot.awaits_barrier && slot.signals <= signalled
                })
                .peekable();
            if waiting.peek().is_some() {
                waiting.for_each(|slot| slot.release(self.machine, now));
                simd.arbitrate(self.instrs);
            }
        }
    }
}
