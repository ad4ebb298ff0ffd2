//! A device of our own, or one adopted from a host.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::AllocatorCreateDesc;

use crate::retire::{Object, Owned, Retired};
use crate::selection::Candidate;
use crate::{Allocator, Block, Capabilities, Error, Features, Instance, Request, Result, Surface};

/// What to ask of a device.
#[derive(Clone, Copy, Default)]
pub struct DeviceOptions<'a> {
    /// Leaves the mesh shader extension off even where it exists.
    pub without_mesh_shaders: bool,
    /// Leaves 64-bit atomics off even where they exist.
    pub without_atomics_64: bool,
    /// Leaves the BC texture formats off even where they exist.
    pub without_block_compression: bool,
    /// A surface that the device must be able to present to.
    pub surface: Option<&'a Surface>,
    /// One of [`Instance::devices`], instead of the best.
    pub index: Option<usize>,
}

/// A host's device, for [`Device::adopt`].
pub struct HostDevice {
    /// An instance of Vulkan 1.3 or later.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical: vk::PhysicalDevice,
    /// Made with the features and extensions of `capabilities`.
    pub device: ash::Device,
    /// From [`Capabilities::query`]. Turn off whatever optional part the host does not enable.
    pub capabilities: Capabilities,
    /// The family, with graphics and compute, of the queue that frames are submitted to.
    pub queue_family: u32,
    /// `None` makes one for the renderer alone.
    pub allocator: Option<Arc<dyn Allocator>>,
}

/// A logical device and its allocator.
pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) mesh: ext::mesh_shader::Device,
    pub(crate) raw_instance: ash::Instance,
    pub(crate) physical: vk::PhysicalDevice,
    family: u32,
    pub(crate) timestamp_bits: u32,
    capabilities: Capabilities,
    retired: Mutex<Retired>,
    allocated: AtomicU64,
    memory_limit: AtomicU64,
    is_lost: AtomicBool,
    allocator: Arc<dyn Allocator>,
    /// Dropped last, after the allocator has freed its memory.
    owner: Option<Owner>,
}

/// What only a device of our own has.
struct Owner {
    raw: ash::Device,
    queue: Mutex<vk::Queue>,
    _instance: Arc<Instance>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: everything made from the device is gone, as `Device::drop` and the order of its fields see to.
        unsafe { self.raw.destroy_device(None) };
    }
}

