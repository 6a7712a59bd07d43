//! Memory as it is before a run.

use std::sync::{Arc, OnceLock};

use crate::contents::Contents;
use crate::fault::MapError;
use crate::layout::{self, ADDRESS_MASK, Extent};
use crate::region::{Access, Region};
use crate::space::AddressSpace;

/// The description of one region's first contents.
#[derive(Clone, Debug)]
pub struct SnapshotRegion {
    /// The name that messages use.
    pub name: String,
    /// The first byte's address, a multiple of four.
    pub address: u64,
    /// The length in bytes.
    pub size: u64,
    /// What shaders may do, unless a run chooses otherwise.
    pub access: Access,
    /// Contents by byte offset. A later piece overwrites an earlier one, and the rest is zero.
    pub pieces: Vec<(u64, Contents)>,
}

impl SnapshotRegion {
    fn extent(&self) -> Extent<'_> {
        Extent { name: &self.name, start: self.address & ADDRESS_MASK, size: self.size }
    }

    fn build(&self, access: Access) -> Region {
        let mut region = Region::zeroed(self.extent(), access);
        for (offset, contents) in self.pieces.iter().filter(|(_, contents)| contents.size() > 0) {
            contents.for_each_chunk(|within, chunk| region.fill((offset + within) as usize, chunk));
        }
        region
    }
}

/// A recipe from which each run makes its own [`AddressSpace`].
///
/// A snapshot holds no zeros. Read-only regions are built once, and shared by all runs and by the
/// snapshot's clones.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// Sorted by address.
    entries: Vec<Arc<Entry>>,
    address_high: u32,
}

#[derive(Debug)]
struct Entry {
    region: SnapshotRegion,
    /// Built by the first run that maps the region read-only.
    read_only: OnceLock<Region>,
}

impl Snapshot {
    /// An empty snapshot. Addresses from [`next_address`](Self::next_address) have this upper half.
    pub fn new(address_high: u32) -> Self {
        Self { entries: Vec::new(), address_high }
    }

    /// The upper half of automatically chosen addresses.
    pub fn address_high(&self) -> u32 {
        self.address_high
    }

    /// The address that [`AddressSpace::map`] would give a new region of this size.
    pub fn next_address(&self, name: &str, size: u64) -> Result<u64, MapError> {
        let extents = self.regions().map(SnapshotRegion::extent);
        layout::next_address(self.address_high, extents, name, size)
    }

    /// Adds a region that overlaps no other, and whose pieces lie inside it.
    pub fn add(&mut self, region: SnapshotRegion) -> Result<(), MapError> {
        let extent = Extent::checked(&region.name, region.address, region.size)?;
        let index = extent.insertion_index(&self.entries, |entry| entry.region.extent())?;
        let fits = |(offset, contents): &(u64, Contents)| {
            contents.size() <= region.size.saturating_sub(*offset)
        };
        if !region.pieces.iter().all(fits) {
            return Err(MapError::OutsideStorage { name: region.name });
        }
        self.entries.insert(index, Arc::new(Entry { region, read_only: OnceLock::new() }));
        Ok(())
    }

    /// Removes the region that [`find`](Self::find) gives for `address`.
    pub fn remove(&mut self, address: u64) -> Option<SnapshotRegion> {
        let index = self.index_of(address)?;
        Some(self.entries.remove(index).region.clone())
    }

    /// Every region, by address.
    pub fn regions(&self) -> impl Iterator<Item = &SnapshotRegion> {
        self.entries.iter().map(|entry| &entry.region)
    }

    /// The region that holds the byte at `address`, or is empty and starts there.
    pub fn find(&self, address: u64) -> Option<&SnapshotRegion> {
        Some(&self.entries[self.index_of(address)?].region)
    }

    fn index_of(&self, address: u64) -> Option<usize> {
        let byte = address & ADDRESS_MASK;
        let index =
            self.entries.partition_point(|entry| entry.region.extent().occupied_end() <= byte);
        (self.entries.get(index)?.region.extent().start <= byte).then_some(index)
    }

    /// Fresh memory for one run.
    pub fn instantiate(&self) -> AddressSpace {
        self.instantiate_with(|region| region.access)
    }

    /// Fresh memory for one run, in which each region has the access that `access_of` chooses.
    pub fn instantiate_with(&self, access_of: impl Fn(&SnapshotRegion) -> Access) -> AddressSpace {
        let regions = self.entries.iter().map(|entry| match access_of(&entry.region) {
            Access::ReadOnly => {
                entry.read_only.get_or_init(|| entry.region.build(Access::ReadOnly)).clone()
            }
            Access::ReadWrite => entry.region.build(Access::ReadWrite),
        });
        AddressSpace::from_sorted(self.address_high, regions.collect())
    }
}
