//! The address space that shaders see.

mod fault;
mod region;

use std::sync::{Arc, Mutex, PoisonError};

pub use fault::{Fault, FaultCause, MapError, Neighbour};
pub use region::{Access, Region};

/// The bits of an address that select a byte. The rest are ignored.
pub const ADDRESS_MASK: u64 = (1 << 48) - 1;
/// The flat address of LDS byte 0. The aperture spans 4 GiB.
pub const SHARED_APERTURE: u64 = 1 << 48;
/// The flat address of a lane's scratch byte 0. The aperture spans 4 GiB.
pub const PRIVATE_APERTURE: u64 = 2 << 48;

/// The alignment of mapped regions, and the least unmapped space before each.
const GAP: u64 = 1 << 20;
const WINDOW: u64 = 1 << 32;

/// Fills words with a sequence that rises by `step`, and wraps.
#[inline(never)]
pub fn ramp(words: &mut [u32], mut next: u32, step: u32) {
    for word in words {
        (*word, next) = (next, next.wrapping_add(step));
    }
}

/// Named regions of bytes, mapped before a launch and then shared by every thread.
///
/// Unmapped gaps separate the regions, so that an overrun faults.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// Sorted by address.
    regions: Vec<Region>,
    address_high: u32,
    /// Regions hold 32-bit cells, so 64-bit atomics take turns.
    wide_atomics: Arc<Mutex<()>>,
}

impl Memory {
    /// An empty address space. Addresses from [`map`](Self::map) have this upper half.
    pub fn new(address_high: u32) -> Self {
        Self { address_high, ..Self::default() }
    }

    /// Maps a copy of `bytes` and returns its address.
    pub fn map(&mut self, name: &str, bytes: &[u8], access: Access) -> Result<u64, MapError> {
        let address = self.next_address(name, bytes.len() as u64)?;
        self.map_at(name, address, bytes, access)?;
        Ok(address)
    }

    /// Maps `size` zero bytes at a chosen address, which must be a multiple of four.
    pub fn map_zeroed_at(
        &mut self,
        name: &str,
        address: u64,
        size: u64,
        access: Access,
    ) -> Result<(), MapError> {
        if !address.is_multiple_of(4) {
            return Err(MapError::Misaligned { name: name.to_owned(), address });
        }
        self.insert(Region::zeroed(name, address & ADDRESS_MASK, size, access))
    }

    /// Maps a copy of `bytes` at a chosen address, which must be a multiple of four.
    pub fn map_at(
        &mut self,
        name: &str,
        address: u64,
        bytes: &[u8],
        access: Access,
    ) -> Result<(), MapError> {
        if !address.is_multiple_of(4) {
            return Err(MapError::Misaligned { name: name.to_owned(), address });
        }
        let mut region = Region::zeroed(name, address & ADDRESS_MASK, bytes.len() as u64, access);
        region.fill(0, bytes);
        self.insert(region)
    }

    /// The address that the next region of this size will be given.
    pub fn next_address(&self, name: &str, size: u64) -> Result<u64, MapError> {
        let high = u64::from(self.address_high) << 32;
        let window = high & ADDRESS_MASK;
        let mut offset = GAP;
        for region in self.regions.iter().filter(|region| region.address() >= window) {
            let start = region.address() - window;
            if offset.saturating_add(size).saturating_add(GAP) <= start {
                break;
            }
            offset = (start + region.size()).next_multiple_of(GAP) + GAP;
        }
        if offset.saturating_add(size) > WINDOW {
            return Err(MapError::Full { name: name.to_owned(), size });
        }
        Ok(high | offset)
    }

    fn insert(&mut self, region: Region) -> Result<(), MapError> {
        let end = |region: &Region| region.address() + region.size().max(1);
        let index = self.regions.partition_point(|other| end(other) <= region.address());
        if let Some(other) = self.regions.get(index).filter(|other| other.address() < end(&region))
        {
            let (name, other) = (region.name().to_owned(), other.name().to_owned());
            return Err(MapError::Overlap { name, other });
        }
        self.regions.insert(index, region);
        Ok(())
    }

