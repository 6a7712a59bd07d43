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
    /// A bit for each lane that has a covered sample. The others are helpers.
    pub coverage: u8,
    /// For each lane, the covered samples of its pixel that the sample mask and early tests leave.
    pub samples: [u8; 4],
    /// For each lane, all the samples of its pixel that lie inside the primitive.
    pub rasterized: [u8; 4],
    /// The samples that the lanes stand for. With per-sample shading, other quads of the same
    /// pixels have the rest.
    pub shaded: u8,
    /// How many samples a pixel has.
    pub sample_count: u8,
    /// The primitive's index: in the triangle list, or among those that are rasterised together
    /// after a vertex shader.
    pub primitive: u32,
}

impl Quad {
    /// A quad whose pixels have one sample each.
    #[inline(always)]
    pub fn new(x: u16, y: u16, coverage: u8, primitive: u32) -> Self {
        let samples = spread(coverage).to_le_bytes();
        Self { x, y, coverage, samples, rasterized: samples, shaded: 1, sample_count: 1, primitive }
    }

    /// The covered samples that a lane from 0 to 3 stands for.
    pub fn lane_samples(self, lane: usize) -> u8 {
        self.samples[lane] & self.shaded
    }

    /// The number of the sample that the lanes shade, unless each shades a whole pixel.
    pub fn sample_id(self) -> Option<u8> {
        (self.shaded.count_ones() < self.sample_count.into())
            .then(|| self.shaded.trailing_zeros() as u8)
    }

    /// The lanes that stand for a covered sample among `samples`.
    #[inline]
    pub(crate) fn lanes_with(self, samples: u8) -> u8 {
        (0..4).map(|lane| u8::from(self.lane_samples(lane) & samples != 0) << lane).sum()
    }

    /// Uncovers these samples of these lanes.
    #[inline]
    pub(crate) fn uncover(&mut self, lanes: u8, samples: u8) {
        let removed = spread(lanes & 0xf) * u32::from(samples);
        self.samples = (u32::from_le_bytes(self.samples) & !removed).to_le_bytes();
        self.coverage = self.lanes_with(u8::MAX);
    }

    /// The quad that shades these samples of the same pixels.
    pub(crate) fn shading(self, shaded: u8) -> Self {
        let quad = Self { shaded, ..self };
        Self { coverage: quad.lanes_with(u8::MAX), ..quad }
    }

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

/// Moves each of the low four bits to the bottom of a byte of its own.
#[inline(always)]
fn spread(lanes: u8) -> u32 {
    (u32::from(lanes) * 0x20_4081) & 0x101_0101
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
