//! What a device must have, what it may have, and the features that are enabled for both.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use crate::instance::has_extension;
use crate::{DeviceOptions, Error, Result};

/// The buffers, storage images and attachments that a stage may have beside its textures.
const OTHER_RESOURCES: u32 = 8;

/// The optional features and limits of a device, as far as they are enabled.
#[derive(Clone, Debug)]
pub struct Capabilities {
    /// The device's name.
    pub name: String,
    /// Discrete, integrated or software.
    pub kind: vk::PhysicalDeviceType,
    /// The PCI vendor, the device and the driver's version.
    pub identity: [u32; 3],
    /// Vulkan 1.0's limits.
    pub limits: vk::PhysicalDeviceLimits,
    /// Mesh shaders.
    pub mesh_shaders: bool,
    /// Task shaders that have subgroup operations and can write to buffers.
    pub task_shaders: bool,
    /// The most workgroups in one grid of mesh shaders.
    pub max_mesh_groups: u32,
    /// The largest mesh workgroup that the driver runs well.
    pub preferred_mesh_group_size: u32,
    /// 64-bit integers, and atomics on them in buffers.
    pub atomics_64: bool,
    /// The BC texture formats.
    pub block_compression: bool,
    /// Anisotropic filtering.
    pub anisotropy: bool,
    /// The most textures in one bindless array.
    pub max_textures: u32,
    /// The size of the largest possible buffer or image.
    pub max_allocation: u64,
    pub(crate) memory_budget: bool,
    portability_subset: bool,
}

/// The feature structures that a device is made with. A host sets its own features in the same ones.
#[derive(Default)]
pub struct Features {
    /// Vulkan 1.0's.
    pub core: vk::PhysicalDeviceFeatures,
    /// Vulkan 1.2's.
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Vulkan 1.3's.
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
    /// Those of `VK_EXT_mesh_shader`.
    pub mesh: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
}

impl Features {
    /// Adds them to a device's description.
    pub fn add_to<'a>(&'a mut self, info: vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
        let info = info.enabled_features(&self.core).push_next(&mut self.v12).push_next(&mut self.v13);
        if self.mesh.mesh_shader == vk::TRUE { info.push_next(&mut self.mesh) } else { info }
    }

    /// The features without which nothing is drawn, by their names in the specification.
    fn required(&mut self) -> [(&'static str, &mut vk::Bool32); 14] {
        let Self { core, v12, v13, .. } = self;
        [
            ("fragmentStoresAndAtomics", &mut core.fragment_stores_and_atomics),
            ("shaderClipDistance", &mut core.shader_clip_distance),
            ("shaderSampledImageArrayDynamicIndexing", &mut core.shader_sampled_image_array_dynamic_indexing),
            ("bufferDeviceAddress", &mut v12.buffer_device_address),
            ("scalarBlockLayout", &mut v12.scalar_block_layout),
            ("runtimeDescriptorArray", &mut v12.runtime_descriptor_array),
            ("descriptorBindingPartiallyBound", &mut v12.descriptor_binding_partially_bound),
            (
                "descriptorBindingSampledImageUpdateAfterBind",
                &mut v12.descriptor_binding_sampled_image_update_after_bind,
            ),
            ("shaderSampledImageArrayNonUniformIndexing", &mut v12.shader_sampled_image_array_non_uniform_indexing),
            ("dynamicRendering", &mut v13.dynamic_rendering),
            ("synchronization2", &mut v13.synchronization2),
            ("maintenance4", &mut v13.maintenance4),
            ("shaderTerminateInvocation", &mut v13.shader_terminate_invocation),
            ("shaderDemoteToHelperInvocation", &mut v13.shader_demote_to_helper_invocation),
        ]
    }
}

