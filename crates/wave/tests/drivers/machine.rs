//! Memory with assembled code in it, and a way to run one wave there.

use std::sync::Arc;

use quadwave_device::Lds;
use quadwave_isa::{Chip, Target, WaveSize, assemble};
use quadwave_memory::{Access, AddressSpace};
use quadwave_wave::{
    CodeAddress, ExecContext, LaneMask, Linker, Program, ProgramCache, ProgramError, Settings,
    Stop, Wave,
};

/// Where Mesa puts shaders: in the upper half of the address space.
pub(crate) const HEAP: u64 = 0xffff_8000_0001_0000;
pub(crate) const HEAP_SIZE: u64 = 0x1000;

pub(crate) struct Machine {
    pub memory: AddressSpace,
    pub cache: ProgramCache,
    pub target: Target,
}

impl Machine {
    /// The heap is full of words that are not instructions.
    pub(crate) fn new(chip: &str) -> Self {
        let mut memory = AddressSpace::new(0);
        memory.map_at("heap", HEAP, &[0xff; HEAP_SIZE as usize], Access::ReadWrite).unwrap();
        let target = Target::new(Chip::named(chip).unwrap(), WaveSize::W64);
        Self { memory, cache: ProgramCache::default(), target }
    }

    /// Assembles instructions, which `;` separates, at an offset into the heap.
    pub(crate) fn write(&self, offset: u64, code: &str) {
        let bytes = |line: &str| assemble(line.trim(), self.target, &|_| None).unwrap().bytes;
        self.memory.write(HEAP + offset, &Vec::from_iter(code.split(';').flat_map(bytes))).unwrap();
    }

    pub(crate) fn get(&self, code: &CodeAddress) -> Result<Arc<Program>, ProgramError> {
        self.cache.get(&self.memory, code, self.target, Settings::default())
    }

    pub(crate) fn program(&self, offset: u64) -> Arc<Program> {
        self.get(&CodeAddress::new(HEAP + offset)).unwrap()
    }

    pub(crate) fn run(&self, program: &Arc<Program>, wave: &mut Wave) -> Stop {
        self.run_with(&mut Linker::new(&self.cache, program), wave, Wave::run)
    }

    pub(crate) fn run_with(
        &self,
        linker: &mut Linker,
        wave: &mut Wave,
        mut run: impl FnMut(&mut Wave, &Program, &mut ExecContext) -> Stop,
    ) -> Stop {
        let context = &mut ExecContext { memory: &self.memory, lds: &mut Lds::new(0) };
        linker.run(wave, context, |wave, program, context| run(wave, program, context))
    }
}

/// A wave of four lanes, with the address of each heap offset in `s[0:1]`, `s[2:3]` and so on.
pub(crate) fn wave(program: &Program, offsets: &[u64]) -> Wave {
    let mut wave = Wave::new(program, 0);
    wave.launch(LaneMask::first(4));
    for (slot, offset) in (0..).step_by(2).zip(offsets) {
        wave.set_sgpr(slot, (HEAP + offset) as u32);
        wave.set_sgpr(slot + 1, (HEAP >> 32) as u32);
    }
    wave
}

#[track_caller]
pub(crate) fn assert_unsupported(stop: Stop, words: &str) {
    assert!(matches!(&stop, Stop::Unsupported(reason) if reason.contains(words)), "{stop:?}");
}
