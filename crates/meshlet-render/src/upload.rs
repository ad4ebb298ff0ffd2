//! Copies that wait for the next frame's command buffer, and the host memory that they come from.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use meshlet_gpu::{Buffer, Commands, Device, Image, ImageShape, Memory, Work, vk};

use crate::Result;

/// Staging buffers up to this size are kept for later frames, since a driver takes long to make one.
const LARGEST_KEPT: usize = 32 << 20;
/// A kept buffer that no frame has wanted for this long is freed.
const IDLE_FRAMES: u64 = 16;
/// The size of the buffers that most frames need. A few of them are kept for good.
const SMALLEST: usize = 1 << 19;
const KEPT_FOR_GOOD: usize = 12;
/// A submission copies about this much at most, which takes far less time than a system allows it.
const SUBMISSION_BYTES: u64 = 256 << 20;
/// Enough for any type that is staged.
const ALIGNMENT: usize = 16;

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

/// A place in one of the staging buffers of the next frame.
#[derive(Clone, Copy)]
pub(crate) struct Staged {
    buffer: usize,
    offset: u64,
}

enum Origin {
    Staged(usize),
    Callers(Arc<Buffer>),
}

struct Transfer {
    from: Origin,
    to: Weak<Buffer>,
    /// At least one, in the order of their targets.
    regions: Vec<vk::BufferCopy>,
}

/// A staging buffer of the next frame.
struct Staging {
    buffer: Buffer,
    taken: usize,
    is_for_shader: bool,
}

pub(crate) struct Uploads {
    pub device: Arc<Device>,
    staged: Vec<Option<Staging>>,
    /// With the last frame that read each.
    kept: Vec<(u64, Buffer)>,
    zeroed: Vec<Weak<Buffer>>,
    copies: Vec<Transfer>,
    images: Vec<StagedImage>,
}

