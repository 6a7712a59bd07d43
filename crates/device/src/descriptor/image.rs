//! Image descriptors.

use quadwave_isa::DescriptorLayout::{Gfx9, Gfx10, Gfx11, Gfx12};
use quadwave_isa::{Chip, ImageKind};
use quadwave_memory::ADDRESS_MASK;

use super::buffer::BufferDescriptor;
use super::field::Field;
use crate::error::{DescriptorError, refuse, require};
use crate::format::code::{FMASK_CODES, code_of, driver_formats, with_code};
use crate::format::dst_sel::DstSel;
use crate::format::encoding::TexelEncoding;
use crate::format::texel::Format;
use crate::surface::description::Surface;
use crate::surface::tiling::{AddrConfig, Tiling};

const ADDRESS_HIGH: Field = Field(39, 32);
const GFX10_RESOURCE_LEVEL: Field = Field(95, 95);
const GFX12_NO_EDGE_CLAMP: Field = Field(108, 108);
const SW_MODE: Field = Field(120, 116);
const TYPE: Field = Field(127, 124);
const CORNER_SAMPLES: Field = Field(183, 183);
const LINKED_RESOURCE: Field = Field(184, 184);
const COMPRESSION_ENABLE: Field = Field(213, 213);
const GFX12_COMPRESSION_ACCESS: Field = Field(215, 214);

/// For each BC_SWIZZLE, the channel of the border colour that each stored channel takes.
const BORDER_SWIZZLES: [[u8; 4]; 6] =
    [[0, 1, 2, 3], [0, 3, 1, 2], [3, 2, 1, 0], [3, 0, 1, 2], [2, 1, 0, 3], [1, 0, 3, 2]];

/// The fields whose position depends on the chip.
struct ImageFields {
    format: Field,
    width: Field,
    height: Field,
    depth: Field,
    pitch: Field,
    base_layer: Field,
    base_level: Field,
    last_level: Field,
    max_mip: Field,
    min_lod: Field,
    min_lod_warning: Field,
    border_swizzle: Field,
    /// ARRAY_PITCH. In a 3D image its lowest bit is UAV3D, which is all that gfx12 has.
    array_pitch: Field,
}

const GFX10_FIELDS: ImageFields = ImageFields {
    format: Field(60, 52),
    width: Field(75, 62),
    height: Field(91, 78),
    depth: Field(140, 128),
    pitch: Field(141, 128),
    base_layer: Field(156, 144),
    base_level: Field(111, 108),
    last_level: Field(115, 112),
    max_mip: Field(167, 164),
    min_lod: Field(51, 40),
    min_lod_warning: Field(179, 168),
    border_swizzle: Field(123, 121),
    array_pitch: Field(163, 160),
};

fn fields(chip: &Chip) -> ImageFields {
    match chip.descriptors {
        Gfx9 => ImageFields {
            format: Field(61, 52),
            width: Field(77, 64),
            pitch: Field(156, 141),
            base_layer: Field(172, 160),
            max_mip: Field(191, 188),
            min_lod_warning: Field(203, 192),
            border_swizzle: Field(159, 157),
            array_pitch: Field(176, 173),
            ..GFX10_FIELDS
        },
        Gfx10 => GFX10_FIELDS,
        Gfx11 => ImageFields {
            format: Field(59, 52),
            max_mip: Field(51, 48),
            min_lod: Field(198, 187),
            ..GFX10_FIELDS
        },
        Gfx12 => ImageFields {
            format: Field(56, 49),
            width: Field(77, 62),
            height: Field(93, 78),
            depth: Field(141, 128),
            pitch: Field(143, 128),
            base_level: Field(61, 57),
            last_level: Field(115, 111),
            max_mip: Field(48, 44),
            min_lod: Field(198, 186),
            min_lod_warning: Field(177, 165),
            array_pitch: Field(164, 164),
            ..GFX10_FIELDS
        },
    }
}

