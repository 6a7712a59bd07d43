//! The attributes that a pixel wave interpolates.

use crate::stop::Stop;

/// One attribute of one primitive: P0, P10 = P1 - P0 and P20 = P2 - P0, with four channels each.
pub type Attribute = [[f32; 4]; 3];

/// Bit 31 of the PRIM_MASK SGPR is a hint about centroid barycentrics. Shaders often copy it to M0.
const CENTROID_FLAG: u32 = 1 << 31;

/// The attributes of each primitive of a wave. Hardware keeps them in LDS, in an undocumented
/// layout, so they are held apart here.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parameters {
    pub attributes: Vec<Attribute>,
    pub primitives: usize,
    /// A bit for each attribute that holds pairs of 16-bit floats, if the launch states them.
    pub packed_halves: Option<u32>,
}

impl Parameters {
    /// For each quad, the bits of P0, P10 and P20 of one channel. `m0` holds the primitive mask, in
    /// which bit `15 + n` says that quad `n` starts a new primitive.
    #[inline]
    pub(crate) fn by_quad(
        &self,
        m0: u32,
        quads: usize,
        attribute: u8,
        channel: u8,
    ) -> Result<impl Iterator<Item = [u32; 3]>, Stop> {
        let count = self.attributes.len().checked_div(self.primitives).unwrap_or(0);
        if usize::from(attribute) >= count {
            return Err(Stop::Unsupported(format!(
                "it reads attr{attribute}, but the launch supplies {count} attributes"
            )));
        }
        let boundaries = (m0 & !CENTROID_FLAG) >> 16 & ((1 << (quads - 1)) - 1);
        if m0 & 0xffff != 0 || boundaries.count_ones() as usize + 1 != self.primitives {
            return Err(Stop::Unsupported(format!(
                "M0 holds {m0:#x}, which is not the wave's primitive mask"
            )));
        }
        let mut index = usize::from(attribute);
        Ok((0..quads).map(move |quad| {
            index += count * (boundaries << 1 >> quad & 1) as usize;
            self.attributes[index].map(|term| term[usize::from(channel % 4)].to_bits())
        }))
    }
}
