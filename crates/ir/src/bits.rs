//! Integers of any width up to 128 bits, held zero-extended in a `u128`.

/// A mask of the low `bits` bits.
pub(crate) fn ones(bits: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - bits)
}

/// Sign-extends the low `width` bits.
pub(crate) fn signed(bits: u128, width: u32) -> i128 {
    (bits.unbounded_shl(128 - width) as i128).unbounded_shr(128 - width)
}
