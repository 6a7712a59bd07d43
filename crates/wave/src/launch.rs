//! Puts a wave at the start of a program.

use quadwave_isa::slot;

use crate::mask::LaneMask;
use crate::parameters::Attribute;
use crate::program::Program;
use crate::wave::Wave;

/// The MODE register until a launcher sets it: round to nearest even, and keep all denormals.
const DEFAULT_MODE: u32 = 0xf0;

impl Wave {
    /// A wave at the program's entry, with no lane on and seeded garbage in every register.
    pub fn new(program: &Program, garbage_seed: u64) -> Self {
        let mut wave = Self::allocate(program.target(), garbage_seed);
        wave.reset(program);
        wave
    }

    /// Returns the wave to the state that [`new`](Self::new) gives, without allocating. `program`
    /// must have the wave's target.
    pub fn reset(&mut self, program: &Program) {
        self.fill_with_garbage();
        self.set_scc(self.sgpr(slot::EXEC) & 1 != 0);
        self.set_mode(DEFAULT_MODE);
        self.launch(LaneMask::NONE);
        self.set_parameters(std::iter::empty::<[Attribute; 0]>());
        self.parameters.packed_halves = None;
        (self.memory.scratch_size, self.fuel) = (0, u64::MAX);
        (self.has_turn, self.is_vertex_stage) = (false, false);
        self.rewind(program);
    }

    /// Undoes everything that a run did to the wave, except its writes to registers.
    pub(crate) fn rewind(&mut self, program: &Program) {
        self.memory.reset();
        self.exports.clear();
        (self.executed, self.coverage, self.continuation) = (0, self.launch_mask(), None);
        self.enter(program, program.entry);
    }

    /// Makes the instruction at `index` of `program` the next to run.
    #[inline]
    pub(crate) fn enter(&mut self, program: &Program, index: usize) {
        (self.position, self.step) = (index, program.steps.first[index]);
        self.dirty_vgprs = self.dirty_vgprs.max(program.written_vgprs);
    }
}
