//! One wave with a compute unit to itself, timed a part of its path at a time.

use crate::memory::MemoryPaths;
use crate::simd::{Pause, Simd};
use crate::slot::{Slot, Storage};
use crate::walk::Walk;
use crate::{Caches, Issue, Machine, Ops, Tally, WavePath};

/// A wave that starts in cycle 0, with cold caches.
pub struct Solo<'a> {
    model: (&'a Machine, &'a Ops),
    tally: Tally,
    caches: Caches,
    memory: MemoryPaths,
    simd: Simd<Walk>,
}

impl<'a> Solo<'a> {
    /// A wave that has not begun.
    pub fn new(machine: &'a Machine, ops: &'a Ops) -> Self {
        let mut simd = Simd::new(0);
        simd.slots.push(Slot::new(Walk::default(), 1, 0, 0, Storage::default()));
        let (tally, caches) = (Tally::new(ops), Caches::new(machine));
        Self { model: (machine, ops), tally, caches, memory: MemoryPaths::default(), simd }
    }

    /// The issue of each instruction in the next part of its path.
    pub fn run(&mut self, part: WavePath) -> Vec<Issue> {
        let Self { model, tally, caches, memory, simd } = self;
        simd.slots[0].course = Walk::new(part, caches, 0, usize::MAX);
        let mut goes_on = simd.slots[0].advance(*model, 0, tally).is_some();
        while goes_on {
            let slot = &mut simd.slots[0];
            if slot.awaits_barrier {
                slot.release(model.0, slot.after);
            }
            simd.arbitrate(model.1);
            goes_on = !matches!(simd.run(*model, memory, tally, true), Pause::End(_));
        }
        std::mem::take(&mut simd.slots[0].course.issues)
    }
}
