//! Sampler descriptors.

use quadwave_isa::{Chip, DescriptorLayout};

use super::field::Field;
use crate::error::{DescriptorError, refuse};
use crate::format::parts::{DataFormat, NumFormat};
use crate::format::texel::Format;
use crate::texture_state::TextureState;

const ADDRESS: [Field; 3] = [Field(2, 0), Field(5, 3), Field(8, 6)];
const ANISOTROPY: Field = Field(11, 9);
const COMPARE: Field = Field(14, 12);
const UNNORMALIZED: Field = Field(15, 15);
const MC_COORD_TRUNC: Field = Field(19, 19);
const FORCE_DEGAMMA: Field = Field(20, 20);
const TRUNCATE: Field = Field(27, 27);
const DISABLE_CUBE_WRAP: Field = Field(28, 28);
const REDUCTION: Field = Field(30, 29);
const PERF_Z: Field = Field(63, 60);
const LOD_BIAS: Field = Field(77, 64);
const LOD_BIAS_SEC: Field = Field(83, 78);
const MAG_FILTER: Field = Field(85, 84);
const MIN_FILTER: Field = Field(87, 86);
const Z_FILTER: Field = Field(89, 88);
const MIP_FILTER: Field = Field(91, 90);
const BORDER: Field = Field(127, 126);

/// The fields whose position depends on the chip.
struct SamplerFields {
    /// MIN_LOD and MAX_LOD.
    lod_bounds: [Field; 2],
    skip_degamma: Field,
    aniso_override: Field,
    perf_mip: Field,
    mip_point_preclamp: Option<Field>,
    border_color_ptr: Field,
}

const GFX10_FIELDS: SamplerFields = SamplerFields {
    lod_bounds: [Field(43, 32), Field(55, 44)],
    skip_degamma: Field(31, 31),
    aniso_override: Field(93, 93),
    perf_mip: Field(59, 56),
    mip_point_preclamp: Some(Field(92, 92)),
    border_color_ptr: Field(107, 96),
};

const GFX11_FIELDS: SamplerFields =
    SamplerFields { mip_point_preclamp: None, border_color_ptr: Field(125, 114), ..GFX10_FIELDS };

fn fields(chip: &Chip) -> SamplerFields {
    match chip.descriptors {
        DescriptorLayout::Gfx9 => SamplerFields {
            // Vega's guide leaves this field out. Mesa's register list has it.
            skip_degamma: Field(108, 108),
            aniso_override: Field(95, 95),
            ..GFX10_FIELDS
        },
        DescriptorLayout::Gfx10 => GFX10_FIELDS,
        DescriptorLayout::Gfx11 => GFX11_FIELDS,
        DescriptorLayout::Gfx12 => SamplerFields {
            lod_bounds: [Field(44, 32), Field(57, 45)],
            perf_mip: Field(97, 94),
            ..GFX11_FIELDS
        },
    }
}

/// Defines an enum whose variants are numbered as a descriptor field numbers them.
macro_rules! coded {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "named as Vulkan or the ISA guides name them")]
        pub enum $name { $($variant),* }

        impl $name {
            /// Every variant, in the order of its code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    )*};
}

coded! {
    /// What lies beyond an image's edge.
    AddressMode {
        Repeat, MirroredRepeat, ClampToEdge, MirrorClampToEdge, ClampToHalfBorder,
        MirrorClampToHalfBorder, ClampToBorder, MirrorClampToBorder
    }
    /// How neighbouring texels or levels are combined.
    Filter { Nearest, Linear }
    /// How a reference value is compared with a stored one.
    Compare { Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always }
    /// The colour of the border.
    Border { TransparentBlack, OpaqueBlack, OpaqueWhite }
    /// How a linear filter combines its texels.
    Reduction { WeightedAverage, Min, Max }
}

/// Which texels a sampler converts from sRGB to linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Degamma {
    /// Those of an sRGB format.
    ByFormat,
    /// FORCE_DEGAMMA: those of any format that has an sRGB form.
    Force,
    /// SKIP_DEGAMMA: none.
    Skip,
}

impl Degamma {
    /// The format as which texels of `format` are sampled.
    pub(crate) fn apply(self, format: Format) -> Result<Format, DescriptorError> {
        let has_srgb_form =
            matches!(format.layout, DataFormat::R8 | DataFormat::Rg8 | DataFormat::Rgba8);
        let numeric = match (self, format.numeric) {
            (Self::Skip, NumFormat::Srgb) => NumFormat::Unorm,
            (Self::Force, NumFormat::Unorm | NumFormat::Srgb) if has_srgb_form => NumFormat::Srgb,
            (Self::Force, _) if has_srgb_form => {
                let name = "samples of signed, scaled or integer bytes with FORCE_DEGAMMA";
                return Err(DescriptorError::Unsupported(name));
            }
            (_, numeric) => numeric,
        };
        Ok(Format { numeric, ..format })
    }
}

