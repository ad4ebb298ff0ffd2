//! Descriptor sets that are written once.

use std::sync::Arc;

use ash::vk;

use crate::retire::Owned;
use crate::{Buffer, Device, Image, Result, Sampler};

/// One binding of a set. Bindings are numbered by their position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A uniform buffer.
    Uniforms,
    /// Part of a storage buffer.
    Storage,
    /// An image read without a sampler, in the read-only layout.
    SampledImage,
    /// An image in the general layout.
    StorageImage,
    /// Up to this many images with samplers, in the read-only layout.
    Textures(u32),
}

impl Binding {
    fn pool_size(self) -> vk::DescriptorPoolSize {
        let (ty, descriptor_count) = match self {
            Self::Uniforms => (vk::DescriptorType::UNIFORM_BUFFER, 1),
            Self::Storage => (vk::DescriptorType::STORAGE_BUFFER, 1),
            Self::SampledImage => (vk::DescriptorType::SAMPLED_IMAGE, 1),
            Self::StorageImage => (vk::DescriptorType::STORAGE_IMAGE, 1),
            Self::Textures(count) => (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, count),
        };
        vk::DescriptorPoolSize { ty, descriptor_count }
    }

    fn flags(self) -> vk::DescriptorBindingFlags {
        match self {
            // Updating after binding is never done, but it brings the larger limits.
            Self::Textures(_) => {
                vk::DescriptorBindingFlags::PARTIALLY_BOUND | vk::DescriptorBindingFlags::UPDATE_AFTER_BIND
            }
            _ => vk::DescriptorBindingFlags::empty(),
        }
    }
}

/// What goes into one binding.
#[derive(Clone, Copy)]
pub enum Descriptor<'a> {
    /// For [`Binding::Uniforms`] and [`Binding::Storage`], with an offset and a length.
    Buffer(&'a Buffer, u64, u64),
    /// For [`Binding::SampledImage`] and [`Binding::StorageImage`].
    Image(&'a Image),
    /// For [`Binding::Textures`].
    Textures(&'a [(&'a Image, &'a Sampler)]),
}

/// The bindings of a set, visible to every shader stage.
pub struct SetLayout {
    pub(crate) handle: Owned<vk::DescriptorSetLayout>,
    bindings: Vec<Binding>,
}

impl SetLayout {
    /// Makes a layout.
    pub fn new(device: &Arc<Device>, bindings: &[Binding]) -> Result<Self> {
        let entries: Vec<_> = (0..)
            .zip(bindings)
            .map(|(index, binding)| {
                let size = binding.pool_size();
                vk::DescriptorSetLayoutBinding::default()
                    .binding(index)
                    .descriptor_type(size.ty)
                    .descriptor_count(size.descriptor_count)
                    .stage_flags(vk::ShaderStageFlags::ALL)
            })
            .collect();
        let flags: Vec<_> = bindings.iter().map(|binding| binding.flags()).collect();
        let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let info = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
            .bindings(&entries)
            .push_next(&mut flags);
        // SAFETY: everything that `info` points to lives through the call.
        let handle = Owned::new(device, unsafe { device.raw.create_descriptor_set_layout(&info, None) }?);
        Ok(Self { handle, bindings: bindings.to_vec() })
    }
}

/// A set in a pool of its own. Keep what it names alive for as long as it is bound.
pub struct DescriptorSet {
    pub(crate) raw: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
}

impl DescriptorSet {
    /// Makes a set with one descriptor for each of the layout's bindings.
    pub fn new(layout: &SetLayout, descriptors: &[Descriptor]) -> Result<Self> {
        assert_eq!(descriptors.len(), layout.bindings.len());
        let device = &layout.handle.device;
        let sizes: Vec<_> = layout.bindings.iter().map(|binding| binding.pool_size()).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)
            .max_sets(1)
            .pool_sizes(&sizes);
        // SAFETY: everything that `info` points to lives through the call.
        let pool = Owned::new(device, unsafe { device.raw.create_descriptor_pool(&info, None) }?);
        let layouts = [layout.handle.raw];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.raw).set_layouts(&layouts);
        // SAFETY: the pool was sized for exactly this set.
        let raw = unsafe { device.raw.allocate_descriptor_sets(&info) }?[0];

        for (index, (binding, descriptor)) in (0..).zip(layout.bindings.iter().zip(descriptors)) {
            let layout = match binding {
                Binding::StorageImage => vk::ImageLayout::GENERAL,
                _ => vk::ImageLayout::READ_ONLY_OPTIMAL,
            };
            let view =
                |image: &Image| vk::DescriptorImageInfo::default().image_view(image.view.raw).image_layout(layout);
            let write = vk::WriteDescriptorSet::default()
                .dst_set(raw)
                .dst_binding(index)
                .descriptor_type(binding.pool_size().ty);
            let (buffers, images): (_, Vec<_>);
            let write = match descriptor {
                Descriptor::Buffer(buffer, offset, length) => {
                    buffers =
                        [vk::DescriptorBufferInfo::default().buffer(buffer.handle.raw).offset(*offset).range(*length)];
                    write.buffer_info(&buffers)
                }
                Descriptor::Image(image) => {
                    images = vec![view(image)];
                    write.image_info(&images)
                }
                Descriptor::Textures([]) => continue,
                Descriptor::Textures(textures) => {
                    images = textures.iter().map(|(image, sampler)| view(image).sampler(sampler.0.raw)).collect();
                    write.image_info(&images)
                }
            };
            // SAFETY: the set is new, so no command buffer uses it.
            unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        }
        Ok(Self { raw, _pool: pool })
    }
}
