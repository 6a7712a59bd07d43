//! Masked copies between rows of lanes.

/// Copies the words of the lanes whose bits are set in `lanes`. Both slices hold whole quads.
#[inline]
pub(crate) fn merge(destination: &mut [u32], source: &[u32], lanes: u64) {
    /// For each 4-bit lane mask, four words that are all ones where the mask has a bit.
    const KEEP: [[u32; 4]; 16] = {
        let mut keep = [[0; 4]; 16];
        let mut bit = 0;
        while bit < 64 {
            keep[bit / 4][bit % 4] = (((bit / 4) >> (bit % 4)) & 1) as u32 * u32::MAX;
            bit += 1;
        }
        keep
    };
    if lanes.trailing_ones() as usize >= source.len() {
        // With a constant length, the copy is inlined and needs no call of `memcpy`.
        return match source.len() {
            32 => destination[..32].copy_from_slice(source),
            length => destination[..length].copy_from_slice(source),
        };
    }
    let quads = destination.as_chunks_mut::<4>().0.iter_mut().zip(source.as_chunks::<4>().0);
    for (quad, (old, new)) in quads.enumerate() {
        let keep = KEEP[(lanes >> (4 * quad)) as usize & 0xf];
        *old = std::array::from_fn(|lane| old[lane] & !keep[lane] | new[lane] & keep[lane]);
    }
}
