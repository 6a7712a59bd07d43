//! Gives each resource an address, a descriptor and its first contents.

use quadwave_device::{BufferDescriptor, ImageDescriptor};
use quadwave_isa::Chip;
use quadwave_loader::Shader;
use quadwave_report::{Error, words};

use super::data::{self, DataContext, DataReader};
use super::layout::{PlacedResource, RegionUse, Resources};
use super::{image, sampler};
use crate::limits;
use crate::model::{Buffer, Resource};
use crate::outline::ValuePath;
use crate::scenario::Scenario;

/// Lays out the scenario's code and resources, and reads their data.
pub(crate) fn place_resources(scenario: &Scenario) -> Result<Resources, Error> {
    lay_out_resources(
        DataContext::of(scenario),
        Some(&scenario.shader),
        scenario.model.address_high,
    )
}

/// Lays out resources, and reads their data. Without `code` they get the same addresses as with it,
/// unless the code is longer than 127 MiB.
pub fn lay_out_resources(
    context: DataContext,
    code: Option<&Shader>,
    address_high: u32,
) -> Result<Resources, Error> {
    let mut resources = Resources::new(code, address_high);
    // Data can name any resource, so all have their addresses before any is filled.
    let mut total = 0;
    for (name, resource) in context.stated {
        let place = ValuePath::top("resources").name(name);
        let entry = lay_out(&mut resources, context, name, resource, &place, &mut total)?;
        resources.entries.insert(name.clone(), entry);
    }
    for (name, resource) in context.stated {
        let Some(index) = resources.entries[name].region else { continue };
        let data = match resource {
            Resource::Buffer(buffer) => &buffer.data,
            Resource::Image(image) => &image.data,
            Resource::Sampler(_) => continue,
        };
        let place = ValuePath::top("resources").name(name).field("data");
        let reader = DataReader { context, resources: &resources };
        let pieces = reader.pieces(data, &place, resources.regions[index].0.size)?;
        resources.regions[index].0.pieces.extend(pieces);
    }
    Ok(resources)
}

fn lay_out(
    resources: &mut Resources,
    context: DataContext,
    name: &str,
    resource: &Resource,
    place: &ValuePath,
    total: &mut u64,
) -> Result<PlacedResource, Error> {
    let chip = context.target.chip();
    let refused = |cause: String| context.source.error(place, cause);
    if resources.entries.len() == limits::RESOURCES {
        return Err(refused(format!("this is past the limit of {} resources", limits::RESOURCES)));
    }
    let mut admit = |size: u64| {
        *total = total.saturating_add(size);
        if *total <= limits::MEMORY_BYTES {
            return Ok(size);
        }
        let limit = words::mebibytes(limits::MEMORY_BYTES);
        Err(refused(format!(
            "`{name}` ({size} bytes) takes the resources past the limit of {limit}"
        )))
    };
    let region = Some(resources.regions.len());
    let (address, descriptor) = match resource {
        Resource::Sampler(stated) => {
            let descriptor = sampler::sampler(stated).encode(chip).into();
            return Ok(PlacedResource { address: None, descriptor, region: None });
        }
        Resource::Buffer(buffer) => {
            let extents = data::extents(context, &buffer.data, &place.field("data"))?;
            let size = admit(buffer.size.unwrap_or(extents.last().map_or(0, |last| last.end)))?;
            let address = match buffer.address {
                Some(address) => resources.add_buffer_at(name, address, size).map_err(refused)?,
                None => resources.add_region(name, size, RegionUse::Buffer).address,
            };
            (address, describe(buffer, chip, address, size as u32).map(Vec::from))
        }
        Resource::Image(stated) => {
            let image = image::ImageSource::new(context.source, stated, place)?;
            let descriptor = image.descriptor;
            let region = resources.add_region(name, admit(descriptor.bytes())?, RegionUse::Image);
            region.pieces.push((0, image.texels()?.into()));
            let address = region.address;
            let words = ImageDescriptor { address, ..descriptor }.encode(chip);
            (address, words.map(Vec::from).map_err(|error| error.to_string()))
        }
    };
    Ok(PlacedResource { address: Some(address), descriptor: descriptor.map_err(refused)?, region })
}

fn describe(
    buffer: &Buffer,
    chip: &'static Chip,
    address: u64,
    size: u32,
) -> Result<[u32; 4], String> {
    let descriptor = match buffer.stride {
        None | Some(0) => BufferDescriptor::raw(chip, address, size),
        Some(stride) => BufferDescriptor::structured(chip, address, stride, size / stride),
    };
    let descriptor = match buffer.format {
        Some(format) => descriptor.with_format(format.into()),
        None => Ok(descriptor),
    };
    descriptor.and_then(|descriptor| descriptor.encode()).map_err(|error| error.to_string())
}
