//! Compute and graphics pipelines.

use std::sync::Arc;

use ash::vk;

use crate::retire::Owned;
use crate::{Device, Result, SetLayout};

/// Descriptor sets and a block of push constants that every stage sees.
pub struct PipelineLayout(pub(crate) Owned<vk::PipelineLayout>);

impl PipelineLayout {
    /// Makes a layout.
    pub fn new(device: &Arc<Device>, sets: &[&SetLayout], push_bytes: usize) -> Result<Self> {
        let sets: Vec<_> = sets.iter().map(|set| set.handle.raw).collect();
        let ranges = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(push_bytes as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
        // SAFETY: everything that `info` points to lives through the call.
        Ok(Self(Owned::new(device, unsafe { device.raw.create_pipeline_layout(&info, None) }?)))
    }
}

/// The formats of one colour attachment and a depth attachment, and the test between depths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttachmentFormats {
    /// Of the colour attachment.
    pub color: vk::Format,
    /// Of the depth attachment.
    pub depth: vk::Format,
    /// When a fragment replaces what is there.
    pub test: vk::CompareOp,
}

/// A pipeline of either kind.
pub struct Pipeline {
    pub(crate) handle: Owned<vk::Pipeline>,
    pub(crate) bind_point: vk::PipelineBindPoint,
}

impl Pipeline {
    /// Makes a compute pipeline. Specialization constants are numbered by their position.
    pub fn compute(layout: &PipelineLayout, spirv: &[u32], constants: &[u32]) -> Result<Self> {
        let device = &layout.0.device;
        let handle = with_stages(device, &[(vk::ShaderStageFlags::COMPUTE, spirv)], constants, |stages| {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout.0.raw);
            // SAFETY: everything that `info` points to lives through the call.
            unsafe { device.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
        })?;
        Ok(Self { handle, bind_point: vk::PipelineBindPoint::COMPUTE })
    }

    /// Makes a pipeline that draws triangles with no vertex input. Its viewport and cull mode are dynamic.
    pub fn graphics(
        layout: &PipelineLayout,
        shaders: &[(vk::ShaderStageFlags, &[u32])],
        constants: &[u32],
        attachments: Option<AttachmentFormats>,
    ) -> Result<Self> {
        let device = &layout.0.device;
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(attachments.is_some())
            .depth_write_enable(attachments.is_some())
            .depth_compare_op(attachments.map_or(vk::CompareOp::ALWAYS, |formats| formats.test));
        let colors = Vec::from_iter(attachments.map(|formats| formats.color));
        let writes = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes[..colors.len()]);
        let states = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR, vk::DynamicState::CULL_MODE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&states);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(attachments.map_or(vk::Format::UNDEFINED, |formats| formats.depth));
        let handle = with_stages(device, shaders, constants, |stages| {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(stages)
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&raster)
                .multisample_state(&samples)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .layout(layout.0.raw)
                .push_next(&mut rendering);
            // SAFETY: everything that `info` points to lives through the call.
            unsafe { device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
        })?;
        Ok(Self { handle, bind_point: vk::PipelineBindPoint::GRAPHICS })
    }
}

type Created = std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

fn with_stages(
    device: &Arc<Device>,
    shaders: &[(vk::ShaderStageFlags, &[u32])],
    constants: &[u32],
    create: impl FnOnce(&[vk::PipelineShaderStageCreateInfo]) -> Created,
) -> Result<Owned<vk::Pipeline>> {
    let entries: Vec<_> = (0..constants.len() as u32)
        .map(|constant_id| vk::SpecializationMapEntry { constant_id, offset: constant_id * 4, size: 4 })
        .collect();
    let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(constants));
    let (mut modules, mut stages) = (Vec::new(), Vec::new());
    for &(stage, code) in shaders {
        // SAFETY: the code is only read, during the call.
        let module =
            unsafe { device.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None) }?;
        modules.push(Owned::new(device, module));
        let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        stages.push(info.specialization_info(&specialization));
    }
    Ok(Owned::new(device, create(&stages).map_err(|(_, error)| error)?[0]))
}
