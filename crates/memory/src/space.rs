//! The address space that shaders and the command processor see.

use std::ops::Range;

use crate::fault::{Fault, FaultCause, MapError, Neighbour};
use crate::layout::{self, ADDRESS_MASK, Extent};
use crate::pages::Pages;
use crate::region::{Access, Region};

/// Named regions of bytes. Any thread may read and write them; only mapping needs `&mut self`.
///
/// A region with an empty name is *unlisted*: no fault names it as the nearest region.
///
/// A clone has its own copy of each private region, and shares the [`Pages`] of the others.
#[derive(Clone, Debug, Default)]
pub struct AddressSpace {
    /// Sorted by address.
    regions: Vec<Region>,
    address_high: u32,
}

impl AddressSpace {
    /// An empty address space. Addresses from [`map`](Self::map) have this upper half.
    pub fn new(address_high: u32) -> Self {
        Self { regions: Vec::new(), address_high }
    }

    /// `regions` must be sorted by address, and must not overlap.
    pub(crate) fn from_sorted(address_high: u32, regions: Vec<Region>) -> Self {
        Self { regions, address_high }
    }

    /// The same address space with other regions, which must be as for `from_sorted`.
    pub(crate) fn with_regions(&self, regions: Vec<Region>) -> Self {
        Self::from_sorted(self.address_high, regions)
    }

    /// Maps a private copy of `bytes` and returns its address. Unmapped gaps surround the region,
    /// so that an overrun faults.
    pub fn map(&mut self, name: &str, bytes: &[u8], access: Access) -> Result<u64, MapError> {
        let address = self.next_address(name, bytes.len() as u64)?;
        self.map_at(name, address, bytes, access)?;
        Ok(address)
    }

    /// The address that [`map`](Self::map) will give the next region of this size.
    pub fn next_address(&self, name: &str, size: u64) -> Result<u64, MapError> {
        layout::next_address(self.address_high, self.regions.iter().map(Region::extent), name, size)
    }

    /// Maps `size` private zero bytes at an address that is a multiple of four.
    pub fn map_zeroed_at(
        &mut self,
        name: &str,
        address: u64,
        size: u64,
        access: Access,
    ) -> Result<(), MapError> {
        self.insert(Region::zeroed(Extent::checked(name, address, size)?, access))
    }

    /// Maps a private copy of `bytes` at an address that is a multiple of four.
    pub fn map_at(
        &mut self,
        name: &str,
        address: u64,
        bytes: &[u8],
        access: Access,
    ) -> Result<(), MapError> {
        let mut region =
            Region::zeroed(Extent::checked(name, address, bytes.len() as u64)?, access);
        region.fill(0, bytes);
        self.insert(region)
    }

    /// Maps the bytes `range` of `pages`. Mapping the same bytes twice makes an alias. The range's
    /// start must equal `address` modulo 8, so that 64-bit atomics are aligned on the host.
    pub fn map_pages(
        &mut self,
        name: &str,
        address: u64,
        pages: &Pages,
        range: Range<u64>,
        access: Access,
    ) -> Result<(), MapError> {
        if range.start > range.end || range.end > pages.size() {
            return Err(MapError::OutsideStorage { name: name.to_owned() });
        }
        let extent = Extent::checked(name, address, range.end - range.start)?;
        if range.start % 8 != address % 8 {
            return Err(MapError::MisalignedView { name: name.to_owned(), address });
        }
        let cells = pages.0.slice((range.start / 4) as usize..range.end.div_ceil(4) as usize);
        self.insert(Region::view(extent, cells, access))
    }

    /// Maps a range with no storage, as the unbound part of a sparse resource is: reads give zero,
    /// and writes are dropped.
    pub fn map_sparse(&mut self, name: &str, address: u64, size: u64) -> Result<(), MapError> {
        self.insert(Region::sparse(Extent::checked(name, address, size)?))
    }

    fn insert(&mut self, region: Region) -> Result<(), MapError> {
        let index = region.extent().insertion_index(&self.regions, Region::extent)?;
        self.regions.insert(index, region);
        Ok(())
    }