impl Device {
    /// Opens a device with one queue: the best suitable one, unless the options name another.
    pub fn new(instance: &Arc<Instance>, options: DeviceOptions) -> Result<Arc<Self>> {
        let Candidate { physical, family, capabilities } = instance.choose(options)?;
        let mut features = Features::default();
        capabilities.enable(&mut features);
        let names = capabilities.extensions().into_iter().chain(options.surface.map(|_| khr::swapchain::NAME));
        let extensions: Vec<_> = names.map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let info = features
            .add_to(vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions));
        // SAFETY: only features and extensions that the device reported are enabled, and the queue is the one requested.
        unsafe {
            let device = instance.raw.create_device(physical, &info, None)?;
            let owner = Owner {
                queue: Mutex::new(device.get_device_queue(family, 0)),
                raw: device.clone(),
                _instance: instance.clone(),
            };
            let host = HostDevice {
                instance: instance.raw.clone(),
                physical,
                device,
                capabilities,
                queue_family: family,
                allocator: None,
            };
            Self::wrap(host, Some(owner))
        }
    }

    /// Borrows a host's device. The host submits, and reports with [`Self::begin_frame`] and [`Self::complete_frame`].
    ///
    /// # Safety
    /// The fields are as [`HostDevice`] describes. The host's device outlives the result and everything made from it,
    /// and has finished all their frames when the last of them is dropped.
    pub unsafe fn adopt(host: HostDevice) -> Result<Arc<Self>> {
        // SAFETY: the caller's promise.
        unsafe { Self::wrap(host, None) }
    }

    unsafe fn wrap(host: HostDevice, owner: Option<Owner>) -> Result<Arc<Self>> {
        let HostDevice { instance, physical, device, capabilities, queue_family, allocator } = host;
        let allocator = match allocator {
            Some(allocator) => allocator,
            None => {
                let description = AllocatorCreateDesc {
                    instance: instance.clone(),
                    device: device.clone(),
                    physical_device: physical,
                    debug_settings: Default::default(),
                    buffer_device_address: true,
                    allocation_sizes: AllocationSizes::new(64 << 20, 16 << 20),
                };
                Arc::new(Mutex::new(gpu_allocator::vulkan::Allocator::new(&description).map_err(Error::Allocator)?))
            }
        };
        // SAFETY: `physical` belongs to this instance.
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let timestamp_bits = families[queue_family as usize].timestamp_valid_bits;
        if timestamp_bits == 0 {
            return Err(Error::Unsuitable(format!("the queue of {} lacks timestamps", capabilities.name)));
        }
        Ok(Arc::new(Self {
            mesh: ext::mesh_shader::Device::new(&instance, &device),
            raw: device,
            raw_instance: instance,
            physical,
            family: queue_family,
            timestamp_bits,
            capabilities,
            retired: Mutex::default(),
            allocated: AtomicU64::new(0),
            memory_limit: AtomicU64::new(u64::MAX),
            is_lost: AtomicBool::new(false),
            allocator,
            owner,
        }))
    }

    /// What the device can do.
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// Numbers the next frame, from 1. An object dropped from now on lives until this frame is complete.
    pub fn begin_frame(&self) -> u64 {
        lock(&self.retired).begin_frame()
    }

    /// Reports that the GPU has finished this frame and all before it, and frees what only they could use.
    ///
    /// # Safety
    /// None of those frames' commands may still be pending, or be submitted later.
    pub unsafe fn complete_frame(&self, frame: u64) {
        let objects = lock(&self.retired).complete_frame(frame);
        for object in objects {
            // SAFETY: the caller vouches for every frame that was begun before the object was dropped.
            unsafe { object.destroy(self) };
        }
    }

    /// The last frame reported complete, or 0.
    pub fn completed_frame(&self) -> u64 {
        lock(&self.retired).completed_frame()
    }

    /// The bytes of all live buffers and images.
    pub fn allocated_bytes(&self) -> u64 {
        self.allocated.load(Ordering::Relaxed)
    }

    /// Makes any buffer or image fail with [`Error::OutOfMemory`] that would take [`Self::allocated_bytes`] past this.
    pub fn set_memory_limit(&self, bytes: u64) {
        self.memory_limit.store(bytes, Ordering::Relaxed);
    }

    /// The bytes that this process can still take of the device's largest heap, as far as the driver says and the
    /// memory limit allows.
    pub fn free_bytes(&self) -> u64 {
        self.free_in_heap().min(self.memory_limit.load(Ordering::Relaxed).saturating_sub(self.allocated_bytes()))
    }

    fn free_in_heap(&self) -> u64 {
        let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceMemoryProperties2::default();
        if self.capabilities.memory_budget {
            properties = properties.push_next(&mut budget);
        }
        // SAFETY: the chain holds only what the device supports.
        unsafe { self.raw_instance.get_physical_device_memory_properties2(self.physical, &mut properties) };
        let properties = properties.memory_properties;
        let heaps = properties.memory_heaps_as_slice().iter().enumerate();
        let local = heaps.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        local.max_by_key(|(_, heap)| heap.size).map_or(0, |(index, heap)| match self.capabilities.memory_budget {
            true => budget.heap_budget[index].saturating_sub(budget.heap_usage[index]),
            false => heap.size.saturating_sub(self.allocated_bytes()),
        })
    }

    pub(crate) fn queue(&self) -> Result<MutexGuard<'_, vk::Queue>> {
        self.owner.as_ref().map(|owner| lock(&owner.queue)).ok_or(Error::Adopted)
    }

    pub(crate) fn wait_idle(&self) -> Result<()> {
        // SAFETY: the lock gives the exclusive access to the queue that the call needs.
        Ok(unsafe { self.raw.queue_wait_idle(*self.queue()?) }?)
    }

    pub(crate) fn retire(&self, object: Object) {
        let unused = lock(&self.retired).keep(object);
        // SAFETY: every frame that has been begun is complete.
        unused.into_iter().for_each(|object| unsafe { object.destroy(self) });
    }

    pub(crate) fn set_lost(&self) {
        self.is_lost.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check_lost(&self) -> Result<()> {
        if self.is_lost.load(Ordering::Relaxed) { Err(Error::DeviceLost) } else { Ok(()) }
    }

    pub(crate) fn command_pool(self: &Arc<Self>) -> Result<Owned<vk::CommandPool>> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
        // SAFETY: the structure is plain data.
        Ok(Owned::new(self, unsafe { self.raw.create_command_pool(&info, None) }?))
    }

    pub(crate) fn allocate(&self, request: &Request) -> Result<Block> {
        let (bytes, limit) = (request.requirements.size, self.memory_limit.load(Ordering::Relaxed));
        let take = |held: u64| {
            held.checked_add(bytes).filter(|sum| *sum <= limit && bytes <= self.capabilities.max_allocation)
        };
        (self.allocated.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take))
            .map_err(|_| Error::OutOfMemory { name: request.name, bytes })?;
        self.allocator.allocate(request).inspect_err(|_| _ = self.allocated.fetch_sub(bytes, Ordering::Relaxed))
    }

    pub(crate) fn free(&self, block: Block, size: u64) {
        self.allocator.free(block);
        self.allocated.fetch_sub(size, Ordering::Relaxed);
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // A lost device is idle too, and a host has promised that its own is, so the result does not matter.
        let _ = self.wait_idle();
        // SAFETY: the queue is idle, and every object holds an `Arc` of the device, so all have been retired.
        unsafe { self.complete_frame(u64::MAX) };
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
