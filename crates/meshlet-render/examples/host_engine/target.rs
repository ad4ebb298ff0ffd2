//! The host's images, and the buffer that it reads one back through.

use meshlet_render::ash::vk;
use meshlet_render::gpu::gpu_allocator::MemoryLocation;
use meshlet_render::gpu::gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use crate::context::Context;
use crate::{DEPTH_FORMAT, Result, SIZE};

const EXTENT: vk::Extent3D = vk::Extent3D { width: SIZE[0], height: SIZE[1], depth: 1 };
const PICTURE_BYTES: usize = 4 * (SIZE[0] * SIZE[1]) as usize;

/// Memory from the allocator that the host shares with the renderer.
struct Memory<'a> {
    context: &'a Context,
    allocation: Allocation,
}

impl<'a> Memory<'a> {
    fn new(context: &'a Context, requirements: vk::MemoryRequirements, is_for_reading: bool) -> Result<Self> {
        let allocation = context.allocator.lock().unwrap().allocate(&AllocationCreateDesc {
            name: "the host's",
            requirements,
            location: if is_for_reading { MemoryLocation::GpuToCpu } else { MemoryLocation::GpuOnly },
            linear: is_for_reading,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        })?;
        Ok(Self { context, allocation })
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        self.context.allocator.lock().unwrap().free(std::mem::take(&mut self.allocation)).unwrap();
    }
}

/// A colour or depth attachment.
pub struct Target<'a> {
    pub view: vk::ImageView,
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    memory: Memory<'a>,
}

impl<'a> Target<'a> {
    pub fn new(context: &'a Context, format: vk::Format) -> Result<Self> {
        let (aspect, usage) = match format {
            DEPTH_FORMAT => (vk::ImageAspectFlags::DEPTH, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT),
            _ => {
                (vk::ImageAspectFlags::COLOR, vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC)
            }
        };
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).extent(EXTENT);
        let info = info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1).usage(usage);
        let device = &context.vulkan.device;
        // SAFETY: the image is bound to memory that meets its requirements before its view is made.
        unsafe {
            let image = device.create_image(&info, None)?;
            let memory = Memory::new(context, device.get_image_memory_requirements(image), false)?;
            device.bind_image_memory(image, memory.allocation.memory(), memory.allocation.offset())?;
            let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
            let view = device.create_image_view(&info.format(format).subresource_range(range), None)?;
            Ok(Self { view, image, range, memory })
        }
    }

    /// Puts it into the layout that the renderer expects. What it held is lost.
    pub fn record_discard(&self, buffer: vk::CommandBuffer) {
        self.record_transition(buffer, vk::ImageLayout::UNDEFINED, vk::ImageLayout::ATTACHMENT_OPTIMAL);
    }

    fn record_transition(&self, buffer: vk::CommandBuffer, from: vk::ImageLayout, to: vk::ImageLayout) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(self.image)
            .subresource_range(self.range)];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        // SAFETY: the buffer is recording, and the image outlives the frame.
        unsafe { self.memory.context.vulkan.device.cmd_pipeline_barrier2(buffer, &dependency) };
    }
}

impl Drop for Target<'_> {
    fn drop(&mut self) {
        let device = &self.memory.context.vulkan.device;
        // SAFETY: the frames have been waited for.
        unsafe {
            device.destroy_image_view(self.view, None);
            device.destroy_image(self.image, None);
        }
    }
}

/// Where the CPU can read a colour target.
pub struct Readback<'a> {
    raw: vk::Buffer,
    memory: Memory<'a>,
}

impl<'a> Readback<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        let info = vk::BufferCreateInfo::default().size(PICTURE_BYTES as u64).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let device = &context.vulkan.device;
        // SAFETY: the buffer is bound once, to memory that meets its requirements.
        unsafe {
            let raw = device.create_buffer(&info, None)?;
            let memory = Memory::new(context, device.get_buffer_memory_requirements(raw), true)?;
            device.bind_buffer_memory(raw, memory.allocation.memory(), memory.allocation.offset())?;
            Ok(Self { raw, memory })
        }
    }

    pub fn record(&self, buffer: vk::CommandBuffer, color: &Target) {
        let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        color.record_transition(buffer, vk::ImageLayout::ATTACHMENT_OPTIMAL, layout);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(color.range.aspect_mask).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layer).image_extent(EXTENT);
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        let device = &self.memory.context.vulkan.device;
        // SAFETY: the buffer is recording, and the picture fits.
        unsafe {
            device.cmd_copy_image_to_buffer(buffer, color.image, layout, self.raw, &[region]);
            device.cmd_pipeline_barrier2(buffer, &vk::DependencyInfo::default().memory_barriers(&to_host));
        }
    }

    /// The picture, once its frame is complete.
    pub fn bytes(&self) -> &[u8] {
        &self.memory.allocation.mapped_slice().expect("memory for reading is mapped")[..PICTURE_BYTES]
    }
}

impl Drop for Readback<'_> {
    fn drop(&mut self) {
        // SAFETY: the frames have been waited for.
        unsafe { self.memory.context.vulkan.device.destroy_buffer(self.raw, None) };
    }
}