    /// Sets bytes from the host, whatever the region's access.
    pub fn fill(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        if bytes.is_empty() {
            return Ok(());
        }
        let (index, offset) = self
            .position(address)
            .filter(|&(index, offset)| offset + bytes.len() as u64 <= self.regions[index].size())
            .ok_or_else(|| self.unmapped(address, bytes.len(), true))?;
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

    /// The last region that starts at or before `address`, and the distance from its start.
    #[inline]
    fn position(&self, address: u64) -> Option<(usize, u64)> {
        let address = address & ADDRESS_MASK;
        let index = self.regions.partition_point(|r| r.address() <= address).checked_sub(1)?;
        Some((index, address - self.regions[index].address()))
    }

    /// The region that holds the byte at `address`, and that byte's offset.
    #[inline]
    pub fn find(&self, address: u64) -> Option<(&Region, usize)> {
        let (index, offset) = self.position(address)?;
        let region = &self.regions[index];
        (offset < region.size()).then_some((region, offset as usize))
    }

    /// Where `size` bytes can be read. Compilers widen loads to whole words, so a load may run on
    /// to the end of a region's last word.
    #[inline]
    pub fn readable(&self, address: u64, size: usize) -> Result<(&Region, usize), Fault> {
        self.find(address)
            .filter(|(region, offset)| (offset + size) as u64 <= region.size().next_multiple_of(4))
            .ok_or_else(|| self.unmapped(address, size, false))
    }

    /// Where `size` bytes can be written.
    #[inline]
    pub fn writable(&self, address: u64, size: usize) -> Result<(&Region, usize), Fault> {
        let (region, offset) = self
            .find(address)
            .filter(|(region, offset)| (offset + size) as u64 <= region.size())
            .ok_or_else(|| self.unmapped(address, size, true))?;
        match region.access() {
            Access::ReadWrite => Ok((region, offset)),
            Access::ReadOnly => {
                Err(Fault::new(address, size, true, FaultCause::ReadOnly(region.name().to_owned())))
            }
        }
    }

    /// Reads bytes at any alignment.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Fault> {
        let (region, offset) = self.readable(address, bytes.len())?;
        region.read(offset, bytes);
        Ok(())
    }

    /// Reads consecutive words at any alignment.
    #[inline]
    pub fn read_words(&self, address: u64, words: &mut [u32]) -> Result<(), Fault> {
        let (region, offset) = self.readable(address, size_of_val(words))?;
        region.read_words(offset, words);
        Ok(())
    }

    /// Writes bytes at any alignment.
    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        let (region, offset) = self.writable(address, bytes.len())?;
        region.write(offset, bytes);
        Ok(())
    }

    /// Writes consecutive words at any alignment.
    #[inline]
    pub fn write_words(&self, address: u64, words: &[u32]) -> Result<(), Fault> {
        let (region, offset) = self.writable(address, size_of_val(words))?;
        region.write_words(offset, words);
        Ok(())
    }

    /// Atomically replaces an aligned word and returns its old value. `update` may run repeatedly.
    pub fn atomic32(&self, address: u64, update: impl Fn(u32) -> u32) -> Result<u32, Fault> {
        let (region, offset) = self.aligned(address, 4)?;
        Ok(region.update(offset / 4, update))
    }

    /// Atomically replaces an aligned pair of words and returns its old value.
    pub fn atomic64(&self, address: u64, update: impl Fn(u64) -> u64) -> Result<u64, Fault> {
        let (region, offset) = self.aligned(address, 8)?;
        let _turn = self.wide_atomics.lock().unwrap_or_else(PoisonError::into_inner);
        let mut old = [0; 2];
        region.read_words(offset, &mut old);
        let old = bytemuck::cast(old);
        region.write_words(offset, &bytemuck::cast::<u64, [u32; 2]>(update(old)));
        Ok(old)
    }

    fn aligned(&self, address: u64, size: usize) -> Result<(&Region, usize), Fault> {
        let place = self.writable(address, size)?;
        if address.is_multiple_of(size as u64) {
            Ok(place)
        } else {
            Err(Fault::new(address, size, true, FaultCause::Misaligned))
        }
    }

    #[cold]
    fn unmapped(&self, address: u64, size: usize, write: bool) -> Fault {
        let byte = address & ADDRESS_MASK;
        let distance = |r: &&Region| byte.abs_diff(byte.clamp(r.address(), r.address() + r.size()));
        let nearest = self.regions.iter().min_by_key(distance).map(|region| Neighbour {
            name: region.name().to_owned(),
            offset: byte as i64 - region.address() as i64,
            size: region.size(),
        });
        Fault::new(address, size, write, FaultCause::Unmapped(nearest))
    }
}
