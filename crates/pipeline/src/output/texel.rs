//! Between a colour's components and the bits of a colour target's texel.

use quadwave_device::{DataFormat, Format, NumFormat};

const ALPHA: u8 = 3;

/// A format, and the component that each of its channels stores.
pub(super) struct TexelCodec {
    pub format: Format,
    /// A bit for each component that is stored.
    pub stored: u8,
    /// `None` if the channels are red, green, blue and alpha in that order.
    components: Option<[u8; 4]>,
    /// The bits of a texel that hold each component.
    component_bits: [u128; 4],
    /// The format has narrow floats, and they are rounded towards zero.
    truncates: bool,
}

impl TexelCodec {
    pub(super) fn new(format: Format, components: [u8; 4], truncates: bool) -> Self {
        let (mut component_bits, mut shift) = ([0; 4], 0);
        for (&width, component) in format.layout.widths().iter().zip(components) {
            component_bits[usize::from(component)] |= ((1 << width) - 1) << shift;
            shift += width;
        }
        let is_in_order = components[..format.channels()] == [0, 1, 2, 3][..format.channels()];
        let stored = (0..4).map(|n| u8::from(component_bits[n] != 0) << n).sum();
        let components = (!is_in_order).then_some(components);
        let truncates =
            truncates && format.numeric == NumFormat::Float && format.layout.widths()[0] < 32;
        Self { format, stored, components, component_bits, truncates }
    }

    /// Whether a texel is just the words of its four components.
    pub(super) fn is_plain(&self) -> bool {
        self.format == Format::RGBA32_FLOAT && self.components.is_none()
    }

    /// The value of each component. Absent colours are 0, and an absent alpha is 1.
    #[inline(always)]
    pub(super) fn decode(&self, texel: u128) -> [u32; 4] {
        match self.components {
            None => self.format.decode(texel),
            Some(components) => self.decode_swapped(texel, components),
        }
    }

    fn decode_swapped(&self, texel: u128, components: [u8; 4]) -> [u32; 4] {
        let (channels, mut values) = (self.format.decode(texel), [0, 0, 0, self.format.one()]);
        for (channel, &component) in components[..self.format.channels()].iter().enumerate() {
            values[usize::from(component)] = match self.srgb_channel(component) {
                Some(format) => format.decode(texel >> (8 * channel))[0],
                None => channels[channel],
            };
        }
        values
    }

    #[inline(always)]
    pub(super) fn encode(&self, values: [u32; 4]) -> u128 {
        match self.components {
            None => self.encode_channels(values),
            Some(components) => self.encode_swapped(values, components),
        }
    }

    #[inline(always)]
    fn encode_channels(&self, channels: [u32; 4]) -> u128 {
        match self.truncates {
            true => self.format.encode_truncated(channels),
            false => self.format.encode(channels),
        }
    }

    fn encode_swapped(&self, values: [u32; 4], components: [u8; 4]) -> u128 {
        let channels = components.map(|component| values[usize::from(component % 4)]);
        if self.format.numeric != NumFormat::Srgb {
            return self.encode_channels(channels);
        }
        let byte = |channel: usize| {
            let format = self.srgb_channel(components[channel])?;
            Some(format.encode([channels[channel], 0, 0, 0]) << (8 * channel))
        };
        (0..self.format.channels()).filter_map(byte).sum()
    }

    /// `old` with the components in the mask `written` taken from `new`.
    pub(super) fn merge(&self, old: u128, new: u128, written: u8) -> u128 {
        let is_written = |component: &usize| written >> component & 1 != 0;
        let bits: u128 = (0..4).filter(is_written).map(|n| self.component_bits[n]).sum();
        old & !bits | new & bits
    }

    /// Whether writing one component changes the bits of the others.
    pub(super) fn has_shared_exponent(&self) -> bool {
        self.format.layout == DataFormat::Rgb9E5
    }

    /// The format of one component of an sRGB texel. Alpha is linear in whichever channel it lies.
    fn srgb_channel(&self, component: u8) -> Option<Format> {
        let numeric = if component == ALPHA { NumFormat::Unorm } else { NumFormat::Srgb };
        (self.format.numeric == NumFormat::Srgb).then_some(Format::new(DataFormat::R8, numeric))
    }
}