impl Compare {
    /// Whether `reference`, on the left, passes against `stored`.
    #[inline]
    pub fn passes(self, reference: f32, stored: f32) -> bool {
        match self {
            Self::Never => false,
            Self::Less => reference < stored,
            Self::Equal => reference == stored,
            Self::LessOrEqual => reference <= stored,
            Self::Greater => reference > stored,
            Self::NotEqual => reference != stored,
            Self::GreaterOrEqual => reference >= stored,
            Self::Always => true,
        }
    }
}

/// A sampler descriptor (S#). Its LODs have eight fraction bits once encoded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    /// CLAMP_X, CLAMP_Y and CLAMP_Z.
    pub address: [AddressMode; 3],
    /// The filter within a level at LOD 0 and below.
    pub mag_filter: Filter,
    /// The filter within a level above LOD 0.
    pub min_filter: Filter,
    /// The filter between the slices of a 3D image. With `None` it is the one used within them.
    pub z_filter: Option<Filter>,
    /// The filter between levels. With `None`, level 0 is always sampled.
    pub mip_filter: Option<Filter>,
    /// FILTER_MODE: whether a filter averages its texels or takes the least or greatest.
    pub reduction: Reduction,
    /// The depth comparison of the instructions that take a reference value.
    pub compare: Compare,
    /// The colour of the border.
    pub border: Border,
    /// The address of four words that replace `border`: the entry of the launch's table that
    /// BORDER_COLOR_PTR selects. [`encode`](Self::encode) leaves it out.
    pub border_address: Option<u64>,
    /// Added to every LOD.
    pub lod_bias: f32,
    /// The lower bound on the LOD.
    pub min_lod: f32,
    /// The upper bound on the LOD.
    pub max_lod: f32,
    /// log2 of the greatest anisotropy. Zero turns anisotropic filtering off.
    pub anisotropy: u32,
    /// ANISO_OVERRIDE: an image with one level is not filtered anisotropically.
    pub aniso_override: bool,
    /// Which texels are converted from sRGB.
    pub degamma: Degamma,
    /// PERF_MIP: a linear mip filter reads only one level if the LOD is within this many 32nds of it.
    pub perf_mip: u32,
    /// FORCE_UNNORMALIZED: coordinates count texels, instead of running from 0 to 1.
    pub unnormalized: bool,
    /// TRUNC_COORD: a nearest filter does not first round its coordinates to 1/256 of a texel.
    pub truncate: bool,
    /// Filters reach across the edges of a cube's faces.
    pub seamless_cubes: bool,
}

impl Default for Sampler {
    /// Nearest texel and level, repeating, with no bias or LOD clamp.
    fn default() -> Self {
        Self {
            address: [AddressMode::Repeat; 3],
            mag_filter: Filter::Nearest,
            min_filter: Filter::Nearest,
            z_filter: None,
            mip_filter: Some(Filter::Nearest),
            reduction: Reduction::WeightedAverage,
            compare: Compare::Never,
            border: Border::TransparentBlack,
            border_address: None,
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: 15.0,
            anisotropy: 0,
            aniso_override: false,
            degamma: Degamma::ByFormat,
            perf_mip: 0,
            unnormalized: false,
            truncate: true,
            seamless_cubes: true,
        }
    }
}