impl Uploads {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), staged: vec![], kept: vec![], zeroed: vec![], copies: vec![], images: vec![] }
    }

    /// Host memory for the caller to fill, and for a copy to read.
    pub fn stage(&mut self, name: &'static str, bytes: usize) -> Result<(Staged, &mut [u8])> {
        self.stage_for(false, name, bytes)
    }

    /// Memory for the caller to write, but not to read, and for a shader to read.
    pub fn stage_for_shader(&mut self, name: &'static str, bytes: usize) -> Result<(Staged, &mut [u8])> {
        self.stage_for(true, name, bytes)
    }

    /// Goes on in the last buffer of its kind if that has room.
    fn stage_for(&mut self, is_for_shader: bool, name: &'static str, bytes: usize) -> Result<(Staged, &mut [u8])> {
        let mut all = self.staged.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)));
        let index = match all.rfind(|(_, staging)| staging.is_for_shader == is_for_shader) {
            Some((index, last)) if last.taken + bytes <= last.buffer.size() as usize => index,
            _ => {
                let memory = if is_for_shader && bytes <= LARGEST_KEPT { Memory::Shared } else { Memory::Host };
                let buffer = self.free_buffer(memory, name, bytes)?;
                self.staged.push(Some(Staging { buffer, taken: 0, is_for_shader }));
                self.staged.len() - 1
            }
        };
        let Staging { buffer, taken, .. } = self.staged[index].as_mut().expect("the buffer just chosen");
        let start = std::mem::replace(taken, (*taken + bytes).next_multiple_of(ALIGNMENT));
        Ok((Staged { buffer: index, offset: start as u64 }, &mut buffer.bytes_mut()[start..][..bytes]))
    }

    fn free_buffer(&mut self, memory: Memory, name: &'static str, bytes: usize) -> Result<Buffer> {
        let size = if bytes > LARGEST_KEPT { bytes } else { bytes.next_power_of_two().max(SMALLEST) } as u64;
        let done = self.device.completed_frame();
        let is_free =
            |(frame, buffer): &(u64, Buffer)| buffer.size() == size && buffer.memory() == memory && *frame <= done;
        match self.kept.iter().position(is_free) {
            Some(index) => Ok(self.kept.swap_remove(index).1),
            None => Ok(Buffer::new(&self.device, name, size, memory)?),
        }
    }

    fn staging(&self, index: usize) -> &Buffer {
        &self.staged[index].as_ref().expect("a buffer that is still to be read").buffer
    }

    /// Where a shader can read staged data in the next frame.
    pub fn address(&self, staged: Staged) -> u64 {
        self.staging(staged.buffer).address() + staged.offset
    }

    /// Copies the staged bytes, in order, to these offsets and lengths, which rise and do not overlap.
    pub fn scatter(&mut self, from: Staged, to: &Arc<Buffer>, places: impl IntoIterator<Item = (u64, u64)>) {
        let mut next = from.offset;
        let region = |(dst_offset, size)| {
            next += size;
            vk::BufferCopy { src_offset: next - size, dst_offset, size }
        };
        let regions: Vec<_> = places.into_iter().filter(|(_, size)| *size > 0).map(region).collect();
        let Some(first) = regions.first() else { return };
        // The pages of many small assets follow one another at both ends, and go as one copy.
        if let Some(Transfer { from: Origin::Staged(buffer), to: target, regions: earlier }) = self.copies.last_mut()
            && let ([last], 1) = (&mut earlier[..], regions.len())
            && (*buffer == from.buffer && target.as_ptr() == Arc::as_ptr(to))
            && (last.src_offset + last.size, last.dst_offset + last.size) == (first.src_offset, first.dst_offset)
        {
            last.size += first.size;
        } else {
            self.copies.push(Transfer { from: Origin::Staged(from.buffer), to: Arc::downgrade(to), regions });
        }
    }

    /// Copies from a buffer of the caller's, which must stay as it is until the next frame is complete.
    pub fn copy(&mut self, from: Arc<Buffer>, to: &Arc<Buffer>, region: vk::BufferCopy) {
        self.copies.push(Transfer { from: Origin::Callers(from), to: Arc::downgrade(to), regions: vec![region] });
    }

    /// A device buffer that will hold zeros. Nothing may be copied to it.
    pub fn zeros(&mut self, name: &'static str, bytes: usize) -> Result<Arc<Buffer>> {
        let buffer = Arc::new(Buffer::new(&self.device, name, bytes as u64, Memory::Device)?);
        self.zeroed.push(Arc::downgrade(&buffer));
        Ok(buffer)
    }

    pub fn image(&mut self, staged: StagedImage) -> Arc<Image> {
        let image = staged.image.clone();
        self.images.push(staged);
        image
    }

    /// Frees what is queued for buffers and images that their owners have dropped.
    pub fn forget_dropped(&mut self) {
        self.images.retain(|staged| Arc::strong_count(&staged.image) > 1);
        self.copies.retain(|transfer| transfer.to.strong_count() > 0);
        let mut is_read = vec![false; self.staged.len()];
        for transfer in &self.copies {
            if let Origin::Staged(index) = transfer.from {
                is_read[index] = true;
            }
        }
        for (staging, is_read) in self.staged.iter_mut().zip(is_read) {
            staging.take_if(|staging| !is_read && !staging.is_for_shader);
        }
    }

    /// They stay queued until [`Self::finish`], so a frame that fails loses none.
    pub fn record(&self, commands: &mut Commands) {
        self.zeroed.iter().filter_map(Weak::upgrade).for_each(|buffer| commands.fill(&buffer, 0));
        let mut in_submission = 0;
        let mut pace = |commands: &mut Commands, bytes: u64| {
            if in_submission >= SUBMISSION_BYTES {
                commands.split();
                in_submission = 0;
            }
            in_submission += bytes;
        };
        // From the first address of each copy since the last barrier, to its end.
        let mut written = BTreeMap::new();
        for Transfer { from, to, regions } in &self.copies {
            let Some(to) = to.upgrade() else { continue };
            let (first, last) = (regions[0], regions[regions.len() - 1]);
            let (start, end) = (to.address() + first.dst_offset, to.address() + last.dst_offset + last.size);
            if written.range(..end).next_back().is_some_and(|(_, earlier_end)| *earlier_end > start) {
                commands.barrier(Work::Any);
                written.clear();
            }
            written.insert(start, end);
            let from = match from {
                Origin::Staged(index) => self.staging(*index),
                Origin::Callers(buffer) => buffer,
            };
            pace(commands, regions.iter().map(|region| region.size).sum());
            commands.copy_regions(from, &to, regions);
        }
        if self.images.is_empty() {
            return;
        }
        let images: Vec<_> = self.images.iter().map(|staged| &*staged.image).collect();
        commands.transition(&images, vk::ImageLayout::UNDEFINED, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        for StagedImage { image, levels } in &self.images {
            for (level, staged) in (0..).zip(levels) {
                pace(commands, staged.size());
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
            self.staged
                .drain(..)
                .flatten()
                .map(|staging| staging.buffer)
                .filter(|buffer| buffer.size() <= LARGEST_KEPT as u64)
                .map(|buffer| (frame, buffer)),
        );
        self.zeroed.clear();
        self.copies.clear();
        self.images.clear();
    }
}
