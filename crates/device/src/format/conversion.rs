//! What formatted buffer and image instructions make of a texel. Colour targets round differently.
//!
//! "rocjitsu" is AMD's emulator, whose `buffer_format.cpp` records captures from gfx1100 and gfx1201.

use quadwave_isa::Chip;

use super::channel;
use super::dst_sel::DstSel;
use super::parts::{DataFormat, NumFormat};
use super::texel::Format;
use crate::disputed::Disputed;

/// The format and DST_SEL of a formatted access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    /// The chip whose rounding and filling apply.
    pub chip: &'static Chip,
    /// The format in memory.
    pub format: Format,
    /// Which stored channel each of the shader's channels is.
    pub selects: DstSel,
}

/// What a formatted store writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredTexel {
    /// The texel, in the low bits.
    pub bits: Disputed<u128>,
    /// A float was rounded up, where no capture shows that the hardware does not truncate.
    pub is_approximate: bool,
}

/// The steps of a store that differ between chips, or on which the sources disagree.
#[derive(Clone, Copy)]
struct Packing {
    /// USCALED and SSCALED convert as UNORM and SNORM do.
    normalizes_scaled: bool,
    /// An sRGB format gets its curve, instead of being stored as UNORM.
    encodes_srgb: bool,
    /// 16-bit floats are rounded towards zero.
    truncates_halves: bool,
    /// 0.5 becomes 1 in a one-bit UNORM channel.
    one_bit_tie_rounds_up: bool,
}

impl Conversion {
    /// What a buffer load returns for an element's bits. `None` is an element that is out of range.
    ///
    /// From gfx11, a select that names a channel past the format's last wraps round (rocjitsu).
    pub fn load_element(self, texel: Option<u128>) -> Disputed<[u32; 4]> {
        let filled = texel.map_or([0; 4], |texel| self.format.load(texel));
        let channels = self.format.channels();
        let wrapped = std::array::from_fn(|channel| filled[channel % channels]);
        let primary = if self.chip.format_load_wraps_channels { wrapped } else { filled };
        Disputed { primary, alternative: wrapped }
            .map(|values| self.selects.load(values, self.format.one()))
    }

    /// What a store writes. The shader supplies the channels of `values` that have a bit in `mask`.
    #[inline]
    pub fn store(self, values: [u32; 4], mask: u8) -> StoredTexel {
        if self.is_plain_store(mask) {
            let bits = self.format.encode(values);
            let bits = Disputed { primary: bits, alternative: bits };
            return StoredTexel { bits, is_approximate: false };
        }
        self.store_disputed(values, mask)
    }

    /// Whether every channel is supplied, in order, to a format that all chips convert alike.
    #[inline]
    fn is_plain_store(self, mask: u8) -> bool {
        let (format, widths) = (self.format, self.format.layout.widths());
        let is_exact = match format.numeric {
            NumFormat::Uint | NumFormat::Sint => true,
            NumFormat::Unorm => widths[0] >= 8,
            NumFormat::Float => widths[0] == 32,
            _ => false,
        };
        is_exact
            && mask.trailing_ones() as usize >= widths.len()
            && self.selects == DstSel::of(format)
    }

    fn store_disputed(self, values: [u32; 4], mask: u8) -> StoredTexel {
        let Self { chip, format, selects } = self;
        let filled = self.fill(values, mask);
        let routed = selects.store(filled.primary, format);
        let other_routed = match chip.format_store_inverts_dst_sel {
            true => selects.invert(filled.alternative, format.one()),
            false => selects.store(filled.alternative, format),
        };
        let packing = Packing {
            normalizes_scaled: chip.format_store_normalizes_scaled,
            encodes_srgb: true,
            truncates_halves: chip.format_store_truncates_f16,
            one_bit_tie_rounds_up: false,
        };
        let other_packing = Packing {
            normalizes_scaled: true,
            encodes_srgb: false,
            one_bit_tie_rounds_up: true,
            ..packing
        };
        let primary = packing.pack(format, routed);
        let may_differ = routed[..format.channels()] != other_routed[..format.channels()]
            || matches!(format.numeric, NumFormat::Uscaled | NumFormat::Sscaled | NumFormat::Srgb)
            || matches!(format.layout, DataFormat::Rgb5A1 | DataFormat::R1Gba5);
        let alternative =
            if may_differ { other_packing.pack(format, other_routed) } else { primary };
        StoredTexel {
            bits: Disputed { primary, alternative },
            is_approximate: rounded_up(format, routed, primary),
        }
    }

