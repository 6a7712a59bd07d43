//! Buffer descriptors, with their addressing and range checks.

use quadwave_isa::Generation::{self, Gfx9, Gfx10, Gfx11, Gfx12};

use super::{DescriptorError, Field, Selects};
use crate::{ADDRESS_MASK, Format};

const ADDRESS_HIGH: Field = Field(47, 32);
const STRIDE: Field = Field(61, 48);
const SWIZZLE: Field = Field(63, 62);
const GFX9_NUMERIC_FORMAT: Field = Field(110, 108);
const GFX9_DATA_FORMAT: Field = Field(114, 111);
const GFX10_FORMAT: Field = Field(114, 108);
const GFX11_FORMAT: Field = Field(113, 108);
const GFX12_STRIDE_SCALE: Field = Field(115, 114);
const INDEX_STRIDE: Field = Field(118, 117);
const ADD_LANE: Field = Field(119, 119);
const GFX10_RESOURCE_LEVEL: Field = Field(120, 120);
const OOB_SELECT: Field = Field(125, 124);
const TYPE: Field = Field(127, 126);

/// `OOB_SELECT`. gfx9 has no such field, and chooses by the kind of access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RangeCheck {
    /// The index is checked against the records, and the offset against the stride.
    IndexAndOffset,
    /// Only the index is checked.
    Index,
    /// Only an empty buffer is out of range.
    Empty,
    /// The offset is checked against the records, which count bytes.
    Bytes,
}

/// A buffer descriptor (V#).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferDescriptor {
    /// Whose layout and rules apply.
    pub generation: Generation,
    /// The 48-bit base address.
    pub address: u64,
    /// Bytes from one record to the next.
    pub stride: u32,
    /// The length, in records or bytes.
    pub records: u32,
    /// The format, as [`Format::buffer_code`] numbers it.
    pub format_code: u32,
    /// The channels of formatted accesses.
    pub selects: Selects,
    /// If records are interleaved, the bytes that stay together: 4, or from gfx11 also 16.
    pub swizzle: Option<u32>,
    /// How many records are interleaved: 8, 16, 32 or 64.
    pub index_stride: u32,
    /// The lane's number is added to the index.
    pub add_lane: bool,
    /// Which accesses are out of range.
    pub range_check: RangeCheck,
}

/// What an instruction supplies to address one lane's data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BufferAddress {
    /// The record, for an indexed access.
    pub index: Option<u32>,
    /// The vector offset plus the immediate one.
    pub offset: u32,
    /// `soffset`.
    pub scalar_offset: u32,
    /// The lane's number in its wave.
    pub lane: u32,
}

impl BufferDescriptor {
    /// `size` bytes addressed by offset, as drivers describe a storage buffer.
    pub fn raw(generation: Generation, address: u64, size: u32) -> Self {
        Self {
            generation,
            address: address & ADDRESS_MASK,
            stride: 0,
            records: size,
            format_code: Format::R32_FLOAT.buffer_code(generation).unwrap_or_default(),
            selects: Selects::IDENTITY,
            swizzle: None,
            index_stride: 8,
            add_lane: false,
            range_check: RangeCheck::Bytes,
        }
    }

    /// Records addressed by index.
    pub fn structured(generation: Generation, address: u64, stride: u32, records: u32) -> Self {
        Self { stride, range_check: RangeCheck::Index, ..Self::raw(generation, address, records) }
    }

    /// Gives formatted loads and stores this format.
    pub fn with_format(self, format: Format) -> Result<Self, DescriptorError> {
        let format_code =
            format.buffer_code(self.generation).ok_or(DescriptorError::Format(format))?;
        Ok(Self { format_code, selects: Selects::of(format), ..self })
    }

    /// The descriptor's words.
    pub fn encode(&self) -> Result<[u32; 4], DescriptorError> {
        let mut descriptor = [self.address as u32, 0, self.records, 0];
        let words = &mut descriptor;
        ADDRESS_HIGH.set(words, (self.address >> 32) as u32);
        STRIDE.try_set(words, "stride", self.stride)?;
        Field::SELECTS.set(words, self.selects.bits());
        INDEX_STRIDE.set(words, self.index_stride.max(8).ilog2() - 3);
        ADD_LANE.set(words, self.add_lane.into());
        let swizzle = match (self.swizzle, self.generation) {
            (None, _) => 0,
            (Some(4), Gfx9 | Gfx10) => 2,
            (Some(4), Gfx11 | Gfx12) => 1,
            (Some(16), Gfx11 | Gfx12) => 3,
            (Some(_), _) => return Err(DescriptorError::TooLarge { field: "swizzled element" }),
        };
        SWIZZLE.set(words, swizzle);
        match self.generation {
            Gfx9 => {
                GFX9_DATA_FORMAT.set(words, self.format_code);
                GFX9_NUMERIC_FORMAT.set(words, self.format_code >> 4);
            }
            Gfx10 => {
                GFX10_FORMAT.set(words, self.format_code);
                GFX10_RESOURCE_LEVEL.set(words, 1);
            }
            Gfx11 | Gfx12 => GFX11_FORMAT.set(words, self.format_code),
        }
        if self.generation != Gfx9 {
            OOB_SELECT.set(words, self.range_check as u32);
        }
        Ok(descriptor)
    }

