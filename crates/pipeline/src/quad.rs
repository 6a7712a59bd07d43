//! The units in which pixels are shaded: quads, and the bands of rows that hold them.

/// The height in pixels of a band, the part of a draw that one thread takes. A full wave64 is then
/// a block of 8 by 8 pixels.
pub(crate) const BAND_ROWS: u32 = 8;

/// Four lanes of a pixel wave: top left, top right, bottom left, bottom right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quad {
    /// The column of its top left pixel, which is even.
    pub x: u16,
    /// The row of that pixel, also even.
    pub y: u16,
    /// A bit for each pixel that the primitive covers. The others are helpers.
    pub coverage: u8,
    /// The primitive's index: in the triangle list, or among those that are rasterised together
    /// after a vertex shader.
    pub primitive: u32,
}

impl Quad {
    /// The pixel of a lane from 0 to 3. A helper's may lie outside the framebuffer.
    pub fn pixel(self, lane: usize) -> (u32, u32) {
        (u32::from(self.x) + (lane as u32 & 1), u32::from(self.y) + (lane as u32 >> 1))
    }

    /// The lane that shades a pixel, if the quad holds it.
    pub(crate) fn lane_at(self, (x, y): (u32, u32)) -> Option<usize> {
        (x & !1 == self.x.into() && y & !1 == self.y.into())
            .then_some((x & 1 | (y & 1) << 1) as usize)
    }
}

/// The four bits of a wave's lane mask that belong to its quad with this index.
#[inline]
pub(crate) fn quad_lanes(mask: u64, quad: usize) -> u8 {
    (mask >> (4 * quad)) as u8 & 0xf
}

/// The indices of the set bits among the low four: the lanes of a quad, or the channels of a colour.
#[inline]
pub(crate) fn set_bits(mask: u8) -> impl Iterator<Item = usize> {
    (0..4).filter(move |bit| mask >> bit & 1 != 0)
}
