//! Recording commands. Every barrier comes from here.

use std::ops::Range;

use ash::vk;

use crate::batch::Batch;
use crate::{Attachment, Buffer, DescriptorSet, Device, Image, Pipeline, PipelineLayout};

type Stages = vk::PipelineStageFlags2;

/// The kind of commands that follow a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// Dispatches, direct or indirect.
    Compute,
    /// Any commands.
    Any,
}

/// The images that a draw writes, both in the attachment layout.
#[derive(Clone, Copy)]
pub struct Attachments<'a> {
    /// The colour attachment.
    pub color: Attachment<'a>,
    /// The depth attachment.
    pub depth: Attachment<'a>,
    /// Whether both start as zeros.
    pub clear: bool,
}

/// A command buffer that is being recorded.
pub struct Commands<'a> {
    /// Null while commands go nowhere: in a rehearsal, and after a split has failed.
    pub(crate) raw: vk::CommandBuffer,
    is_rehearsal: bool,
    /// Where more command buffers come from, unless this one is a host's.
    pub(crate) batch: Option<&'a mut Batch>,
    pub(crate) device: &'a Device,
    frame: u64,
    /// The stages that have run since the last barrier.
    stages: Stages,
}

/// Records one command.
macro_rules! record {
    ($commands:ident . $table:ident . $name:ident ($($argument:expr),*)) => {
        // SAFETY: the command buffer is recording, as `Commands::new` demands, and each object named here is freed
        // only after this frame is complete.
        unsafe {
            if $commands.raw != ash::vk::CommandBuffer::null() {
                $commands.device.$table.$name($commands.raw, $($argument),*)
            }
        }
    };
}
pub(crate) use record;

impl<'a> Commands<'a> {
    /// Wraps a command buffer for the frame that [`Device::begin_frame`] has just numbered.
    ///
    /// # Safety
    /// The buffer is this device's, is recording outside a render pass, and is used by nothing else meanwhile.
    pub unsafe fn new(device: &'a Device, raw: vk::CommandBuffer, frame: u64) -> Self {
        Self { raw, is_rehearsal: false, batch: None, device, frame, stages: Stages::ALL_COMMANDS }
    }

    /// Commands that go nowhere, for finding out what a frame will need before it is recorded.
    pub fn rehearsal(&self) -> Self {
        Self { raw: vk::CommandBuffer::null(), is_rehearsal: true, batch: None, ..*self }
    }

    /// Whether they go nowhere.
    pub fn is_rehearsal(&self) -> bool {
        self.is_rehearsal
    }

    /// Puts what follows into another submission, since a system resets a GPU that spends about two seconds on one.
    /// Call it outside a render pass, and bind everything again. It does nothing to a host's command buffer.
    pub fn split(&mut self) {
        if let Some(batch) = &mut self.batch {
            self.raw = batch.split().unwrap_or_default();
        }
    }

    /// The number of the frame being recorded.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Makes the commands that follow wait for all before, and see what they wrote.
    pub fn barrier(&mut self, next: Work) {
        let stages = match next {
            Work::Compute => Stages::COMPUTE_SHADER | Stages::DRAW_INDIRECT,
            Work::Any => Stages::ALL_COMMANDS,
        };
        self.memory_barrier(self.stages, stages);
        self.stages = stages;
    }

    /// Lets the CPU read what was written so far, once the frame is complete.
    pub fn barrier_for_host(&mut self) {
        self.memory_barrier(Stages::ALL_COMMANDS, Stages::HOST);
    }

