//! Loads and stores of aligned words, for a whole wave at once. They give the same result as the
//! lanes would one by one, or decline.

use quadwave_device::Region;

use super::transfer::Transfer;
use crate::{AccessKind, MemoryAccess, Space, Surroundings, Wave};

/// A load or store of whole words.
#[derive(Clone, Copy)]
pub(super) struct Words {
    first: usize,
    count: usize,
    stores: bool,
}

impl Words {
    pub(super) fn of(transfer: Transfer) -> Option<Self> {
        let (width, first, stores) = match transfer {
            Transfer::Load(width, first) => (width, first, false),
            Transfer::Store(width, first) => (width, first, true),
            _ => return None,
        };
        (width.bytes >= 4).then_some(Self { first: first.into(), count: width.words(), stores })
    }

    /// Returns `false`, having done nothing, unless every lane stays within one region.
    #[inline(always)]
    pub(super) fn run(
        self,
        wave: &mut Wave,
        surroundings: &mut Surroundings,
        space: Space,
        address: impl Fn(&Wave, usize) -> u64,
    ) -> bool {
        let (exec, size) = (wave.exec().bits(), 4 * self.count as u64);
        if exec == 0 {
            return true;
        }
        let lowest = address(wave, exec.trailing_zeros() as usize);
        let region = match space {
            Space::Global if self.stores => surroundings.memory.writable(lowest, 4).ok(),
            Space::Global => surroundings.memory.readable(lowest, 4).ok(),
            _ => None,
        };
        let (start, length) = match (space, region) {
            (Space::Lds, _) => (0, surroundings.lds.size().into()),
            (Space::Scratch, _) => (0, wave.memory.scratch_size.into()),
            (_, Some((region, offset))) => (lowest - offset as u64, region.size()),
            (_, None) => return false,
        };
        // Lanes that are off repeat the first one's place, so that the checks need no mask.
        let (mut indices, mut all_bits, mut last) = ([0; 64], 0, 0);
        let indices = &mut indices[..wave.lanes()];
        for (lane, index) in indices.iter_mut().enumerate() {
            let offset = (if exec >> lane & 1 != 0 { address(wave, lane) } else { lowest })
                .wrapping_sub(start);
            (*index, all_bits, last) =
                ((offset / 4) as u32, all_bits | offset, last.max(offset as u32));
        }
        if all_bits & !0xffff_fffc != 0 || u64::from(last) + size > length {
            return false;
        }
        match (space, region) {
            (_, Some((region, _))) => self.in_region(wave, region, indices),
            (Space::Lds, _) => {
                let words = surroundings.lds.words_mut();
                self.each(wave, indices, |register, index, _| {
                    self.exchange(register, &mut words[index])
                });
            }
            _ => {
                wave.memory.grow_scratch(last as usize / 4 + self.count);
                let mut scratch = std::mem::take(&mut wave.memory.scratch);
                self.each(wave, indices, |register, index, lane| {
                    self.exchange(register, &mut scratch[index][lane])
                });
                wave.memory.scratch = scratch;
            }
        }
        if wave.observed {
            let kind = if self.stores { AccessKind::Write } else { AccessKind::Read };
            let start = region.map_or(0, |it| it.0.address());
            let access = |lane: usize| {
                let address = start + 4 * u64::from(indices[lane]);
                MemoryAccess {
                    lane: Some(lane as u8),
                    space,
                    address,
                    size: size as u32,
                    word: 0,
                    kind,
                }
            };
            wave.effects.accesses.extend(wave.exec().lanes().map(access));
        }
        true
    }

    #[inline(always)]
    fn in_region(self, wave: &mut Wave, region: &Region, indices: &[u32]) {
        match self.stores {
            true => {
                self.each(wave, indices, |register, index, _| region.set_word(index, *register))
            }
            false => self.each(wave, indices, |register, index, _| *register = region.word(index)),
        }
    }

    #[inline(always)]
    fn exchange(self, register: &mut u32, stored: &mut u32) {
        if self.stores { *stored = *register } else { *register = *stored }
    }

    /// Visits each register's word with the index of its word in memory, and its lane.
    #[inline(always)]
    fn each(self, wave: &mut Wave, indices: &[u32], mut visit: impl FnMut(&mut u32, usize, usize)) {
        let exec = wave.exec();
        let vectors = &mut wave.registers.vectors[self.first..][..self.count];
        match vectors {
            [only] if exec.bits().trailing_ones() as usize == indices.len() => {
                only.iter_mut()
                    .zip(indices)
                    .enumerate()
                    .for_each(|(lane, (register, &index))| visit(register, index as usize, lane));
            }
            _ => {
                for lane in exec.lanes() {
                    (indices[lane] as usize..)
                        .zip(&mut *vectors)
                        .for_each(|(index, vector)| visit(&mut vector[lane], index, lane));
                }
            }
        }
    }
}
