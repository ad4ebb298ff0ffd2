//! The light that surrounds a scene, prefiltered for shading.

mod filter;
mod microfacet;
mod panorama;
mod sky;

use std::sync::Arc;

use glam::Vec3;
use half::f16;
use meshlet_gpu::{Buffer, Device, Image, Sampler, vk};
use meshlet_shaders::layout::{self, ALBEDO_SIZE};

use self::panorama::Panorama;
use crate::upload::{StagedImage, Uploads};
use crate::{Error, Result};

/// The width of the largest image that is kept as the background.
const MAX_BACKGROUND_WIDTH: usize = 4096;

/// Radiance from every direction.
pub struct Environment {
    images: Vec<Arc<Image>>,
    wrapping: Sampler,
    clamping: Sampler,
    /// What the stored texels are multiplied by.
    unit: f32,
    is_built_in: bool,
    pub(crate) uploads: Uploads,
}

impl Environment {
    /// The built-in sky, which dims itself in a scene that has lights.
    pub fn sky(device: &Arc<Device>) -> Result<Self> {
        Ok(Self { is_built_in: true, ..Self::new(device, Panorama::from_fn(256, sky::radiance))? })
    }

    /// An equirectangular image of linear radiance, in rows from the top, with -Z at its centre.
    pub fn from_panorama(device: &Arc<Device>, [width, height]: [u32; 2], texels: Vec<Vec3>) -> Result<Self> {
        let (width, height) = (width as usize, height as usize);
        Error::check(
            !texels.is_empty() && texels.len() == width * height,
            "the environment needs one texel for each pixel",
        )?;
        Error::check(texels.iter().all(|texel| texel.is_finite()), "the environment's radiance must be finite")?;
        let mut panorama = Panorama { width, height, texels };
        while panorama.width.max(panorama.height) > MAX_BACKGROUND_WIDTH {
            panorama = panorama.halved();
        }
        Self::new(device, panorama)
    }

    fn new(device: &Arc<Device>, background: Panorama) -> Result<Self> {
        // A sun can be brighter than a half float.
        let unit = (background.texels.iter().map(|texel| texel.max_element()).fold(0.0, f32::max) / 32768.0).max(1.0);
        let (reflection, diffuse) = filter::prefilter(&background);
        let albedo =
            Panorama { width: ALBEDO_SIZE as usize, height: ALBEDO_SIZE as usize, texels: microfacet::albedo_table() };
        let mut sources = [
            (layout::ENVIRONMENT_BACKGROUND, vec![background], unit),
            (layout::ENVIRONMENT_REFLECTION, reflection, unit),
            (layout::ENVIRONMENT_DIFFUSE, vec![diffuse], unit),
            (layout::ENVIRONMENT_ALBEDO, vec![albedo], 1.0),
        ];
        sources.sort_by_key(|(index, ..)| *index);

        let (mut uploads, mut images) = (Uploads::new(device), Vec::new());
        for (_, levels, unit) in sources {
            let stage = |level: &Panorama| {
                let to_half = |texel: &Vec3| (texel.max(Vec3::ZERO) / unit).extend(1.0).to_array().map(f16::from_f32);
                let texels: Vec<_> = level.texels.iter().map(to_half).collect();
                Buffer::with_bytes(device, "the environment", bytemuck::cast_slice(&texels))
            };
            let staged = levels.iter().map(stage).collect::<meshlet_gpu::Result<_>>()?;
            let size = [levels[0].width as u32, levels[0].height as u32];
            images.push(uploads.image(StagedImage::new(device, size, vk::Format::R16G16B16A16_SFLOAT, staged)?));
        }
        let clamping = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .max_lod(vk::LOD_CLAMP_NONE)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE);
        let wrapping = Sampler::new(device, &clamping.address_mode_u(vk::SamplerAddressMode::REPEAT))?;
        Ok(Self { images, wrapping, clamping: Sampler::new(device, &clamping)?, unit, is_built_in: false, uploads })
    }

    pub(crate) fn textures(&self) -> Vec<(&Image, &Sampler)> {
        let sampler = |index| if index == layout::ENVIRONMENT_ALBEDO { &self.clamping } else { &self.wrapping };
        (0..).zip(&self.images).map(|(index, image)| (&**image, sampler(index))).collect()
    }

    /// What shaders multiply the stored texels by.
    pub(crate) fn scale(&self, scene_has_lights: bool) -> f32 {
        if self.is_built_in && scene_has_lights { sky::DIMMED_PEAK / sky::PEAK } else { self.unit }
    }
}
