//! Materials as shaders read them.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;
use meshlet_format::material::{self, Alpha, Slot};
use meshlet_shaders::layout::{self, Material, TextureUse};

use super::Key;
use super::tables::Tables;
use super::textures::Textures;
use crate::Result;

/// What a scene uses. Shaders are compiled, and passes run, for this alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Features {
    /// A bit for each raster class.
    pub classes: u32,
    pub textured: bool,
    pub coated: bool,
    pub deformation: bool,
    pub streaming: bool,
}

impl Features {
    /// Of the materials of both.
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            classes: self.classes | other.classes,
            textured: self.textured || other.textured,
            coated: self.coated || other.coated,
            ..self
        }
    }

    pub fn has_class(&self, class: u32) -> bool {
        self.classes >> class & 1 != 0
    }

    pub fn has_coverage(&self, coverage: u32) -> bool {
        self.has_class(2 * coverage) || self.has_class(2 * coverage + 1)
    }
}

/// Materials that came into the scene together, and their runs of its tables.
pub(super) struct MaterialSet {
    pub features: Features,
    materials: Range<u32>,
    uses: Range<u32>,
    descriptors: Range<u32>,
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
    /// The materials' images count from `first_image` among the scene's.
    pub fn add(
        sources: &[material::Material],
        first_image: u32,
        tables: &mut Tables,
        textures: &mut Textures,
    ) -> Result<Self> {
        let (mut pairs, mut known) = (Vec::new(), HashMap::new());
        let mut uses = Vec::new();
        for texture in sources.iter().flat_map(|source| &source.textures) {
            let descriptor = *known.entry((texture.image, texture.sampler)).or_insert_with(|| {
                pairs.push((first_image + texture.image, texture.sampler));
                pairs.len() as u32 - 1
            });
            uses.push(TextureUse {
                transform: texture.transform.to_cols_array_2d().map(Into::into),
                descriptor,
                uv_set: texture.uv_set,
            });
        }
        let descriptors = textures.add_descriptors(&pairs)?;
        uses.iter_mut().for_each(|it| it.descriptor += descriptors.start);

        let features = Features {
            classes: sources.iter().fold(0, |classes, source| classes | 1 << source.raster_class().index()),
            textured: !uses.is_empty(),
            coated: sources.iter().any(|source| source.clearcoat > 0.0),
            ..Features::default()
        };
        let set = Self {
            features,
            materials: tables.materials.take(sources.len())?,
            uses: tables.texture_uses.take(uses.len())?,
            descriptors,
        };
        tables.texture_uses.write(set.uses.start, &uses);
        let mut indices = set.uses.clone();
        for (material, source) in tables.materials.edit(set.materials.clone()).iter_mut().zip(sources) {
            *material = factors(source);
            for (texture, index) in source.textures.iter().zip(&mut indices) {
                material.textures[slot_index(texture.slot) as usize] = index;
            }
        }
        Ok(set)
    }

    pub fn first(&self) -> u32 {
        self.materials.start
    }

    pub fn remove(self, tables: &mut Tables, textures: &mut Textures) {
        tables.materials.give_back(self.materials);
        tables.texture_uses.give_back(self.uses);
        textures.remove_descriptors(self.descriptors);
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
