//! Where regions may lie: the rules that address spaces and snapshots share.

use crate::fault::MapError;

/// The bits of an address that select a byte. The rest are ignored.
pub const ADDRESS_MASK: u64 = (1 << 48) - 1;
/// The flat address of LDS byte 0. The aperture spans 4 GiB.
pub const SHARED_APERTURE: u64 = 1 << 48;
/// The flat address of a lane's scratch byte 0. The aperture spans 4 GiB.
pub const PRIVATE_APERTURE: u64 = 2 << 48;

/// The alignment of automatically placed regions, and the least unmapped space before each.
const GAP: u64 = 1 << 20;
/// Automatically placed regions share the upper half of their addresses, so that 32-bit pointers
/// reach them all.
const WINDOW: u64 = 1 << 32;

/// The addresses that a region occupies.
#[derive(Clone, Copy)]
pub(crate) struct Extent<'a> {
    pub name: &'a str,
    /// Only the 48 significant bits.
    pub start: u64,
    pub size: u64,
}

impl<'a> Extent<'a> {
    /// Refuses a start that is not word-aligned, and a size that passes the last address.
    pub(crate) fn checked(name: &'a str, address: u64, size: u64) -> Result<Self, MapError> {
        let start = address & ADDRESS_MASK;
        if !address.is_multiple_of(4) {
            return Err(MapError::Misaligned { name: name.to_owned(), address });
        }
        if size > ADDRESS_MASK + 1 - start {
            return Err(MapError::PastLastAddress { name: name.to_owned(), address, size });
        }
        Ok(Self { name, start, size })
    }

    /// An empty region still occupies one byte, so that no two regions start at one address.
    pub(crate) fn occupied_end(self) -> u64 {
        self.start + self.size.max(1)
    }

    /// The index at which this extent belongs among `sorted`, unless it overlaps one of them.
    pub(crate) fn insertion_index<T>(
        self,
        sorted: &[T],
        extent_of: impl Fn(&T) -> Extent<'_>,
    ) -> Result<usize, MapError> {
        let index = sorted.partition_point(|other| extent_of(other).occupied_end() <= self.start);
        match sorted.get(index).map(extent_of) {
            Some(other) if other.start < self.occupied_end() => {
                Err(MapError::Overlap { name: self.name.to_owned(), other: other.name.to_owned() })
            }
            _ => Ok(index),
        }
    }
}

/// The lowest address with this upper half that leaves a gap on both sides of `size` bytes.
pub(crate) fn next_address<'a>(
    address_high: u32,
    sorted: impl Iterator<Item = Extent<'a>>,
    name: &str,
    size: u64,
) -> Result<u64, MapError> {
    let high = u64::from(address_high) << 32;
    let window = high & ADDRESS_MASK;
    let mut offset = GAP;
    for extent in sorted.filter(|extent| extent.start >= window) {
        let start = extent.start - window;
        if offset.saturating_add(size).saturating_add(GAP) <= start {
            break;
        }
        offset = (start + extent.size).next_multiple_of(GAP) + GAP;
    }
    if offset.saturating_add(size) > WINDOW {
        return Err(MapError::Full { name: name.to_owned(), size });
    }
    Ok(high | offset)
}
