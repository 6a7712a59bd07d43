//! The numbers that descriptors and typed instructions give to formats.

use std::ops::RangeInclusive;

use quadwave_isa::{Chip, DescriptorLayout};

use super::encoding::TexelEncoding::{self, *};
use super::parts::DataFormat::{self, *};
use super::parts::NumFormat::{self, *};
use super::texel::Format;

const FIXED: &[NumFormat] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
const ANY: &[NumFormat] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
const WIDE: &[NumFormat] = &[Uint, Sint, Float];

/// From gfx10, one code names both parts of a format. A row gives a data format, the numeric formats
/// that it has in the order of their codes, the first code on gfx10, and that on gfx11 and gfx12.
const UNIFIED: &[(DataFormat, &[NumFormat], u32, u32)] = &[
    (R8, FIXED, 1, 1),
    (R16, ANY, 7, 7),
    (Rg8, FIXED, 14, 14),
    (R32, WIDE, 20, 20),
    (Rg16, ANY, 23, 23),
    (Rg11B10, &[Float], 36, 30),
    (R10Gb11, &[Float], 43, 31),
    (R2Gba10, &[Unorm, Snorm], 44, 32),
    (R2Gba10, &[Uint, Sint], 48, 34),
    (Rgb10A2, FIXED, 50, 36),
    (Rgba8, FIXED, 56, 42),
    (Rg32, WIDE, 62, 48),
    (Rgba16, ANY, 65, 51),
    (Rgb32, WIDE, 72, 58),
    (Rgba32, WIDE, 75, 61),
    (R8, &[Srgb], 128, 64),
    (Rg8, &[Srgb], 129, 65),
    (Rgba8, &[Srgb], 130, 66),
    (Rgb9E5, &[Float], 132, 67),
    (R5G6B5, &[Unorm], 133, 68),
    (Rgb5A1, &[Unorm], 134, 69),
    (R1Gba5, &[Unorm], 135, 70),
    (Rgba4, &[Unorm], 136, 71),
];

/// The image formats that drivers use and scenarios cannot. The rows are as in [`UNIFIED`], after
/// the encoding. The format is that of a decoded texel.
const DRIVER_FORMATS: &[(TexelEncoding, DataFormat, &[NumFormat], u32, u32)] = &[
    (ClampedDepth, R32, &[Float], 140, 75),
    (Plain, R24G8, &[Unorm, Uint], 141, 76),
    (Plain, R8G24, &[Unorm, Uint], 143, 78),
    (GbGr, Rgba8, &[Unorm], 147, 82),
    (BgRg, Rgba8, &[Unorm], 151, 86),
    (Bc1, Rgba8, &[Unorm, Srgb], 169, 109),
    (Bc2, Rgba8, &[Unorm, Srgb], 171, 111),
    (Bc3, Rgba8, &[Unorm, Srgb], 173, 113),
    (Bc4, R16, &[Unorm, Snorm], 175, 115),
    (Bc5, Rg16, &[Unorm, Snorm], 177, 117),
    (Bc6Unsigned, Rgba16, &[Float], 179, 119),
    (Bc6Signed, Rgba16, &[Float], 180, 120),
    (Bc7, Rgba8, &[Unorm, Srgb], 181, 121),
];

/// gfx10's formats for FMASK, the compression metadata of multisampled images.
pub(crate) const FMASK_CODES: RangeInclusive<u32> = 156..=168;

/// gfx9's DATA_FORMAT. Colour targets use the same numbers on every generation.
const DATA_FORMATS: &[(DataFormat, u32)] = &[
    (R8, 1),
    (R16, 2),
    (Rg8, 3),
    (R32, 4),
    (Rg16, 5),
    (Rg11B10, 6),
    (R10Gb11, 7),
    (R2Gba10, 8),
    (Rgb10A2, 9),
    (Rgba8, 10),
    (Rg32, 11),
    (Rgba16, 12),
    (Rgb32, 13),
    (Rgba32, 14),
    (R5G6B5, 16),
    (Rgb5A1, 17),
    (R1Gba5, 18),
    (Rgba4, 19),
    (R24G8, 20),
    (R8G24, 21),
    (Rgb9E5, 24),
];

/// gfx9's NUM_FORMAT.
const NUMERIC_FORMATS: &[(NumFormat, u32)] = &[
    (Unorm, 0),
    (Snorm, 1),
    (Uscaled, 2),
    (Sscaled, 3),
    (Uint, 4),
    (Sint, 5),
    (Float, 7),
    (Srgb, 9),
];

/// Whether a format's code is a DATA_FORMAT and a NUM_FORMAT side by side.
fn has_split_codes(chip: &Chip) -> bool {
    chip.descriptors == DescriptorLayout::Gfx9
}

