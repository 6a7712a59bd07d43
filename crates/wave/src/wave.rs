//! The state of one wave.

use std::sync::Arc;

use quadwave_device::TextureState;
use quadwave_isa::{Target, WaveSize, slot};
use quadwave_simd::{RegisterFile, spare};

use crate::effects::Effects;
use crate::exports::Exports;
use crate::garbage::Garbage;
use crate::gds::Gds;
use crate::mask::LaneMask;
use crate::memory_state::MemoryState;
use crate::parameters::{Attribute, Parameters};

/// The registers, scratch, exports and program counter of one wave. It must be run with the program
/// that it was made or reset for.
#[derive(Clone, Debug)]
pub struct Wave {
    pub(crate) target: Target,
    pub(crate) registers: Box<RegisterFile>,
    pub(crate) memory: MemoryState,
    pub(crate) parameters: Parameters,
    pub(crate) exports: Exports,
    /// The effects of the current instruction. They are gathered only while `observed` is set.
    pub(crate) effects: Effects,
    pub(crate) observed: bool,
    /// Which of its linker's continuations the wave is in. `None` is the launched program.
    pub(crate) continuation: Option<usize>,
    /// The index of an instruction: the next to run or, during a run, the start of the current
    /// straight-line code.
    pub(crate) position: usize,
    /// The index of the next step.
    pub(crate) step: usize,
    pub(crate) executed: u64,
    /// The shader clock before the wave's first instruction.
    pub(crate) start_clock: u64,
    pub(crate) fuel: u64,
    /// See [`grant_turn`](Self::grant_turn).
    pub(crate) has_turn: bool,
    pub(crate) is_vertex_stage: bool,
    pub(crate) coverage: LaneMask,
    launch_mask: LaneMask,
    garbage: Garbage,
    /// The VGPRs from this number on still hold their garbage, so a reset need not refill them.
    pub(crate) dirty_vgprs: usize,
}

impl Wave {
    /// A wave whose every register is dirty, so that [`fill_with_garbage`](Self::fill_with_garbage)
    /// sets them all.
    pub(crate) fn allocate(target: Target, garbage_seed: u64) -> Self {
        Self {
            target,
            registers: RegisterFile::zeroed(),
            memory: MemoryState::default(),
            parameters: Parameters::default(),
            exports: Exports::new(),
            effects: Effects::default(),
            observed: false,
            continuation: None,
            position: 0,
            step: 0,
            executed: 0,
            start_clock: 0,
            fuel: 0,
            has_turn: false,
            is_vertex_stage: false,
            coverage: LaneMask::NONE,
            launch_mask: LaneMask::NONE,
            garbage: Garbage::new(garbage_seed),
            dirty_vgprs: 256,
        }
    }

    /// Refills the scalar registers, and the VGPRs that may have been written, with garbage.
    pub(crate) fn fill_with_garbage(&mut self) {
        let dirty = std::mem::take(&mut self.dirty_vgprs);
        for (number, vector) in self.registers.vectors[..dirty].iter_mut().enumerate() {
            let garbage = self.garbage.vector(number);
            match self.target.wave_size {
                WaveSize::W32 => vector[..32].copy_from_slice(&garbage[..32]),
                WaveSize::W64 => vector.copy_from_slice(garbage),
            }
        }
        self.registers.scalars[..slot::COUNT].copy_from_slice(self.garbage.scalars());
    }

    /// Sets EXEC to the lanes of the covered pixels, or of the work-items.
    pub fn launch(&mut self, lanes: LaneMask) {
        (self.launch_mask, self.coverage) = (lanes, lanes);
        self.set_sgpr(slot::EXEC, lanes.bits() as u32);
        self.set_sgpr(slot::EXEC + 1, (lanes.bits() >> 32) as u32);
    }

    /// The chip and wave size.
    #[inline]
    pub fn target(&self) -> Target {
        self.target
    }

    /// The number of lanes: 32 or 64.
    #[inline]
    pub fn lanes(&self) -> usize {
        self.target.wave_size.lanes()
    }

    /// EXEC at launch.
    pub fn launch_mask(&self) -> LaneMask {
        self.launch_mask
    }

    /// The lanes that count as launched. This is the launch mask, unless the program set EXEC
    /// before reading it, as `llvm.amdgcn.init.exec` does.
    pub fn coverage(&self) -> LaneMask {
        self.coverage
    }

    /// The lanes that are on.
    #[inline]
    pub fn exec(&self) -> LaneMask {
        self.mask(slot::EXEC)
    }

    /// The lane mask that begins at a scalar slot.
    #[inline]
    pub fn mask(&self, slot: u8) -> LaneMask {
        mask_at(&self.registers, slot, self.target.wave_size)
    }

    /// The word in a scalar [`slot`].
    #[inline]
    pub fn sgpr(&self, slot: u8) -> u32 {
        self.registers.scalar(slot)
    }

    /// Sets a scalar [`slot`], which must exist.
    #[inline]
    pub fn set_sgpr(&mut self, slot: u8, value: u32) {
        self.registers.scalars[..slot::COUNT][usize::from(slot)] = value;
    }

    /// A VGPR's word in each lane.
    #[inline]
    pub fn vgpr(&self, number: u8) -> &[u32] {
        &self.registers.vectors[usize::from(number)][..self.lanes()]
    }

    /// A VGPR's word in each lane, for a launcher to set.
    #[inline]
    pub fn vgpr_mut(&mut self, number: u8) -> &mut [u32] {
        self.dirty_vgprs = self.dirty_vgprs.max(usize::from(number) + 1);
        &mut self.registers.vectors[usize::from(number)][..self.target.wave_size.lanes()]
    }

    /// The scalar condition code.
    #[inline]
    pub fn scc(&self) -> bool {
        self.registers.scalar(spare::SCC) != 0
    }

