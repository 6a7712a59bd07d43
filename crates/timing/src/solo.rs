//! One wave with a compute unit to itself, timed a part of its path at a time.

use crate::memory::MemoryPaths;
use crate::simd::Simd;
use crate::slot::{Slot, Storage};
use crate::walk::Walk;
use crate::{Caches, Course, Issue, Machine, Ops, Step, Tally, WavePath};

/// A wave that starts in cycle 0, with cold caches.
pub struct Solo<'a> {
    machine: &'a Machine,
    tally: Tally<'a>,
    caches: Caches,
    memory: MemoryPaths,
    simd: Simd<Part>,
}

#[derive(Default)]
struct Part {
    steps: std::vec::IntoIter<Step>,
    issues: Vec<Issue>,
}

impl Course for Part {
    fn next(&mut self) -> Option<Step> {
        self.steps.next()
    }

    fn issued(&mut self, issue: Issue) {
        self.issues.push(issue);
    }
}

impl<'a> Solo<'a> {
    /// A wave that has not begun.
    pub fn new(machine: &'a Machine, ops: &'a Ops) -> Self {
        let mut simd = Simd::new(0);
        simd.add(Slot::new(Part::default(), 1, 0, 0, Storage::new(Storage::size_for(ops))));
        let (tally, caches) = (Tally::new(ops), Caches::new(machine));
        Self { machine, tally, caches, memory: MemoryPaths::default(), simd }
    }

    /// The issue of each instruction in the next part of its path.
    pub fn run(&mut self, part: WavePath) -> Vec<Issue> {
        let Self { machine, tally, caches, memory, simd } = self;
        let mut walk = Walk::new(part, caches, 0, tally, 0);
        simd.slots[0].course.steps = Vec::from_iter(std::iter::from_fn(|| walk.next())).into_iter();
        while simd.slots[0].advance(machine, tally.ops, 0) {
            let slot = &mut simd.slots[0];
            if slot.awaits_barrier {
                slot.release(machine, slot.after);
            }
            simd.note_wish(0, tally.ops);
            simd.arbitrate();
            simd.issue(machine, tally.ops, memory);
        }
        std::mem::take(&mut simd.slots[0].course.issues)
    }
}
