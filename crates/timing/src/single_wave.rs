//! Times one wave that has the GPU to itself. Its path may be given in parts.

use crate::arbiter::NEVER;
use crate::bus::Bus;
use crate::instr::Instrs;
use crate::machine::Machine;
use crate::memory::hierarchy::{Hierarchy, Share};
use crate::model::Model;
use crate::path::WavePath;
use crate::path_stream::PathStream;
use crate::simd::{Horizon, Pause, Simd};
use crate::slot::{Storage, WaveSlot};
use crate::stream::Issue;
use crate::totals::LaunchTotals;

/// A wave that has its code in cycle 0, and starts then with cold data caches.
pub struct SingleWaveTimer<'a> {
    model: Model<'a>,
    totals: LaunchTotals,
    caches: Hierarchy,
    bus: Bus,
    simd: Simd<PathStream>,
}

impl<'a> SingleWaveTimer<'a> {
    /// A wave that has not begun.
    pub fn new(machine: &'a Machine, instrs: &'a Instrs) -> Self {
        let (model, mut simd) = (Model::new(machine, instrs), Simd::new(0, 0));
        simd.slots.push(WaveSlot::new(PathStream::default(), 1, 0, 0, Storage::default()));
        let mut caches = Hierarchy::new(machine, Share::whole(machine));
        model.blocks.prefetch(&mut caches, 0);
        Self { model, totals: LaunchTotals::new(instrs), caches, bus: Bus::new(0, 0), simd }
    }

    /// Runs the next part of the wave's path, and returns the issue of each of its instructions.
    pub fn run(&mut self, part: WavePath) -> Vec<Issue> {
        let Self { model, totals, caches, bus, simd } = self;
        simd.slots[0].stream = PathStream::new(part, usize::MAX);
        let mut goes_on = simd.slots[0].advance(model, 0, totals).is_some();
        if goes_on {
            simd.prepare(model, (bus, caches), 0);
        }
        while goes_on {
            let slot = &mut simd.slots[0];
            if slot.awaits_barrier {
                slot.release(model.machine, slot.after);
            }
            simd.arbitrate(model);
            let horizon = Horizon { shared: NEVER, private: NEVER };
            goes_on = !matches!(simd.run(model, (bus, caches), totals, horizon), Pause::End(_));
        }
        std::mem::take(&mut simd.slots[0].stream.issues)
    }
}
