//! The command buffers of one frame.

use std::sync::Arc;

use ash::vk;

use crate::retire::Owned;
use crate::{Device, Result};

/// A pool of buffers that are recorded one after another, and submitted one by one.
pub(crate) struct Batch {
    pool: Owned<vk::CommandPool>,
    buffers: Vec<vk::CommandBuffer>,
    used: usize,
    /// Why a buffer could not be ended or begun. Nothing is recorded after that.
    failure: Option<vk::Result>,
}

impl Batch {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Ok(Self { pool: device.command_pool()?, buffers: Vec::new(), used: 0, failure: None })
    }

    /// Empties every buffer, and begins the first.
    ///
    /// # Safety
    /// None of them is pending.
    pub unsafe fn restart(&mut self) -> Result<vk::CommandBuffer> {
        (self.used, self.failure) = (0, None);
        // SAFETY: the caller's promise.
        unsafe { self.pool.device.raw.reset_command_pool(self.pool.raw, Default::default()) }?;
        Ok(self.begin()?)
    }

    /// Ends the buffer that is recording, outside a render pass, and begins another.
    pub fn split(&mut self) -> Option<vk::CommandBuffer> {
        self.end().and_then(|()| self.begin()).inspect_err(|failure| self.failure = Some(*failure)).ok()
    }

    /// Ends the last buffer and submits all. The first waits, and the last signals.
    ///
    /// # Safety
    /// The fence is unsignalled and in no pending submission.
    pub unsafe fn submit(&mut self, wait: &[vk::Semaphore], signal: &[vk::Semaphore], fence: vk::Fence) -> Result<()> {
        self.end()?;
        let (device, stages) = (&self.pool.device, vec![vk::PipelineStageFlags::ALL_COMMANDS; wait.len()]);
        for (index, buffer) in self.buffers[..self.used].iter().enumerate() {
            let (mut info, is_last) =
                (vk::SubmitInfo::default().command_buffers(std::slice::from_ref(buffer)), index + 1 == self.used);
            if index == 0 {
                info = info.wait_semaphores(wait).wait_dst_stage_mask(&stages);
            }
            let (info, fence) =
                if is_last { (info.signal_semaphores(signal), fence) } else { (info, vk::Fence::null()) };
            // SAFETY: the buffer has been ended, the queue is locked, and the caller vouches for the fence.
            unsafe { device.raw.queue_submit(*device.queue()?, &[info], fence) }?;
        }
        Ok(())
    }

    fn begin(&mut self) -> ash::prelude::VkResult<vk::CommandBuffer> {
        let device = &self.pool.device.raw;
        if self.used == self.buffers.len() {
            let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool.raw).command_buffer_count(1);
            // SAFETY: the structure is plain data, and the buffer is freed with its pool.
            self.buffers.extend(unsafe { device.allocate_command_buffers(&info) }?);
        }
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the buffer is new, or has not been begun since the pool was reset.
        unsafe { device.begin_command_buffer(self.buffers[self.used], &info) }?;
        self.used += 1;
        Ok(self.buffers[self.used - 1])
    }

    fn end(&mut self) -> ash::prelude::VkResult<()> {
        // SAFETY: without a failure, the last buffer in use is recording.
        self.failure
            .map_or_else(|| unsafe { self.pool.device.raw.end_command_buffer(self.buffers[self.used - 1]) }, Err)
    }
}
