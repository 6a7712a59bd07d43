//! Fingerprints of what stores write, which tell whether the order of two stores can matter.

use std::hash::{BuildHasher, Hash};

use quadwave_isa::{Body, Registers};
use quadwave_wave::MemoryAccess;
use rustc_hash::FxBuildHasher;

use crate::event::Event;

/// The data of a range of stores. Two that overlap and have equal fingerprints write equal bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stored {
    /// The access is no plain store, or its data was not looked at.
    Unknown,
    /// A hash of the data of every lane.
    Uniform(u32),
    /// A hash of each lane's address and data.
    Varied(u32),
}

impl Stored {
    /// The fingerprint of one lane's store, which the instruction has just made.
    pub(crate) fn of(event: Event, access: &MemoryAccess) -> Self {
        let instruction = &event.at.instruction;
        let data = match &instruction.body {
            Body::Buffer(body) => [body.data, None],
            Body::Flat(body) => [body.data, None],
            Body::Image(body) => [body.data, None],
            Body::Lds(body) => body.data,
            _ => return Self::Unknown,
        };
        let Some(lane) = access.lane.filter(|_| instruction.info().is_store()) else {
            return Self::Unknown;
        };
        // Equal data gives unequal bytes where stores overlap out of step.
        let phase = access.address.checked_rem(access.size.into());
        let layout = hash((instruction.op() as u32, access.word, phase));
        let words = data.into_iter().flatten().flat_map(Registers::indices);
        let words = words.map(|vgpr| event.wave.vgpr(vgpr as u8)[usize::from(lane)]);
        Self::Uniform(words.fold(layout, |earlier, word| hash((earlier, word))))
    }

    /// The fingerprint of two ranges together. `places` has the start and size of each.
    #[inline]
    pub(crate) fn join(self, other: Self, places: [(u64, u32); 2]) -> Self {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Uniform(_), _) if self == other => self,
            _ => Self::Varied(hash((self, other, places))),
        }
    }
}

fn hash(value: impl Hash) -> u32 {
    let wide = FxBuildHasher.hash_one(value);
    (wide ^ wide >> 32) as u32
}