    /// Unmaps every word that the range touches. A region that straddles an end keeps its rest.
    pub fn unmap(&mut self, address: u64, size: u64) {
        if size == 0 {
            return;
        }
        let address = address & ADDRESS_MASK;
        let (start, end) = (address & !3, address.saturating_add(size).saturating_add(3) & !3);
        let first = self.regions.partition_point(|region| region.extent().occupied_end() <= start);
        let after = self.regions.partition_point(|region| region.address() < end);
        let touched = &self.regions[first..after];
        let below = (touched.first().filter(|region| region.address() < start))
            .map(|region| region.part(0..start - region.address()));
        let above = (touched.last().filter(|region| region.address() + region.size() > end))
            .map(|region| region.part(end - region.address()..region.size()));
        self.regions.splice(first..after, below.into_iter().chain(above));
    }

    /// Unmaps the region that starts at `address` and returns its words. Those of a private,
    /// writable region are moved, not copied.
    pub fn take_words(&mut self, address: u64) -> Option<Vec<u32>> {
        let (index, 0) = self.position(address)? else { return None };
        Some(self.regions.remove(index).into_words())
    }

    /// Sets bytes of one region from the host, whatever the region's access.
    pub fn fill(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        if bytes.is_empty() {
            return Ok(());
        }
        let (index, offset) = self
            .position(address)
            .filter(|&(index, offset)| offset + bytes.len() as u64 <= self.regions[index].size())
            .ok_or_else(|| self.refusal(address, bytes.len(), true))?;
        self.regions[index].fill(offset as usize, bytes);
        Ok(())
    }

    /// Every region, by address.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The first region with this name.
    pub fn region(&self, name: &str) -> Option<&Region> {
        self.regions.iter().find(|region| region.name() == name)
    }

    /// The index of the last region that starts at or before `address`, and the distance in bytes
    /// from its start.
    #[inline]
    fn position(&self, address: u64) -> Option<(usize, u64)> {
        let address = address & ADDRESS_MASK;
        let after = self.regions.partition_point(|region| region.address() <= address);
        let index = after.checked_sub(1)?;
        Some((index, address - self.regions[index].address()))
    }

    /// The region that holds the byte at `address`, and that byte's offset.
    #[inline]
    pub fn find(&self, address: u64) -> Option<(&Region, usize)> {
        let (index, offset) = self.position(address)?;
        let region = &self.regions[index];
        if offset >= region.size() {
            return None;
        }
        if let Some(logged) = region.logged_cells() {
            logged.note_use();
        }
        Some((region, offset as usize))
    }

    /// The one region from which `size` bytes can be read, and their offset. Compilers widen loads
    /// to whole words, so a load may run on to the end of a region's last word.
    #[inline]
    pub fn readable(&self, address: u64, size: usize) -> Result<(&Region, usize), Fault> {
        self.find(address)
            .filter(|&(region, offset)| size <= region.size().next_multiple_of(4) as usize - offset)
            .ok_or_else(|| self.refusal(address, size, false))
    }

    /// The one region to which `size` bytes can be written, and their offset.
    #[inline]
    pub fn writable(&self, address: u64, size: usize) -> Result<(&Region, usize), Fault> {
        self.find(address)
            .filter(|&(region, offset)| {
                size <= region.size() as usize - offset && region.access() == Access::ReadWrite
            })
            .ok_or_else(|| self.refusal(address, size, true))
    }

