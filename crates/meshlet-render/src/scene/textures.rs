//! A scene's images and samplers, in one bindless array.

use std::collections::hash_map::{Entry, HashMap};
use std::io::{Read, Seek};
use std::sync::Arc;

use meshlet_format::Reader;
use meshlet_format::material::{self, Filter, Mipmaps, Wrap};
use meshlet_format::texture::Encoding;
use meshlet_gpu::{Binding, Buffer, Descriptor, DescriptorSet, Device, Image, Sampler, SetLayout, vk};
use meshlet_shaders::layout::ENVIRONMENT_TEXTURES;
use rayon::prelude::*;

use crate::upload::Uploads;
use crate::{Error, Result};

pub(crate) struct Textures {
    pub set: DescriptorSet,
    _owned: (Vec<Arc<Image>>, HashMap<material::Sampler, Sampler>, SetLayout),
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
    pub(super) fn load(
        device: &Arc<Device>,
        reader: &mut Reader<impl Read + Seek>,
        descriptors: &[(u32, material::Sampler)],
        uploads: &mut Uploads,
    ) -> Result<Self> {
        Error::check_limit("textures", descriptors.len(), max_textures(device) as usize)?;
        let count = reader.contents().images.len() as u32;
        let images: Vec<_> = (0..count).map(|index| load_image(device, reader, index, uploads)).collect::<Result<_>>()?;
        let mut samplers = HashMap::new();
        for &(_, sampler) in descriptors {
            if let Entry::Vacant(entry) = samplers.entry(sampler) {
                entry.insert(make_sampler(device, sampler)?);
            }
        }
        let pairs: Vec<_> = descriptors.iter().map(|(image, sampler)| (&*images[*image as usize], &samplers[sampler])).collect();
        let layout = texture_layout(device)?;
        let set = DescriptorSet::new(&layout, &[Descriptor::Textures(&pairs)])?;
        Ok(Self { set, _owned: (images, samplers, layout) })
    }
}

/// Loads an image from the largest level that the device takes.
fn load_image(device: &Arc<Device>, reader: &mut Reader<impl Read + Seek>, index: u32, uploads: &mut Uploads) -> Result<Arc<Image>> {
    let info = reader.contents().images[index as usize].clone();
    let capabilities = device.capabilities();
    let fits = |level: &u32| info.level_size(*level).iter().all(|side| *side <= capabilities.limits.max_image_dimension2_d);
    let first = (0..info.level_count()).find(fits).unwrap_or_default();
    let expands = info.encoding == Encoding::Bc7 && !capabilities.block_compression;
    let stage = |level| -> Result<_> {
        let stored = reader.read_image_level(index, level)?;
        let texels = if expands { expand_bc7(&stored, info.level_size(level)) } else { stored };
        Ok(Buffer::with_bytes(device, "a texture", &texels)?)
    };
    let levels = (first..info.level_count()).map(stage).collect::<Result<_>>()?;
    let format = match (info.encoding == Encoding::Bc7 && !expands, info.srgb) {
        (true, true) => vk::Format::BC7_SRGB_BLOCK,
        (true, false) => vk::Format::BC7_UNORM_BLOCK,
        (false, true) => vk::Format::R8G8B8A8_SRGB,
        (false, false) => vk::Format::R8G8B8A8_UNORM,
    };
    uploads.image(device, info.level_size(first), format, levels)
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
    let smooth = sampler.magnify == Filter::Linear && sampler.minify == Filter::Linear && sampler.mipmaps != Mipmaps::Off;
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
