//! One lane's access to global memory, LDS and scratch. Each access is recorded for observers.

use quadwave_isa::{Chip, LdsOverrun};
use quadwave_memory::{ADDRESS_MASK, Fault, FaultCause, PRIVATE_APERTURE, SHARED_APERTURE};

use super::atomic::Atomic;
use super::float_atomic::{FloatAtomicRules, Unit};
use crate::context::ExecContext;
use crate::effects::{AccessKind, MemoryAccess, Space};
use crate::stop::Stop;
use crate::wave::Wave;

const STRADDLES_LDS: &str = "the guides do not say what an access across the end of LDS does";

/// A kind of memory, and a byte address in it.
#[derive(Clone, Copy)]
pub(super) struct ByteAddress(pub Space, pub u64);

impl ByteAddress {
    #[inline]
    pub(super) fn global(address: u64) -> Self {
        Self(Space::Global, address & ADDRESS_MASK)
    }

    /// A flat address. Its base alone selects the aperture, before the offset is added. On gfx12,
    /// an LDS address has 17 bits (RDNA4 11.2).
    #[inline]
    pub(super) fn flat(chip: &Chip, base: u64, offset: i32) -> Self {
        let within = (base as u32).wrapping_add_signed(offset);
        match base & !0xffff_ffff {
            SHARED_APERTURE => Self(Space::Lds, (within & chip.flat_lds_address_mask).into()),
            PRIVATE_APERTURE => Self(Space::Scratch, within.into()),
            _ => Self::global(base.wrapping_add_signed(offset.into())),
        }
    }
}

/// The registers and memories of one lane of a wave.
pub(super) struct LanePort<'a, 's> {
    pub wave: &'a mut Wave,
    pub context: &'a mut ExecContext<'s>,
    pub lane: usize,
}

/// Calls `access` for each lane that is on, in order.
#[inline(always)]
pub(super) fn each_lane(
    wave: &mut Wave,
    context: &mut ExecContext,
    mut access: impl FnMut(&mut LanePort) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let lanes = wave.exec().lanes();
    let mut port = LanePort { wave, context, lane: 0 };
    for lane in lanes {
        port.lane = lane;
        access(&mut port)?;
    }
    Ok(())
}

impl LanePort<'_, '_> {
    #[inline]
    pub(super) fn vgpr(&self, first: u8, word: usize) -> u32 {
        self.wave.lane(first, word, self.lane)
    }

    #[inline]
    pub(super) fn vgpr_mut(&mut self, first: u8, word: usize) -> &mut u32 {
        self.wave.lane_mut(first, word, self.lane)
    }

    pub(super) fn fault(&self, fault: Fault) -> Stop {
        Stop::Fault { lane: Some(self.lane as u8), fault }
    }

    /// Records an access, if the wave is being observed.
    #[inline]
    pub(super) fn note(
        &mut self,
        ByteAddress(space, address): ByteAddress,
        size: usize,
        word: usize,
        kind: AccessKind,
    ) {
        if self.wave.observed {
            let (lane, size, word) = (Some(self.lane as u8), size as u32, word as u8);
            self.wave.effects.accesses.push(MemoryAccess {
                lane,
                space,
                address,
                size,
                word,
                kind,
            });
        }
    }

    /// Reads `size` bytes into the start of `words`. `word` tells observers which of the
    /// instruction's data registers they go to.
    #[inline]
    pub(super) fn read(
        &mut self,
        place: ByteAddress,
        words: &mut [u32],
        size: usize,
        word: usize,
    ) -> Result<(), Stop> {
        self.note(place, size, word, AccessKind::Read);
        let memory = self.context.memory;
        match place.0 {
            Space::Global if size >= 4 => memory.read_words(place.1, &mut words[..size / 4]),
            Space::Lds if self.context.lds.straddles_end(place.1, size) => {
                return self.read_across_lds_end(place.1 as u32, words);
            }
            _ => self.read_bytes(place, &mut bytemuck::cast_slice_mut(words)[..size]),
        }
        .map_err(|fault| self.fault(fault))
    }

    /// gfx11 reads zero for the whole load (RDNA3 3.3.4.1), and gfx12 for each word that is not
    /// wholly inside (RDNA4 3.3.5.1).
    #[cold]
    fn read_across_lds_end(&self, address: u32, words: &mut [u32]) -> Result<(), Stop> {
        let lds = &self.context.lds;
        let inside = match self.wave.target.chip().lds_overrun {
            LdsOverrun::Partial => (lds.size() - address) as usize / 4,
            LdsOverrun::LoadsZero => 0,
            LdsOverrun::Unknown => return Err(Stop::unsupported(STRADDLES_LDS)),
        };
        words.fill(0);
        lds.read(address, bytemuck::cast_slice_mut(&mut words[..inside]));
        Ok(())
    }

