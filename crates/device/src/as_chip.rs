//! Lets callers name a chip by its generation.

use quadwave_isa::{Chip, Generation};

/// A chip, or its generation.
pub trait AsChip {
    /// The chip.
    fn chip(self) -> &'static Chip;
}

impl AsChip for &'static Chip {
    #[inline]
    fn chip(self) -> &'static Chip {
        self
    }
}

impl AsChip for Generation {
    #[inline]
    fn chip(self) -> &'static Chip {
        Generation::chip(self)
    }
}
