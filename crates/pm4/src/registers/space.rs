//! The three ranges of registers that packets address by offset.

use std::ops::Range;

use crate::cause::{Cause, malformed};

/// A range of registers with its own SET packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum Space {
    /// Shader addresses, resources and user SGPRs.
    #[strum(to_string = "SH")]
    Sh,
    /// Fixed-function state.
    #[strum(to_string = "context")]
    Context,
    /// State that does not roll with the context.
    #[strum(to_string = "uconfig")]
    Uconfig,
}

impl Space {
    /// In bytes.
    pub(crate) const fn addresses(self) -> Range<u32> {
        match self {
            Self::Sh => 0xb000..0xc000,
            Self::Context => 0x28000..0x30000,
            Self::Uconfig => 0x30000..0x40000,
        }
    }

    /// The space that holds a byte address.
    pub(crate) fn of(address: u32) -> Option<Self> {
        let all = [Self::Sh, Self::Context, Self::Uconfig];
        all.into_iter().find(|space| space.addresses().contains(&address))
    }

    /// The byte address of the register `offset` words into the space.
    pub(crate) fn address(self, offset: u32) -> Result<u32, Cause> {
        let Range { start, end } = self.addresses();
        if offset >= (end - start) / 4 {
            return Err(malformed!("offset {offset:#x} lies beyond the {self} registers"));
        }
        Ok(start + 4 * offset)
    }
}
