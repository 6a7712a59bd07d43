//! Where a scenario's code and resources lie in memory, and what they first hold.

use std::collections::BTreeMap;

use quadwave_device::{Access, Memory};
use quadwave_loader::Image;

use super::contents::Contents;

/// The alignment of every region, and the least unmapped space between two.
const GAP: u64 = 1 << 16;

/// Where the code lies, below the upper half of the address. Small stray addresses miss it.
const CODE_OFFSET: u64 = 1 << 20;

/// Where the first resource lies, so that no address depends on the size of the code.
const RESOURCES_OFFSET: u64 = 1 << 27;

/// One of the scenario's resources.
#[derive(Clone)]
pub struct PlacedResource {
    /// A sampler has none.
    pub address: Option<u64>,
    pub descriptor: Vec<u32>,
    /// The index of its region.
    pub(super) region: Option<usize>,
}

/// A stretch of memory before a run.
#[derive(Clone)]
pub struct PlannedRegion {
    pub name: String,
    pub address: u64,
    pub size: u64,
    /// By byte offset. The rest is zero.
    pub pieces: Vec<(u64, Contents)>,
    kind: RegionUse,
}

#[derive(Clone, Copy)]
pub(super) enum RegionUse {
    Buffer,
    Image,
    Constant,
}

impl PlannedRegion {
    fn for_each_chunk(&self, mut visit: impl FnMut(u64, &[u8])) {
        for (offset, contents) in &self.pieces {
            contents.for_each_chunk(|within, chunk| visit(offset + within, chunk));
        }
    }
}

/// The plan of a scenario's memory.
#[derive(Clone)]
pub struct Resources {
    address_high: u32,
    pub(super) entries: BTreeMap<String, PlacedResource>,
    pub(super) regions: Vec<PlannedRegion>,
    next_offset: u64,
}

impl Resources {
    /// A layout that holds only the shader. Its variables share the code's region, because one load
    /// may span them and its constants.
    pub(super) fn of_code(image: &Image, address_high: u32) -> Self {
        let mut resources = Self {
            address_high,
            entries: BTreeMap::new(),
            regions: Vec::new(),
            next_offset: CODE_OFFSET,
        };
        let bytes = image.relocated(resources.code_address());
        let kind =
            if image.writable().is_empty() { RegionUse::Constant } else { RegionUse::Buffer };
        let region = resources.add_region("the shader's code", bytes.len() as u64, kind);
        region.pieces.push((0, Contents::Bytes(bytes)));
        resources.next_offset = resources.next_offset.max(RESOURCES_OFFSET);
        resources
    }

    /// The address of the shader's first byte.
    pub fn code_address(&self) -> u64 {
        self.address_of(CODE_OFFSET)
    }

    /// The resource with this name, or a message that lists the names.
    pub fn find(&self, name: &str) -> Result<&PlacedResource, String> {
        self.entries.get(name).ok_or_else(|| {
            let names: Vec<_> = self.entries.keys().take(8).map(|it| format!("`{it}`")).collect();
            match names.is_empty() {
                true => format!("no resource is named `{name}`: the scenario has none"),
                false => format!("no resource is named `{name}`; try {}", names.join(", ")),
            }
        })
    }

    /// The memory of a buffer or image.
    pub fn region(&self, name: &str) -> Result<&PlannedRegion, String> {
        let index = self.find(name)?.region;
        Ok(&self.regions[index.ok_or(format!("the sampler `{name}` has no memory"))?])
    }

    /// The name and address of every buffer and image.
    pub fn addresses(&self) -> impl Iterator<Item = (&str, u64)> {
        self.entries.iter().filter_map(|(name, entry)| Some((&name[..], entry.address?)))
    }

    /// Adds a table that a driver would supply, and returns its address.
    pub(super) fn add_table(&mut self, name: &str, words: &[u32]) -> u64 {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        let region = self.add_region(name, bytes.len() as u64, RegionUse::Constant);
        region.pieces.push((0, Contents::Bytes(bytes.to_vec())));
        region.address
    }

    /// Fresh memory for one run.
    pub fn memory(&self, buffers: Access, images: Access) -> Memory {
        let mut memory = Memory::new(self.address_high);
        for region in &self.regions {
            let access = match region.kind {
                RegionUse::Buffer => buffers,
                RegionUse::Image => images,
                RegionUse::Constant => Access::ReadOnly,
            };
            let mapped = memory.map_zeroed_at(&region.name, region.address, region.size, access);
            mapped.expect("regions are laid out apart");
            region.for_each_chunk(|offset, chunk| {
                memory.fill(region.address + offset, chunk).expect("data lies inside its region");
            });
        }
        memory
    }

    fn address_of(&self, offset: u64) -> u64 {
        u64::from(self.address_high) << 32 | offset
    }

    pub(super) fn add_region(
        &mut self,
        name: &str,
        size: u64,
        kind: RegionUse,
    ) -> &mut PlannedRegion {
        let address = self.address_of(self.next_offset);
        self.next_offset = (self.next_offset + size).next_multiple_of(GAP) + GAP;
        self.regions.push_mut(PlannedRegion {
            name: name.into(),
            address,
            size,
            pieces: Vec::new(),
            kind,
        })
    }
}
