//! A compute unit: the workgroups that it holds, and their barriers.

use crate::Figure::*;
use crate::memory::MemoryPaths;
use crate::op::Control;
use crate::simd::{NEVER, Simd};
use crate::slot::{Slot, Storage};
use crate::{Course, Machine, Ops};

/// A compute unit that runs waves along their courses.
pub(crate) struct Unit<'a, C> {
    machine: &'a Machine,
    ops: &'a Ops,
    simds: Vec<Simd<C>>,
    pub(crate) memory: MemoryPaths,
    /// Each group that it holds, with its waves that have not ended and when the last did.
    groups: Vec<(u64, usize, u64)>,
    launched: u64,
    next_launch: u64,
    /// When the last group to end did so.
    end: u64,
    finished: Vec<C>,
    spare: Vec<Storage>,
    has_barriers: bool,
    storage_size: [usize; 2],
}

impl<'a, C: Course> Unit<'a, C> {
    /// An idle one.
    pub(crate) fn new(machine: &'a Machine, ops: &'a Ops) -> Self {
        let simds = (0..machine[Simds]).map(|number| Simd::new(number as usize)).collect();
        Self {
            machine,
            ops,
            simds,
            memory: MemoryPaths::default(),
            groups: Vec::new(),
            launched: 0,
            next_launch: 0,
            end: 0,
            finished: Vec::new(),
            spare: Vec::new(),
            has_barriers: ops
                .iter()
                .any(|op| matches!(op.control, Control::Barrier | Control::BarrierWait)),
            storage_size: Storage::size_for(ops),
        }
    }

    /// Runs until fewer than `most` groups are left, and then launches one on the emptiest SIMDs.
    pub(crate) fn launch(&mut self, waves: impl IntoIterator<Item = C>, most: u64) {
        if self.groups.len() as u64 >= most {
            while self.groups.len() as u64 >= most && self.issue() {}
            self.next_launch = self.next_launch.max(self.end);
        }
        let (group, first) = (self.launched, self.launched as usize);
        for course in waves {
            let count = self.simds.len();
            let simd = (first..first + count)
                .map(|it| it % count)
                .min_by_key(|&it| self.simds[it].slots.len())
                .unwrap_or(0);
            self.place(course, simd, group, self.next_launch);
            self.next_launch += self.machine[LaunchInterval];
        }
    }

    pub(crate) fn place(&mut self, course: C, simd: usize, group: u64, start: u64) {
        self.launched += 1;
        match self.groups.iter_mut().find(|it| it.0 == group) {
            Some(known) => known.1 += 1,
            None => self.groups.push((group, 1, 0)),
        }
        let own = &mut self.simds[simd];
        let storage = self.spare.pop().unwrap_or_else(|| Storage::new(self.storage_size));
        let index = own.add(Slot::new(course, self.launched, group, start, storage));
        self.advance(simd, index);
    }

    /// Runs every wave to its end, and returns that cycle.
    pub(crate) fn drain(&mut self) -> u64 {
        while self.issue() {}
        self.end
    }

    /// Takes the courses of the waves that have ended.
    pub(crate) fn finished(&mut self) -> impl Iterator<Item = C> {
        self.finished.drain(..)
    }

    /// Issues the earliest instruction, if there is one.
    fn issue(&mut self) -> bool {
        let (mut simd, mut next) = (0, (NEVER, 0));
        for (number, it) in self.simds.iter().enumerate() {
            (simd, next) = std::hint::select_unpredictable(
                it.next.0 < next.0,
                (number, it.next),
                (simd, next),
            );
        }
        if next.0 != NEVER {
            self.simds[simd].issue(self.machine, self.ops, &mut self.memory);
            self.advance(simd, next.1);
        }
        next.0 != NEVER
    }

    /// Moves a wave on to its next instruction, or ends it.
    #[inline(always)]
    fn advance(&mut self, number: usize, index: usize) {
        let simd = &mut self.simds[number];
        let slot = &mut simd.slots[index];
        let (group, now, had_signalled) =
            (slot.group, slot.after, self.ops[slot.step.op].control == Control::Signal);
        let goes_on = slot.advance(self.machine, self.ops, number);
        // A wave that ends may be the last that others wait for.
        let may_release = had_signalled || slot.awaits_barrier || !goes_on && self.has_barriers;
        if goes_on {
            simd.note_wish(index, self.ops);
        } else {
            let slot = simd.remove(index);
            let place = self.groups.iter().position(|it| it.0 == group).expect("it was launched");
            let (_, waves, end) = &mut self.groups[place];
            (*waves, *end) = (*waves - 1, slot.end().max(*end));
            if *waves == 0 {
                self.end = self.end.max(self.groups.remove(place).2);
            }
            let (course, storage) = slot.vacate();
            self.finished.push(course);
            self.spare.push(storage);
        }
        simd.arbitrate();
        if may_release {
            self.release(group, now);
        }
    }

    /// Lets go of the waves whose barrier every wave that is left has signalled.
    fn release(&mut self, group: u64, now: u64) {
        let members = self.simds.iter().flat_map(|it| &it.slots).filter(|it| it.group == group);
        let signalled = members.map(|it| it.signals).min().unwrap_or(0);
        for simd in &mut self.simds {
            for index in 0..simd.slots.len() {
                let slot = &mut simd.slots[index];
                if slot.group == group && slot.awaits_barrier && slot.signals <= signalled {
                    slot.release(self.machine, now);
                    simd.note_wish(index, self.ops);
                }
            }
            simd.arbitrate();
        }
    }
}
