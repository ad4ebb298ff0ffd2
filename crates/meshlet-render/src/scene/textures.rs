//! A scene's images and samplers, in one bindless array.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::sync::Arc;

use meshlet_format::material::{self, Filter, Mipmaps, Wrap};
use meshlet_gpu::{Binding, Buffer, Descriptor, DescriptorSet, Device, Image, Sampler, SetLayout, vk};
use meshlet_shaders::layout::ENVIRONMENT_TEXTURES;

use super::images::LoadedImage;
use crate::ranges::Ranges;
use crate::upload::{StagedImage, Uploads};
use crate::{Error, Result};

pub(crate) struct Textures {
    pub set: DescriptorSet,
    /// Of all resident levels.
    pub(super) bytes: u64,
    device: Arc<Device>,
    layout: SetLayout,
    /// Each with its bytes.
    images: Vec<Option<(Arc<Image>, u64)>>,
    image_runs: Ranges,
    /// The image and the sampler of each bindless texture.
    descriptors: Vec<(u32, material::Sampler)>,
    /// The index of each that is in use, and how many uses it has.
    holds: HashMap<(u32, material::Sampler), (u32, usize)>,
    descriptor_runs: Ranges,
    samplers: HashMap<material::Sampler, Sampler>,
    /// Stands in for the images that are gone.
    blank: Arc<Image>,
    has_changed: bool,
}

/// The length of the array, which leaves room under the device's limit for the frame's own images.
fn max_textures(device: &Device) -> u32 {
    device.capabilities().max_textures.saturating_sub(ENVIRONMENT_TEXTURES + 2).clamp(1, 16384)
}

/// The layout of the array's set, the same for every scene.
pub(crate) fn texture_layout(device: &Arc<Device>) -> Result<SetLayout> {
    Ok(SetLayout::new(device, &[Binding::Textures(max_textures(device))])?)
}

impl Textures {
    pub(super) fn new(uploads: &mut Uploads) -> Result<Self> {
        let device = uploads.device.clone();
        let texel = Buffer::with_bytes(&device, "a texture", &[255; 4])?;
        let layout = texture_layout(&device)?;
        Ok(Self {
            set: DescriptorSet::new(&layout, &[Descriptor::Textures(&[])])?,
            blank: uploads.image(StagedImage::new(&device, [1, 1], vk::Format::R8G8B8A8_UNORM, vec![texel])?),
            bytes: 0,
            device,
            layout,
            images: Vec::new(),
            image_runs: Ranges::default(),
            descriptors: Vec::new(),
            holds: HashMap::new(),
            descriptor_runs: Ranges::default(),
            samplers: HashMap::new(),
            has_changed: false,
        })
    }

    pub(super) fn add_images(&mut self, images: Vec<LoadedImage>, uploads: &mut Uploads) -> Range<u32> {
        let run = self.image_runs.take(images.len() as u32, u32::MAX).expect("fewer images than memory could hold");
        self.images.resize(self.image_runs.end() as usize, None);
        run.clone().zip(images).for_each(|(index, loaded)| self.replace_image(index, loaded, uploads));
        run
    }

    pub(super) fn replace_image(&mut self, index: u32, loaded: LoadedImage, uploads: &mut Uploads) {
        self.set_image(index, Some((uploads.image(loaded.staged), loaded.bytes)));
    }

    pub(super) fn remove_images(&mut self, run: Range<u32>) {
        run.clone().for_each(|index| self.set_image(index, None));
        self.image_runs.give_back(run);
    }

    fn set_image(&mut self, index: u32, image: Option<(Arc<Image>, u64)>) {
        self.bytes += image.as_ref().map_or(0, |(_, bytes)| *bytes);
        self.bytes -= std::mem::replace(&mut self.images[index as usize], image).map_or(0, |(_, bytes)| bytes);
        self.has_changed = true;
    }

    /// The bindless texture for an image and a sampler, which all their uses share.
    pub(super) fn hold_descriptor(&mut self, image: u32, sampler: material::Sampler) -> Result<u32> {
        let pair = (image, sampler);
        if let Some((index, uses)) = self.holds.get_mut(&pair) {
            *uses += 1;
            return Ok(*index);
        }
        if let Entry::Vacant(entry) = self.samplers.entry(sampler) {
            entry.insert(make_sampler(&self.device, sampler)?);
        }
        let limit = max_textures(&self.device);
        let full = Error::SceneTooLarge { what: "textures", count: self.holds.len() + 1, limit: limit as usize };
        let index = self.descriptor_runs.take(1, limit).ok_or(full)?.start;
        self.descriptors.resize(self.descriptor_runs.end() as usize, pair);
        self.descriptors[index as usize] = pair;
        self.holds.insert(pair, (index, 1));
        self.has_changed = true;
        Ok(index)
    }

    pub(super) fn release_descriptor(&mut self, index: u32) {
        if let Entry::Occupied(mut hold) = self.holds.entry(self.descriptors[index as usize]) {
            hold.get_mut().1 -= 1;
            if hold.get().1 == 0 {
                hold.remove();
                self.descriptor_runs.give_back(index..index + 1);
            }
        }
    }

    pub(super) fn descriptor_count(&self) -> u32 {
        self.descriptors.len() as u32
    }

    pub(super) fn descriptor_images(&self) -> Vec<u32> {
        self.descriptors.iter().map(|(image, _)| *image).collect()
    }

    /// The greatest side of an image's resident levels.
    pub(super) fn side(&self, image: u32) -> u32 {
        self.images[image as usize].as_ref().map_or(0, |(image, _)| image.shape().size[0].max(image.shape().size[1]))
    }

    /// Makes a new set if anything has changed, since frames in flight still use the old one.
    pub(super) fn flush(&mut self) -> Result<()> {
        if self.has_changed {
            let image = |index: u32| &**self.images[index as usize].as_ref().map_or(&self.blank, |(image, _)| image);
            let pairs: Vec<_> =
                self.descriptors.iter().map(|(index, sampler)| (image(*index), &self.samplers[sampler])).collect();
            self.set = DescriptorSet::new(&self.layout, &[Descriptor::Textures(&pairs)])?;
            self.has_changed = false;
        }
        Ok(())
    }
}

fn make_sampler(device: &Arc<Device>, sampler: material::Sampler) -> Result<Sampler> {
    let filter = |filter| if filter == Filter::Nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    let [wrap_u, wrap_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let smooth =
        sampler.magnify == Filter::Linear && sampler.minify == Filter::Linear && sampler.mipmaps != Mipmaps::Off;
    let blends_levels = sampler.mipmaps == Mipmaps::Linear;
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampler.magnify))
        .min_filter(filter(sampler.minify))
        .mipmap_mode(if blends_levels { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST })
        // A quarter still rounds to the first level, but lets minification be told from magnification.
        .max_lod(if sampler.mipmaps == Mipmaps::Off { 0.25 } else { vk::LOD_CLAMP_NONE })
        .address_mode_u(wrap_u)
        .address_mode_v(wrap_v)
        .anisotropy_enable(smooth && device.capabilities().anisotropy)
        .max_anisotropy(device.capabilities().limits.max_sampler_anisotropy.min(16.0));
    Ok(Sampler::new(device, &info)?)
}