/// Chooses a table row's first code. gfx9 has the formats of gfx11, under other codes.
fn first_code(descriptors: DescriptorLayout, gfx10: u32, gfx11: u32) -> u32 {
    match descriptors {
        DescriptorLayout::Gfx10 => gfx10,
        DescriptorLayout::Gfx9 | DescriptorLayout::Gfx11 | DescriptorLayout::Gfx12 => gfx11,
    }
}

/// The formats of [`UNIFIED`], each with its code.
fn unified(descriptors: DescriptorLayout) -> impl Iterator<Item = (Format, u32)> {
    UNIFIED.iter().flat_map(move |&(layout, numerics, gfx10, gfx11)| {
        let formats = numerics.iter().map(move |&numeric| Format::new(layout, numeric));
        formats.zip(first_code(descriptors, gfx10, gfx11)..)
    })
}

/// The formats that only a driver's image descriptors name, each with its code.
pub(crate) fn driver_formats(
    descriptors: DescriptorLayout,
) -> impl Iterator<Item = ((Format, TexelEncoding), u32)> {
    DRIVER_FORMATS.iter().flat_map(move |&(encoding, layout, numerics, gfx10, gfx11)| {
        let formats = numerics.iter().map(move |&numeric| (Format::new(layout, numeric), encoding));
        formats.zip(first_code(descriptors, gfx10, gfx11)..)
    })
}

pub(crate) fn code_of<T: PartialEq>(
    table: impl IntoIterator<Item = (T, u32)>,
    item: T,
) -> Option<u32> {
    table.into_iter().find(|row| row.0 == item).map(|row| row.1)
}

pub(crate) fn with_code<T>(table: impl IntoIterator<Item = (T, u32)>, code: u32) -> Option<T> {
    table.into_iter().find(|row| row.1 == code).map(|row| row.0)
}

impl Format {
    /// Every format that a scenario's image can have. Each generation has them all.
    pub fn all() -> impl Iterator<Item = Self> {
        unified(DescriptorLayout::Gfx11).map(|row| row.0)
    }

    /// The format that prints as `name`, such as `Rgba8Unorm` or `Rg11B10Float`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|format| format.to_string() == name)
    }

    /// The format of a colour target, from the FORMAT and NUMBER_TYPE of its CB_COLOR_INFO.
    pub fn from_color_buffer(format: u32, number_type: u32) -> Option<Self> {
        let layout = with_code(DATA_FORMATS.iter().copied(), format)?;
        let numeric = match number_type {
            6 => Srgb,
            0..8 => with_code(NUMERIC_FORMATS.iter().copied(), number_type)?,
            _ => return None,
        };
        let format = Self::new(layout, numeric);
        let is_depth = matches!((layout, numeric), (R24G8 | R8G24, Unorm | Uint));
        (is_depth || layout != Rgb32 && Self::all().any(|known| known == format)).then_some(format)
    }

    /// The format field of an image descriptor. On gfx9 the numeric format lies above six bits of
    /// data format.
    pub(crate) fn image_code(self, chip: &Chip) -> Option<u32> {
        let code = code_of(unified(chip.descriptors), self)?;
        if !has_split_codes(chip) {
            return Some(code);
        }
        let data = code_of(DATA_FORMATS.iter().copied(), self.layout)?;
        Some(data | code_of(NUMERIC_FORMATS.iter().copied(), self.numeric)? << 6)
    }

    pub(crate) fn from_image_code(chip: &Chip, code: u32) -> Option<Self> {
        if !has_split_codes(chip) {
            return with_code(unified(chip.descriptors), code);
        }
        let layout = with_code(DATA_FORMATS.iter().copied(), code & 63)?;
        let numeric = with_code(NUMERIC_FORMATS.iter().copied(), code >> 6)?;
        Self::all().find(|&format| format == Self::new(layout, numeric))
    }

    /// The format field of a typed buffer instruction, if buffers can have this format. On gfx9 the
    /// numeric format lies above four bits of data format.
    pub fn buffer_code(self, chip: &'static Chip) -> Option<u32> {
        code_of(unified(DescriptorLayout::Gfx11), self).filter(|&code| code < 64)?;
        let code = self.image_code(chip)?;
        Some(if has_split_codes(chip) { code & 15 | code >> 6 << 4 } else { code })
    }

    /// The inverse of [`buffer_code`](Self::buffer_code).
    pub fn from_buffer_code(chip: &'static Chip, code: u32) -> Option<Self> {
        let image_code = if has_split_codes(chip) { code & 15 | code >> 4 << 6 } else { code };
        Self::from_image_code(chip, image_code)
            .filter(|format| format.buffer_code(chip) == Some(code))
    }
}
