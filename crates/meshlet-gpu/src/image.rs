//! Two-dimensional images and their samplers.

use std::marker::PhantomData;
use std::sync::Arc;

use ash::vk;

use crate::retire::{Owned, OwnedMemory};
use crate::{Device, Memory, Request, Result};

/// The size and format of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageShape {
    /// Width and height.
    pub size: [u32; 2],
    /// The number of mip levels.
    pub levels: u32,
    /// The format of its texels.
    pub format: vk::Format,
}

impl ImageShape {
    pub(crate) fn aspect(&self) -> vk::ImageAspectFlags {
        if self.format == vk::Format::D32_SFLOAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    pub(crate) fn whole(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default().aspect_mask(self.aspect()).level_count(self.levels).layer_count(1)
    }

    pub(crate) fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default().aspect_mask(self.aspect()).mip_level(level).layer_count(1)
    }

    pub(crate) fn extent(&self, level: u32) -> vk::Extent3D {
        let [width, height] = self.size.map(|side| (side >> level).max(1));
        vk::Extent3D { width, height, depth: 1 }
    }
}

/// An image, its memory and a view of all of it.
pub struct Image {
    pub(crate) view: Owned<vk::ImageView>,
    pub(crate) handle: Owned<vk::Image>,
    _memory: OwnedMemory,
    shape: ImageShape,
}

impl Image {
    /// Makes an image in the undefined layout.
    pub fn new(
        device: &Arc<Device>,
        name: &'static str,
        shape: ImageShape,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(shape.format)
            .extent(shape.extent(0))
            .mip_levels(shape.levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the image is bound once, to memory that meets its requirements, before its view is made.
        unsafe {
            let handle = Owned::new(device, device.raw.create_image(&info, None)?);
            let requirements = device.raw.get_image_memory_requirements(handle.raw);
            let memory =
                OwnedMemory::new(device, Request { name, requirements, memory: Memory::Device, is_buffer: false })?;
            device.raw.bind_image_memory(handle.raw, memory.block().memory, memory.block().offset)?;
            let info = vk::ImageViewCreateInfo::default()
                .image(handle.raw)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(shape.format)
                .subresource_range(shape.whole());
            let view = Owned::new(device, device.raw.create_image_view(&info, None)?);
            Ok(Self { view, handle, _memory: memory, shape })
        }
    }

    /// Its size and format.
    pub fn shape(&self) -> ImageShape {
        self.shape
    }

    /// The image as something to draw to.
    pub fn attachment(&self) -> Attachment<'_> {
        Attachment { view: self.view.raw, format: self.shape.format, _image: PhantomData }
    }
}

/// A view that can be drawn to.
#[derive(Clone, Copy, Debug)]
pub struct Attachment<'a> {
    pub(crate) view: vk::ImageView,
    format: vk::Format,
    _image: PhantomData<&'a Image>,
}

impl Attachment<'_> {
    /// Wraps a host's view.
    ///
    /// # Safety
    /// It views one level and layer of a single-sampled image of this format with attachment usage, at least as large
    /// as what is drawn. It is in an attachment layout when drawn to, and lives until those frames are complete.
    pub unsafe fn from_raw(view: vk::ImageView, format: vk::Format) -> Self {
        Self { view, format, _image: PhantomData }
    }

    /// Its format.
    pub fn format(&self) -> vk::Format {
        self.format
    }
}

/// A texture sampler.
pub struct Sampler(pub(crate) Owned<vk::Sampler>);

impl Sampler {
    /// Makes a sampler.
    pub fn new(device: &Arc<Device>, info: &vk::SamplerCreateInfo) -> Result<Self> {
        // SAFETY: the structure is plain data that lives through the call.
        Ok(Self(Owned::new(device, unsafe { device.raw.create_sampler(info, None) }?)))
    }
}
