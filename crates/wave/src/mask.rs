//! Sets of lanes.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not};

use bitvec::array::BitArray;

/// A bit for each of up to 64 lanes.
#[derive(Clone, Copy, Default)]
pub struct LaneMask(BitArray<u64>);

const QUAD_LEADERS: u64 = 0x1111_1111_1111_1111;

impl LaneMask {
    /// No lane.
    pub const NONE: Self = Self(BitArray::ZERO);

    /// The lanes whose bits are set.
    #[inline]
    pub fn new(bits: u64) -> Self {
        Self(BitArray::new(bits))
    }

    /// The lowest `count` lanes.
    #[inline]
    pub fn first(count: usize) -> Self {
        Self::new(1_u64.unbounded_shl(count as u32).wrapping_sub(1))
    }

    /// One lane.
    #[inline]
    pub fn only(lane: usize) -> Self {
        Self::new(1 << lane)
    }

    /// The mask as a word, in which lane 0 is the lowest bit.
    #[inline]
    pub fn bits(self) -> u64 {
        self.0.data
    }

    /// Whether no lane is set.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.bits() == 0
    }

    /// How many lanes are set.
    #[inline]
    pub fn count(self) -> usize {
        self.bits().count_ones() as usize
    }

    /// Whether `lane` is set.
    #[inline]
    pub fn contains(self, lane: usize) -> bool {
        self.0[lane]
    }

    /// Adds or removes a lane.
    #[inline]
    pub fn set(&mut self, lane: usize, on: bool) {
        self.0.set(lane, on);
    }

    /// Whether this is a subset of `other`.
    #[inline]
    pub fn is_within(self, other: Self) -> bool {
        (self & !other).is_empty()
    }

    /// The lanes that are set, lowest first.
    #[inline]
    pub fn lanes(self) -> impl Iterator<Item = usize> + Clone {
        // This works on the whole word, since iterating over the bit array is several times slower.
        let mut rest = self.bits();
        std::iter::from_fn(move || {
            let lane = (rest != 0).then(|| rest.trailing_zeros() as usize);
            rest &= rest.wrapping_sub(1);
            lane
        })
    }

    /// All four lanes of each quad that has any lane set, as `s_wqm` computes them.
    #[inline]
    pub fn whole_quads(self) -> Self {
        let pairs = self.bits() | self.bits() >> 1;
        Self::new(((pairs | pairs >> 2) & QUAD_LEADERS) * 0xf)
    }
}

impl FromIterator<usize> for LaneMask {
    fn from_iter<I: IntoIterator<Item = usize>>(lanes: I) -> Self {
        let mut mask = Self::NONE;
        lanes.into_iter().for_each(|lane| mask.set(lane, true));
        mask
    }
}

impl PartialEq for LaneMask {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for LaneMask {}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for LaneMask {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::new(self.bits().$method(other.bits()))
            }
        }
    )*};
}
operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl BitAndAssign for LaneMask {
    #[inline]
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for LaneMask {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for LaneMask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self::new(!self.bits())
    }
}

impl fmt::Debug for LaneMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.bits())
    }
}

/// Lists runs of lanes, such as `0-3, 8`.
impl fmt::Display for LaneMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lanes: Vec<_> = self.0.iter_ones().collect();
        let describe = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        let runs: Vec<_> = lanes.chunk_by(|a, b| a + 1 == *b).map(describe).collect();
        f.pad(&if runs.is_empty() { "none".to_owned() } else { runs.join(", ") })
    }
}
