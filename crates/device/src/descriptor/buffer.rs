//! Buffer descriptors, with their addressing and range checks.

use quadwave_isa::Chip;
use quadwave_isa::DescriptorLayout::{Gfx9, Gfx10, Gfx11, Gfx12};
use quadwave_memory::ADDRESS_MASK;

use super::field::Field;
use crate::disputed::Disputed;
use crate::error::{DescriptorError, refuse};
use crate::format::conversion::Conversion;
use crate::format::dst_sel::DstSel;
use crate::format::texel::Format;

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
const GFX12_COMPRESSION_ACCESS: Field = Field(123, 122);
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
    /// The chip whose bit layout and range checks apply.
    pub chip: &'static Chip,
    /// The 48-bit base address.
    pub address: u64,
    /// Bytes from one record to the next.
    pub stride: u32,
    /// NUM_RECORDS: the length, in records or in bytes as `range_check` says.
    pub records: u32,
    /// The format, as [`Format::buffer_code`] numbers it.
    pub format_code: u32,
    /// DST_SEL, for formatted accesses.
    pub selects: DstSel,
    /// SWIZZLE_ENABLE: records are interleaved in elements of this many bytes: 4, or from gfx11 also
    /// 16.
    pub swizzle: Option<u32>,
    /// INDEX_STRIDE: how many records are interleaved: 8, 16, 32 or 64.
    pub index_stride: u32,
    /// ADD_TID_ENABLE: the lane's number is added to the index.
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
    /// The value of the `soffset` operand.
    pub scalar_offset: u32,
    /// The lane's number in its wave.
    pub lane: u32,
}

/// What a scalar load takes from a V#. It ignores the type, format and STRIDE_SCALE (RDNA4 8.1.2).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarBuffer {
    /// The 48-bit base address.
    pub address: u64,
    /// How many bytes from the base may be read. The rest read as zero.
    pub size: u64,
}

impl ScalarBuffer {
    /// Reads a descriptor's words.
    #[inline]
    pub fn decode(words: &[u32; 4]) -> Self {
        let size = u64::from(STRIDE.get(words).max(1)) * u64::from(words[2]);
        Self { address: base_address(words), size }
    }
}

#[inline]
fn base_address(words: &[u32; 4]) -> u64 {
    u64::from(ADDRESS_HIGH.get(words)) << 32 | u64::from(words[0])
}

impl BufferDescriptor {
    /// `size` bytes addressed by offset, as drivers describe a storage buffer.
    pub fn raw(chip: &'static Chip, address: u64, size: u32) -> Self {
        Self {
            chip,
            address: address & ADDRESS_MASK,
            stride: 0,
            records: size,
            format_code: Format::R32_FLOAT.buffer_code(chip).unwrap_or_default(),
            selects: DstSel::IDENTITY,
            swizzle: None,
            index_stride: 8,
            add_lane: false,
            range_check: RangeCheck::Bytes,
        }
    }

    /// `records` records of `stride` bytes, addressed by index.
    pub fn structured(chip: &'static Chip, address: u64, stride: u32, records: u32) -> Self {
        Self { stride, range_check: RangeCheck::Index, ..Self::raw(chip, address, records) }
    }

    /// Gives formatted loads and stores this format.
    pub fn with_format(self, format: Format) -> Result<Self, DescriptorError> {
        let format_code = format.buffer_code(self.chip).ok_or(DescriptorError::Format(format))?;
        Ok(Self { format_code, selects: DstSel::of(format), ..self })
    }