    /// Reads a descriptor's words. Those of an image give an unbound buffer.
    #[inline]
    pub fn decode(generation: Generation, words: &[u32; 4]) -> Self {
        let words = if TYPE.get(words) == 0 { words } else { &[0; 4] };
        let scale = if generation == Gfx12 { GFX12_STRIDE_SCALE.get(words) } else { 0 };
        Self {
            generation,
            address: u64::from(ADDRESS_HIGH.get(words)) << 32 | u64::from(words[0]),
            stride: STRIDE.get(words) * [1, 4, 8, 32][scale as usize],
            records: words[2],
            format_code: match generation {
                Gfx9 => GFX9_DATA_FORMAT.get(words) | GFX9_NUMERIC_FORMAT.get(words) << 4,
                Gfx10 => GFX10_FORMAT.get(words),
                Gfx11 | Gfx12 => GFX11_FORMAT.get(words),
            },
            selects: Selects::from_bits(Field::SELECTS.get(words)),
            swizzle: match (SWIZZLE.get(words), generation) {
                (0, _) | (1, Gfx9 | Gfx10) => None,
                (3, Gfx11 | Gfx12) => Some(16),
                _ => Some(4),
            },
            index_stride: 8 << INDEX_STRIDE.get(words),
            add_lane: ADD_LANE.get(words) != 0,
            range_check: match OOB_SELECT.get(words) {
                _ if generation == Gfx9 => RangeCheck::Bytes,
                0 => RangeCheck::IndexAndOffset,
                1 => RangeCheck::Index,
                2 => RangeCheck::Empty,
                _ => RangeCheck::Bytes,
            },
        }
    }

    /// Whether vector accesses reach memory at all. If not, every one is out of range.
    #[inline]
    pub fn is_bound(&self) -> bool {
        let mask = if self.generation == Gfx9 { 15 } else { u32::MAX };
        self.format_code & mask != 0 || self.add_lane
    }

    /// The format of `buffer_load_format` and `buffer_store_format`.
    pub fn format(&self) -> Result<Format, DescriptorError> {
        Format::from_buffer_code(self.generation, self.format_code)
            .ok_or(DescriptorError::UnknownFormat(self.format_code))
    }

    /// The address of `size` bytes, or `None` if they are out of range: a load then gives zero and
    /// a write is dropped. Plain accesses locate each word, the others their whole element.
    #[inline]
    pub fn locate(&self, at: BufferAddress, size: u32) -> Option<u64> {
        let index = at.index.unwrap_or(0).wrapping_add(if self.add_lane { at.lane } else { 0 });
        if !self.is_bound() || !self.in_range(at, index, size) {
            return None;
        }
        let [index, offset, stride, group] =
            [index, at.offset, self.stride, self.index_stride].map(u64::from);
        let within = match self.swizzle.map(u64::from) {
            None => index * stride + offset,
            Some(element) => {
                (index / group * stride + offset / element * element) * group
                    + index % group * element
                    + offset % element
            }
        };
        Some((self.address + u64::from(at.scalar_offset) + within) & ADDRESS_MASK)
    }

    #[inline]
    fn in_range(&self, at: BufferAddress, index: u32, size: u32) -> bool {
        // Before gfx11 only the first byte is checked.
        let end = u64::from(at.offset) + if self.generation >= Gfx11 { size.into() } else { 1 };
        let indexed = self.stride != 0 && at.index.is_some();
        let check = match self.generation {
            Gfx9 if self.add_lane => return true,
            Gfx9 if indexed => RangeCheck::Index,
            Gfx9 => RangeCheck::Bytes,
            _ => self.range_check,
        };
        let in_record = || index < self.records && end <= self.stride.into();
        match check {
            RangeCheck::IndexAndOffset => in_record(),
            RangeCheck::Index => index < self.records,
            RangeCheck::Empty => self.records != 0,
            RangeCheck::Bytes
                if self.generation >= Gfx11 && self.swizzle.is_some() && self.stride != 0 =>
            {
                in_record()
            }
            RangeCheck::Bytes => end + u64::from(at.scalar_offset) <= self.records.into(),
        }
    }

    /// How many bytes from the base a scalar load may read. It gets zeros for the rest.
    #[inline]
    pub fn scalar_limit(&self) -> u64 {
        u64::from(self.stride.max(1)) * u64::from(self.records)
    }
}
