//! Submitting frames, for programs that have no loop of their own.

use std::sync::Arc;

use ash::vk;

use crate::batch::Batch;
use crate::retire::Owned;
use crate::{Commands, Device, Error, Result};

/// One frame can be recorded while the GPU draws another.
pub(crate) const FRAMES_IN_FLIGHT: usize = 2;

struct Slot {
    batch: Batch,
    fence: Owned<vk::Fence>,
    pending: Option<u64>,
}

/// Numbers, submits and completes a device's frames. Those of one device take turns on one thread.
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
            // SAFETY: the structure is plain data.
            let fence = Owned::new(device, unsafe { device.raw.create_fence(&Default::default(), None) }?);
            Ok(Slot { batch: Batch::new(device)?, fence, pending: None })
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
        self.device.check_lost()?;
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

    /// Records a frame and submits it.
    ///
    /// If recording fails, nothing is submitted. It then waits for earlier frames, so that whatever has been dropped
    /// is free for another try. If submitting fails, the device counts as lost, since later frames build on this one.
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
        // SAFETY: the slot's last frame is complete.
        let first = unsafe { slot.batch.restart() }?;
        let frame = device.begin_frame();
        // SAFETY: the buffer has just been begun.
        let mut commands = unsafe { Commands::new(device, first, frame) };
        commands.batch = Some(&mut slot.batch);
        let recorded = record(&mut commands);
        if recorded.is_err() {
            self.abandon(frame, wait)?;
            return recorded;
        }
        // SAFETY: waiting for room has reset the fence.
        unsafe { slot.batch.submit(wait, signal, slot.fence.raw) }.inspect_err(|_| device.set_lost())?;
        slot.pending = Some(frame);
        self.next = (self.next + 1) % FRAMES_IN_FLIGHT;
        recorded
    }

    /// Completes a frame that will never be submitted, and takes the signals that it would have waited for.
    fn abandon(&mut self, frame: u64, wait: &[vk::Semaphore]) -> Result<()> {
        let (device, stages) = (&self.device, vec![vk::PipelineStageFlags::ALL_COMMANDS; wait.len()]);
        let info = vk::SubmitInfo::default().wait_semaphores(wait).wait_dst_stage_mask(&stages);
        // SAFETY: the queue is locked, and the submission has no commands.
        unsafe { device.raw.queue_submit(*device.queue()?, &[info], vk::Fence::null()) }?;
        device.wait_idle()?;
        // SAFETY: the queue is idle.
        unsafe { device.complete_frame(frame) };
        Ok(())
    }
}
