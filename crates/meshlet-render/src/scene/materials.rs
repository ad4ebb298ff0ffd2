//! Materials as shaders read them.

use std::ops::Range;

use glam::Vec3;
use meshlet_format::material::{self, Alpha, Slot};
use meshlet_shaders::layout::{self, Material, TextureUse};

use super::tables::Tables;
use super::textures::Textures;
use super::{Features, Key};
use crate::Result;

/// Materials that came into the scene together, and their runs of its tables.
#[derive(Default)]
pub(super) struct MaterialSet {
    pub features: Features,
    materials: Range<u32>,
    uses: Range<u32>,
    /// The bindless texture of each use.
    descriptors: Vec<u32>,
}

/// A material that instances can use instead of their own.
pub(super) struct Override {
    pub set: MaterialSet,
    pub class: u32,
    /// The asset whose images it uses.
    pub owner: Option<Key>,
    pub users: usize,
}

impl MaterialSet {
    /// The materials' images count from `first_image` among the scene's. Takes nothing if it fails.
    pub fn add(
        sources: &[material::Material],
        first_image: u32,
        tables: &mut Tables,
        textures: &mut Textures,
    ) -> Result<Self> {
        let features = Features {
            classes: sources.iter().fold(0, |classes, source| classes | 1 << source.raster_class().index()),
            textured: sources.iter().any(|source| !source.textures.is_empty()),
            coated: sources.iter().any(|source| source.clearcoat > 0.0),
            ..Features::default()
        };
        let mut set = Self { features, ..Self::default() };
        match set.enter(sources, first_image, tables, textures) {
            Ok(()) => Ok(set),
            Err(error) => {
                set.remove(tables, textures);
                Err(error)
            }
        }
    }

    fn enter(
        &mut self,
        sources: &[material::Material],
        first_image: u32,
        tables: &mut Tables,
        textures: &mut Textures,
    ) -> Result<()> {
        self.materials = tables.materials.take(sources.len())?;
        self.uses = tables.texture_uses.take(sources.iter().map(|source| source.textures.len()).sum())?;
        let mut indices = self.uses.clone();
        for (material, source) in tables.materials.edit(self.materials.clone()).iter_mut().zip(sources) {
            *material = factors(source);
            for (texture, index) in source.textures.iter().zip(&mut indices) {
                let descriptor = textures.hold_descriptor(first_image + texture.image, texture.sampler)?;
                self.descriptors.push(descriptor);
                let transform = texture.transform.to_cols_array_2d().map(Into::into);
                tables.texture_uses.write(index, &[TextureUse { transform, descriptor, uv_set: texture.uv_set }]);
                material.textures[slot_index(texture.slot) as usize] = index;
            }
        }
        Ok(())
    }

    pub fn first(&self) -> u32 {
        self.materials.start
    }

    pub fn remove(self, tables: &mut Tables, textures: &mut Textures) {
        tables.materials.give_back(self.materials);
        tables.texture_uses.give_back(self.uses);
        self.descriptors.into_iter().for_each(|descriptor| textures.release_descriptor(descriptor));
    }
}

fn factors(source: &material::Material) -> Material {
    let flag = |on: bool, bit: u32| if on { bit } else { 0 };
    let head_on = if source.specular_glossiness { 1.0 } else { ((source.ior - 1.0) / (source.ior + 1.0)).powi(2) };
    Material {
        base_color: source.base_color,
        emissive: source.emissive,
        flags: flag(source.unlit, layout::MATERIAL_UNLIT)
            | flag(source.specular_glossiness, layout::MATERIAL_GLOSSINESS)
            | flag(source.alpha == Alpha::Blend, layout::MATERIAL_BLEND),
        reflectance: (source.specular_color * head_on).max(Vec3::ZERO),
        specular: source.specular,
        metallic: source.metallic,
        roughness: source.roughness,
        normal_scale: source.normal_scale,
        occlusion_strength: source.occlusion_strength,
        clearcoat: source.clearcoat,
        clearcoat_roughness: source.clearcoat_roughness,
        clearcoat_normal_scale: source.clearcoat_normal_scale,
        transmission: source.transmission,
        alpha_cutoff: if let Alpha::Mask { cutoff } = source.alpha { cutoff } else { f32::MIN },
        textures: [layout::NONE; layout::SLOT_COUNT as usize],
    }
}

fn slot_index(slot: Slot) -> u32 {
    match slot {
        Slot::BaseColor => layout::SLOT_BASE_COLOR,
        Slot::MetallicRoughness => layout::SLOT_METALLIC_ROUGHNESS,
        Slot::Normal => layout::SLOT_NORMAL,
        Slot::Occlusion => layout::SLOT_OCCLUSION,
        Slot::Emissive => layout::SLOT_EMISSIVE,
        Slot::Specular => layout::SLOT_SPECULAR,
        Slot::SpecularColor => layout::SLOT_SPECULAR_COLOR,
        Slot::Clearcoat => layout::SLOT_CLEARCOAT,
        Slot::ClearcoatRoughness => layout::SLOT_CLEARCOAT_ROUGHNESS,
        Slot::ClearcoatNormal => layout::SLOT_CLEARCOAT_NORMAL,
        Slot::Transmission => layout::SLOT_TRANSMISSION,
    }
}
