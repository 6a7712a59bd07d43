//! The mechanism behind every move between lanes. A first step gathers a VGPR into a spare one, and
//! computes the mask of the lanes to write. The instruction then reads the spare VGPR.

use quadwave_isa::{WaveSize, slot};
use quadwave_jit::{MicroOp, Shuffle};
use quadwave_simd::{RegisterFile, RowShuffle, Sink, spare};

use crate::effects::{Effects, Movement};
use crate::mask::LaneMask;
use crate::semantics::lowering::copy;
use crate::step::StepBuilder;
use crate::wave::mask_at;

/// The lane that each lane asks for.
pub(super) type LanePattern = [Option<u8>; 64];

pub(super) fn pattern(size: WaveSize, source: impl Fn(u8) -> Option<u8>) -> LanePattern {
    std::array::from_fn(|lane| if lane < size.lanes() { source(lane as u8) } else { None })
}

/// A read of one VGPR across lanes.
#[derive(Clone, Copy)]
pub(super) struct LaneGather {
    pub size: WaveSize,
    pub register: u8,
    /// Lanes that are off in EXEC can be read.
    pub fetch_inactive: bool,
    /// The lanes that read zero when they get no value. The others are then not written.
    pub zero_fills: LaneMask,
    /// The lanes that DPP's `row_mask` and `bank_mask` allow to be written.
    pub writable: LaneMask,
}

impl LaneGather {
    /// Every active lane is written, with zero if its source is off.
    pub(super) fn zero_filling(size: WaveSize, register: u8) -> Self {
        let all = !LaneMask::NONE;
        Self { size, register, fetch_inactive: false, zero_fills: all, writable: all }
    }

    #[inline]
    pub(super) fn exec(&self, registers: &RegisterFile) -> LaneMask {
        mask_at(registers, slot::EXEC, self.size)
    }

    #[inline]
    fn readable(&self, registers: &RegisterFile) -> u64 {
        if self.fetch_inactive { u64::MAX } else { self.exec(registers).bits() }
    }

    #[inline]
    fn written(&self, registers: &RegisterFile, fetched: LaneMask) -> LaneMask {
        self.exec(registers) & self.writable & (fetched | self.zero_fills)
    }

    pub(super) fn describe(
        &self,
        from: &LanePattern,
        registers: &RegisterFile,
        effects: &mut Effects,
    ) {
        let fetched = fetched(&from[..self.size.lanes()], self.readable(registers));
        effects.written = self.written(registers, fetched);
        effects.movement = Some(Movement { register: self.register, from: *from, fetched });
    }

    /// Fills the spare vector `staged`, and returns the lanes that got their value.
    fn stage(&self, from: &LanePattern, registers: &mut RegisterFile, staged: u16) -> LaneMask {
        let from = &from[..self.size.lanes()];
        let fetched = fetched(from, self.readable(registers));
        let source = registers.vectors[usize::from(self.register)];
        let words = registers.vectors[usize::from(staged)].iter_mut();
        for (lane, (word, from)) in words.zip(from).enumerate() {
            let value = source[usize::from(from.unwrap_or(0) % 64)];
            *word = value * (fetched.bits() >> lane & 1) as u32;
        }
        fetched
    }

    #[inline]
    fn set_write_mask(&self, registers: &mut RegisterFile, fetched: LaneMask) {
        let written = self.written(registers, fetched);
        Sink::slots(spare::WRITE_MASK, 2).write(registers, written.bits());
    }

    /// Adds a step that gathers into `staged` by a fixed pattern, and sets `spare::WRITE_MASK`.
    pub(super) fn stage_fixed(self, from: LanePattern, staged: u16, builder: &mut StepBuilder) {
        self.stage_and_inspect(from, staged, builder, |_, _| {});
        builder.compiles_as(MicroOp::Shuffle(Box::new(Shuffle {
            source: self.register.into(),
            staged,
            from,
            fetch_inactive: self.fetch_inactive,
            zero_fills: self.zero_fills.bits(),
            writable: self.writable.bits(),
        })));
    }

    /// Like `stage_fixed`, but the step also shows `inspect` which lanes got their value. The JIT
    /// does not compile it.
    pub(super) fn stage_and_inspect(
        self,
        from: LanePattern,
        staged: u16,
        builder: &mut StepBuilder,
        inspect: impl Fn(&RegisterFile, LaneMask) + Send + Sync + 'static,
    ) {
        let shuffle = RowShuffle::new(&from[..self.size.lanes()], builder.settings.simd);
        let shuffle = shuffle.filter(|_| builder.settings.fast_paths);
        builder.fast_path(move |registers| {
            let readable = self.readable(registers);
            let fetched = match &shuffle {
                Some(shuffle) => {
                    LaneMask::new(shuffle.run(registers, self.register.into(), staged, readable))
                }
                None => self.stage(&from, registers, staged),
            };
            inspect(registers, fetched);
            self.set_write_mask(registers, fetched);
        });
    }

    /// Builds a whole instruction that moves words by a fixed pattern.
    pub(super) fn move_fixed(self, from: LanePattern, destination: u8, builder: &mut StepBuilder) {
        builder.describe(move |registers, effects| self.describe(&from, registers, effects));
        self.stage_fixed(from, spare::STAGED_VECTORS, builder);
        copy(spare::STAGED_VECTORS, destination.into(), spare::WRITE_MASK, builder);
    }

    /// Builds a whole instruction whose pattern depends on registers.
    pub(super) fn move_by(
        self,
        from: impl Fn(&RegisterFile) -> LanePattern + Clone + Send + Sync + 'static,
        destination: u8,
        builder: &mut StepBuilder,
    ) {
        let described = from.clone();
        builder.describe(move |registers, effects| {
            self.describe(&described(registers), registers, effects);
        });
        builder.fast_path(move |registers| {
            let fetched = self.stage(&from(registers), registers, spare::STAGED_VECTORS);
            self.set_write_mask(registers, fetched);
        });
        copy(spare::STAGED_VECTORS, destination.into(), spare::WRITE_MASK, builder);
    }
}

fn fetched(from: &[Option<u8>], readable: u64) -> LaneMask {
    let bit = |(lane, from): (usize, &Option<u8>)| {
        from.map_or(0, |source| readable >> source & 1) << lane
    };
    LaneMask::new(from.iter().enumerate().map(bit).sum())
}
