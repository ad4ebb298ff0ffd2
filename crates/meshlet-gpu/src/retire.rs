//! Objects that were dropped while the GPU might still use them.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk::{self, Handle};

use crate::{Block, Device, Request, Result};

/// Anything that must be destroyed.
pub(crate) enum Object {
    Memory(Block, u64),
    Handle(vk::ObjectType, u64),
}

impl Object {
    /// # Safety
    /// The object came from this device and the GPU is done with it.
    pub unsafe fn destroy(self, device: &Device) {
        let (kind, raw) = match self {
            Self::Memory(block, size) => return device.free(block, size),
            Self::Handle(kind, raw) => (kind, raw),
        };
        let device = &device.raw;
        type Kind = vk::ObjectType;
        // SAFETY: `kind` is the type that `raw` was made from, and the caller vouches for the rest.
        unsafe {
            match kind {
                Kind::BUFFER => device.destroy_buffer(Handle::from_raw(raw), None),
                Kind::IMAGE => device.destroy_image(Handle::from_raw(raw), None),
                Kind::IMAGE_VIEW => device.destroy_image_view(Handle::from_raw(raw), None),
                Kind::SAMPLER => device.destroy_sampler(Handle::from_raw(raw), None),
                Kind::SHADER_MODULE => device.destroy_shader_module(Handle::from_raw(raw), None),
                Kind::PIPELINE => device.destroy_pipeline(Handle::from_raw(raw), None),
                Kind::PIPELINE_LAYOUT => device.destroy_pipeline_layout(Handle::from_raw(raw), None),
                Kind::DESCRIPTOR_SET_LAYOUT => device.destroy_descriptor_set_layout(Handle::from_raw(raw), None),
                Kind::DESCRIPTOR_POOL => device.destroy_descriptor_pool(Handle::from_raw(raw), None),
                Kind::QUERY_POOL => device.destroy_query_pool(Handle::from_raw(raw), None),
                Kind::COMMAND_POOL => device.destroy_command_pool(Handle::from_raw(raw), None),
                Kind::FENCE => device.destroy_fence(Handle::from_raw(raw), None),
                Kind::SEMAPHORE => device.destroy_semaphore(Handle::from_raw(raw), None),
                other => unreachable!("{other:?} is never owned"),
            }
        }
    }
}

/// Dropped objects, each with the last frame that could use it.
#[derive(Default)]
pub(crate) struct Retired {
    begun: u64,
    completed: u64,
    objects: VecDeque<(u64, Object)>,
}

impl Retired {
    pub fn begin_frame(&mut self) -> u64 {
        self.begun += 1;
        self.begun
    }

    pub fn completed_frame(&self) -> u64 {
        self.completed
    }

    /// Gives the object back if no frame could be using it.
    pub fn keep(&mut self, object: Object) -> Option<Object> {
        if self.begun <= self.completed {
            return Some(object);
        }
        self.objects.push_back((self.begun, object));
        None
    }

    pub fn complete_frame(&mut self, frame: u64) -> Vec<Object> {
        self.completed = self.completed.max(frame);
        let done = self.objects.partition_point(|(last_use, _)| *last_use <= frame);
        self.objects.drain(..done).map(|(_, object)| object).collect()
    }
}

/// A handle that retires itself when dropped.
pub(crate) struct Owned<H: Handle + Copy> {
    pub raw: H,
    pub device: Arc<Device>,
}

impl<H: Handle + Copy> Owned<H> {
    pub fn new(device: &Arc<Device>, raw: H) -> Self {
        Self { raw, device: device.clone() }
    }
}

impl<H: Handle + Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        self.device.retire(Object::Handle(H::TYPE, self.raw.as_raw()));
    }
}

/// A block that retires itself when dropped.
pub(crate) struct OwnedMemory {
    block: Option<Block>,
    size: u64,
    device: Arc<Device>,
}

impl OwnedMemory {
    pub fn new(device: &Arc<Device>, request: Request) -> Result<Self> {
        Ok(Self { block: Some(device.allocate(&request)?), size: request.requirements.size, device: device.clone() })
    }

    pub fn block(&self) -> &Block {
        self.block.as_ref().expect("a block until it is dropped")
    }
}

impl Drop for OwnedMemory {
    fn drop(&mut self) {
        if let Some(block) = self.block.take() {
            self.device.retire(Object::Memory(block, self.size));
        }
    }
}