impl Capabilities {
    /// Reads a device's capabilities, less what the options leave off. [`Error::Unsuitable`] says what one lacks.
    ///
    /// # Safety
    /// The device belongs to the instance, which is of Vulkan 1.3 or later.
    pub unsafe fn query(raw: &ash::Instance, device: vk::PhysicalDevice, options: DeviceOptions) -> Result<Self> {
        // SAFETY: `device` came from this instance.
        let (properties, extensions) =
            unsafe { (raw.get_physical_device_properties(device), raw.enumerate_device_extension_properties(device)?) };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
        if properties.api_version < vk::API_VERSION_1_3 {
            return Err(Error::Unsuitable(format!("{name} lacks Vulkan 1.3")));
        }

        let has_mesh = !options.without_mesh_shaders && has_extension(&extensions, ext::mesh_shader::NAME);
        let mut has = Features::default();
        let mut v11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Properties::default();
        let mut mesh = vk::PhysicalDeviceMeshShaderPropertiesEXT::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut has.v12).push_next(&mut has.v13);
        let mut more =
            vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v12).push_next(&mut v13);
        if has_mesh {
            features = features.push_next(&mut has.mesh);
            more = more.push_next(&mut mesh);
        }
        // SAFETY: the chains hold only structures of the device's version and extensions.
        unsafe {
            raw.get_physical_device_features2(device, &mut features);
            raw.get_physical_device_properties2(device, &mut more);
        }
        has.core = features.features;

        let mut missing: Vec<_> =
            has.required().into_iter().filter(|(_, on)| **on == 0).map(|(name, _)| name).collect();
        let operations = vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::ARITHMETIC;
        if !v11.subgroup_supported_operations.contains(operations) {
            missing.push("subgroup ballots and arithmetic");
        }
        if properties.limits.max_compute_work_group_invocations < 256 {
            missing.push("workgroups of 256 invocations");
        }
        // SAFETY: `device` came from this instance.
        let depth = unsafe { raw.get_physical_device_format_properties(device, vk::Format::D32_SFLOAT) };
        if !depth.optimal_tiling_features.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT) {
            missing.push("depth attachments of 32-bit floats");
        }
        if !missing.is_empty() {
            return Err(Error::Unsuitable(format!("{name} lacks {}", missing.join(", "))));
        }

        let mesh_shaders = has.mesh.mesh_shader == vk::TRUE;
        Ok(Self {
            name,
            kind: properties.device_type,
            identity: [properties.vendor_id, properties.device_id, properties.driver_version],
            limits: properties.limits,
            mesh_shaders,
            task_shaders: mesh_shaders
                && has.mesh.task_shader == vk::TRUE
                && has.core.vertex_pipeline_stores_and_atomics == vk::TRUE
                && v11.subgroup_supported_stages.contains(vk::ShaderStageFlags::TASK_EXT),
            max_mesh_groups: mesh.max_mesh_work_group_total_count,
            preferred_mesh_group_size: mesh.max_preferred_mesh_work_group_invocations,
            atomics_64: !options.without_atomics_64
                && has.core.shader_int64 == vk::TRUE
                && has.v12.shader_buffer_int64_atomics == vk::TRUE,
            block_compression: !options.without_block_compression && has.core.texture_compression_bc == vk::TRUE,
            anisotropy: has.core.sampler_anisotropy == vk::TRUE,
            max_textures: (v12.max_per_stage_descriptor_update_after_bind_sampled_images)
                .min(v12.max_per_stage_descriptor_update_after_bind_samplers)
                .min(v12.max_descriptor_set_update_after_bind_sampled_images)
                .min(v12.max_descriptor_set_update_after_bind_samplers)
                .min(v12.max_per_stage_update_after_bind_resources.saturating_sub(OTHER_RESOURCES)),
            max_allocation: v11.max_memory_allocation_size.min(v13.max_buffer_size),
            memory_budget: has_extension(&extensions, ext::memory_budget::NAME),
            portability_subset: has_extension(&extensions, khr::portability_subset::NAME),
        })
    }

    /// Turns on the features that these capabilities stand for, and turns none off.
    pub fn enable(&self, features: &mut Features) {
        let Features { core, v12, mesh, .. } = features;
        let optional = [
            (self.atomics_64, &mut core.shader_int64),
            (self.atomics_64, &mut v12.shader_buffer_int64_atomics),
            (self.block_compression, &mut core.texture_compression_bc),
            (self.anisotropy, &mut core.sampler_anisotropy),
            (self.mesh_shaders, &mut mesh.mesh_shader),
            (self.task_shaders, &mut mesh.task_shader),
            (self.task_shaders, &mut core.vertex_pipeline_stores_and_atomics),
        ];
        for (wanted, on) in optional {
            *on |= vk::Bool32::from(wanted);
        }
        for (_, on) in features.required() {
            *on = vk::TRUE;
        }
    }

    /// The device extensions that these capabilities stand for.
    pub fn extensions(&self) -> Vec<&'static CStr> {
        let wanted =
            [(self.mesh_shaders, ext::mesh_shader::NAME), (self.portability_subset, khr::portability_subset::NAME)];
        wanted.into_iter().filter_map(|(on, name)| on.then_some(name)).collect()
    }
}
