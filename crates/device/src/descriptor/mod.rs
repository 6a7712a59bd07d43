//! Buffer, image and sampler descriptors, bit for bit as each generation lays them out.

mod buffer;
mod image;
mod sampler;
mod selects;

pub use buffer::{BufferAddress, BufferDescriptor, RangeCheck, ScalarBuffer};
pub use image::ImageDescriptor;
pub use sampler::{AddressMode, Border, Compare, Degamma, Filter, Reduction, Sampler};
pub use selects::DstSel;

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

/// Refuses the first feature that a descriptor uses. Each comes with its name, in the plural.
fn refuse(features: &[(bool, &'static str)]) -> Result<(), DescriptorError> {
    match features.iter().find(|(is_used, _)| *is_used) {
        Some((_, name)) => Err(DescriptorError::Unsupported(name)),
        None => Ok(()),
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

    #[inline]
    fn is_set(self, words: &[u32]) -> bool {
        self.get(words) != 0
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
