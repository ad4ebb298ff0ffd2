//! Copies that wait for the next frame's command buffer, and the host memory that they come from.

use std::sync::Arc;

use meshlet_gpu::{Buffer, Commands, Device, Image, ImageShape, Memory, Work, vk};

use crate::Result;

/// Staging buffers up to this size are kept for later frames, since a driver takes long to make one.
const LARGEST_KEPT: usize = 32 << 20;
/// A kept buffer that no frame has wanted for this long is freed.
const IDLE_FRAMES: u64 = 16;
/// The size of the buffers that most frames need. A few of them are kept for good.
const SMALLEST: usize = 1 << 19;
const KEPT_FOR_GOOD: usize = 12;

/// A new image, and a host buffer for each of its levels.
pub(crate) struct StagedImage {
    pub image: Arc<Image>,
    levels: Vec<Buffer>,
}

impl StagedImage {
    pub fn new(device: &Arc<Device>, size: [u32; 2], format: vk::Format, levels: Vec<Buffer>) -> Result<Self> {
        let shape = ImageShape { size, levels: levels.len() as u32, format };
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        Ok(Self { image: Arc::new(Image::new(device, "a texture", shape, usage)?), levels })
    }
}

/// One of the staging buffers of the next frame.
#[derive(Clone, Copy)]
pub(crate) struct Staged(usize);

pub(crate) struct Uploads {
    pub device: Arc<Device>,
    staged: Vec<Buffer>,
    /// With the last frame that read each.
    kept: Vec<(u64, Buffer)>,
    zeroed: Vec<Arc<Buffer>>,
    copies: Vec<(Staged, Arc<Buffer>, Vec<vk::BufferCopy>)>,
    images: Vec<StagedImage>,
}

impl Uploads {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), staged: vec![], kept: vec![], zeroed: vec![], copies: vec![], images: vec![] }
    }

    /// Host memory for the caller to fill, and for a copy to read.
    pub fn stage(&mut self, name: &'static str, bytes: usize) -> Result<(Staged, &mut [u8])> {
        self.stage_in(Memory::Host, name, bytes)
    }

    /// Memory for the caller to write, but not to read, and for a shader to read.
    pub fn stage_for_shader(&mut self, name: &'static str, bytes: usize) -> Result<(Staged, &mut [u8])> {
        self.stage_in(if bytes > LARGEST_KEPT { Memory::Host } else { Memory::Shared }, name, bytes)
    }

    fn stage_in(&mut self, memory: Memory, name: &'static str, bytes: usize) -> Result<(Staged, &mut [u8])> {
        let size = if bytes > LARGEST_KEPT { bytes } else { bytes.next_power_of_two().max(SMALLEST) } as u64;
        let done = self.device.completed_frame();
        let is_free =
            |(frame, buffer): &(u64, Buffer)| buffer.size() == size && buffer.memory() == memory && *frame <= done;
        let buffer = match self.kept.iter().position(is_free) {
            Some(index) => self.kept.swap_remove(index).1,
            None => Buffer::new(&self.device, name, size, memory)?,
        };
        let index = self.staged.len();
        self.staged.push(buffer);
        Ok((Staged(index), &mut self.staged[index].bytes_mut()[..bytes]))
    }

    /// Where a shader can read staged data in the next frame.
    pub fn address(&self, staged: Staged) -> u64 {
        self.staged[staged.0].address()
    }

    /// Copies the staged bytes, in order, to these offsets and lengths, which do not overlap.
    pub fn scatter(&mut self, from: Staged, to: &Arc<Buffer>, places: impl IntoIterator<Item = (u64, u64)>) {
        let mut next = 0;
        let region = |(dst_offset, size)| {
            next += size;
            vk::BufferCopy { src_offset: next - size, dst_offset, size }
        };
        self.copy(from, to, places.into_iter().map(region).collect());
    }

    pub fn copy(&mut self, from: Staged, to: &Arc<Buffer>, regions: Vec<vk::BufferCopy>) {
        self.copies.push((from, to.clone(), regions));
    }

    /// A device buffer that will hold zeros. Nothing may be copied to it.
    pub fn zeros(&mut self, name: &'static str, bytes: usize) -> Result<Arc<Buffer>> {
        let buffer = Arc::new(Buffer::new(&self.device, name, bytes as u64, Memory::Device)?);
        self.zeroed.push(buffer.clone());
        Ok(buffer)
    }

    pub fn image(&mut self, staged: StagedImage) -> Arc<Image> {
        let image = staged.image.clone();
        self.images.push(staged);
        image
    }

    /// They stay queued until [`Self::finish`], so a frame that fails loses none.
    pub fn record(&self, commands: &mut Commands) {
        self.zeroed.iter().for_each(|buffer| commands.fill(buffer, 0));
        let mut written: Vec<&Arc<Buffer>> = Vec::new();
        for (from, to, regions) in &self.copies {
            if written.iter().any(|earlier| Arc::ptr_eq(earlier, to)) {
                commands.barrier(Work::Any);
                written.clear();
            }
            commands.copy_regions(&self.staged[from.0], to, regions);
            written.push(to);
        }
        if self.images.is_empty() {
            return;
        }
        let images: Vec<_> = self.images.iter().map(|staged| &*staged.image).collect();
        commands.transition(&images, vk::ImageLayout::UNDEFINED, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        for StagedImage { image, levels } in &self.images {
            for (level, staged) in (0..).zip(levels) {
                commands.copy_to_image(staged, 0, image, level);
            }
        }
        commands.transition(&images, vk::ImageLayout::TRANSFER_DST_OPTIMAL, vk::ImageLayout::READ_ONLY_OPTIMAL);
    }

    /// Says that a frame which has recorded them will be submitted.
    pub fn finish(&mut self, frame: u64) {
        let mut small = 0;
        self.kept.retain(|(used, buffer)| {
            let is_small = buffer.size() == SMALLEST as u64;
            small += usize::from(is_small);
            used + IDLE_FRAMES > frame || (is_small && small <= KEPT_FOR_GOOD)
        });
        self.kept.extend(
            self.staged.drain(..).filter(|buffer| buffer.size() <= LARGEST_KEPT as u64).map(|buffer| (frame, buffer)),
        );
        self.zeroed.clear();
        self.copies.clear();
        self.images.clear();
    }
}