    #[inline]
    pub(super) fn write(
        &mut self,
        place: ByteAddress,
        words: &[u32],
        size: usize,
        word: usize,
    ) -> Result<(), Stop> {
        self.note(place, size, word, AccessKind::Write);
        let memory = self.context.memory;
        match place.0 {
            Space::Global if size >= 4 => memory.write_words(place.1, &words[..size / 4]),
            // RDNA4 3.3.5.1 writes the bytes that fit.
            Space::Lds
                if self.context.lds.straddles_end(place.1, size)
                    && self.wave.target.chip().lds_overrun != LdsOverrun::Partial =>
            {
                return Err(Stop::unsupported(STRADDLES_LDS));
            }
            _ => self.write_bytes(place, &bytemuck::cast_slice(words)[..size]),
        }
        .map_err(|fault| self.fault(fault))
    }

    /// Carries out an atomic, and returns the old value.
    pub(super) fn atomic(
        &mut self,
        place: ByteAddress,
        atomic: Atomic,
        data: [u64; 2],
    ) -> Result<u64, Stop> {
        let size = if atomic.is_wide { 8 } else { 4 };
        self.note(place, size, 0, AccessKind::Atomic);
        let (memory, chip) = (self.context.memory, self.wave.target.chip());
        let unit = match place.0 {
            Space::Lds if atomic.is_ds => Unit::Lds,
            Space::Lds => Unit::FlatLds,
            Space::Global | Space::Scratch => Unit::Cache,
        };
        let rules = FloatAtomicRules { chip, unit, mode: self.wave.mode() };
        let update = |old| atomic.apply(old, data, rules);
        let violation = |cause| Err(Fault::new(place.1, size, true, cause));
        match place.0 {
            Space::Global if atomic.is_wide => memory.atomic64(place.1, update),
            Space::Global => {
                memory.atomic32(place.1, |old| update(old.into()) as u32).map(u64::from)
            }
            // Both are a MEMVIOL (RDNA3 3.3.3 and 11.1.1).
            _ if !place.1.is_multiple_of(size as u64) => violation(FaultCause::Misaligned),
            Space::Scratch if atomic.is_wide => violation(FaultCause::WideScratchAtomic),
            _ => {
                let mut bytes = [0; 8];
                let read =
                    self.read_bytes(place, &mut bytes[..size]).map(|()| u64::from_le_bytes(bytes));
                read.and_then(|old| {
                    self.write_bytes(place, &update(old).to_le_bytes()[..size]).map(|()| old)
                })
            }
        }
        .map_err(|fault| self.fault(fault))
    }

    fn read_bytes(
        &mut self,
        ByteAddress(space, address): ByteAddress,
        bytes: &mut [u8],
    ) -> Result<(), Fault> {
        match space {
            Space::Global => self.context.memory.read(address, bytes)?,
            Space::Lds => self.context.lds.read(address as u32, bytes),
            Space::Scratch => {
                self.check_scratch(address, bytes.len(), false)?;
                for (at, byte) in (address as usize..).zip(bytes) {
                    let word = self.wave.memory.scratch.word(at / 4, self.lane);
                    *byte = word.to_le_bytes()[at % 4];
                }
            }
        }
        Ok(())
    }

    fn write_bytes(
        &mut self,
        ByteAddress(space, address): ByteAddress,
        bytes: &[u8],
    ) -> Result<(), Fault> {
        match space {
            Space::Global => self.context.memory.write(address, bytes)?,
            Space::Lds => self.context.lds.write(address as u32, bytes),
            Space::Scratch => {
                self.check_scratch(address, bytes.len(), true)?;
                for (at, byte) in (address as usize..).zip(bytes) {
                    let word = &mut self.wave.memory.scratch.row_mut(at / 4)[self.lane];
                    bytemuck::bytes_of_mut(word)[at % 4] = *byte;
                }
            }
        }
        Ok(())
    }

    fn check_scratch(&self, address: u64, size: usize, write: bool) -> Result<(), Fault> {
        let limit = self.wave.memory.scratch_size;
        if address + size as u64 > u64::from(limit).next_multiple_of(4) {
            return Err(Fault::new(address, size, write, FaultCause::BeyondScratch(limit)));
        }
        Ok(())
    }
}
