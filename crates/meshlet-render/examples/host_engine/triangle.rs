//! The host's own drawing: one magenta triangle, tested against reversed depth.

use glslang::{Compiler, CompilerOptions, Shader, ShaderInput, ShaderSource, ShaderStage};
use meshlet_render::ash::{self, vk};
use meshlet_render::glam::Vec4;

use crate::context::Context;
use crate::target::Target;
use crate::{COLOR_FORMAT, DEPTH_FORMAT, Result, SIZE};

const VERTEX: &str = "#version 460
layout(push_constant) uniform Corners { vec4 corners[3]; };
void main() { gl_Position = corners[gl_VertexIndex]; }";

const FRAGMENT: &str = "#version 460
layout(location = 0) out vec4 color;
void main() { color = vec4(1.0, 0.0, 1.0, 1.0); }";

const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: SIZE[0], height: SIZE[1] } };

pub struct Triangle<'a> {
    device: &'a ash::Device,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

fn compile(device: &ash::Device, stage: ShaderStage, text: &str) -> Result<vk::ShaderModule> {
    let (source, options) = (ShaderSource::from(text), CompilerOptions::default());
    let input = ShaderInput::new(&source, stage, &options, None::<&[(&str, Option<&str>)]>, None)?;
    let code = Shader::new(Compiler::acquire().ok_or("glslang did not start")?, input).parse()?.compile()?;
    // SAFETY: the code is valid SPIR-V, and is only read during the call.
    Ok(unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None) }?)
}

impl<'a> Triangle<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        let device = &context.vulkan.device;
        let stages = [
            (vk::ShaderStageFlags::VERTEX, compile(device, ShaderStage::Vertex, VERTEX)?),
            (vk::ShaderStageFlags::FRAGMENT, compile(device, ShaderStage::Fragment, FRAGMENT)?),
        ]
        .map(|(stage, module)| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
        let corners = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::VERTEX).size(48)];
        let viewports = [vk::Viewport::default().width(SIZE[0] as f32).height(SIZE[1] as f32).max_depth(1.0)];
        let writes = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
        let depth = depth.depth_compare_op(vk::CompareOp::GREATER);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
        let formats = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[COLOR_FORMAT]);
        let mut formats = formats.depth_attachment_format(DEPTH_FORMAT);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .push_next(&mut formats);
        // SAFETY: everything that the structures point to lives through the calls, and a pipeline outlives its modules.
        unsafe {
            let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&corners);
            let layout = device.create_pipeline_layout(&layout, None)?;
            let pipelines = device.create_graphics_pipelines(vk::PipelineCache::null(), &[info.layout(layout)], None);
            stages.iter().for_each(|stage| device.destroy_shader_module(stage.module, None));
            Ok(Self { device, layout, pipeline: pipelines.map_err(|(_, error)| error)?[0] })
        }
    }

    /// Draws over what the targets hold. The corners are in clip space.
    pub fn record(&self, buffer: vk::CommandBuffer, color: &Target, depth: &Target, corners: [Vec4; 3]) {
        let kept = vk::RenderingAttachmentInfo::default()
            .image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::LOAD)
            .store_op(vk::AttachmentStoreOp::STORE);
        let (colors, depth) = ([kept.image_view(color.view)], kept.image_view(depth.view));
        let info = vk::RenderingInfo::default().render_area(AREA).layer_count(1);
        let (device, corners) = (self.device, bytemuck::bytes_of(&corners));
        // SAFETY: the buffer is recording, and the targets are in the layout named.
        unsafe {
            device.cmd_begin_rendering(buffer, &info.color_attachments(&colors).depth_attachment(&depth));
            device.cmd_bind_pipeline(buffer, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            device.cmd_push_constants(buffer, self.layout, vk::ShaderStageFlags::VERTEX, 0, corners);
            device.cmd_draw(buffer, 3, 1, 0, 0);
            device.cmd_end_rendering(buffer);
        }
    }
}

impl Drop for Triangle<'_> {
    fn drop(&mut self) {
        // SAFETY: the frames have been waited for.
        unsafe {
            self.device.destroy_pipeline(self.pipeline, None);
            self.device.destroy_pipeline_layout(self.layout, None);
        }
    }
}
