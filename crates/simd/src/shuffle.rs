//! Cross-lane reads in which each row of sixteen lanes reads a single row.

use fearless_simd::{dispatch, mask32x16, prelude::*, u8x64, u32x16};

use crate::level::SimdLevel;
use crate::registers::RegisterFile;

/// A fixed choice of a source lane for every lane.
#[derive(Clone, Debug)]
pub struct RowShuffle {
    level: SimdLevel,
    rows: Vec<RowPermutation>,
}

#[derive(Clone, Debug)]
#[repr(align(64))]
struct RowPermutation {
    /// The source of each byte, within the source row.
    bytes: [u8; 64],
    source_row: u8,
    has_source: u16,
}

impl RowShuffle {
    /// The shuffle in which lane `n` reads lane `sources[n]`. `None` if a row reads from two rows.
    pub fn new(sources: &[Option<u8>], level: SimdLevel) -> Option<Self> {
        let row = |lanes: &[Option<u8>]| {
            let source_row = lanes.iter().flatten().next().map_or(0, |lane| lane / 16);
            lanes.iter().flatten().all(|lane| lane / 16 == source_row).then(|| RowPermutation {
                bytes: std::array::from_fn(|at| lanes[at / 4].unwrap_or(0) % 16 * 4 + at as u8 % 4),
                source_row,
                has_source: (0..16).map(|lane| u16::from(lanes[lane].is_some()) << lane).sum(),
            })
        };
        Some(Self { level, rows: sources.chunks_exact(16).map(row).collect::<Option<_>>()? })
    }

    /// Fills the vector `destination`, which must not be `source`. Lanes whose source is missing or
    /// not in `readable` get zero. Returns the mask of the lanes that got a value.
    #[inline]
    pub fn run(
        &self,
        registers: &mut RegisterFile,
        source: u16,
        destination: u16,
        readable: u64,
    ) -> u64 {
        dispatch!(self.level.0, simd => self.shuffle(simd, registers, source, destination, readable))
    }

    #[inline(always)]
    fn shuffle<S: Simd>(
        &self,
        simd: S,
        registers: &mut RegisterFile,
        source: u16,
        destination: u16,
        readable: u64,
    ) -> u64 {
        let zero = u32x16::splat(simd, 0);
        let mut fetched = 0;
        for (index, row) in self.rows.iter().enumerate().take(4) {
            let source_row = usize::from(row.source_row % 4);
            let bytes = u8x64::load_array_ref(simd, &row.bytes);
            let mut present = u64::from(row.has_source);
            let readable = readable >> (16 * source_row) & 0xffff;
            if readable != 0xffff {
                let flags = mask32x16::from_bitmask(simd, readable).select(!zero, zero);
                present &= flags.swizzle_dyn(bytes).simd_eq(!zero).to_bitmask();
            }
            let words = &registers.vectors[usize::from(source)].as_chunks().0[source_row];
            let moved = u32x16::load_array_ref(simd, words).swizzle_dyn(bytes);
            let words = &mut registers.vectors[usize::from(destination)].as_chunks_mut().0[index];
            mask32x16::from_bitmask(simd, present).select(moved, zero).store_array(words);
            fetched |= present << (16 * index);
        }
        fetched
    }
}
