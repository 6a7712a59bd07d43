//! Times one wave that has a compute unit to itself. Its path may be given in parts.

use crate::cache::Caches;
use crate::instr::Instrs;
use crate::machine::Machine;
use crate::memory::MemoryPaths;
use crate::path::WavePath;
use crate::path_stream::PathStream;
use crate::simd::{Pause, Simd};
use crate::slot::{Storage, WaveSlot};
use crate::stream::Issue;
use crate::totals::LaunchTotals;

/// A wave that starts in cycle 0, with cold caches.
pub struct SingleWaveTimer<'a> {
    model: (&'a Machine, &'a Instrs),
    totals: LaunchTotals,
    caches: Caches,
    memory: MemoryPaths,
    simd: Simd<PathStream>,
}

impl<'a> SingleWaveTimer<'a> {
    /// A wave that has not begun.
    pub fn new(machine: &'a Machine, instrs: &'a Instrs) -> Self {
        let mut simd = Simd::new(0);
        simd.slots.push(WaveSlot::new(PathStream::default(), 1, 0, 0, Storage::default()));
        let (totals, caches) = (LaunchTotals::new(instrs), Caches::new(machine));
        Self { model: (machine, instrs), totals, caches, memory: MemoryPaths::default(), simd }
    }

    /// Runs the next part of the wave's path, and returns the issue of each of its instructions.
    pub fn run(&mut self, part: WavePath) -> Vec<Issue> {
        let Self { model, totals, caches, memory, simd } = self;
        simd.slots[0].stream = PathStream::new(part, caches, 0, usize::MAX);
        let mut goes_on = simd.slots[0].advance(*model, 0, totals).is_some();
        while goes_on {
            let slot = &mut simd.slots[0];
            if slot.awaits_barrier {
                slot.release(model.0, slot.after);
            }
            simd.arbitrate(model.1);
            goes_on = !matches!(simd.run(*model, memory, totals, true), Pause::End(_));
        }
        std::mem::take(&mut simd.slots[0].stream.issues)
    }
}
