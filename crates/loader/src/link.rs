//! Lays sections out as one image, and fills in the fields that refer to symbols.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::error::LoadResult;
use crate::limits::{MAX_BYTES, too_large};
use crate::object::Object;
use crate::shader::{Image, StoredAddress};

/// What a section holds. Sections are laid out in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SectionContents {
    Code,
    Constants,
    Variables,
}

pub(crate) struct Section {
    pub contents: SectionContents,
    pub bytes: Vec<u8>,
    pub alignment: u64,
}

/// Copies the sections into the object's image, and returns where each begins.
pub(crate) fn lay_out(sections: &[Section], object: &mut Object) -> LoadResult<Vec<u32>> {
    let mut order: Vec<_> = (0..sections.len()).collect();
    order.sort_by_key(|&index| sections[index].contents);
    let (mut starts, image) = (vec![0; sections.len()], &mut object.image);
    for index in order {
        let Section { contents, bytes, alignment } = &sections[index];
        let start =
            image.bytes.len().next_multiple_of((*alignment).clamp(4, Image::ALIGNMENT) as usize);
        let end = (start + bytes.len()).next_multiple_of(4);
        if end > MAX_BYTES {
            return Err(too_large());
        }
        image.bytes.resize(start, 0);
        image.bytes.extend(bytes);
        image.bytes.resize(end, 0);
        starts[index] = start as u32;
        match contents {
            SectionContents::Code => object.code_size = end,
            SectionContents::Variables if image.writable.is_empty() => {
                image.writable = start as u32..end as u32
            }
            SectionContents::Variables => image.writable.end = end as u32,
            SectionContents::Constants => {}
        }
    }
    Ok(starts)
}

/// Symbols that a driver defines: the first words of scratch's buffer descriptor.
pub(crate) fn driver_symbol(name: &str) -> Option<i64> {
    match name {
        "SCRATCH_RSRC_DWORD0" => Some(0),
        "SCRATCH_RSRC_DWORD1" => Some(1 << 31),
        _ => None,
    }
}

/// The global offset table, which grows at the end of the image.
#[derive(Default)]
pub(crate) struct OffsetTable(BTreeMap<u64, u64>);

impl OffsetTable {
    /// The offset of the entry that holds the address of `target`.
    pub(crate) fn entry(&mut self, image: &mut Image, target: u64) -> u64 {
        *self.0.entry(target).or_insert_with(|| {
            let offset = image.bytes.len().next_multiple_of(8);
            image.bytes.resize(offset + 8, 0);
            image.put(offset, 0..8, target as i64, true);
            offset as u64
        })
    }
}

impl Image {
    /// Writes the bytes `part` of `value` at `offset`. If `is_address`, the field is also recorded
    /// for relocation.
    pub(crate) fn put(&mut self, offset: usize, part: Range<usize>, value: i64, is_address: bool) {
        self.bytes[offset..][..part.len()].copy_from_slice(&value.to_le_bytes()[part.clone()]);
        self.addresses.extend(is_address.then_some(StoredAddress {
            offset,
            part,
            target: value as u64,
        }));
    }
}
