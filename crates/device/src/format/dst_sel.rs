//! DST_SEL: how a descriptor maps stored channels to the shader's.

use super::texel::Format;
use crate::error::{DescriptorError, refuse};

const X: u8 = 4;
const Y: u8 = 5;
const W: u8 = 7;

/// Where each channel of a result comes from: 0 is zero, 1 is one, and 4 to 7 are red to alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DstSel(pub [u8; 4]);

impl DstSel {
    /// Each of the shader's channels is the stored channel of the same name.
    pub const IDENTITY: Self = Self([4, 5, 6, 7]);

    /// What drivers choose for a format: absent colours are zero and an absent alpha is one.
    pub fn of(format: Format) -> Self {
        let mut selects = Self::typed(format);
        selects.0[3] = selects.0[3].max(1);
        selects
    }

    /// What typed buffer instructions use: X000, XY00, XYZ0 or XYZW (RDNA2 8.1.4).
    pub fn typed(format: Format) -> Self {
        Self(std::array::from_fn(|i| if i < format.channels() { X + i as u8 } else { 0 }))
    }

    /// What a load of these stored values returns. `one` is the format's value 1.
    #[inline]
    pub fn load(self, values: [u32; 4], one: u32) -> [u32; 4] {
        self.0.map(|select| match select {
            1 => one,
            X..=W => values[usize::from(select - X)],
            _ => 0,
        })
    }

    /// What a store of the shader's values puts in each stored channel.
    ///
    /// AMD's rocjitsu emulator found this rule by trying every DST_SEL on gfx1201. It inverts
    /// [`load`](Self::load) for the orders that drivers use, but not for all.
    pub(crate) fn store(self, values: [u32; 4], format: Format) -> [u32; 4] {
        let ([x, y, z, w], [select_x, select_y, select_z, _]) = (values, self.0);
        let pair = |second| if select_x == X { [x, second, 0, 0] } else { [second, x, 0, 0] };
        match format.channels() {
            1 => pair(w),
            2 if select_z >= X => pair(w),
            2 if select_y >= X => pair(y),
            2 => [x, w, 0, 0],
            4 if select_y != Y => {
                let mut stored = self.load([w, z, y, x], format.one());
                stored.reverse();
                stored
            }
            _ => self.load(values, format.one()),
        }
    }

    /// The stored values from which a load would return `values`. A stored channel that no select
    /// names is zero, except that alpha is one if DST_SEL_W is 1.
    pub(crate) fn invert(self, values: [u32; 4], one: u32) -> [u32; 4] {
        Self::IDENTITY.0.map(|channel| match self.0.iter().position(|&select| select == channel) {
            Some(index) => values[index],
            None if channel == W && self.0[3] == 1 => one,
            None => 0,
        })
    }

    pub(crate) fn validate(self) -> Result<(), DescriptorError> {
        refuse(&[(self.0.iter().any(|select| matches!(select, 2 | 3)), "reserved DST_SEL values")])
    }

    pub(crate) fn from_bits(bits: u32) -> Self {
        Self([0, 3, 6, 9].map(|shift| (bits >> shift & 7) as u8))
    }

    pub(crate) fn bits(self) -> u32 {
        self.0.iter().rev().fold(0, |bits, &select| bits << 3 | u32::from(select & 7))
    }
}
