//! The encoding families.

/// A family of instruction encodings: the layouts in `tables/layouts.txt`, the operand codes and
/// the assembler's syntax. What a chip does is a feature of its `Chip`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Generation {
    /// GCN5 (Vega) and CDNA.
    Gfx9,
    /// RDNA1 and RDNA2.
    Gfx10,
    /// RDNA3.
    Gfx11,
    /// RDNA4.
    Gfx12,
}

impl Generation {
    /// The number by which `tables/layouts.txt` and the table of mnemonic aliases name the family.
    pub(crate) fn number(self) -> u8 {
        match self {
            Self::Gfx9 => 9,
            Self::Gfx10 => 10,
            Self::Gfx11 => 11,
            Self::Gfx12 => 12,
        }
    }
}
