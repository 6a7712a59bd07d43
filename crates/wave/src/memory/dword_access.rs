//! The fast path for loads and stores of aligned words, which serves a whole wave at once. It gives
//! the same result as the lanes would one by one, or else declines.

use quadwave_memory::Region;

use super::transfer::Transfer;
use crate::context::ExecContext;
use crate::effects::{AccessKind, MemoryAccess, Space};
use crate::merge::merge;
use crate::step::StepBuilder;
use crate::wave::Wave;

/// A word for each lane. Lanes that are off repeat the first that is on, so checks need no mask.
pub(super) struct LaneValues {
    words: [u32; 64],
    lanes: usize,
}

impl LaneValues {
    /// The words of a VGPR, or zeros if there is none. At least one lane must be on.
    #[inline(always)]
    pub(super) fn of(wave: &Wave, vgpr: Option<u8>) -> Self {
        let (exec, mut spread) = (wave.exec().bits(), Self { words: [0; 64], lanes: wave.lanes() });
        if let Some(vector) = vgpr.map(|number| &wave.registers.vectors[usize::from(number)]) {
            if exec.trailing_ones() as usize != spread.lanes {
                spread.words.fill(vector[exec.trailing_zeros() as usize % 64]);
            }
            merge(&mut spread.words, &vector[..spread.lanes], exec);
        }
        spread
    }

    #[inline(always)]
    pub(super) fn words(&self) -> &[u32] {
        &self.words[..self.lanes]
    }

    /// The word, if every lane has the same.
    #[inline(always)]
    pub(super) fn uniform(&self) -> Option<u32> {
        let first = self.words[0];
        (self.words().iter().fold(0, |all, word| all | word ^ first) == 0).then_some(first)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, addend: u32) {
        self.words[..self.lanes].iter_mut().for_each(|word| *word = word.wrapping_add(addend));
    }
}

/// A load or store of whole words.
#[derive(Clone, Copy)]
pub(super) struct DwordAccess {
    first: usize,
    count: usize,
    stores: bool,
}

impl DwordAccess {
    pub(super) fn of(transfer: Transfer, builder: &StepBuilder) -> Option<Self> {
        let (width, first, stores) = match transfer {
            Transfer::Load(width, first) => (width, first, false),
            Transfer::Store(width, first) => (width, first, true),
            _ => return None,
        };
        (builder.settings.fast_paths && width.bytes >= 4).then_some(Self {
            first: first.into(),
            count: width.words(),
            stores,
        })
    }

    /// How many bytes each lane accesses.
    pub(super) fn size(self) -> u32 {
        4 * self.count as u32
    }

    /// Accesses `base` plus each lane's offset. Returns `false`, with registers and memory
    /// untouched, unless every lane is aligned and all lie within one region. Overwrites `offsets`.
    pub(super) fn run(
        self,
        wave: &mut Wave,
        context: &mut ExecContext,
        (space, base): (Space, u64),
        offsets: &mut LaneValues,
    ) -> bool {
        let (size, indices) = (self.size(), &mut offsets.words[..offsets.lanes]);
        let first = base.wrapping_add(indices[0].into());
        let region = match space {
            Space::Global if self.stores => context.memory.writable(first, 4).ok(),
            Space::Global => context.memory.readable(first, 4).ok(),
            _ => None,
        };
        let (start, length) = match (space, region) {
            (Space::Lds, _) => (0, context.lds.size().into()),
            (Space::Scratch, _) => (0, wave.memory.scratch_size.into()),
            (_, Some((region, offset))) => (first - offset as u64, region.size()),
            (_, None) => return false,
        };
        // The distance in bytes from the region's start to `base`.
        let shift = base.wrapping_sub(start) as i64;
        let (least, most) =
            ((-shift).max(0), (length as i64 - i64::from(size) - shift).min(u32::MAX.into()));
        let Ok(span) = u32::try_from(most - least) else { return false };
        let mut flaws = 0;
        for index in &mut *indices {
            let within = index.wrapping_add(shift as u32);
            flaws |= within & 3 | u32::from(index.wrapping_sub(least as u32) > span);
            *index = within / 4;
        }
        if flaws != 0 {
            return false;
        }
        match (space, region) {
            (_, Some((region, _))) => self.in_region(wave, region, indices),
            (Space::Lds, _) => {
                let words = context.lds.words_mut();
                match self.stores {
                    true => self.each(wave, indices, |word, index, _| words[index] = *word),
                    false => self.each(wave, indices, |word, index, _| *word = words[index]),
                }
            }
            _ => {
                let mut scratch = std::mem::take(&mut wave.memory.scratch);
                match self.stores {
                    true => {
                        self.each(wave, indices, |word, at, lane| scratch.row_mut(at)[lane] = *word)
                    }
                    false => {
                        self.each(wave, indices, |word, at, lane| *word = scratch.word(at, lane))
                    }
                }
                wave.memory.scratch = scratch;
            }
        }
        if wave.observed {
            let kind = if self.stores { AccessKind::Write } else { AccessKind::Read };
            let start = region.map_or(0, |found| found.0.address());
            let access = |lane: usize| {
                let address = start + 4 * u64::from(indices[lane]);
                MemoryAccess { lane: Some(lane as u8), space, address, size, word: 0, kind }
            };
            wave.effects.accesses.extend(wave.exec().lanes().map(access));
        }
        true
    }

    #[inline(always)]
    fn in_region(self, wave: &mut Wave, region: &Region, indices: &[u32]) {
        let (first, lanes) = (indices[0], indices.len());
        let gaps = (first..).zip(indices).fold(0, |all, (next, index)| all | next ^ index);
        // An inactive lane repeats an active one's index, so consecutive indices imply a full EXEC.
        let run = (gaps == 0 && self.count == 1).then(|| &mut wave.registers.vectors[self.first]);
        match (run, self.stores) {
            (Some(run), true) => region.write_words(4 * first as usize, &run[..lanes]),
            (Some(run), false) => region.read_words(4 * first as usize, &mut run[..lanes]),
            (None, true) => {
                self.each(wave, indices, |word, index, _| region.set_word(index, *word))
            }
            (None, false) => self.each(wave, indices, |word, index, _| *word = region.word(index)),
        }
    }

    /// Calls `visit` with each active lane's register word, its word index in memory, and the lane.
    #[inline(always)]
    fn each(self, wave: &mut Wave, indices: &[u32], mut visit: impl FnMut(&mut u32, usize, usize)) {
        let exec = wave.exec();
        let vectors = &mut wave.registers.vectors[self.first..][..self.count];
        match vectors {
            [only] if exec.bits().trailing_ones() as usize == indices.len() => {
                for (lane, &index) in indices.iter().enumerate() {
                    visit(&mut only[lane], index as usize, lane);
                }
            }
            _ => {
                for lane in exec.lanes() {
                    for (word, vector) in vectors.iter_mut().enumerate() {
                        visit(&mut vector[lane], indices[lane] as usize + word, lane);
                    }
                }
            }
        }
    }
}
