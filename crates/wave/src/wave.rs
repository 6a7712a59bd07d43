//! The state of one wave.

use quadwave_isa::{Target, WaveSize, slot};
use quadwave_simd::{RegisterFile, spare};

use crate::garbage::Garbage;
use crate::parameters::Parameters;
use crate::{Attribute, Effects, Exports, LaneMask, Located, Program, memory};

/// Everything that one wave owns. It belongs to the program that it was made for.
#[derive(Clone, Debug)]
pub struct Wave {
    pub(crate) target: Target,
    pub(crate) registers: Box<RegisterFile>,
    pub(crate) memory: memory::State,
    pub(crate) parameters: Parameters,
    pub(crate) exports: Exports,
    /// Gathered only while `observed`.
    pub(crate) effects: Effects,
    pub(crate) observed: bool,
    pub(crate) position: usize,
    pub(crate) step: usize,
    pub(crate) executed: u64,
    pub(crate) fuel: u64,
    pub(crate) has_turn: bool,
    pub(crate) coverage: LaneMask,
    launch_mask: LaneMask,
    garbage: Garbage,
    /// No VGPR from this one on has been written.
    dirty_vgprs: usize,
}

impl Wave {
    /// A wave at the program's entry, with no lane on and garbage in every register.
    pub fn new(program: &Program, garbage_seed: u64) -> Self {
        let mut wave = Self {
            target: program.target(),
            registers: RegisterFile::zeroed(),
            memory: memory::State::default(),
            parameters: Parameters::default(),
            exports: Exports::new(),
            effects: Effects::default(),
            observed: false,
            position: 0,
            step: 0,
            executed: 0,
            fuel: 0,
            has_turn: false,
            coverage: LaneMask::NONE,
            launch_mask: LaneMask::NONE,
            garbage: Garbage::new(garbage_seed),
            dirty_vgprs: 256,
        };
        wave.reset(program);
        wave
    }

    /// Makes it what [`new`](Self::new) gave, at little cost.
    pub fn reset(&mut self, program: &Program) {
        let dirty = std::mem::replace(&mut self.dirty_vgprs, program.written_vgprs);
        for (number, vector) in self.registers.vectors[..dirty].iter_mut().enumerate() {
            let garbage = self.garbage.vector(number);
            match self.target.wave_size {
                WaveSize::W32 => vector[..32].copy_from_slice(&garbage[..32]),
                WaveSize::W64 => vector.copy_from_slice(garbage),
            }
        }
        self.registers.scalars[..slot::COUNT].copy_from_slice(self.garbage.scalars());
        self.set_scc(self.sgpr(slot::EXEC) & 1 != 0);
        self.set_mode(0xf0);
        self.launch(LaneMask::NONE);
        self.set_parameters(std::iter::empty::<[Attribute; 0]>());
        (self.memory.scratch_size, self.fuel, self.has_turn) = (0, u64::MAX, false);
        self.rewind(program);
    }

    /// Undoes a run, but for its registers.
    pub(crate) fn rewind(&mut self, program: &Program) {
        self.memory.reset();
        self.exports.clear();
        (self.position, self.step) = (program.entry, program.steps.first[program.entry]);
        (self.executed, self.coverage) = (0, self.launch_mask);
    }

    /// Switches on the covered pixels, or the work-items.
    pub fn launch(&mut self, lanes: LaneMask) {
        (self.launch_mask, self.coverage) = (lanes, lanes);
        self.set_sgpr(slot::EXEC, lanes.bits() as u32);
        self.set_sgpr(slot::EXEC + 1, (lanes.bits() >> 32) as u32);
    }

    /// The generation and wave size.
    #[inline]
    pub fn target(&self) -> Target {
        self.target
    }

    /// 32 or 64.
    #[inline]
    pub fn lanes(&self) -> usize {
        self.target.wave_size.lanes()
    }

    /// The lanes that began switched on.
    pub fn launch_mask(&self) -> LaneMask {
        self.launch_mask
    }

    /// The same, unless the program replaced EXEC before it ever read it.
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

    /// The word of each lane.
    #[inline]
    pub fn vgpr(&self, number: u8) -> &[u32] {
        &self.registers.vectors[usize::from(number)][..self.lanes()]
    }

    /// The word of each lane, for a launcher to set.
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

    /// Stops the wave at the first jump after it has executed this many instructions.
    pub fn set_fuel(&mut self, instructions: u64) {
        self.fuel = instructions;
    }

    /// What [`set_fuel`](Self::set_fuel) was given.
    #[inline]
    pub fn fuel(&self) -> u64 {
        self.fuel
    }

    /// Gives each lane this many bytes of scratch.
    pub fn set_scratch_size(&mut self, bytes: u32) {
        self.memory.scratch_size = bytes;
    }

    /// Gives it the attributes of each of its primitives. Each has the same number.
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

    /// Lets it run its ordered atomics from now on.
    pub fn grant_turn(&mut self) {
        self.has_turn = true;
    }

    /// What it has exported.
    #[inline]
    pub fn exports(&self) -> &Exports {
        &self.exports
    }

    /// How many instructions it has completed.
    pub fn executed(&self) -> u64 {
        self.executed
    }

    /// Whether the instruction that it has just executed is a branch that was taken.
    pub fn has_branched(&self, at: &Located) -> bool {
        match at.instruction.opcode.operation {
            // These may be taken and still lead to the next instruction.
            "s_branch" => true,
            "s_cbranch_scc0" => !self.scc(),
            "s_cbranch_scc1" => self.scc(),
            "s_cbranch_execz" => self.exec().is_empty(),
            "s_cbranch_execnz" => !self.exec().is_empty(),
            "s_cbranch_vccz" => self.mask(slot::VCC).is_empty(),
            "s_cbranch_vccnz" => !self.mask(slot::VCC).is_empty(),
            _ => self.position > at.index + 1 || self.position < at.index,
        }
    }

    /// The index of the instruction that it stopped at.
    pub fn position(&self) -> usize {
        self.position
    }
}

/// The lane mask that begins at a scalar slot.
#[inline]
pub(crate) fn mask_at(registers: &RegisterFile, slot: u8, size: WaveSize) -> LaneMask {
    let high = if size == WaveSize::W64 { registers.scalar(slot + 1) } else { 0 };
    LaneMask::new(u64::from(high) << 32 | u64::from(registers.scalar(slot)))
}
