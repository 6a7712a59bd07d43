//! Bit manipulation that scalar and vector operations share.

/// What a search gives when it finds no bit.
const NOT_FOUND: u32 = u32::MAX;

/// The low `width` bits set; all of them from 64 up.
#[inline]
pub(crate) fn ones(width: u32) -> u64 {
    1_u64.checked_shl(width).unwrap_or(0).wrapping_sub(1)
}

/// The low `width` bits as a signed number; zero if there are none.
#[inline]
pub(crate) fn sign_extend(value: u64, width: u32) -> i64 {
    let unused = 64_u32.saturating_sub(width);
    if width == 0 { 0 } else { (value as i64) << unused >> unused }
}

/// Field number `index` of a word that is cut into fields of `width` bits.
#[inline]
pub(crate) fn field(word: u32, index: u32, width: u32, signed: bool) -> i64 {
    let bits = u64::from(word >> (index * width)) & ones(width);
    if signed { sign_extend(bits, width) } else { bits as i64 }
}

/// The position of the lowest set bit.
#[inline]
pub(crate) fn trailing_zeros(value: u64) -> u32 {
    if value == 0 { NOT_FOUND } else { value.trailing_zeros() }
}

/// How far the highest set bit is from the top of a `width`-bit value.
#[inline]
pub(crate) fn leading_zeros(value: u64, width: u32) -> u32 {
    if value == 0 { NOT_FOUND } else { value.leading_zeros() - (64 - width) }
}

/// How far the highest bit that differs from the sign is from the top of a `width`-bit value.
#[inline]
pub(crate) fn leading_signs(value: i64, width: u32) -> u32 {
    leading_zeros((value ^ value >> 63) as u64, width)
}