    /// Sets the scalar condition code.
    pub fn set_scc(&mut self, scc: bool) {
        self.registers.set_scalar(spare::SCC, scc.into());
    }

    /// The MODE register.
    pub fn mode(&self) -> u32 {
        self.registers.mode
    }

    /// Sets the MODE register.
    pub fn set_mode(&mut self, mode: u32) {
        self.registers.mode = mode;
    }

    /// Makes the wave stop at its first jump after it has executed this many instructions in all.
    pub fn set_fuel(&mut self, instructions: u64) {
        self.fuel = instructions;
    }

    /// What [`set_fuel`](Self::set_fuel) was given.
    #[inline]
    pub fn fuel(&self) -> u64 {
        self.fuel
    }

    /// Sets how image and sampler descriptors are read. The state lasts through a reset.
    pub fn set_texture_state(&mut self, textures: TextureState) {
        if self.memory.textures != textures {
            self.memory.textures = textures;
            self.memory.images = Default::default();
            self.memory.samplers = Default::default();
        }
    }

    /// Sets what the shader clock reads at the wave's first instruction. It lasts through a reset.
    pub fn set_start_clock(&mut self, clock: u64) {
        self.start_clock = clock;
    }

    /// Gives each lane this many bytes of scratch.
    pub fn set_scratch_size(&mut self, bytes: u32) {
        self.memory.scratch_size = bytes;
    }

    /// One lane's word of scratch at this byte offset, which is rounded down to a word.
    pub fn scratch(&self, offset: u32, lane: usize) -> u32 {
        self.memory.scratch.word(offset as usize / 4, lane)
    }

    /// Each lane's word of scratch at this byte offset, for a launcher to set.
    pub fn scratch_mut(&mut self, offset: u32) -> &mut [u32] {
        let (index, lanes) = (offset as usize / 4, self.lanes());
        &mut self.memory.scratch.row_mut(index)[..lanes]
    }

    /// Gives a pixel wave the attributes of each of its primitives, which must all have as many.
    pub fn set_parameters(
        &mut self,
        primitives: impl Iterator<Item = impl IntoIterator<Item = Attribute>>,
    ) {
        self.parameters.attributes.clear();
        self.parameters.primitives = 0;
        for attributes in primitives {
            self.parameters.attributes.extend(attributes);
            self.parameters.primitives += 1;
        }
    }

    /// States which attributes hold pairs of 16-bit floats, a bit for each, as FP16_INTERP_MODE of
    /// SPI_PS_INPUT_CNTL does. Their words are used as given. Unless this is called after a reset,
    /// all attributes are 32-bit floats, and are rounded wherever the code reads them as halves.
    pub fn set_packed_half_attributes(&mut self, attributes: u32) {
        self.parameters.packed_halves = Some(attributes);
    }

    /// Lets the wave reach GDS. This lasts through a reset.
    pub fn set_gds(&mut self, gds: Option<Arc<Gds>>) {
        self.memory.gds = gds;
    }

    /// Until the next reset, makes this a wave of a stage before the rasteriser, which may export
    /// positions, primitives and parameters, and send messages to the geometry engine.
    pub fn set_vertex_stage(&mut self) {
        self.is_vertex_stage = true;
    }

    /// Lets the wave run its ordered atomics and coherent loads from now on. A launcher calls this
    /// once all earlier workgroups have finished.
    pub fn grant_turn(&mut self) {
        self.has_turn = true;
    }

    /// Makes the wave stop at its next ordered instruction, until the turn is granted again.
    pub fn revoke_turn(&mut self) {
        self.has_turn = false;
    }

    /// What the wave has exported.
    #[inline]
    pub fn exports(&self) -> &Exports {
        &self.exports
    }

    /// How many instructions the wave has completed.
    pub fn executed(&self) -> u64 {
        self.executed
    }

    /// The index of the instruction that the wave stopped at, in the program that it is in.
    pub fn position(&self) -> usize {
        self.position
    }
}

/// Register access for memory instructions.
impl Wave {
    #[inline]
    pub(crate) fn sgprs<const N: usize>(&self, first: u8) -> [u32; N] {
        *self.registers.scalars[usize::from(first)..].first_chunk().expect("spare slots follow")
    }

    /// One lane of the `word`th VGPR from `first`.
    #[inline]
    pub(crate) fn lane(&self, first: u8, word: usize, lane: usize) -> u32 {
        self.registers.vectors[usize::from(first) + word][lane]
    }

    #[inline]
    pub(crate) fn lane_mut(&mut self, first: u8, word: usize, lane: usize) -> &mut u32 {
        &mut self.registers.vectors[usize::from(first) + word][lane]
    }

    /// One lane of one VGPR or of two.
    #[inline]
    pub(crate) fn lane_value(&self, first: u8, is_wide: bool, lane: usize) -> u64 {
        let high = if is_wide { self.lane(first, 1, lane) } else { 0 };
        u64::from(high) << 32 | u64::from(self.lane(first, 0, lane))
    }

    #[inline]
    pub(crate) fn set_lane_value(&mut self, first: u8, is_wide: bool, lane: usize, value: u64) {
        *self.lane_mut(first, 0, lane) = value as u32;
        if is_wide {
            *self.lane_mut(first, 1, lane) = (value >> 32) as u32;
        }
    }
}

/// The lane mask that begins at a scalar slot.
#[inline]
pub(crate) fn mask_at(registers: &RegisterFile, slot: u8, size: WaveSize) -> LaneMask {
    let high = if size == WaveSize::W64 { registers.scalar(slot + 1) } else { 0 };
    LaneMask::new(u64::from(high) << 32 | u64::from(registers.scalar(slot)))
}