/// An image descriptor (T#): a surface, and the levels, layers and channels of it that shaders see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDescriptor {
    /// The surface's 48-bit address, a multiple of 256.
    pub address: u64,
    /// TYPE: the number of dimensions, and whether there are layers, faces or samples.
    pub kind: ImageKind,
    /// The texels' format.
    pub format: Format,
    /// How memory holds the texels.
    pub encoding: TexelEncoding,
    /// The order of the texels in memory.
    pub tiling: Tiling,
    /// Texels from one row to the next, if a linear image of one level has its own pitch.
    pub pitch: Option<u32>,
    /// Level 0's width and height, and its depth or the number of layers. A cube has six layers.
    pub size: [u32; 3],
    /// LAST_LEVEL + 1: the number of stored levels up to the last that shaders see.
    pub levels: u32,
    /// How many smaller levels are stored beyond those. They move the others in a driver's layout.
    pub hidden_levels: u32,
    /// Samples per texel.
    pub samples: u32,
    /// The stored level that shaders see as level 0.
    pub base_level: u32,
    /// The stored layer that shaders see as layer 0.
    pub base_layer: u32,
    /// UAV3D: a 3D image is seen as some slices of one level. `base_layer` is then the first, and
    /// `size[2]` is one more than the last.
    pub uav3d: bool,
    /// NO_EDGE_CLAMP: loads and stores may reach a level's size rounded up, instead of down.
    pub no_edge_clamp: bool,
    /// The lowest stored level that is sampled, in 1/256 of a level.
    pub min_lod: u32,
    /// MIN_LOD_WARN: a sample with `lwe` reports an LOD below this, in 1/256 of a level.
    pub min_lod_warning: u32,
    /// BC_SWIZZLE: the channel of the border colour that each stored channel takes.
    pub border_swizzle: [u8; 4],
    /// DST_SEL: the stored channel or constant that shaders see in each of their channels.
    pub selects: DstSel,
}

impl ImageDescriptor {
    /// A packed image with one level and one sample, at address 0.
    pub fn new(kind: ImageKind, format: Format, size: [u32; 3]) -> Self {
        Self {
            address: 0,
            kind,
            format,
            encoding: TexelEncoding::Plain,
            tiling: Tiling::Packed,
            pitch: None,
            size,
            levels: 1,
            hidden_levels: 0,
            samples: 1,
            base_level: 0,
            base_layer: 0,
            uav3d: false,
            no_edge_clamp: false,
            min_lod: 0,
            min_lod_warning: 0,
            border_swizzle: BORDER_SWIZZLES[0],
            selects: DstSel::of(format),
        }
    }

