//! Buffers, all of which have an address and every usage.

use std::sync::Arc;

use ash::vk;

use crate::retire::{Owned, OwnedMemory};
use crate::{Device, Error, Memory, Request, Result};

/// A buffer and its memory.
pub struct Buffer {
    pub(crate) handle: Owned<vk::Buffer>,
    memory: OwnedMemory,
    address: u64,
    size: u64,
    kind: Memory,
}

impl Buffer {
    /// Makes a buffer with undefined contents, at an address that is a multiple of 16.
    pub fn new(device: &Arc<Device>, name: &'static str, size: u64, memory: Memory) -> Result<Self> {
        if size > device.capabilities().max_allocation {
            return Err(Error::OutOfMemory { name, bytes: size });
        }
        type Usage = vk::BufferUsageFlags;
        let usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS;
        let info = vk::BufferCreateInfo::default().size(size.max(16)).usage(usage);
        // SAFETY: the buffer is bound once, to memory that meets its requirements, before its address is taken.
        unsafe {
            let handle = Owned::new(device, device.raw.create_buffer(&info, None)?);
            let mut requirements = device.raw.get_buffer_memory_requirements(handle.raw);
            requirements.alignment = requirements.alignment.max(256);
            let kind = memory;
            let memory = OwnedMemory::new(device, Request { name, requirements, memory, is_buffer: true })?;
            device.raw.bind_buffer_memory(handle.raw, memory.block().memory, memory.block().offset)?;
            let address =
                device.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(handle.raw));
            Ok(Self { handle, memory, address, size, kind })
        }
    }

    /// Makes a host buffer that holds these bytes.
    pub fn with_bytes(device: &Arc<Device>, name: &'static str, bytes: &[u8]) -> Result<Self> {
        let mut buffer = Self::new(device, name, bytes.len() as u64, Memory::Host)?;
        buffer.bytes_mut().copy_from_slice(bytes);
        Ok(buffer)
    }

    /// Where shaders find it.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Where it lives.
    pub fn memory(&self) -> Memory {
        self.kind
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The contents of a host buffer. What a frame writes is there once that frame is complete.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the block is mapped, at least this long, and borrowed with the buffer.
        unsafe { std::slice::from_raw_parts(self.mapped(), self.size as usize) }
    }

    /// The contents of a host buffer, to be written while no pending frame uses it.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.mapped(), self.size as usize) }
    }

    fn mapped(&self) -> *mut u8 {
        self.memory.block().mapped.expect("a host buffer").as_ptr()
    }
}
