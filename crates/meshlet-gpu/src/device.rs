//! Choosing and owning a device.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, vk};
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use crate::retire::{Object, Retired};
use crate::{Capabilities, Error, Instance, Result, Surface};

/// What to ask of a device.
#[derive(Clone, Copy, Default)]
pub struct DeviceOptions<'a> {
    /// Leaves the mesh shader extension off even where it exists.
    pub without_mesh_shaders: bool,
    /// Leaves 64-bit atomics off even where they exist.
    pub without_atomics_64: bool,
    /// A surface that the device must be able to present to.
    pub surface: Option<&'a Surface>,
}

/// A logical device with one queue and an allocator.
pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) mesh: ext::mesh_shader::Device,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) family: u32,
    pub(crate) timestamp_bits: u32,
    pub(crate) instance: Arc<Instance>,
    queue: Mutex<vk::Queue>,
    capabilities: Capabilities,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    retired: Mutex<Retired>,
}

struct Candidate {
    physical: vk::PhysicalDevice,
    family: u32,
    timestamp_bits: u32,
    capabilities: Capabilities,
}

impl Device {
    /// Opens the best suitable device: discrete before integrated before software.
    pub fn new(instance: &Arc<Instance>, options: DeviceOptions) -> Result<Arc<Self>> {
        let Candidate { physical, family, timestamp_bits, capabilities } = choose(instance, options)?;
        let mut features = capabilities.features();
        let extensions: Vec<_> =
            capabilities.extensions(options.surface.is_some()).into_iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features.core)
            .push_next(&mut features.v12)
            .push_next(&mut features.v13);
        if capabilities.mesh_shaders {
            info = info.push_next(&mut features.mesh);
        }
        // SAFETY: only features and extensions that the device reported are enabled.
        let raw = unsafe { instance.raw.create_device(physical, &info, None) }?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: AllocationSizes::new(64 << 20, 16 << 20),
        })
        // SAFETY: nothing has been made from the device yet.
        .inspect_err(|_| unsafe { raw.destroy_device(None) })
        .map_err(Error::Allocator)?;
        Ok(Arc::new(Self {
            mesh: ext::mesh_shader::Device::new(&instance.raw, &raw),
            // SAFETY: this queue was requested above.
            queue: Mutex::new(unsafe { raw.get_device_queue(family, 0) }),
            raw,
            physical,
            family,
            timestamp_bits,
            instance: instance.clone(),
            capabilities,
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            retired: Mutex::default(),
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
        lock(&self.allocator).generate_report().total_allocated_bytes
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        lock(&self.queue)
    }

    pub(crate) fn wait_idle(&self) -> Result<()> {
        // SAFETY: the lock gives the exclusive access to the queue that the call needs.
        Ok(unsafe { self.raw.queue_wait_idle(*self.queue()) }?)
    }

    pub(crate) fn retire(&self, object: Object) {
        lock(&self.retired).push(object);
    }

    pub(crate) fn allocate(
        &self,
        name: &'static str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let description = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        lock(&self.allocator).allocate(&description).map_err(|error| match error {
            AllocationError::OutOfMemory => Error::OutOfMemory { name, bytes: requirements.size },
            other => Error::Allocator(other),
        })
    }

    pub(crate) fn free(&self, allocation: Allocation) {
        if let Err(error) = lock(&self.allocator).free(allocation) {
            tracing::error!("cannot free GPU memory: {error}");
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // A lost device is idle too, so the result does not matter.
        let _ = self.wait_idle();
        // SAFETY: the queue is idle, and every object holds an `Arc` of the device, so all have been retired.
        unsafe {
            self.complete_frame(u64::MAX);
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn choose(instance: &Instance, options: DeviceOptions) -> Result<Candidate> {
    let (mut suitable, mut reasons) = (Vec::new(), Vec::new());
    // SAFETY: a query without arguments.
    let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        result => result?,
    };
    for physical in devices {
        let capabilities = match Capabilities::query(instance, physical, options)? {
            Ok(capabilities) => capabilities,
            Err(reason) => {
                reasons.push(reason);
                continue;
            }
        };
        // SAFETY: `physical` came from this instance.
        let families = unsafe { instance.raw.get_physical_device_queue_family_properties(physical) };
        let family = (0..).zip(families).find(|(index, family)| {
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && options.surface.is_none_or(|surface| surface.is_supported(physical, *index))
        });
        match family {
            Some((family, properties)) => {
                suitable.push(Candidate { physical, family, timestamp_bits: properties.timestamp_valid_bits, capabilities });
            }
            None => reasons.push(format!("{} lacks a queue that can draw to the output", capabilities.name)),
        }
    }
    let rank = |candidate: &Candidate| match candidate.capabilities.kind {
        vk::PhysicalDeviceType::DISCRETE_GPU => 0,
        vk::PhysicalDeviceType::CPU => 2,
        _ => 1,
    };
    let failure = || if reasons.is_empty() { Error::NoDriver } else { Error::Unsuitable(reasons.join("; ")) };
    suitable.into_iter().min_by_key(rank).ok_or_else(failure)
}
