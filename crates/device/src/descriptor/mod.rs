//! Buffer, image and sampler descriptors, bit for bit as each generation lays them out.

mod buffer;
mod image;
mod sampler;

pub use buffer::{BufferAddress, BufferDescriptor, RangeCheck};
pub use image::ImageDescriptor;
pub use sampler::{AddressMode, Border, Compare, Filter, Reduction, Sampler};

use crate::Format;

/// A descriptor that cannot be built, or that asks for something with no meaning here.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum DescriptorError {
    #[error("the {field} is too large for a descriptor of this generation")]
    TooLarge { field: &'static str },
    #[error("{0}")]
    Invalid(&'static str),
    #[error("a descriptor of this kind cannot have the format {0}")]
    Format(Format),
    #[error("the descriptor's format, number {0}, is not supported")]
    UnknownFormat(u32),
    #[error("{0} are not supported")]
    Unsupported(&'static str),
}

/// Where each channel of a result comes from: 0 is zero, 1 is one, and 4 to 7 are red to alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selects(pub [u8; 4]);

impl Selects {
    /// Each channel is itself.
    pub const IDENTITY: Self = Self([4, 5, 6, 7]);

    /// What drivers choose for a format: absent colours are zero and an absent alpha is one.
    pub fn of(format: Format) -> Self {
        Self(std::array::from_fn(|i| {
            if i < format.channels() { 4 + i as u8 } else { u8::from(i == 3) }
        }))
    }

    /// What a load of these stored values returns.
    #[inline]
    pub fn load(self, values: [u32; 4], one: u32) -> [u32; 4] {
        self.0.map(|select| match select {
            1 => one,
            4..=7 => values[usize::from(select - 4)],
            _ => 0,
        })
    }

    /// What a store of these values keeps, so that a load returns them. Other channels are zero.
    pub fn store(self, values: [u32; 4]) -> [u32; 4] {
        [4, 5, 6, 7]
            .map(|channel| self.0.iter().position(|&s| s == channel).map_or(0, |i| values[i]))
    }

    fn from_bits(bits: u32) -> Self {
        Self([0, 3, 6, 9].map(|shift| (bits >> shift & 7) as u8))
    }

    fn bits(self) -> u32 {
        self.0.iter().rev().fold(0, |bits, &select| bits << 3 | u32::from(select & 7))
    }
}

/// A descriptor's bits, from the highest to the lowest, as the ISA guides list them.
#[derive(Clone, Copy)]
struct Field(u32, u32);

impl Field {
    const SELECTS: Self = Self(107, 96);

    #[inline]
    fn max(self) -> u32 {
        u32::MAX >> (31 - (self.0 - self.1))
    }

    #[inline]
    fn get(self, words: &[u32]) -> u32 {
        let pair =
            u64::from(words[self.0 as usize / 32]) << 32 | u64::from(words[self.1 as usize / 32]);
        (pair >> (self.1 % 32)) as u32 & self.max()
    }

    /// Keeps the low bits of `value`. The field must be zero so far.
    fn set(self, words: &mut [u32], value: u32) {
        let pair = u64::from(value & self.max()) << (self.1 % 32);
        words[self.1 as usize / 32] |= pair as u32;
        words[self.0 as usize / 32] |= (pair >> 32) as u32;
    }

    fn try_set(
        self,
        words: &mut [u32],
        field: &'static str,
        value: u32,
    ) -> Result<(), DescriptorError> {
        if value > self.max() {
            return Err(DescriptorError::TooLarge { field });
        }
        self.set(words, value);
        Ok(())
    }
}
