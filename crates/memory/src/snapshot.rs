//! Memory as it is before a run.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::contents::Contents;
use crate::fault::MapError;
use crate::layout::{self, ADDRESS_MASK, Extent};
use crate::pages::{PAGE_BYTES, Pages};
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
        fill(&mut region, &self.pieces);
        region
    }
}

fn fill(region: &mut Region, pieces: &[(u64, Contents)]) {
    for (offset, contents) in pieces.iter().filter(|(_, contents)| contents.size() > 0) {
        contents.for_each_chunk(|within, chunk| region.fill((offset + within) as usize, chunk));
    }
}

fn lie_within(pieces: &[(u64, Contents)], size: u64) -> bool {
    pieces.iter().all(|(offset, contents)| contents.size() <= size.saturating_sub(*offset))
}

/// A region that shows part of a storage, which other regions may show too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// The name that messages use.
    pub name: String,
    /// The first byte's address, a multiple of four.
    pub address: u64,
    /// That byte's offset in the storage. It equals the address modulo 8.
    pub offset: u64,
    /// The length in bytes.
    pub size: u64,
    /// What shaders may do.
    pub access: Access,
}

impl View {
    /// The addresses at which it shows the storage's page with this index, or a part of that page.
    pub fn addresses_of_page(&self, index: usize) -> Option<Range<u64>> {
        let start = ((index * PAGE_BYTES) as u64).max(self.offset);
        let end = (((index + 1) * PAGE_BYTES) as u64).min(self.offset + self.size);
        let address = |offset: u64| (self.address & ADDRESS_MASK) + (offset - self.offset);
        (start < end).then(|| address(start)..address(end))
    }
}

/// The first contents of storage that [`View`]s show.
#[derive(Debug)]
struct SharedStorage {
    size: u64,
    pieces: Vec<(u64, Contents)>,
}

impl SharedStorage {
    fn build(&self) -> Pages {
        let pages = Pages::unreserved(self.size);
        let extent = Extent { name: "", start: 0, size: self.size };
        fill(&mut Region::view(extent, pages.0.clone(), Access::ReadWrite), &self.pieces);
        pages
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
    source: Source,
}

/// Where a region's bytes come from.
#[derive(Debug)]
enum Source {
    /// Its own pieces. Holds what the first run that maps it read-only builds.
    Pieces(OnceLock<Region>),
    /// A storage, from this byte offset.
    Shared(Arc<SharedStorage>, u64),
    Sparse,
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
        self.insert(region, Source::Pieces(OnceLock::new()))
    }

    /// Adds `size` bytes of storage, which start as `pieces` and zeros, and the regions that show
    /// it. Those have no pieces of their own. The host commits only the pages that are used.
    pub fn add_shared(
        &mut self,
        size: u64,
        pieces: Vec<(u64, Contents)>,
        views: impl IntoIterator<Item = View>,
    ) -> Result<(), MapError> {
        let is_whole = lie_within(&pieces, size);
        let storage = Arc::new(SharedStorage { size, pieces });
        for View { name, address, offset, size, access } in views {
            if !is_whole || offset.checked_add(size).is_none_or(|end| end > storage.size) {
                return Err(MapError::OutsideStorage { name });
            }
            if offset % 8 != address % 8 {
                return Err(MapError::MisalignedView { name, address });
            }
            let region = SnapshotRegion { name, address, size, access, pieces: Vec::new() };
            self.insert(region, Source::Shared(Arc::clone(&storage), offset))?;
        }
        Ok(())
    }

    /// Adds a range as [`AddressSpace::map_sparse`] maps it.
    pub fn add_sparse(&mut self, name: String, address: u64, size: u64) -> Result<(), MapError> {
        let (access, pieces) = (Access::ReadWrite, Vec::new());
        self.insert(SnapshotRegion { name, address, size, access, pieces }, Source::Sparse)
    }

    fn insert(&mut self, region: SnapshotRegion, source: Source) -> Result<(), MapError> {
        let extent = Extent::checked(&region.name, region.address, region.size)?;
        let index = extent.insertion_index(&self.entries, |entry| entry.region.extent())?;
        if !lie_within(&region.pieces, region.size) {
            return Err(MapError::OutsideStorage { name: region.name });
        }
        self.entries.insert(index, Arc::new(Entry { region, source }));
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
        let mut built = HashMap::new();
        let regions = self.entries.iter().map(|entry| {
            let Entry { region, source } = &**entry;
            match (source, access_of(region)) {
                (Source::Pieces(read_only), Access::ReadOnly) => {
                    read_only.get_or_init(|| region.build(Access::ReadOnly)).clone()
                }
                (Source::Pieces(_), Access::ReadWrite) => region.build(Access::ReadWrite),
                (Source::Shared(storage, offset), access) => {
                    let pages =
                        built.entry(Arc::as_ptr(storage)).or_insert_with(|| storage.build());
                    let words = (offset / 4) as usize..(offset + region.size).div_ceil(4) as usize;
                    Region::view(region.extent(), pages.0.slice(words), access)
                }
                (Source::Sparse, _) => Region::sparse(region.extent()),
            }
        });
        AddressSpace::from_sorted(self.address_high, regions.collect())
    }
}