    /// Completes the channels that a store leaves out: with zeros, or on gfx12 with its first value
    /// (RDNA4 10.4.2). RDNA4 9.3.2 and rocjitsu give zeros there too unless that value is X.
    pub fn fill(self, values: [u32; 4], mask: u8) -> Disputed<[u32; 4]> {
        let is_supplied = |channel: usize| mask >> channel & 1 != 0;
        let first =
            (0..4).find(|&channel| is_supplied(channel) && self.chip.format_store_replicates_first);
        Disputed { primary: first, alternative: first.filter(|&channel| channel == 0) }.map(
            |source| {
                let filler = source.map_or(0, |channel| values[channel]);
                std::array::from_fn(|i| if is_supplied(i) { values[i] } else { filler })
            },
        )
    }
}

impl Packing {
    fn pack(self, format: Format, values: [u32; 4]) -> u128 {
        format.encode_with(values, |numeric, width, value| self.channel(numeric, width, value))
    }

    fn channel(self, numeric: NumFormat, width: u32, value: u32) -> u32 {
        let numeric = match numeric {
            NumFormat::Uscaled if self.normalizes_scaled => NumFormat::Unorm,
            NumFormat::Sscaled if self.normalizes_scaled => NumFormat::Snorm,
            NumFormat::Srgb if !self.encodes_srgb => NumFormat::Unorm,
            numeric => numeric,
        };
        let float = f32::from_bits(value);
        // Only ±0.5 lies halfway between two codes. In wider channels, rounding to even already takes
        // it away from zero, so only the narrowest need a rule.
        let value = match (numeric, width) {
            (NumFormat::Float, 16) if self.truncates_halves => {
                return channel::truncate_to_half(float).into();
            }
            (NumFormat::Snorm, 2) if float.abs() == 0.5 => float.signum().to_bits(),
            (NumFormat::Unorm, 1) if float == 0.5 && self.one_bit_tie_rounds_up => 1f32.to_bits(),
            _ => value,
        };
        channel::encode(numeric, width, value)
    }
}

/// Whether a float of fewer than 32 bits came out further from zero than it went in.
fn rounded_up(format: Format, values: [u32; 4], texel: u128) -> bool {
    let magnitude = |value: u32| f32::from_bits(value).abs();
    format.numeric == NumFormat::Float
        && format.layout.widths()[0] < 32
        && (format.decode(texel).into_iter().zip(values).take(format.channels()))
            .any(|(stored, given)| magnitude(stored) > magnitude(given))
}

#[cfg(test)]
mod tests {
    use quadwave_isa::{GFX900, GFX1030, GFX1100, GFX1200};

    use super::*;

    #[test]
    fn a_plain_store_agrees_with_the_general_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for chip in [&GFX900, &GFX1030, &GFX1100, &GFX1200] {
            for (format, mask) in Format::all().flat_map(|format| (1..16).map(move |n| (format, n)))
            {
                let conversion = Conversion { chip, format, selects: DstSel::of(format) };
                let values = [(); 4].map(|()| (1.5 * random.f32() - 0.25).to_bits());
                let expected = conversion.store_disputed(values, mask);
                assert_eq!(conversion.store(values, mask), expected, "{format}");
            }
        }
    }
}