    fn memory_barrier(&mut self, before: Stages, after: Stages) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(before)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(after)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        record!(self.raw.cmd_pipeline_barrier2(&vk::DependencyInfo::default().memory_barriers(&barriers)));
    }

    /// Changes the layout of images, after all earlier commands and before all later ones.
    pub fn transition(&mut self, images: &[&Image], from: vk::ImageLayout, to: vk::ImageLayout) {
        let images: Vec<_> = images.iter().map(|image| (image.handle.raw, image.shape().whole())).collect();
        self.transition_raw(&images, from, to);
    }

    pub(crate) fn transition_raw(
        &mut self,
        images: &[(vk::Image, vk::ImageSubresourceRange)],
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        let barrier = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stages::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(Stages::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to);
        let barriers: Vec<_> =
            images.iter().map(|&(image, range)| barrier.image(image).subresource_range(range)).collect();
        record!(self.raw.cmd_pipeline_barrier2(&vk::DependencyInfo::default().image_memory_barriers(&barriers)));
    }

    /// Writes a few bytes, a multiple of four, that travel with the command buffer.
    pub fn update(&mut self, buffer: &Buffer, offset: u64, bytes: &[u8]) {
        const MOST: usize = 65536;
        for (offset, chunk) in (offset..).step_by(MOST).zip(bytes.chunks(MOST)) {
            record!(self.raw.cmd_update_buffer(buffer.handle.raw, offset, chunk));
        }
    }

    /// Sets every word of a buffer.
    pub fn fill(&mut self, buffer: &Buffer, word: u32) {
        record!(self.raw.cmd_fill_buffer(buffer.handle.raw, 0, vk::WHOLE_SIZE, word));
    }

    /// Copies all of one buffer into another.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer, offset: u64) {
        self.copy_regions(from, to, &[vk::BufferCopy { src_offset: 0, dst_offset: offset, size: from.size() }]);
    }

    /// Copies parts of one buffer to parts of another that do not overlap.
    pub fn copy_regions(&mut self, from: &Buffer, to: &Buffer, regions: &[vk::BufferCopy]) {
        assert!(
            regions.iter().all(|it| it.src_offset + it.size <= from.size() && it.dst_offset + it.size <= to.size())
        );
        let regions: Vec<_> = regions.iter().copied().filter(|region| region.size > 0).collect();
        if !regions.is_empty() {
            record!(self.raw.cmd_copy_buffer(from.handle.raw, to.handle.raw, &regions));
        }
    }

    /// Copies tightly packed texels to one level of an image in the transfer layout.
    pub fn copy_to_image(&mut self, from: &Buffer, offset: u64, to: &Image, level: u32) {
        let layout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
        let region = level_region(to, level).buffer_offset(offset);
        record!(self.raw.cmd_copy_buffer_to_image(from.handle.raw, to.handle.raw, layout, &[region]));
    }

    /// Copies the first level of an image in the general layout to tightly packed texels.
    pub fn copy_from_image(&mut self, from: &Image, to: &Buffer) {
        let layout = vk::ImageLayout::GENERAL;
        record!(self.raw.cmd_copy_image_to_buffer(from.handle.raw, layout, to.handle.raw, &[level_region(from, 0)]));
    }

    /// Binds descriptor sets from the first, for both kinds of pipeline.
    pub fn bind_sets(&mut self, layout: &PipelineLayout, sets: &[&DescriptorSet]) {
        let sets: Vec<_> = sets.iter().map(|set| set.raw).collect();
        for point in [vk::PipelineBindPoint::COMPUTE, vk::PipelineBindPoint::GRAPHICS] {
            record!(self.raw.cmd_bind_descriptor_sets(point, layout.0.raw, 0, &sets, &[]));
        }
    }

    /// Binds a pipeline and sets its push constants.
    pub fn bind(&mut self, pipeline: &Pipeline, layout: &PipelineLayout, constants: &[u8]) {
        record!(self.raw.cmd_bind_pipeline(pipeline.bind_point, pipeline.handle.raw));
        record!(self.raw.cmd_push_constants(layout.0.raw, vk::ShaderStageFlags::ALL, 0, constants));
    }

    /// Runs a grid of compute workgroups.
    pub fn dispatch(&mut self, [x, y]: [u32; 2]) {
        record!(self.raw.cmd_dispatch(x, y, 1));
    }

    /// Runs the grid that a buffer describes.
    pub fn dispatch_indirect(&mut self, buffer: &Buffer, offset: usize) {
        record!(self.raw.cmd_dispatch_indirect(buffer.handle.raw, offset as u64));
    }

    /// Starts drawing to a viewport of this size.
    pub fn begin_drawing(&mut self, [width, height]: [u32; 2], attachments: Option<Attachments>) {
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let attachment = |attachment: Attachment, clear| {
            vk::RenderingAttachmentInfo::default()
                .image_view(attachment.view)
                .image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL)
                .load_op(if clear { vk::AttachmentLoadOp::CLEAR } else { vk::AttachmentLoadOp::LOAD })
                .store_op(vk::AttachmentStoreOp::STORE)
        };
        let images = attachments.map(|it| ([attachment(it.color, it.clear)], attachment(it.depth, it.clear)));
        let mut info = vk::RenderingInfo::default().render_area(area).layer_count(1);
        if let Some((colors, depth)) = &images {
            info = info.color_attachments(colors).depth_attachment(depth);
        }
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        record!(self.raw.cmd_begin_rendering(&info));
        record!(self.raw.cmd_set_viewport(0, &[viewport]));
        record!(self.raw.cmd_set_scissor(0, &[area]));
    }

    /// Keeps the following draws to some rows of the viewport.
    pub fn draw_only_rows(&mut self, width: u32, rows: Range<u32>) {
        let (offset, extent) =
            (vk::Offset2D { x: 0, y: rows.start as i32 }, vk::Extent2D { width, height: rows.len() as u32 });
        record!(self.raw.cmd_set_scissor(0, &[vk::Rect2D { offset, extent }]));
    }

    /// Ends what [`Self::begin_drawing`] started.
    pub fn end_drawing(&mut self) {
        record!(self.raw.cmd_end_rendering());
    }

    /// Chooses whether the following draws skip clockwise triangles.
    pub fn cull_back_faces(&mut self, cull: bool) {
        record!(self.raw.cmd_set_cull_mode(if cull { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE }));
    }

    /// Draws triangles from this many vertices.
    pub fn draw(&mut self, vertices: u32) {
        record!(self.raw.cmd_draw(vertices, 1, 0, 0));
    }

    /// Runs the one draw that a buffer describes.
    pub fn draw_indirect(&mut self, buffer: &Buffer, offset: usize) {
        record!(self.raw.cmd_draw_indirect(buffer.handle.raw, offset as u64, 1, 0));
    }

    /// Runs the one grid of task or mesh workgroups that a buffer describes.
    pub fn draw_mesh_tasks_indirect(&mut self, buffer: &Buffer, offset: usize) {
        record!(self.mesh.cmd_draw_mesh_tasks_indirect(buffer.handle.raw, offset as u64, 1, 0));
    }
}

fn level_region(image: &Image, level: u32) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .image_subresource(image.shape().level(level))
        .image_extent(image.shape().extent(level))
}