    /// Reads bytes at any alignment, from one region or adjacent ones.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Fault> {
        match self.readable(address, bytes.len()) {
            Ok((region, offset)) => region.read(offset, bytes),
            Err(fault) => self.read_adjacent(fault, bytes)?,
        }
        Ok(())
    }

    /// Reads consecutive words at any alignment, from one region or adjacent ones.
    #[inline]
    pub fn read_words(&self, address: u64, words: &mut [u32]) -> Result<(), Fault> {
        match self.readable(address, size_of_val(words)) {
            Ok((region, offset)) => region.read_words(offset, words),
            Err(fault) => self.read_adjacent(fault, bytemuck::cast_slice_mut(words))?,
        }
        Ok(())
    }

    /// Writes bytes at any alignment, to one region or adjacent ones. A write that faults changes
    /// nothing.
    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        match self.writable(address, bytes.len()) {
            Ok((region, offset)) => region.write(offset, bytes),
            Err(fault) => self.write_adjacent(fault, bytes)?,
        }
        Ok(())
    }

    /// Writes consecutive words at any alignment, to one region or adjacent ones.
    #[inline]
    pub fn write_words(&self, address: u64, words: &[u32]) -> Result<(), Fault> {
        match self.writable(address, size_of_val(words)) {
            Ok((region, offset)) => region.write_words(offset, words),
            Err(fault) => self.write_adjacent(fault, bytemuck::cast_slice(words))?,
        }
        Ok(())
    }

    /// Atomically replaces an aligned word and returns its old value. `update` may run repeatedly.
    pub fn atomic32(&self, address: u64, update: impl Fn(u32) -> u32) -> Result<u32, Fault> {
        let (region, offset) = self.atomic_target(address, 4)?;
        Ok(region.update(offset / 4, update))
    }

    /// As [`atomic32`](Self::atomic32), for an aligned pair of words.
    pub fn atomic64(&self, address: u64, update: impl Fn(u64) -> u64) -> Result<u64, Fault> {
        let (region, offset) = self.atomic_target(address, 8)?;
        Ok(region.update64(offset / 4, update))
    }

    fn atomic_target(&self, address: u64, size: usize) -> Result<(&Region, usize), Fault> {
        let target = self.writable(address, size)?;
        if address.is_multiple_of(size as u64) {
            Ok(target)
        } else {
            Err(Fault::new(address, size, true, FaultCause::Misaligned))
        }
    }

    /// Completes a read that `fault` refused only because it spans regions.
    #[cold]
    fn read_adjacent(&self, fault: Fault, bytes: &mut [u8]) -> Result<(), Fault> {
        for span in self.spans_of(fault, bytes.len())? {
            span.region.read(span.offset, &mut bytes[span.bytes]);
        }
        Ok(())
    }

    /// Completes a write that `fault` refused only because it spans regions.
    #[cold]
    fn write_adjacent(&self, fault: Fault, bytes: &[u8]) -> Result<(), Fault> {
        for span in self.spans_of(fault, bytes.len())? {
            span.region.write(span.offset, &bytes[span.bytes]);
        }
        Ok(())
    }

    fn spans_of(&self, fault: Fault, size: usize) -> Result<Vec<Span<'_>>, Fault> {
        match fault.cause() {
            FaultCause::Discontiguous => self.spans(fault.address(), size).ok_or(fault),
            _ => Err(fault),
        }
    }

    /// Splits an access at region boundaries, if every byte of it is mapped.
    fn spans(&self, address: u64, size: usize) -> Option<Vec<Span<'_>>> {
        let mut spans = Vec::new();
        let mut done = 0;
        while spans.is_empty() || done < size {
            let next = (address & ADDRESS_MASK) + done as u64;
            let (region, offset) = self.find(next).filter(|_| next <= ADDRESS_MASK)?;
            let end = size.min(done + (region.size() as usize - offset));
            spans.push(Span { region, offset, bytes: done..end });
            done = end;
        }
        Some(spans)
    }

    /// Why no single region can serve an access.
    #[cold]
    fn refusal(&self, address: u64, size: usize, write: bool) -> Fault {
        let cause = match self.spans(address, size) {
            None => FaultCause::Unmapped(self.nearest(address & ADDRESS_MASK)),
            Some(spans) => (spans.iter())
                .find(|span| write && span.region.access() == Access::ReadOnly)
                .map_or(FaultCause::Discontiguous, |span| {
                    FaultCause::ReadOnly(span.region.name().to_owned())
                }),
        };
        Fault::new(address, size, write, cause)
    }

    /// The listed region closest to a byte. Of two that are equally close, the lower.
    fn nearest(&self, byte: u64) -> Option<Neighbour> {
        let end = |region: &Region| region.address() + region.size();
        let (below, above) =
            self.regions.split_at(self.regions.partition_point(|region| end(region) < byte));
        let is_listed = |region: &&Region| !region.name().is_empty();
        let candidates = [below.iter().rfind(is_listed), above.iter().find(is_listed)];
        let distance = |region: &&Region| byte.abs_diff(byte.clamp(region.address(), end(region)));
        let region = candidates.into_iter().flatten().min_by_key(distance)?;
        // A replay of the fault names the same region.
        if let Some(logged) = region.logged_cells() {
            logged.note_use();
        }
        Some(Neighbour {
            name: region.name().to_owned(),
            offset: byte as i64 - region.address() as i64,
            size: region.size(),
        })
    }
}

/// The part of an access that lies in one region.
struct Span<'a> {
    region: &'a Region,
    /// From the region's start.
    offset: usize,
    /// Offsets within the access.
    bytes: Range<usize>,
}
