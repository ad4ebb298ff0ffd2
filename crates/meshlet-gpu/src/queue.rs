//! Submitting frames, for programs that have no loop of their own.

use std::sync::Arc;

use ash::vk;

use crate::retire::Owned;
use crate::{Commands, Device, Error, Result};

/// One frame can be recorded while the GPU draws another.
pub(crate) const FRAMES_IN_FLIGHT: usize = 2;

struct Slot {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    pending: Option<u64>,
}

/// Numbers, submits and completes a device's frames. Make one for each device.
pub struct Queue {
    device: Arc<Device>,
    slots: Vec<Slot>,
    pub(crate) next: usize,
}

impl Queue {
    /// Makes a queue.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        drop(device.queue()?);
        let slot = |_| {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.family);
            // SAFETY: the structures are plain data, and the buffer is freed with its pool.
            unsafe {
                let pool = Owned::new(device, device.raw.create_command_pool(&info, None)?);
                let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
                let commands = device.raw.allocate_command_buffers(&info)?[0];
                let fence = Owned::new(device, device.raw.create_fence(&Default::default(), None)?);
                Ok(Slot { pool, commands, fence, pending: None })
            }
        };
        Ok(Self { device: device.clone(), slots: (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?, next: 0 })
    }

    /// Waits until another frame can be submitted without waiting.
    pub fn wait_for_room(&mut self) -> Result<()> {
        self.wait(self.next)
    }

    /// Waits until every frame is complete.
    pub fn wait_idle(&mut self) -> Result<()> {
        (0..FRAMES_IN_FLIGHT).try_for_each(|age| self.wait((self.next + age) % FRAMES_IN_FLIGHT))
    }

    fn wait(&mut self, slot: usize) -> Result<()> {
        let slot = &mut self.slots[slot];
        if let Some(frame) = slot.pending {
            // SAFETY: the fence was submitted with this frame, and it covers all earlier work on the queue too.
            unsafe {
                self.device.raw.wait_for_fences(&[slot.fence.raw], true, u64::MAX)?;
                self.device.raw.reset_fences(&[slot.fence.raw])?;
                self.device.complete_frame(frame);
            }
            slot.pending = None;
        }
        Ok(())
    }

    /// Records a frame and submits it. Nothing is submitted if recording fails.
    pub fn submit<T, E: From<Error>>(
        &mut self,
        record: impl FnOnce(&mut Commands) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.submit_between(&[], &[], record)
    }

    pub(crate) fn submit_between<T, E: From<Error>>(
        &mut self,
        wait: &[vk::Semaphore],
        signal: &[vk::Semaphore],
        record: impl FnOnce(&mut Commands) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.wait_for_room()?;
        let (device, slot) = (&*self.device, &mut self.slots[self.next]);
        let frame = device.begin_frame();
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's last frame is complete, so its pool can be reset and its buffer recorded.
        let mut commands = unsafe {
            device.raw.reset_command_pool(slot.pool.raw, Default::default()).map_err(Error::from)?;
            device.raw.begin_command_buffer(slot.commands, &info).map_err(Error::from)?;
            Commands::new(device, slot.commands, frame)
        };
        let value = record(&mut commands)?;
        let (buffers, stages) = ([slot.commands], vec![vk::PipelineStageFlags::ALL_COMMANDS; wait.len()]);
        let info = vk::SubmitInfo::default()
            .wait_semaphores(wait)
            .wait_dst_stage_mask(&stages)
            .command_buffers(&buffers)
            .signal_semaphores(signal);
        // SAFETY: the buffer is recording, the fence is unsignalled and the queue is locked.
        unsafe {
            device.raw.end_command_buffer(slot.commands).map_err(Error::from)?;
            device.raw.queue_submit(*device.queue()?, &[info], slot.fence.raw).map_err(Error::from)?;
        }
        slot.pending = Some(frame);
        self.next = (self.next + 1) % FRAMES_IN_FLIGHT;
        Ok(value)
    }
}
