//! Sets of registers, as bits.

use quadwave_isa::{Location, slot};

/// SCC's bit in a set of scalar slots. It borrows the slot of `null`, which is no register.
pub(crate) const SCC: usize = 124;
pub(crate) const EXEC: usize = slot::EXEC as usize;
pub(crate) const EXEC_BITS: u128 = 3 << EXEC;

/// A set of registers: a bit for each VGPR, and for each scalar slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RegisterSet {
    pub vectors: [u128; 2],
    pub scalars: u128,
}

impl RegisterSet {
    pub(crate) fn of(locations: &[Location]) -> Self {
        let mut set = Self::default();
        for location in locations {
            match location {
                Location::Vector(vgprs) => {
                    vgprs.indices().for_each(|vgpr| set.vectors[vgpr / 128] |= 1 << (vgpr % 128))
                }
                Location::Scalar(slots) => {
                    slots.indices().for_each(|slot| set.scalars |= 1 << slot)
                }
                Location::Scc => set.scalars |= 1 << SCC,
            }
        }
        set
    }

    pub(crate) fn of_vgprs(numbers: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::default();
        for number in numbers.into_iter().filter(|&number| number < 256) {
            set.vectors[number / 128] |= 1 << (number % 128);
        }
        set
    }

    #[inline]
    fn zip(self, other: Self, combine: impl Fn(u128, u128) -> u128) -> Self {
        Self {
            vectors: [0, 1].map(|half| combine(self.vectors[half], other.vectors[half])),
            scalars: combine(self.scalars, other.scalars),
        }
    }

    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    #[inline]
    pub(crate) fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.vectors[0] | self.vectors[1] | self.scalars == 0
    }

    pub(crate) fn vgprs(self) -> impl Iterator<Item = u8> {
        bits(self.vectors[0])
            .chain(bits(self.vectors[1]).map(|vgpr| vgpr + 128))
            .map(|vgpr| vgpr as u8)
    }
}

/// The positions of the set bits.
#[inline]
pub(crate) fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
