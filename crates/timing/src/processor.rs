//! A work-group processor: the SIMDs of its compute units, and the workgroups that they hold. On a
//! chip that has no such processors, it is one compute unit.

use std::ops::Range;

use crate::arbiter::NEVER;
use crate::bus::Bus;
use crate::memory::hierarchy::{Hierarchy, Request};
use crate::model::Model;
use crate::param::Param::*;
use crate::simd::{Horizon, Pause, Simd};
use crate::slot::{Storage, WaveSlot};
use crate::stream::InstrStream;

/// A workgroup that has waves on the processor.
struct ResidentGroup {
    id: u64,
    /// How many of its waves have not ended.
    waves: usize,
    /// The latest cycle in which one of its waves ended.
    end: u64,
}

/// A wave that has ended.
pub(crate) struct Ended<C> {
    pub stream: C,
    pub group: u64,
    /// If it was the last of its workgroup, the cycle in which all their work is done.
    pub group_end: Option<u64>,
}

/// A processor whose waves take their instructions from streams of type `C`.
pub(crate) struct Processor<C> {
    simds: Vec<Simd<C>>,
    /// One for each compute unit.
    buses: Vec<Bus>,
    groups: Vec<ResidentGroup>,
    /// How many waves it has launched.
    launched: u64,
    /// The waves that have ended, for the caller to take.
    pub ended: Vec<Ended<C>>,
    spare: Vec<Storage>,
}

impl<C: InstrStream> Processor<C> {
    /// An idle processor, with the start of the code in its instruction cache.
    pub(crate) fn new(model: &Model, caches: &mut Hierarchy, number: usize) -> Self {
        let [units, simds] = [ProcessorUnits, Simds].map(|param| model.machine[param] as usize);
        model.blocks.prefetch(caches, number);
        Self {
            simds: (0..units * simds).map(|simd| Simd::new(simd, simd / simds)).collect(),
            buses: (0..units).map(|unit| Bus::new(number, number * units + unit)).collect(),
            groups: Vec::new(),
            launched: 0,
            ended: Vec::new(),
            spare: Vec::new(),
        }
    }

    /// A request of its first compute unit in this cycle.
    pub(crate) fn request(&self, cycle: u64) -> Request {
        self.buses[0].request(cycle, cycle)
    }

    /// The cycle of its next issue.
    pub(crate) fn next(&self) -> u64 {
        self.simds.iter().map(Simd::next).min().unwrap_or(NEVER)
    }

    /// The SIMD among `simds` with the fewest waves. Of several, each gets its turn.
    pub(crate) fn emptiest(&self, simds: Range<usize>) -> usize {
        let load = |&simd: &usize| (self.simds[simd].slots.len(), self.simds[simd].launched);
        simds.min_by_key(load).expect("a compute unit has a SIMD")
    }

    /// Puts a wave of workgroup `group` on a SIMD, from cycle `start`.
    pub(crate) fn place(
        &mut self,
        model: &Model,
        stream: C,
        (simd, group, start): (usize, u64, u64),
        log: &mut C::Log,
    ) {
        self.launched += 1;
        self.simds[simd].launched = self.launched;
        match self.groups.iter_mut().find(|resident| resident.id == group) {
            Some(known) => known.waves += 1,
            None => self.groups.push(ResidentGroup { id: group, waves: 1, end: 0 }),
        }
        let storage = self.spare.pop().unwrap_or_default();
        let mut slot = WaveSlot::new(stream, self.launched, group, start, storage);
        if slot.advance(model, simd, log).is_some() {
            self.simds[simd].add(model, slot);
        } else {
            self.end_wave(model, slot);
        }
    }

    /// Issues the instructions that are due before cycle `until`, or stops when a workgroup ends.
    pub(crate) fn run(
        &mut self,
        model: &Model,
        caches: &mut Hierarchy,
        until: u64,
        log: &mut C::Log,
    ) {
        // One SIMD can affect another's ALUs no sooner than a barrier releases.
        let lookahead = model.machine[Barrier].saturating_sub(1);
        loop {
            let (mut first, mut second) = ((NEVER, 0), (NEVER, 0));
            for turn in self.simds.iter().map(Simd::next).zip(0..) {
                (first, second) = (first.min(turn), second.min(first.max(turn)));
            }
            if first.0 >= until {
                return;
            }
            let shared = until.min(second.0 + u64::from(first.1 < second.1));
            let horizon = Horizon { shared, private: until.min(shared + lookahead) };
            let simd = &mut self.simds[first.1];
            match simd.run(model, (&mut self.buses[simd.unit], caches), log, horizon) {
                Pause::Turn => {}
                Pause::Barrier(index) => {
                    let WaveSlot { group, after, .. } = simd.slots[index];
                    self.release(model, group, after);
                }
                Pause::End(index) => {
                    let slot = simd.slots.remove(index);
                    simd.arbitrate(model);
                    if self.end_wave(model, slot) {
                        return;
                    }
                }
            }
        }
    }

    /// Returns whether the wave was the last of its workgroup.
    fn end_wave(&mut self, model: &Model, slot: WaveSlot<C>) -> bool {
        // The other waves of the workgroup may be waiting at a barrier for this one alone.
        if model.has_barriers {
            self.release(model, slot.group, slot.after);
        }
        let group = slot.group;
        let index = self.groups.iter().position(|own| own.id == group).expect("it was launched");
        let ResidentGroup { waves, end, .. } = &mut self.groups[index];
        (*waves, *end) = (*waves - 1, slot.end().max(*end));
        let group_end = (*waves == 0).then(|| self.groups.remove(index).end);
        let (stream, storage) = slot.vacate(&model.written);
        self.ended.push(Ended { stream, group, group_end });
        self.spare.push(storage);
        group_end.is_some()
    }

    /// Releases the waves of `group` that wait at a barrier which all its remaining waves have
    /// signalled.
    fn release(&mut self, model: &Model, group: u64, now: u64) {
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
                waiting.for_each(|slot| slot.release(model.machine, now));
                simd.arbitrate(model);
            }
        }
    }
}
