//! Gives the code and each resource an address, a descriptor and its first contents.

use std::collections::BTreeMap;

use quadwave_device::{Access, BufferDescriptor, ImageDescriptor, Memory};
use quadwave_isa::Generation;

use super::data::{self, Contents, DataReader};
use super::{image, sampler};
use crate::scenario::model::{Buffer, Resource};
use crate::scenario::outline::ValuePath;
use crate::{Error, Scenario, limits};

/// The alignment of every region, and the least unmapped space between two.
const GAP: u64 = 1 << 16;

/// Where the code lies, below the upper half of the address. Small stray addresses miss it.
const CODE_OFFSET: u64 = 1 << 20;

/// Where the first resource lies, so that no address depends on the size of the code.
const RESOURCES_OFFSET: u64 = 1 << 27;

/// One of the scenario's resources.
#[derive(Clone)]
pub(crate) struct PlacedResource {
    /// A sampler has none.
    pub address: Option<u64>,
    pub descriptor: Vec<u32>,
    /// The index of its region.
    region: Option<usize>,
}

/// A stretch of memory before a run.
#[derive(Clone)]
pub(crate) struct PlannedRegion {
    pub name: String,
    pub address: u64,
    pub size: u64,
    /// By byte offset. The rest is zero.
    pub pieces: Vec<(u64, Contents)>,
    kind: RegionUse,
}

#[derive(Clone, Copy)]
enum RegionUse {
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
pub(crate) struct Resources {
    address_high: u32,
    entries: BTreeMap<String, PlacedResource>,
    regions: Vec<PlannedRegion>,
    next_offset: u64,
}

impl Resources {
    pub(crate) fn new(scenario: &Scenario) -> Result<Self, Error> {
        let mut resources = Self {
            address_high: scenario.model.address_high,
            entries: BTreeMap::new(),
            regions: Vec::new(),
            next_offset: CODE_OFFSET,
        };
        resources.add_code(scenario);
        resources.next_offset = resources.next_offset.max(RESOURCES_OFFSET);
        // Data can name any resource, so all have their addresses before any is filled.
        let mut total = 0;
        for (name, resource) in &scenario.model.resources {
            let place = ValuePath::top("resources").name(name);
            let entry = resources.lay_out(scenario, name, resource, &place, &mut total)?;
            resources.entries.insert(name.clone(), entry);
        }
        for (name, resource) in &scenario.model.resources {
            let Some(index) = resources.entries[name].region else { continue };
            let data = match resource {
                Resource::Buffer(buffer) => &buffer.data,
                Resource::Image(image) => &image.data,
                Resource::Sampler(_) => continue,
            };
            let place = ValuePath::top("resources").name(name).field("data");
            let reader = DataReader { scenario, resources: &resources };
            let pieces = reader.pieces(data, &place, resources.regions[index].size)?;
            resources.regions[index].pieces.extend(pieces);
        }
        Ok(resources)
    }

    /// The address of the shader's first byte.
    pub(crate) fn code_address(&self) -> u64 {
        self.address_of(CODE_OFFSET)
    }

    pub(crate) fn find(&self, name: &str) -> Result<&PlacedResource, String> {
        self.entries.get(name).ok_or_else(|| {
            let names: Vec<_> = self.entries.keys().take(8).map(|it| format!("`{it}`")).collect();
            match names.is_empty() {
                true => format!("no resource is named `{name}`: the scenario has none"),
                false => format!("no resource is named `{name}`; try {}", names.join(", ")),
            }
        })
    }

    /// The memory of a buffer or image.
    pub(crate) fn region(&self, name: &str) -> Result<&PlannedRegion, String> {
        let index = self.find(name)?.region;
        Ok(&self.regions[index.ok_or(format!("the sampler `{name}` has no memory"))?])
    }

    /// The name and address of every buffer and image.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = (&str, u64)> {
        self.entries.iter().filter_map(|(name, entry)| Some((&name[..], entry.address?)))
    }

    /// Adds a table that a driver would supply, and returns its address.
    pub(super) fn add_table(&mut self, name: &str, words: &[u32]) -> u64 {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        let region = self.add_region(name, bytes.len() as u64, RegionUse::Constant);
        region.pieces.push((0, Contents::Bytes(bytes.to_vec())));
        region.address
    }

    pub(crate) fn memory(&self, buffers: Access, images: Access) -> Memory {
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

    fn add_region(&mut self, name: &str, size: u64, kind: RegionUse) -> &mut PlannedRegion {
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

    /// The shader's variables share its region, because one load may span them and its constants.
    fn add_code(&mut self, scenario: &Scenario) {
        let image = &scenario.shader.image;
        let bytes = image.relocated(self.code_address());
        let kind =
            if image.writable().is_empty() { RegionUse::Constant } else { RegionUse::Buffer };
        let region = self.add_region("the shader's code", bytes.len() as u64, kind);
        region.pieces.push((0, Contents::Bytes(bytes)));
    }

    fn lay_out(
        &mut self,
        scenario: &Scenario,
        name: &str,
        resource: &Resource,
        place: &ValuePath,
        total: &mut u64,
    ) -> Result<PlacedResource, Error> {
        let generation = scenario.shader.target.generation;
        let refused = |cause: String| scenario.source.error(place, cause);
        if self.entries.len() == limits::RESOURCES {
            return Err(refused(format!(
                "this is past the limit of {} resources",
                limits::RESOURCES
            )));
        }
        let mut admit = |size: u64| {
            *total = total.saturating_add(size);
            if *total <= limits::MEMORY_BYTES {
                return Ok(size);
            }
            let limit = limits::in_mib(limits::MEMORY_BYTES);
            Err(refused(format!(
                "`{name}` ({size} bytes) takes the resources past the limit of {limit}"
            )))
        };
        let region = Some(self.regions.len());
        let (address, descriptor) = match resource {
            Resource::Sampler(stated) => {
                let descriptor = sampler::sampler(stated).encode(generation).into();
                return Ok(PlacedResource { address: None, descriptor, region: None });
            }
            Resource::Buffer(buffer) => {
                let extents = data::extents(scenario, &buffer.data, &place.field("data"))?;
                let size = admit(buffer.size.unwrap_or(extents.last().map_or(0, |last| last.end)))?;
                let address = self.add_region(name, size, RegionUse::Buffer).address;
                (address, describe(buffer, generation, address, size as u32).map(Vec::from))
            }
            Resource::Image(stated) => {
                let image = image::ImageSource::new(scenario, stated, place)?;
                let descriptor = image.descriptor;
                let region = self.add_region(name, admit(descriptor.bytes())?, RegionUse::Image);
                region.pieces.push((0, Contents::Bytes(image.texels()?)));
                let address = region.address;
                let words = ImageDescriptor { address, ..descriptor }.encode(generation);
                (address, words.map(Vec::from).map_err(|error| error.to_string()))
            }
        };
        Ok(PlacedResource {
            address: Some(address),
            descriptor: descriptor.map_err(refused)?,
            region,
        })
    }
}

fn describe(
    buffer: &Buffer,
    generation: Generation,
    address: u64,
    size: u32,
) -> Result<[u32; 4], String> {
    let descriptor = match buffer.stride {
        None | Some(0) => BufferDescriptor::raw(generation, address, size),
        Some(stride) => BufferDescriptor::structured(generation, address, stride, size / stride),
    };
    let descriptor = match buffer.format {
        Some(format) => descriptor.with_format(format.into()),
        None => Ok(descriptor),
    };
    descriptor.and_then(|descriptor| descriptor.encode()).map_err(|error| error.to_string())
}
