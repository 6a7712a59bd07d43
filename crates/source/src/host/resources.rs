//! Makes a plan's buffers, images and descriptor sets.

use ash::vk;

use super::device::Gpu;
use crate::plan::{self, Binding, Descriptor, Plan, Refusal, View};

/// A buffer that the host can write.
pub(super) struct Buffer {
    pub handle: vk::Buffer,
    memory: vk::DeviceMemory,
}

impl Buffer {
    fn new(gpu: &Gpu, size: usize) -> Result<Self, Refusal> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC
            | Usage::VERTEX_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS;
        let info = vk::BufferCreateInfo::default().size(size.max(4) as u64).usage(usage);
        let handle = unsafe { gpu.device.create_buffer(&info, None) }?;
        let needs = unsafe { gpu.device.get_buffer_memory_requirements(handle) };
        let mappable =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = gpu.allocate(needs, mappable)?;
        unsafe { gpu.device.bind_buffer_memory(handle, memory, 0) }?;
        Ok(Self { handle, memory })
    }

    /// `bytes` must be no longer than the buffer.
    fn write(&self, gpu: &Gpu, bytes: &[u8]) -> Result<(), Refusal> {
        let flags = vk::MemoryMapFlags::empty();
        let mapped = unsafe { gpu.device.map_memory(self.memory, 0, vk::WHOLE_SIZE, flags) }?;
        unsafe { mapped.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    pub(super) fn holding(gpu: &Gpu, bytes: &[u8]) -> Result<Self, Refusal> {
        let buffer = Self::new(gpu, bytes.len())?;
        buffer.write(gpu, bytes).map(|()| buffer)
    }
}

pub(super) struct Image {
    pub handle: vk::Image,
    pub view: vk::ImageView,
    pub whole: vk::ImageSubresourceRange,
}

impl Image {
    /// An image to sample or to store to. Its texels are still to be copied in.
    fn of(gpu: &Gpu, image: &plan::Image) -> Result<Self, Refusal> {
        use vk::ImageUsageFlags as Usage;
        let [width, height, depth] = image.size;
        let (kind, flags) = match image.view {
            View::D1 | View::D1Array => (vk::ImageType::TYPE_1D, vk::ImageCreateFlags::empty()),
            View::D2 | View::D2Array => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::empty()),
            View::D3 => (vk::ImageType::TYPE_3D, vk::ImageCreateFlags::empty()),
            _ => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::CUBE_COMPATIBLE),
        };
        let samples = if image.levels.is_empty() { 4 } else { 1 };
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(kind)
            .format(vk::Format::from_raw(image.format))
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(image.levels.len().max(1) as u32)
            .array_layers(image.layers)
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(Usage::TRANSFER_DST | Usage::SAMPLED | Usage::STORAGE);
        Self::new(gpu, &info, image.view, vk::ImageAspectFlags::COLOR)
    }

    /// A colour or depth target.
    pub(super) fn target(
        gpu: &Gpu,
        (width, height): (u32, u32),
        format: vk::Format,
    ) -> Result<Self, Refusal> {
        let (usage, aspect) = match format {
            vk::Format::D32_SFLOAT => {
                (vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT, vk::ImageAspectFlags::DEPTH)
            }
            _ => (vk::ImageUsageFlags::COLOR_ATTACHMENT, vk::ImageAspectFlags::COLOR),
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        Self::new(gpu, &info, View::D2, aspect)
    }

    fn new(
        gpu: &Gpu,
        info: &vk::ImageCreateInfo,
        view: View,
        aspect: vk::ImageAspectFlags,
    ) -> Result<Self, Refusal> {
        let handle = unsafe { gpu.device.create_image(info, None) }?;
        let needs = unsafe { gpu.device.get_image_memory_requirements(handle) };
        let memory = gpu.allocate(needs, vk::MemoryPropertyFlags::empty())?;
        unsafe { gpu.device.bind_image_memory(handle, memory, 0) }?;
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(info.mip_levels)
            .layer_count(info.array_layers);
        let info = vk::ImageViewCreateInfo::default()
            .image(handle)
            .view_type(vk::ImageViewType::from_raw(view as i32))
            .format(info.format)
            .subresource_range(whole);
        Ok(Self { handle, view: unsafe { gpu.device.create_image_view(&info, None) }?, whole })
    }
}

pub(super) struct Resources {
    buffers: Vec<Buffer>,
    /// The address of each buffer.
    pub addresses: Vec<u64>,
    pub images: Vec<Image>,
    pub sets: Vec<vk::DescriptorSet>,
}

fn descriptor_type(binding: &Binding) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(binding.descriptor as i32)
}

/// The bindings of each set. A plan numbers its sets from 0, in order and with no gaps.
fn sets(plan: &Plan) -> impl Iterator<Item = &[Binding]> {
    plan.bindings.chunk_by(|one, other| one.set == other.set)
}

