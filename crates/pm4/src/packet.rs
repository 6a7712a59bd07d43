//! The layout that all packets share.

use std::fmt;

use crate::cause::{Cause, malformed};
use crate::opcode::Opcode;

/// Bits `high` down to `low` of a word.
pub(crate) fn bits(word: u32, high: u32, low: u32) -> u32 {
    word >> low & u32::MAX >> (31 - (high - low))
}

pub(crate) fn bit(word: u32, index: u32) -> bool {
    word >> index & 1 != 0
}

/// An address or a value that a packet gives as two words.
pub(crate) fn wide(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// The first word of a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Header(pub u32);

impl Header {
    /// A NOP with the largest count stands for one word of padding.
    const PADDING: Self = Self(0xffff_1000);

    pub(crate) fn packet_type(self) -> u32 {
        bits(self.0, 31, 30)
    }

    pub(crate) fn is_padding(self) -> bool {
        self.packet_type() == 2 || self == Self::PADDING
    }

    pub(crate) fn opcode_number(self) -> u8 {
        bits(self.0, 15, 8) as u8
    }

    pub(crate) fn opcode(self) -> Option<Opcode> {
        Opcode::from_repr(self.opcode_number()).filter(|_| self.packet_type() == 3)
    }

    /// How many words follow the header of a type-3 packet.
    pub(crate) fn body_words(self) -> u32 {
        bits(self.0, 29, 16) + 1
    }

    /// Whether SET_PREDICATION decides if the packet runs.
    pub(crate) fn is_predicated(self) -> bool {
        bit(self.0, 0)
    }
}

/// The words after a packet's header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body<'a>(pub &'a [u32]);

impl<'a> Body<'a> {
    /// The words of a packet of fixed length.
    pub(crate) fn exactly<const N: usize>(self) -> Result<[u32; N], Cause> {
        let found = self.0.len();
        self.0.try_into().map_err(|_| malformed!("its body has {found} words, and must have {N}"))
    }

    /// The fixed words of a packet, and the list that follows them.
    pub(crate) fn split<const N: usize>(self) -> Result<([u32; N], &'a [u32]), Cause> {
        match self.0.split_first_chunk() {
            Some((fixed, rest)) => Ok((*fixed, rest)),
            None => Err(malformed!("its body has {} words, and needs at least {N}", self.0.len())),
        }
    }
}

/// Which packet is meant. It prints as its name and address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PacketLocation {
    pub(crate) address: u64,
    /// `None` if the header could not be read.
    pub(crate) header: Option<Header>,
}

impl fmt::Display for PacketLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.header.and_then(Header::opcode) {
            Some(opcode) => write!(f, "{opcode} at {:#x}", self.address),
            None => write!(f, "the packet at {:#x}", self.address),
        }
    }
}
