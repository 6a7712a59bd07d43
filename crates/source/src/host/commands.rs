//! Records and submits a plan's commands.

use ash::vk;

use super::device::Gpu;
use super::pipeline::Pipeline;
use super::resources::{Buffer, Image, Resources};
use crate::plan::{self, Draw, Plan, Refusal};

/// Every image is in this layout throughout.
const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

struct Recorder<'a> {
    gpu: &'a Gpu,
    commands: vk::CommandBuffer,
}

/// The user's launch is alone in the second of two submissions. So it is the last launch, or else
/// the first has lost the device and this fails.
pub(super) fn submit(
    gpu: &Gpu,
    plan: &Plan,
    resources: &Resources,
    pipeline: &Pipeline,
) -> Result<(), Refusal> {
    let set_up = Recorder::begin(gpu)?;
    for (image, planned) in resources.images.iter().zip(&plan.images) {
        set_up.fill(image, planned)?;
    }
    let targets = plan.draw.as_ref().map(|draw| set_up.cleared_targets(draw)).transpose()?;
    set_up.submit()?;

    let launch = Recorder::begin(gpu)?;
    launch.bind(plan, resources, pipeline);
    match (plan.draw.as_ref().zip(targets), plan.groups) {
        (Some((draw, targets)), _) => launch.draw(draw, &targets)?,
        (None, [x, y, z]) => unsafe { gpu.device.cmd_dispatch(launch.commands, x, y, z) },
    }
    launch.submit()
}

/// The colour targets, and then any depth target, each with the bits that it is cleared to.
type Targets = Vec<(Image, [u32; 4])>;

impl<'a> Recorder<'a> {
    fn begin(gpu: &'a Gpu) -> Result<Self, Refusal> {
        let pool = unsafe { gpu.device.create_command_pool(&Default::default(), None) }?;
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = unsafe { gpu.device.allocate_command_buffers(&info) }?[0];
        unsafe { gpu.device.begin_command_buffer(commands, &Default::default()) }?;
        Ok(Self { gpu, commands })
    }

    fn submit(self) -> Result<(), Refusal> {
        let (device, buffers) = (&self.gpu.device, [self.commands]);
        unsafe { device.end_command_buffer(self.commands) }?;
        let queue = unsafe { device.get_device_queue(0, 0) };
        let submission = vk::SubmitInfo::default().command_buffers(&buffers);
        unsafe { device.queue_submit(queue, &[submission], vk::Fence::null()) }?;
        // A shader that faults loses the device. Its replay reports that.
        let _ = unsafe { device.queue_wait_idle(queue) };
        Ok(())
    }

    /// Orders all earlier use of an image before all later use.
    fn barrier(&self, image: &Image, from: vk::ImageLayout) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(LAYOUT)
            .image(image.handle)
            .subresource_range(image.whole)];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        unsafe { self.gpu.device.cmd_pipeline_barrier2(self.commands, &dependency) };
    }

    fn fill(&self, image: &Image, planned: &plan::Image) -> Result<(), Refusal> {
        let (device, commands, handle) = (&self.gpu.device, self.commands, image.handle);
        self.barrier(image, vk::ImageLayout::UNDEFINED);
        for (texels, level) in planned.levels.iter().zip(0..) {
            let staged = Buffer::holding(self.gpu, texels)?.handle;
            let [width, height, depth] = planned.size.map(|side| (side >> level).max(1));
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(vk::ImageAspectFlags::COLOR)
                .mip_level(level)
                .layer_count(planned.layers);
            let copy = vk::BufferImageCopy::default()
                .image_subresource(layers)
                .image_extent(vk::Extent3D { width, height, depth });
            unsafe { device.cmd_copy_buffer_to_image(commands, staged, handle, LAYOUT, &[copy]) };
        }
        self.barrier(image, LAYOUT);
        Ok(())
    }

    fn bind(&self, plan: &Plan, resources: &Resources, pipeline: &Pipeline) {
        let (device, commands, layout) = (&self.gpu.device, self.commands, pipeline.layout);
        let point = match plan.draw {
            Some(_) => vk::PipelineBindPoint::GRAPHICS,
            None => vk::PipelineBindPoint::COMPUTE,
        };
        unsafe { device.cmd_bind_pipeline(commands, point, pipeline.handle) };
        for (&set, number) in resources.sets.iter().zip(0..) {
            unsafe {
                device.cmd_bind_descriptor_sets(commands, point, layout, number, &[set], &[])
            };
        }
        if let Some(index) = plan.push_constants {
            let bytes = plan.buffers[index].linked(&resources.addresses);
            unsafe { device.cmd_push_constants(commands, layout, pipeline.stage, 0, &bytes) };
        }
    }

    fn cleared_targets(&self, draw: &Draw) -> Result<Targets, Refusal> {
        let colors = draw.targets.iter().map(|one| (vk::Format::from_raw(one.format), one.clear));
        // The first word of a clear value is the depth.
        let depth = draw.has_depth.then_some((vk::Format::D32_SFLOAT, [1f32.to_bits(), 0, 0, 0]));
        let mut targets = Vec::new();
        for (format, clear) in colors.chain(depth) {
            let image = Image::target(self.gpu, draw.size, format)?;
            self.barrier(&image, vk::ImageLayout::UNDEFINED);
            targets.push((image, clear));
        }
        self.render(draw, &targets, vk::AttachmentLoadOp::CLEAR, || {});
        targets.iter().for_each(|(image, _)| self.barrier(image, LAYOUT));
        Ok(targets)
    }

    fn render(
        &self,
        draw: &Draw,
        targets: &Targets,
        load: vk::AttachmentLoadOp,
        record: impl FnOnce(),
    ) {
        let attachments = Vec::from_iter(targets.iter().map(|(image, clear)| {
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view)
                .image_layout(LAYOUT)
                .load_op(load)
                .clear_value(vk::ClearValue { color: vk::ClearColorValue { uint32: *clear } })
        }));
        let (colors, depth) = attachments.split_at(draw.targets.len());
        let depth = depth.first().copied().unwrap_or_default();
        let info = vk::RenderingInfo::default()
            .render_area(vk::Extent2D { width: draw.size.0, height: draw.size.1 }.into())
            .layer_count(1)
            .color_attachments(colors)
            .depth_attachment(&depth);
        unsafe { self.gpu.device.cmd_begin_rendering(self.commands, &info) };
        record();
        unsafe { self.gpu.device.cmd_end_rendering(self.commands) };
    }

    fn draw(&self, draw: &Draw, targets: &Targets) -> Result<(), Refusal> {
        let words =
            (0..3).flat_map(|vertex| draw.attributes.iter().flat_map(move |all| all[vertex]));
        let vertices =
            Buffer::holding(self.gpu, &Vec::from_iter(words.flat_map(u32::to_le_bytes)))?;
        self.render(draw, targets, vk::AttachmentLoadOp::LOAD, || unsafe {
            self.gpu.device.cmd_bind_vertex_buffers(self.commands, 0, &[vertices.handle], &[0]);
            self.gpu.device.cmd_draw(self.commands, 3, 1, 0, 0);
        });
        Ok(())
    }
}
