//! The host's instance, device and allocator, made so that the renderer can share them.

use std::sync::{Arc, Mutex};

use meshlet_render::ash::{self, vk};
use meshlet_render::gpu::gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use meshlet_render::gpu::{Capabilities, DeviceOptions, Features, HostDevice};

use crate::Result;
use crate::allocator::Lender;

/// Destroys the handles once the allocator has gone.
pub struct Vulkan {
    pub device: ash::Device,
    instance: ash::Instance,
    _entry: ash::Entry,
}

pub struct Context {
    pub allocator: Arc<Mutex<Allocator>>,
    pub vulkan: Vulkan,
    pub queue_family: u32,
    physical: vk::PhysicalDevice,
    capabilities: Capabilities,
}

impl Context {
    pub fn new() -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        // SAFETY: every structure lives through its call, and each handle is used with the object that gave it.
        unsafe {
            let entry = ash::Entry::load()?;
            // Without this, the loader hides MoltenVK.
            let portability = [ash::khr::portability_enumeration::NAME.as_ptr()];
            let mut info = vk::InstanceCreateInfo::default().application_info(&application);
            if cfg!(target_os = "macos") {
                info = info
                    .flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR)
                    .enabled_extension_names(&portability);
            }
            let instance = entry.create_instance(&info, None)?;

            // The query fails for a device that lacks something the renderer needs.
            let query =
                |physical| Some((physical, Capabilities::query(&instance, physical, DeviceOptions::default()).ok()?));
            let (physical, capabilities) =
                instance.enumerate_physical_devices()?.into_iter().find_map(query).ok_or("no suitable device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let work = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let queue_family = families.iter().position(|it| it.queue_flags.contains(work)).ok_or("no queue")? as u32;
            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];

            // The host sets the features and extensions that it needs, and the renderer adds its own.
            let mut features = Features::default();
            features.v13.dynamic_rendering = vk::TRUE;
            capabilities.enable(&mut features);
            let extensions: Vec<_> = capabilities.extensions().iter().map(|name| name.as_ptr()).collect();
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            let device = instance.create_device(physical, &features.add_to(info), None)?;

            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: instance.clone(),
                device: device.clone(),
                physical_device: physical,
                buffer_device_address: true,
                debug_settings: Default::default(),
                allocation_sizes: Default::default(),
            })?;
            let vulkan = Vulkan { device, instance, _entry: entry };
            Ok(Self { allocator: Arc::new(Mutex::new(allocator)), vulkan, queue_family, physical, capabilities })
        }
    }

    pub fn for_renderer(&self, allocator: Arc<Lender>) -> HostDevice {
        HostDevice {
            instance: self.vulkan.instance.clone(),
            physical: self.physical,
            device: self.vulkan.device.clone(),
            capabilities: self.capabilities.clone(),
            queue_family: self.queue_family,
            allocator: Some(allocator),
        }
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: everything made from the device has been dropped before the context.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