pub(super) fn set_layouts(gpu: &Gpu, plan: &Plan) -> Result<Vec<vk::DescriptorSetLayout>, Refusal> {
    let layout = |bindings: &[Binding]| {
        let slots = Vec::from_iter(bindings.iter().map(|binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding.binding)
                .descriptor_type(descriptor_type(binding))
                .descriptor_count(binding.resources.len() as u32)
                .stage_flags(vk::ShaderStageFlags::FRAGMENT | vk::ShaderStageFlags::COMPUTE)
        }));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
        Ok(unsafe { gpu.device.create_descriptor_set_layout(&info, None) }?)
    };
    sets(plan).map(layout).collect()
}

fn allocate_set(
    gpu: &Gpu,
    bindings: &[Binding],
    layout: vk::DescriptorSetLayout,
) -> Result<vk::DescriptorSet, Refusal> {
    let sizes = Vec::from_iter(bindings.iter().map(|binding| vk::DescriptorPoolSize {
        ty: descriptor_type(binding),
        descriptor_count: binding.resources.len() as u32,
    }));
    let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
    let (pool, layouts) = (unsafe { gpu.device.create_descriptor_pool(&info, None) }?, [layout]);
    let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
    Ok(unsafe { gpu.device.allocate_descriptor_sets(&info) }?[0])
}

impl Resources {
    pub(super) fn new(
        gpu: &Gpu,
        plan: &Plan,
        set_layouts: &[vk::DescriptorSetLayout],
    ) -> Result<Self, Refusal> {
        let buffers = plan.buffers.iter().map(|buffer| Buffer::new(gpu, buffer.bytes.len()));
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        let addresses = Vec::from_iter(buffers.iter().map(|buffer| {
            let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.handle);
            unsafe { gpu.device.get_buffer_device_address(&info) }
        }));
        for (buffer, planned) in buffers.iter().zip(&plan.buffers) {
            buffer.write(gpu, &planned.linked(&addresses))?;
        }
        let images = plan.images.iter().map(|image| Image::of(gpu, image));
        let images = images.collect::<Result<_, _>>()?;
        let mut all = Self { buffers, addresses, images, sets: Vec::new() };
        for (bindings, &layout) in sets(plan).zip(set_layouts) {
            let set = allocate_set(gpu, bindings, layout)?;
            all.sets.push(set);
            bindings.iter().try_for_each(|binding| all.bind(gpu, plan, set, binding))?;
        }
        Ok(all)
    }

    fn bind(
        &self,
        gpu: &Gpu,
        plan: &Plan,
        set: vk::DescriptorSet,
        binding: &Binding,
    ) -> Result<(), Refusal> {
        let sampler = create_sampler(gpu, binding.sampler)?;
        for (&resource, element) in binding.resources.iter().zip(0..) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding.binding)
                .dst_array_element(element)
                .descriptor_type(descriptor_type(binding));
            let update = |write| unsafe { gpu.device.update_descriptor_sets(&[write], &[]) };
            let (buffer, view, image);
            match binding.descriptor {
                Descriptor::UniformBuffer | Descriptor::StorageBuffer => {
                    let handle = self.buffers[resource].handle;
                    buffer =
                        [vk::DescriptorBufferInfo::default().buffer(handle).range(vk::WHOLE_SIZE)];
                    update(write.buffer_info(&buffer));
                }
                Descriptor::UniformTexelBuffer | Descriptor::StorageTexelBuffer => {
                    let info = vk::BufferViewCreateInfo::default()
                        .buffer(self.buffers[resource].handle)
                        .format(vk::Format::from_raw(plan.buffers[resource].format.unwrap_or(0)))
                        .range(vk::WHOLE_SIZE);
                    view = [unsafe { gpu.device.create_buffer_view(&info, None) }?];
                    update(write.texel_buffer_view(&view));
                }
                descriptor => {
                    let image_view = match descriptor {
                        Descriptor::Sampler => vk::ImageView::null(),
                        _ => self.images[resource].view,
                    };
                    let image_layout = vk::ImageLayout::GENERAL;
                    image = [vk::DescriptorImageInfo { sampler, image_view, image_layout }];
                    update(write.image_info(&image));
                }
            }
        }
        Ok(())
    }
}

fn create_sampler(gpu: &Gpu, sampler: plan::Sampler) -> Result<vk::Sampler, Refusal> {
    let plan::Sampler { is_linear, compares, is_unnormalized } = sampler;
    let filter = if is_linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let mipmaps = match is_linear && !is_unnormalized {
        true => vk::SamplerMipmapMode::LINEAR,
        false => vk::SamplerMipmapMode::NEAREST,
    };
    let (address, max_lod) = match is_unnormalized {
        true => (vk::SamplerAddressMode::CLAMP_TO_EDGE, 0.0),
        false => (vk::SamplerAddressMode::REPEAT, vk::LOD_CLAMP_NONE),
    };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(mipmaps)
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .max_lod(max_lod)
        .compare_enable(compares)
        .compare_op(vk::CompareOp::LESS_OR_EQUAL)
        .unnormalized_coordinates(is_unnormalized);
    Ok(unsafe { gpu.device.create_sampler(&info, None) }?)
}