    /// The descriptor's words.
    pub fn encode(&self) -> Result<[u32; 4], DescriptorError> {
        let mut descriptor = [self.address as u32, 0, self.records, 0];
        let words = &mut descriptor;
        ADDRESS_HIGH.set(words, (self.address >> 32) as u32);
        STRIDE.try_set(words, "stride", self.stride)?;
        Field::DST_SEL.set(words, self.selects.bits());
        INDEX_STRIDE.set(words, self.index_stride.max(8).ilog2() - 3);
        ADD_LANE.set(words, self.add_lane.into());
        let swizzle = match (self.swizzle, self.chip.descriptors) {
            (None, _) => 0,
            (Some(4), Gfx9 | Gfx10) => 2,
            (Some(4), Gfx11 | Gfx12) => 1,
            (Some(16), Gfx11 | Gfx12) => 3,
            (Some(_), _) => return Err(DescriptorError::TooLarge { field: "swizzled element" }),
        };
        SWIZZLE.set(words, swizzle);
        match self.chip.descriptors {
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
        if self.chip.buffer_oob_select {
            OOB_SELECT.set(words, self.range_check as u32);
        }
        Ok(descriptor)
    }

    /// Reads a descriptor's words. If they describe an image, the result is `None` from gfx11, which
    /// ignores the instruction (RDNA3 9.6), and an unbound buffer on earlier chips.
    #[inline]
    pub fn decode(chip: &'static Chip, words: &[u32; 4]) -> Result<Option<Self>, DescriptorError> {
        let words = match TYPE.get(words) {
            0 => words,
            _ if chip.ignores_mismatched_descriptor => return Ok(None),
            _ => &[0; 4],
        };
        let layout = chip.descriptors;
        let scale = if layout == Gfx12 { GFX12_STRIDE_SCALE.get(words) } else { 0 };
        let descriptor = Self {
            chip,
            address: base_address(words),
            stride: STRIDE.get(words) * [1, 4, 8, 32][scale as usize],
            records: words[2],
            format_code: match layout {
                Gfx9 => GFX9_DATA_FORMAT.get(words) | GFX9_NUMERIC_FORMAT.get(words) << 4,
                Gfx10 => GFX10_FORMAT.get(words),
                Gfx11 | Gfx12 => GFX11_FORMAT.get(words),
            },
            selects: DstSel::from_bits(Field::DST_SEL.get(words)),
            swizzle: match (SWIZZLE.get(words), layout) {
                (0, _) | (1, Gfx9 | Gfx10) => None,
                (3, Gfx11 | Gfx12) => Some(16),
                _ => Some(4),
            },
            index_stride: 8 << INDEX_STRIDE.get(words),
            add_lane: ADD_LANE.get(words) != 0,
            range_check: match OOB_SELECT.get(words) {
                _ if !chip.buffer_oob_select => RangeCheck::Bytes,
                0 => RangeCheck::IndexAndOffset,
                1 => RangeCheck::Index,
                2 => RangeCheck::Empty,
                _ => RangeCheck::Bytes,
            },
        };
        if descriptor.is_bound() {
            refuse(&[
                (
                    matches!(layout, Gfx11 | Gfx12) && SWIZZLE.get(words) == 2,
                    "reserved SWIZZLE_ENABLE values",
                ),
                (
                    layout == Gfx12 && GFX12_COMPRESSION_ACCESS.get(words) >= 2,
                    "accesses to compressed data or its metadata",
                ),
            ])?;
        }
        Ok(Some(descriptor))
    }

    /// The descriptor as an instruction with no format sees it. On gfx9, ADD_TID_ENABLE makes the
    /// data format the upper bits of the stride (Vega 8.1.5).
    #[inline]
    pub fn unformatted(mut self) -> Self {
        if self.chip.descriptors == Gfx9 && self.add_lane {
            self.stride |= (self.format_code & 15) << 14;
        }
        self
    }

    /// Whether vector accesses reach memory at all. If not, every one is out of range.
    #[inline]
    pub fn is_bound(&self) -> bool {
        match self.chip.descriptors {
            Gfx9 => self.format_code & 15 != 0 || self.add_lane,
            Gfx10 | Gfx11 | Gfx12 => self.format_code != 0,
        }
    }

    /// How a formatted access converts its channels. A typed instruction states its own format.
    pub fn conversion(&self, typed: Option<Format>) -> Result<Conversion, DescriptorError> {
        let (format, selects) = match typed {
            Some(format) => (format, DstSel::typed(format)),
            None if !self.is_bound() => (Format::R32_UINT, self.selects),
            None => {
                self.selects.validate()?;
                let format = Format::from_buffer_code(self.chip, self.format_code);
                (format.ok_or(DescriptorError::UnknownFormat(self.format_code))?, self.selects)
            }
        };
        // RDNA3 9.4.2 forbids a format that spans several swizzled elements.
        let is_split = self.swizzle.is_some_and(|element| format.size() > element as usize);
        refuse(&[(is_split && self.is_bound(), "formats wider than a swizzled element")])?;
        Ok(Conversion { chip: self.chip, format, selects })
    }

    /// The address of `size` bytes, or `None` if they are out of range: a load then gives zero and
    /// a write is dropped. Call it for each word of an unformatted access, and once for the whole
    /// element of any other.
    #[inline]
    pub fn locate(&self, at: BufferAddress, size: u32) -> Disputed<Option<u64>> {
        if !self.is_bound() {
            return Disputed::settled(None);
        }
        let (index, swizzle) = self.index_and_swizzle(at);
        let [offset, stride, group] = [at.offset, self.stride, self.index_stride].map(u64::from);
        let within = match swizzle.map(u64::from) {
            None => index * stride + offset,
            Some(element) => {
                (index / group * stride + offset / element * element) * group
                    + index % group * element
                    + offset % element
            }
        };
        let address = (self.address + u64::from(at.scalar_offset) + within) & ADDRESS_MASK;
        self.in_range(at, size, within).map(|is_inside| is_inside.then_some(address))
    }

    /// Whether the range check keeps every access within the first `records` bytes.
    pub fn checks_bytes(&self, is_indexed: bool) -> bool {
        self.check(is_indexed) == Some(RangeCheck::Bytes)
            && self.swizzle.is_none()
            && (self.stride == 0 || !is_indexed && !self.add_lane)
    }

    /// The record's index, and the element size if the access is swizzled. Captures from gfx1100 and
    /// gfx1201 (AMD's rocjitsu emulator) show that IDXEN overrides ADD_TID_ENABLE, and that an access
    /// with neither is not swizzled.
    #[inline]
    fn index_and_swizzle(&self, at: BufferAddress) -> (u64, Option<u32>) {
        let lane = self.add_lane.then_some(at.lane);
        if self.chip.buffer_idxen_overrides_add_tid {
            let index = at.index.or(lane);
            return (index.unwrap_or(0).into(), index.and(self.swizzle));
        }
        // ACO reads a shader's constants through `s_getpc_b64`'s sign-extended result, which sets
        // SWIZZLE_ENABLE and every bit of STRIDE. It relies on a linear access on every chip.
        let is_pointer = self.stride == 0x3fff && at.index.or(lane).is_none();
        let swizzle = self.swizzle.filter(|_| !is_pointer);
        (at.index.unwrap_or(0).wrapping_add(lane.unwrap_or(0)).into(), swizzle)
    }

    /// The range check of an access, if it has one. gfx9 chooses by the kind of access, and does not
    /// check a private buffer (Vega 8.1.5).
    #[inline]
    fn check(&self, is_indexed: bool) -> Option<RangeCheck> {
        if self.chip.buffer_oob_select {
            return Some(self.range_check);
        }
        match is_indexed {
            false if self.add_lane => None,
            true if self.stride != 0 => Some(RangeCheck::Index),
            _ => Some(self.range_check),
        }
    }

    /// Whether an access passes the range check. `within` is its distance in bytes from the base,
    /// without `soffset`.
    #[inline]
    fn in_range(&self, at: BufferAddress, size: u32, within: u64) -> Disputed<bool> {
        let (index, swizzle) = self.index_and_swizzle(at);
        let [start, stride, records] = [at.offset, self.stride, self.records].map(u64::from);
        let end = start + u64::from(size);
        let checks_last_byte = self.chip.buffer_checks_last_byte;
        Disputed::settled(match self.check(at.index.is_some()) {
            None => true,
            Some(RangeCheck::IndexAndOffset) => {
                index < records && if checks_last_byte { end <= stride } else { start < stride }
            }
            Some(RangeCheck::Index) => index < records,
            Some(RangeCheck::Empty) => records != 0,
            Some(RangeCheck::Bytes) => {
                let records = records.saturating_sub(at.scalar_offset.into());
                let is_swizzled = swizzle.is_some() && self.chip.buffer_oob_select;
                let primary = match is_swizzled && stride != 0 {
                    true => index < records && end <= stride,
                    false => end <= records,
                };
                // Before gfx11, Vega 8.1.5 and Mesa check only the first byte.
                let first_byte = if is_swizzled { within } else { start };
                let alternative = if checks_last_byte { primary } else { first_byte < records };
                return Disputed { primary, alternative };
            }
        })
    }
}
