//! Where a scenario's code and resources lie in memory, and what they first hold.

use std::collections::BTreeMap;

use quadwave_loader::Shader;
use quadwave_memory::{ADDRESS_MASK, Access, Contents, Snapshot, SnapshotRegion};
use quadwave_tools::{LoadedProgram, Workload};

/// The alignment of every region, and the least unmapped space between two.
const GAP: u64 = 1 << 16;

/// The lower half of the code's address. It is high enough that small stray addresses miss it.
const CODE_OFFSET: u64 = 1 << 20;

/// The lower half of the first resource's address. It is fixed, so that no address depends on the
/// size of the code.
const RESOURCES_OFFSET: u64 = 1 << 27;

/// The lower halves of the addresses that are kept for code, resources and tables.
const RESERVED: std::ops::Range<u64> = CODE_OFFSET..1 << 31;

/// One of the scenario's resources.
#[derive(Clone)]
pub struct PlacedResource {
    /// None for a sampler, which has no memory.
    pub address: Option<u64>,
    pub descriptor: Vec<u32>,
    /// The index of its region.
    pub(super) region: Option<usize>,
}

/// What a region holds, which decides whether a run may write it.
#[derive(Clone, Copy)]
pub(super) enum RegionUse {
    Buffer,
    Image,
    Constant,
}

/// The addresses, descriptors and first contents of a scenario's code and resources.
#[derive(Clone)]
pub struct Resources {
    address_high: u32,
    pub(super) entries: BTreeMap<String, PlacedResource>,
    /// Their access is settled only in a [snapshot](Self::snapshot).
    pub(super) regions: Vec<(SnapshotRegion, RegionUse)>,
    next_offset: u64,
}

impl Resources {
    /// A layout that holds at most the code of a shader.
    pub(super) fn new(code: Option<&Shader>, address_high: u32) -> Self {
        let mut resources = Self {
            address_high,
            entries: BTreeMap::new(),
            regions: Vec::new(),
            next_offset: CODE_OFFSET,
        };
        if let Some(shader) = code {
            let region = LoadedProgram::region(shader, resources.code_address());
            let kind = match region.access {
                Access::ReadOnly => RegionUse::Constant,
                Access::ReadWrite => RegionUse::Buffer,
            };
            resources.add_region(&region.name, region.size, kind).pieces = region.pieces;
        }
        resources.next_offset = resources.next_offset.max(RESOURCES_OFFSET);
        resources
    }

    /// The named buffers of a launch that was laid out elsewhere.
    pub(super) fn of_workload(workload: &Workload) -> Self {
        let mut resources = Self::new(None, 0);
        for (name, address) in &workload.names.buffers {
            let Some(region) = workload.memory.find(*address) else { continue };
            let (address, index) = (Some(*address), Some(resources.regions.len()));
            resources.regions.push((region.clone(), RegionUse::Buffer));
            let placed = PlacedResource { address, descriptor: Vec::new(), region: index };
            resources.entries.entry(name.clone()).or_insert(placed);
        }
        resources
    }

    /// The address of the shader's first byte.
    pub fn code_address(&self) -> u64 {
        self.address_of(CODE_OFFSET)
    }

    /// The resource with this name, or a message that lists the names.
    pub fn find(&self, name: &str) -> Result<&PlacedResource, String> {
        self.entries.get(name).ok_or_else(|| {
            let names: Vec<_> =
                self.entries.keys().take(8).map(|known| format!("`{known}`")).collect();
            match names.is_empty() {
                true => format!("no resource is named `{name}`: the scenario has none"),
                false => format!("no resource is named `{name}`; try {}", names.join(", ")),
            }
        })
    }

    /// The memory of a buffer or image.
    pub fn region(&self, name: &str) -> Result<&SnapshotRegion, String> {
        let index = self.find(name)?.region;
        Ok(&self.regions[index.ok_or(format!("the sampler `{name}` has no memory"))?].0)
    }

    /// The name and address of every buffer and image.
    pub fn addresses(&self) -> impl Iterator<Item = (&str, u64)> {
        self.entries.iter().filter_map(|(name, entry)| Some((&name[..], entry.address?)))
    }

    /// Adds a table that a driver would supply, and returns its address.
    pub(super) fn add_table(&mut self, name: &str, words: &[u32]) -> u64 {
        let region = self.add_region(name, size_of_val(words) as u64, RegionUse::Constant);
        region.pieces.push((0, Contents::of_words(words)));
        region.address
    }

    /// Memory as it is before a run, with this access to buffers and to images.
    pub fn snapshot(&self, buffers: Access, images: Access) -> Snapshot {
        let mut snapshot = Snapshot::new(self.address_high);
        for (region, kind) in &self.regions {
            let access = match kind {
                RegionUse::Buffer => buffers,
                RegionUse::Image => images,
                RegionUse::Constant => Access::ReadOnly,
            };
            let region = SnapshotRegion { access, ..region.clone() };
            snapshot.add(region).expect("regions lie apart, and hold their data");
        }
        snapshot
    }

    fn address_of(&self, offset: u64) -> u64 {
        u64::from(self.address_high) << 32 | offset
    }

    /// Adds a buffer at an address that the scenario states, and returns that address.
    pub(super) fn add_buffer_at(
        &mut self,
        name: &str,
        address: u64,
        size: u64,
    ) -> Result<u64, String> {
        let end = address.saturating_add(size.max(1));
        let overlaps = |start: u64, size: u64| {
            let start = start & ADDRESS_MASK;
            start < end && address < start + size.max(1)
        };
        let reserved = self.address_of(RESERVED.start);
        if !address.is_multiple_of(4) || end > ADDRESS_MASK {
            return Err("a buffer's address must be a multiple of 4, and its end below 2^48".into());
        } else if overlaps(reserved, RESERVED.end - RESERVED.start) {
            return Err(format!(
                "the addresses from {reserved:#x} to {:#x} are kept for the other resources",
                self.address_of(RESERVED.end)
            ));
        } else if let Some((other, _)) =
            self.regions.iter().find(|(other, _)| overlaps(other.address, other.size))
        {
            return Err(format!("this overlaps `{}`", other.name));
        }
        let region = SnapshotRegion {
            name: name.into(),
            address,
            size,
            access: Access::ReadOnly,
            pieces: Vec::new(),
        };
        self.regions.push((region, RegionUse::Buffer));
        Ok(address)
    }

    pub(super) fn add_region(
        &mut self,
        name: &str,
        size: u64,
        kind: RegionUse,
    ) -> &mut SnapshotRegion {
        let address = self.address_of(self.next_offset);
        self.next_offset = (self.next_offset + size).next_multiple_of(GAP) + GAP;
        let access = Access::ReadOnly;
        let region =
            SnapshotRegion { name: name.into(), address, size, access, pieces: Vec::new() };
        &mut self.regions.push_mut((region, kind)).0
    }
}