    /// The size of a stored level.
    #[inline]
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        let [width, height, depth] = self.size.map(|size| size.unbounded_shr(level).max(1));
        [width, height, if self.is_whole_volume() { depth } else { self.size[2] }]
    }

    /// Whether shaders see every slice of a 3D image. BASE_ARRAY is then ignored (RDNA4 10.5).
    #[inline]
    pub fn is_whole_volume(&self) -> bool {
        self.kind == ImageKind::D3 && !self.uav3d
    }

    /// The surface that holds the image.
    pub fn surface(&self) -> Surface {
        let [block_width, block_height] = self.encoding.block_size();
        let [width, height, depth] = self.size;
        Surface {
            address: self.address,
            format: self.encoding.stored_format(self.format),
            size: [width.div_ceil(block_width), height.div_ceil(block_height), depth],
            is_3d: self.kind == ImageKind::D3,
            levels: self.levels + self.hidden_levels,
            samples: self.samples,
            pitch: self.pitch.map(|pitch| pitch.div_ceil(block_width)),
            tiling: self.tiling,
        }
    }

    /// The size in bytes of a stored level of a packed image.
    pub fn level_bytes(&self, level: u32) -> u64 {
        let texel = self.format.size() as u64 * u64::from(self.samples);
        self.level_size(level).into_iter().map(u64::from).fold(texel, u64::saturating_mul)
    }

    /// The size in bytes of a packed image. Call [`validate`](Self::validate) first, which bounds the
    /// number of levels.
    pub fn bytes(&self) -> u64 {
        (0..self.levels).map(|level| self.level_bytes(level)).fold(0, u64::saturating_add)
    }

    /// Checks that the fields agree with each other.
    pub fn validate(&self) -> Result<(), DescriptorError> {
        let (kind, [width, height, depth]) = (self.kind, self.size);
        require(&[
            (!self.size.contains(&0), "an image cannot be empty"),
            (self.address.is_multiple_of(256), "an image's address must be a multiple of 256"),
            (kind.axes() > 1 || height == 1, "a 1D image must be one texel high"),
            (
                kind.axes() > 2 || kind.is_layered() || depth == 1,
                "this kind of image has one layer",
            ),
            (self.base_layer < depth, "the base layer must be one of the image's layers"),
            ((1..=32).contains(&self.levels), "an image has from 1 to 32 levels"),
            (self.base_level < self.levels, "the base level must be one of the image's levels"),
            (matches!(self.samples, 1 | 2 | 4 | 8 | 16), "an image has 1, 2, 4, 8 or 16 samples"),
            (kind.is_multisampled() || self.samples == 1, "only a multisample image has samples"),
            (!kind.is_multisampled() || self.levels == 1, "a multisample image has one level"),
            (
                kind != ImageKind::Cube
                    || width == height && depth.saturating_sub(self.base_layer) >= 6,
                "a cube needs six square faces",
            ),
        ])
    }

    /// The descriptor's words.
    pub fn encode(&self, chip: &'static Chip) -> Result<[u32; 8], DescriptorError> {
        self.validate()?;
        let fields = fields(chip);
        let address = (self.address & ADDRESS_MASK) >> 8;
        let mut descriptor = [address as u32, 0, 0, 0, 0, 0, 0, 0];
        let words = &mut descriptor;
        ADDRESS_HIGH.set(words, (address >> 32) as u32);
        let code = code_of(driver_formats(chip.descriptors), (self.format, self.encoding))
            .or_else(|| self.format.image_code(chip));
        fields.format.set(words, code.ok_or(DescriptorError::Format(self.format))?);
        fields.width.try_set(words, "width", self.size[0] - 1)?;
        fields.height.try_set(words, "height", self.size[1] - 1)?;
        fields.depth.try_set(words, "depth or number of layers", self.size[2] - 1)?;
        fields.base_layer.try_set(words, "base layer", self.base_layer)?;
        let last = if self.kind.is_multisampled() { self.samples.ilog2() } else { self.levels - 1 };
        fields.last_level.try_set(words, "number of levels", last)?;
        fields.max_mip.try_set(words, "number of levels", last + self.hidden_levels)?;
        fields.base_level.set(words, self.base_level);
        fields.min_lod.try_set(words, "minimum LOD", self.min_lod)?;
        fields.min_lod_warning.try_set(words, "LOD warning", self.min_lod_warning)?;
        let border_swizzle = BORDER_SWIZZLES.iter().position(|&order| order == self.border_swizzle);
        let border_swizzle =
            border_swizzle.ok_or(DescriptorError::Invalid("no BC_SWIZZLE has this order"))?;
        fields.border_swizzle.set(words, border_swizzle as u32);
        Field::DST_SEL.set(words, self.selects.bits());
        TYPE.set(words, 8 + self.kind as u32);
        if let Tiling::Hardware { swizzle_mode, .. } = self.tiling {
            SW_MODE.try_set(words, "swizzle mode", swizzle_mode.into())?;
        }
        if let Some(pitch) = self.pitch {
            fields.pitch.try_set(words, "pitch", pitch.saturating_sub(1))?;
        }
        fields.array_pitch.set(words, self.uav3d.into());
        GFX12_NO_EDGE_CLAMP.set(words, self.no_edge_clamp.into());
        match chip.descriptors {
            Gfx9 => fields.pitch.set(words, self.size[0] - 1),
            Gfx10 => GFX10_RESOURCE_LEVEL.set(words, 1),
            Gfx11 | Gfx12 => {}
        }
        Ok(descriptor)
    }

    /// What a load or sample returns where [`decode`](Self::decode) finds no image: zero, except
    /// in channels whose DST_SEL is 1. `None` means that the instruction is ignored, as it is from gfx11
    /// with a buffer's descriptor (RDNA3 9.6).
    pub fn unbound_values(chip: &'static Chip, words: &[u32; 8]) -> Option<[u32; 4]> {
        if TYPE.get(words) >= 8 {
            return Some(DstSel::from_bits(Field::DST_SEL.get(words)).load([0; 4], 1f32.to_bits()));
        }
        let buffer = BufferDescriptor::decode(chip, words.first_chunk()?);
        let is_buffer = buffer.is_ok_and(|buffer| buffer.is_some_and(|buffer| buffer.is_bound()));
        (!(is_buffer && chip.ignores_mismatched_descriptor)).then_some([0; 4])
    }

    /// Reads a descriptor's words. The image is packed, unless `addr_config` says that a driver laid
    /// it out. An unbound image is `None`, and drops writes.
    pub fn decode(
        chip: &'static Chip,
        addr_config: Option<AddrConfig>,
        words: &[u32; 8],
    ) -> Result<Option<Self>, DescriptorError> {
        let fields = fields(chip);
        let layout = chip.descriptors;
        let code = fields.format.get(words);
        let Some(kind) = TYPE.get(words).checked_sub(8).filter(|_| code != 0) else {
            return Ok(None);
        };
        let kind = ImageKind::ALL[kind as usize];
        let has_depth = kind.is_layered() || kind == ImageKind::D3;
        let width = fields.width.get(words) + 1;
        // From gfx10 the pitch shares the bits of DEPTH, so only an image with no depth has one.
        let has_pitch = layout == Gfx9 || !has_depth;
        let pitch = Some(fields.pitch.get(words) + 1).filter(|&pitch| has_pitch && pitch > width);
        let uav3d = kind == ImageKind::D3 && fields.array_pitch.get(words) & 1 != 0;
        let no_edge_clamp = layout == Gfx12 && GFX12_NO_EDGE_CLAMP.is_set(words);
        let last = fields.last_level.get(words);
        let base_array = fields.base_layer.get(words);

        let is_packed = addr_config.is_none();
        let is_compressed = match layout {
            // gfx12's compression is invisible to software, unless an access asks for the raw data.
            Gfx12 => GFX12_COMPRESSION_ACCESS.get(words) >= 2,
            Gfx9 | Gfx10 | Gfx11 => COMPRESSION_ENABLE.is_set(words),
        };
        // These fields change a result and are not simulated. The others that are not read here
        // steer caches, or act only on texels that are not resident.
        refuse(&[
            (is_packed && (SW_MODE.is_set(words) || pitch.is_some()), "tiled and padded images"),
            (
                is_packed && uav3d && (base_array, last) != (0, 0),
                "UAV3D views of some slices or levels",
            ),
            (
                kind.is_layered()
                    && fields.array_pitch.is_set(words)
                    && matches!(layout, Gfx9 | Gfx10),
                "quilts (ARRAY_PITCH)",
            ),
            (layout != Gfx9 && CORNER_SAMPLES.is_set(words), "images with CORNER_SAMPLES"),
            (layout != Gfx9 && LINKED_RESOURCE.is_set(words), "residency maps (LINKED_RESOURCE)"),
            (is_packed && no_edge_clamp, "images with NO_EDGE_CLAMP"),
            (is_packed && is_compressed, "images with compression metadata"),
            (is_compressed, "images with compression metadata (DCC or HTILE)"),
            (!is_packed && layout == Gfx10 && FMASK_CODES.contains(&code), "FMASK images"),
        ])?;

        let (format, encoding) = Format::from_image_code(chip, code)
            .map(|format| (format, TexelEncoding::Plain))
            .or_else(|| with_code(driver_formats(chip.descriptors), code).filter(|_| !is_packed))
            .ok_or(DescriptorError::UnknownFormat(code))?;
        let has_own_chain = !is_packed && !kind.is_multisampled();
        let max_mip = if has_own_chain { fields.max_mip.get(words) } else { last };
        let height = if kind.axes() > 1 { fields.height.get(words) + 1 } else { 1 };
        let has_base_layer = if is_packed { kind.is_layered() } else { has_depth };
        let mut depth = if has_depth { fields.depth.get(words) + 1 } else { 1 };
        if kind == ImageKind::Cube && !is_packed {
            // For a single cube, radeonsi gives the first face as the last layer too.
            depth = depth.max(base_array + 6);
        }
        let descriptor = Self {
            address: (u64::from(ADDRESS_HIGH.get(words)) << 32 | u64::from(words[0])) << 8,
            kind,
            format,
            encoding,
            tiling: addr_config.map_or(Tiling::Packed, |config| Tiling::Hardware {
                config,
                swizzle_mode: SW_MODE.get(words) as u8,
            }),
            pitch,
            size: [width, height, depth],
            levels: if kind.is_multisampled() { 1 } else { last + 1 },
            hidden_levels: max_mip.checked_sub(last).ok_or(DescriptorError::Invalid(
                "an image's LAST_LEVEL cannot exceed its MAX_MIP",
            ))?,
            samples: if kind.is_multisampled() { 1 << last } else { 1 },
            base_level: fields.base_level.get(words),
            base_layer: if has_base_layer { base_array } else { 0 },
            uav3d,
            no_edge_clamp,
            min_lod: fields.min_lod.get(words),
            min_lod_warning: fields.min_lod_warning.get(words),
            border_swizzle: *BORDER_SWIZZLES
                .get(fields.border_swizzle.get(words) as usize)
                .ok_or(DescriptorError::Unsupported("reserved BC_SWIZZLE values"))?,
            selects: DstSel::from_bits(Field::DST_SEL.get(words)),
        };
        descriptor.selects.validate()?;
        descriptor.validate()?;
        Ok(Some(descriptor))
    }
}
