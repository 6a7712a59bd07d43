//! Has the driver compile a plan's shaders.

use std::ffi::CString;

use ash::vk;

use super::device::Gpu;
use crate::plan::{Draw, Plan, Refusal};

pub(super) struct Pipeline {
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    /// The stage of the user's shader.
    pub stage: vk::ShaderStageFlags,
}

impl Pipeline {
    pub(super) fn new(
        gpu: &Gpu,
        plan: &Plan,
        set_layouts: &[vk::DescriptorSetLayout],
    ) -> Result<Self, Refusal> {
        let stage = match plan.draw {
            Some(_) => vk::ShaderStageFlags::FRAGMENT,
            None => vk::ShaderStageFlags::COMPUTE,
        };
        let pushed = plan.push_constants.map(|index| vk::PushConstantRange {
            stage_flags: stage,
            offset: 0,
            size: plan.buffers[index].bytes.len() as u32,
        });
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(set_layouts)
            .push_constant_ranges(pushed.as_slice());
        let layout = unsafe { gpu.device.create_pipeline_layout(&info, None) }?;
        let entry = CString::new(&plan.entry[..]).unwrap_or_default();
        let mut wave_size = plan.wave_size.map(|lanes| {
            vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
                .required_subgroup_size(lanes)
        });
        let mut shader = shader_stage(gpu, &plan.spirv, stage)?.name(&entry);
        if let Some(wave_size) = &mut wave_size {
            shader = shader.push_next(wave_size);
        }
        let handle = match &plan.draw {
            Some(draw) => graphics(gpu, draw, shader, layout)?,
            None => {
                let info = vk::ComputePipelineCreateInfo::default().stage(shader).layout(layout);
                let cache = vk::PipelineCache::null();
                unsafe { gpu.device.create_compute_pipelines(cache, &[info], None) }
                    .map_err(|(_, error)| error)?[0]
            }
        };
        Ok(Self { handle, layout, stage })
    }
}

fn shader_stage<'a>(
    gpu: &Gpu,
    spirv: &[u32],
    stage: vk::ShaderStageFlags,
) -> Result<vk::PipelineShaderStageCreateInfo<'a>, Refusal> {
    let info = vk::ShaderModuleCreateInfo::default().code(spirv);
    let module = unsafe { gpu.device.create_shader_module(&info, None) }?;
    Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
}

fn graphics(
    gpu: &Gpu,
    draw: &Draw,
    fragment: vk::PipelineShaderStageCreateInfo,
    layout: vk::PipelineLayout,
) -> Result<vk::Pipeline, Refusal> {
    let stages = [shader_stage(gpu, &draw.vertex_spirv, vk::ShaderStageFlags::VERTEX)?, fragment];
    let count = draw.attributes.len() as u32;
    let bindings = [vk::VertexInputBindingDescription::default().stride(16 * count)];
    let attributes = Vec::from_iter((0..count).map(|location| {
        let format = vk::Format::R32G32B32A32_UINT;
        vk::VertexInputAttributeDescription { location, binding: 0, format, offset: 16 * location }
    }));
    let vertices = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let (width, height) = draw.size;
    let viewports =
        [vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0)];
    let scissors = [vk::Extent2D { width, height }.into()];
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .front_face(vk::FrontFace::CLOCKWISE)
        .line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(draw.has_depth)
        .depth_write_enable(draw.has_depth)
        .depth_compare_op(vk::CompareOp::ALWAYS);
    let masks = Vec::from_iter(draw.targets.iter().map(|target| {
        vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::from_raw(target.write_mask))
    }));
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&masks);
    let formats = Vec::from_iter(draw.targets.iter().map(|one| vk::Format::from_raw(one.format)));
    let depth_format = if draw.has_depth { vk::Format::D32_SFLOAT } else { vk::Format::UNDEFINED };
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(depth_format);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertices)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut rendering);
    let made =
        unsafe { gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(made.map_err(|(_, error)| error)?[0])
}
