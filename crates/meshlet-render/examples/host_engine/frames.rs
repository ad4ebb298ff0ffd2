//! The host's frames in flight.

use meshlet_render::ash::{self, vk};

use crate::Result;
use crate::context::Context;

const IN_FLIGHT: u32 = 3;

struct Slot {
    buffer: vk::CommandBuffer,
    fence: vk::Fence,
    /// The renderer's number for the last frame submitted here, or zero.
    number: u64,
}

/// Waits for the GPU when dropped.
pub struct Frames<'a> {
    device: &'a ash::Device,
    queue: vk::Queue,
    pool: vk::CommandPool,
    /// The oldest first.
    slots: Vec<Slot>,
}

impl<'a> Frames<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        let (device, family) = (&context.vulkan.device, context.queue_family);
        let resettable = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        // SAFETY: the structures are plain data, and the device has one queue of this family.
        unsafe {
            let pool = device.create_command_pool(&resettable.queue_family_index(family), None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(IN_FLIGHT);
            let slot = |buffer| Ok(Slot { buffer, fence: device.create_fence(&signalled, None)?, number: 0 });
            let slots = device.allocate_command_buffers(&info)?.into_iter().map(slot).collect::<Result<_>>()?;
            Ok(Self { device, queue: device.get_device_queue(family, 0), pool, slots })
        }
    }

    /// Waits for the oldest frame. Returns its command buffer, which is recording again, and its number.
    pub fn begin(&mut self) -> Result<(vk::CommandBuffer, u64)> {
        let Slot { buffer, fence, number } = self.slots[0];
        // SAFETY: the buffer is no longer pending once its fence is signalled.
        unsafe {
            self.device.wait_for_fences(&[fence], true, u64::MAX)?;
            self.device.begin_command_buffer(buffer, &vk::CommandBufferBeginInfo::default())?;
        }
        Ok((buffer, number))
    }

    /// Submits what [`Self::begin`] has started.
    pub fn submit(&mut self, number: u64) -> Result<()> {
        let Slot { buffer, fence, .. } = self.slots[0];
        // SAFETY: the buffer is recording, and only this thread uses the queue.
        unsafe {
            self.device.end_command_buffer(buffer)?;
            self.device.reset_fences(&[fence])?;
            self.device.queue_submit(self.queue, &[vk::SubmitInfo::default().command_buffers(&[buffer])], fence)?;
        }
        self.slots[0].number = number;
        self.slots.rotate_left(1);
        Ok(())
    }
}

impl Drop for Frames<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing is pending after the wait, even if the device was lost.
        unsafe {
            let _ = self.device.queue_wait_idle(self.queue);
            self.slots.iter().for_each(|slot| self.device.destroy_fence(slot.fence, None));
            self.device.destroy_command_pool(self.pool, None);
        }
    }
}