impl Sampler {
    /// The descriptor's words. LODs are clamped to what their fields hold.
    pub fn encode(&self, chip: &'static Chip) -> [u32; 4] {
        let fields = fields(chip);
        let mut descriptor = [0; 4];
        let words = &mut descriptor;
        for (field, mode) in ADDRESS.into_iter().zip(self.address) {
            field.set(words, mode as u32);
        }
        let anisotropic = if self.anisotropy > 0 { 2 } else { 0 };
        let optional = |filter: Option<Filter>| filter.map_or(0, |filter| filter as u32 + 1);
        MAG_FILTER.set(words, self.mag_filter as u32 | anisotropic);
        MIN_FILTER.set(words, self.min_filter as u32 | anisotropic);
        Z_FILTER.set(words, optional(self.z_filter));
        MIP_FILTER.set(words, optional(self.mip_filter));
        REDUCTION.set(words, self.reduction as u32);
        COMPARE.set(words, self.compare as u32);
        BORDER.set(words, self.border as u32);
        LOD_BIAS.set(words, ((self.lod_bias * 256.0) as i32).clamp(-8192, 8191) as u32);
        for (field, lod) in fields.lod_bounds.into_iter().zip([self.min_lod, self.max_lod]) {
            field.set(words, ((lod * 256.0) as u32).min(field.max()));
        }
        ANISOTROPY.set(words, self.anisotropy.min(4));
        fields.perf_mip.set(words, self.perf_mip);
        fields.aniso_override.set(words, self.aniso_override.into());
        FORCE_DEGAMMA.set(words, (self.degamma == Degamma::Force).into());
        fields.skip_degamma.set(words, (self.degamma == Degamma::Skip).into());
        UNNORMALIZED.set(words, self.unnormalized.into());
        TRUNCATE.set(words, self.truncate.into());
        DISABLE_CUBE_WRAP.set(words, (!self.seamless_cubes).into());
        descriptor
    }

    /// Reads a descriptor's words, where there is no table of border colours.
    pub fn decode(chip: &'static Chip, words: &[u32; 4]) -> Result<Self, DescriptorError> {
        Self::decode_with(chip, TextureState::default(), words)
    }

    /// Reads a descriptor's words under a launch's state.
    pub fn decode_with(
        chip: &'static Chip,
        state: TextureState,
        words: &[u32; 4],
    ) -> Result<Self, DescriptorError> {
        let fields = fields(chip);
        let get = |field: Field| field.get(words) as usize;
        let skips_degamma = fields.skip_degamma.is_set(words);
        let preclamps = fields.mip_point_preclamp.is_some_and(|field| field.is_set(words));
        refuse(&[
            (MC_COORD_TRUNC.is_set(words), "samplers with MC_COORD_TRUNC"),
            (PERF_Z.is_set(words), "samplers with PERF_Z"),
            (LOD_BIAS_SEC.is_set(words), "samplers with LOD_BIAS_SEC"),
            (preclamps && get(MIP_FILTER) == 1, "samplers with MIP_POINT_PRECLAMP"),
            (get(Z_FILTER) == 3 || get(MIP_FILTER) == 3, "reserved Z_FILTER and MIP_FILTER values"),
            (
                skips_degamma && FORCE_DEGAMMA.is_set(words),
                "samplers with both FORCE_DEGAMMA and SKIP_DEGAMMA",
            ),
        ])?;
        let optional = |field: Field| get(field).checked_sub(1).map(|code| Filter::ALL[code]);
        let is_anisotropic = get(MIN_FILTER) >= 2 || get(MAG_FILTER) >= 2;
        let [min_lod, max_lod] = fields.lod_bounds.map(|field| get(field) as f32 / 256.0);
        let border = Border::ALL.get(get(BORDER)).copied();
        let table_entry = || match state.border_colors {
            Some(table) => Ok(table.wrapping_add(16 * get(fields.border_color_ptr) as u64)),
            None => Err(DescriptorError::Unsupported("border colours from a table")),
        };
        Ok(Self {
            address: ADDRESS.map(|field| AddressMode::ALL[get(field)]),
            mag_filter: Filter::ALL[get(MAG_FILTER) & 1],
            min_filter: Filter::ALL[get(MIN_FILTER) & 1],
            z_filter: optional(Z_FILTER),
            mip_filter: optional(MIP_FILTER),
            reduction: *Reduction::ALL
                .get(get(REDUCTION))
                .ok_or(DescriptorError::Invalid("the sampler's filter mode is reserved"))?,
            compare: Compare::ALL[get(COMPARE)],
            border: border.unwrap_or(Border::TransparentBlack),
            border_address: border.is_none().then(table_entry).transpose()?,
            lod_bias: ((get(LOD_BIAS) as i32) << 18 >> 18) as f32 / 256.0,
            min_lod,
            max_lod,
            anisotropy: if is_anisotropic { ANISOTROPY.get(words).min(4) } else { 0 },
            aniso_override: fields.aniso_override.is_set(words),
            degamma: match (FORCE_DEGAMMA.is_set(words), skips_degamma) {
                (true, _) => Degamma::Force,
                (_, true) => Degamma::Skip,
                _ => Degamma::ByFormat,
            },
            perf_mip: fields.perf_mip.get(words),
            unnormalized: get(UNNORMALIZED) != 0,
            truncate: get(TRUNCATE) != 0,
            seamless_cubes: get(DISABLE_CUBE_WRAP) == 0,
        })
    }
}
