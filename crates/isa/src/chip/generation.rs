//! The encoding families.

/// A family of instruction encodings: the layouts in `tables/layouts.txt`, the operand codes and
/// the assembler's syntax. What a chip does is a feature of its `Chip`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    /// GCN5 (Vega) and CDNA.
    Gfx9,
    /// RDNA1 and RDNA2.
    Gfx10,
    /// RDNA3.
    Gfx11,
    /// RDNA4.
    Gfx12,
}
