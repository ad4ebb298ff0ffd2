//! Copies that wait for the next frame's command buffer.

use std::sync::Arc;

use bytemuck::Pod;
use meshlet_gpu::{Buffer, Commands, Device, Image, ImageShape, Memory, vk};

use crate::Result;

/// Staged data and where it goes.
#[derive(Default)]
pub(crate) struct Uploads {
    buffers: Vec<(Buffer, Arc<Buffer>)>,
    images: Vec<(Vec<Buffer>, Arc<Image>)>,
}

impl Uploads {
    /// A device buffer that will hold these items.
    pub fn array<T: Pod>(&mut self, device: &Arc<Device>, name: &'static str, items: &[T]) -> Result<Arc<Buffer>> {
        self.buffer(device, name, Buffer::with_bytes(device, name, bytemuck::cast_slice(items))?)
    }

    /// A device buffer that will hold what a host buffer holds.
    pub fn buffer(&mut self, device: &Arc<Device>, name: &'static str, staged: Buffer) -> Result<Arc<Buffer>> {
        let buffer = Arc::new(Buffer::new(device, name, staged.size(), Memory::Device)?);
        self.buffers.push((staged, buffer.clone()));
        Ok(buffer)
    }

    /// A sampled image that will hold one host buffer in each level.
    pub fn image(&mut self, device: &Arc<Device>, size: [u32; 2], format: vk::Format, levels: Vec<Buffer>) -> Result<Arc<Image>> {
        let shape = ImageShape { size, levels: levels.len() as u32, format };
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let image = Arc::new(Image::new(device, "a texture", shape, usage)?);
        self.images.push((levels, image.clone()));
        Ok(image)
    }

    /// Records the copies. Drop them once the frame is sure to be submitted.
    pub fn record(&self, commands: &mut Commands) {
        for (staged, buffer) in &self.buffers {
            commands.copy(staged, buffer, 0);
        }
        if self.images.is_empty() {
            return;
        }
        let images: Vec<_> = self.images.iter().map(|(_, image)| &**image).collect();
        commands.transition(&images, vk::ImageLayout::UNDEFINED, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        for (levels, image) in &self.images {
            for (level, staged) in (0..).zip(levels) {
                commands.copy_to_image(staged, 0, image, level);
            }
        }
        commands.transition(&images, vk::ImageLayout::TRANSFER_DST_OPTIMAL, vk::ImageLayout::READ_ONLY_OPTIMAL);
    }
}
