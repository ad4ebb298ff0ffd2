//! A scene's images and samplers, in one bindless array.

use std::collections::hash_map::{Entry, HashMap};
use std::io::{Read, Seek};
use std::ops::Range;
use std::sync::Arc;

use meshlet_format::Reader;
use meshlet_format::material::{self, Filter, Mipmaps, Wrap};
use meshlet_format::texture::{Encoding, ImageInfo};
use meshlet_gpu::{Binding, Buffer, Descriptor, DescriptorSet, Device, Image, Sampler, SetLayout, vk};
use meshlet_shaders::layout::ENVIRONMENT_TEXTURES;
use rayon::prelude::*;

use crate::ranges::Ranges;
use crate::upload::{StagedImage, Uploads};
use crate::{Error, Result};

/// An image on its way to the GPU.
pub(super) struct LoadedImage {
    staged: StagedImage,
    pub bytes: u64,
}

pub(crate) struct Textures {
    pub set: DescriptorSet,
    device: Arc<Device>,
    layout: SetLayout,
    /// Each with its bytes.
    images: Vec<Option<(Arc<Image>, u64)>>,
    image_runs: Ranges,
    /// The image and the sampler of each bindless texture.
    descriptors: Vec<(u32, material::Sampler)>,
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
            device,
            layout,
            images: Vec::new(),
            image_runs: Ranges::default(),
            descriptors: Vec::new(),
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
        self.images[index as usize] = Some((uploads.image(loaded.staged), loaded.bytes));
        self.has_changed = true;
    }

    pub(super) fn remove_images(&mut self, run: Range<u32>) {
        self.images[run.start as usize..run.end as usize].fill(None);
        self.image_runs.give_back(run);
        self.has_changed = true;
    }

    pub(super) fn add_descriptors(&mut self, pairs: &[(u32, material::Sampler)]) -> Result<Range<u32>> {
        for &(_, sampler) in pairs {
            if let Entry::Vacant(entry) = self.samplers.entry(sampler) {
                entry.insert(make_sampler(&self.device, sampler)?);
            }
        }
        let (count, limit) = (self.descriptors.len() + pairs.len(), max_textures(&self.device));
        let full = Error::SceneTooLarge { what: "textures", count, limit: limit as usize };
        let run = self.descriptor_runs.take(pairs.len() as u32, limit).ok_or(full)?;
        let held = self.descriptors.len().min(run.end as usize);
        self.descriptors.splice(run.start as usize..held, pairs.iter().copied());
        self.has_changed |= !pairs.is_empty();
        Ok(run)
    }

    pub(super) fn remove_descriptors(&mut self, run: Range<u32>) {
        self.descriptor_runs.give_back(run);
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

    /// The bytes of those of these images that exist.
    pub(super) fn bytes(&self, run: Range<u32>) -> u64 {
        self.images.iter().skip(run.start as usize).take(run.len()).flatten().map(|(_, bytes)| bytes).sum()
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

/// How an image is held on a device, and its levels that neither the device nor `largest_side` forbid.
fn resident_form(device: &Device, info: &ImageInfo, largest_side: u32) -> (ImageInfo, Range<u32>) {
    let capabilities = device.capabilities();
    let largest = largest_side.min(capabilities.limits.max_image_dimension2_d);
    let first = (0..info.level_count()).find(|level| info.level_size(*level).iter().all(|side| *side <= largest));
    let encoding = if capabilities.block_compression { info.encoding } else { Encoding::Rgba8 };
    (ImageInfo { name: String::new(), encoding, ..*info }, first.unwrap_or_default()..info.level_count())
}

/// The GPU memory that [`load_image`] would take.
pub(super) fn image_bytes(device: &Device, info: &ImageInfo, largest_side: u32) -> u64 {
    let (form, levels) = resident_form(device, info, largest_side);
    levels.map(|level| form.level_bytes(level)).sum()
}

pub(super) fn load_image(
    device: &Arc<Device>,
    reader: &mut Reader<impl Read + Seek>,
    index: u32,
    largest_side: u32,
) -> Result<LoadedImage> {
    let info = reader.contents().images[index as usize].clone();
    let (form, levels) = resident_form(device, &info, largest_side);
    let stage = |level| -> Result<_> {
        let stored = reader.read_image_level(index, level)?;
        let texels = if form.encoding == info.encoding { stored } else { expand_bc7(&stored, info.level_size(level)) };
        Ok(Buffer::with_bytes(device, "a texture", &texels)?)
    };
    let format = match (form.encoding, info.srgb) {
        (Encoding::Bc7, true) => vk::Format::BC7_SRGB_BLOCK,
        (Encoding::Bc7, false) => vk::Format::BC7_UNORM_BLOCK,
        (Encoding::Rgba8, true) => vk::Format::R8G8B8A8_SRGB,
        (Encoding::Rgba8, false) => vk::Format::R8G8B8A8_UNORM,
    };
    let staged =
        StagedImage::new(device, info.level_size(levels.start), format, levels.map(stage).collect::<Result<_>>()?)?;
    Ok(LoadedImage { staged, bytes: image_bytes(device, &info, largest_side) })
}

fn expand_bc7(blocks: &[u8], size: [u32; 2]) -> Vec<u8> {
    let [width, height] = size.map(|side| side as usize);
    let mut texels = vec![0; width * height * 4];
    texels.par_chunks_mut(width * 16).zip(blocks.par_chunks(width.div_ceil(4) * 16)).for_each(|(rows, blocks)| {
        for (column, block) in blocks.chunks(16).enumerate() {
            let mut decoded = [0; 64];
            bcdec_rs::bc7(block, &mut decoded, 16);
            for (row, decoded) in rows.chunks_mut(width * 4).zip(decoded.chunks(16)) {
                let length = (row.len() - column * 16).min(16);
                row[column * 16..][..length].copy_from_slice(&decoded[..length]);
            }
        }
    });
    texels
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
