//! Where memory comes from: gpu-allocator, or whatever a host brings.

use std::any::Any;
use std::ptr::NonNull;
use std::sync::{Mutex, PoisonError};

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use gpu_allocator::{AllocationError, MemoryLocation};

use crate::{Error, Result};

/// Where a buffer or an image lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// On the GPU, out of the CPU's reach.
    Device,
    /// In mapped, coherent and preferably cached system memory, for uploads and read-backs.
    Host,
    /// Mapped and coherent, and on the GPU if possible, for what the CPU writes once and a shader reads.
    Shared,
}

/// What an [`Allocator`] is asked for.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// What it is for.
    pub name: &'static str,
    /// Its size, alignment and memory types.
    pub requirements: vk::MemoryRequirements,
    /// Where it should be.
    pub memory: Memory,
    /// Whether it is for a buffer, and not an image with optimal tiling.
    pub is_buffer: bool,
}

/// A piece of device memory.
pub struct Block {
    /// The allocation it is part of.
    pub memory: vk::DeviceMemory,
    /// Where it starts there.
    pub offset: u64,
    /// Its first byte, unless it is [`Memory::Device`].
    pub mapped: Option<NonNull<u8>>,
    /// Whatever the allocator needs to free it.
    pub token: Box<dyn Any + Send + Sync>,
}

// SAFETY: the pointer is to memory that only the block's owner reaches, by the usual rules for references.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

/// A source of device memory.
///
/// # Safety
/// A block must meet its request, overlap no other, and stay valid and mapped until it is freed. A buffer's memory
/// must be allocated with `VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT`.
pub unsafe trait Allocator: Send + Sync {
    /// Finds room.
    fn allocate(&self, request: &Request) -> Result<Block>;
    /// Takes back a block that the GPU is done with.
    fn free(&self, block: Block);
}

// SAFETY: gpu-allocator keeps these promises when it is made with `buffer_device_address`, and maps only coherent memory.
unsafe impl Allocator for Mutex<gpu_allocator::vulkan::Allocator> {
    fn allocate(&self, &Request { name, requirements, memory, is_buffer }: &Request) -> Result<Block> {
        let location = match memory {
            Memory::Device => MemoryLocation::GpuOnly,
            Memory::Host => MemoryLocation::GpuToCpu,
            Memory::Shared => MemoryLocation::CpuToGpu,
        };
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let description = AllocationCreateDesc { name, requirements, location, linear: is_buffer, allocation_scheme };
        let allocation = self.lock().unwrap_or_else(PoisonError::into_inner).allocate(&description).map_err(
            |error| match error {
                AllocationError::OutOfMemory => Error::OutOfMemory { name, bytes: requirements.size },
                other => Error::Allocator(other),
            },
        )?;
        // SAFETY: the handle is only bound to, never freed or mapped.
        let memory = unsafe { allocation.memory() };
        Ok(Block {
            memory,
            offset: allocation.offset(),
            mapped: allocation.mapped_ptr().map(NonNull::cast),
            token: Box::new(allocation),
        })
    }

    fn free(&self, block: Block) {
        let allocation = block.token.downcast::<Allocation>().expect("a block of this allocator");
        if let Err(error) = self.lock().unwrap_or_else(PoisonError::into_inner).free(*allocation) {
            tracing::error!("cannot free GPU memory: {error}");
        }
    }
}
