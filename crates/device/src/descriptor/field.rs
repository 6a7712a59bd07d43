//! Bit fields of descriptors.

use crate::error::DescriptorError;

/// A field of at most 32 bits: its highest and its lowest bit, as the ISA guides list them.
#[derive(Clone, Copy)]
pub(super) struct Field(pub u32, pub u32);

impl Field {
    pub(super) const DST_SEL: Self = Self(107, 96);

    #[inline]
    pub(super) fn max(self) -> u32 {
        u32::MAX >> (31 - (self.0 - self.1))
    }

    #[inline]
    pub(super) fn get(self, words: &[u32]) -> u32 {
        let pair =
            u64::from(words[self.0 as usize / 32]) << 32 | u64::from(words[self.1 as usize / 32]);
        (pair >> (self.1 % 32)) as u32 & self.max()
    }

    #[inline]
    pub(super) fn is_set(self, words: &[u32]) -> bool {
        self.get(words) != 0
    }

    /// Stores the low bits of `value` in a field that is still zero.
    pub(super) fn set(self, words: &mut [u32], value: u32) {
        let pair = u64::from(value & self.max()) << (self.1 % 32);
        words[self.1 as usize / 32] |= pair as u32;
        words[self.0 as usize / 32] |= (pair >> 32) as u32;
    }

    /// Like [`set`](Self::set), but refuses a value that does not fit, naming it as `field`.
    pub(super) fn try_set(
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
