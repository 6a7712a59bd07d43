//! Lane masks. The executor has its own, since the reference must share no mask code with it.

/// The indices of the set bits, lowest first.
pub(crate) fn lanes(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

pub(crate) fn has(mask: u64, lane: usize) -> bool {
    mask.unbounded_shr(lane as u32) & 1 != 0
}

/// Extends `mask` to all four lanes of each quad that it touches.
pub(crate) fn whole_quads(mask: u64) -> u64 {
    ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111_1111_1111_1111) * 0xf
}
