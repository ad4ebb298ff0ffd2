//! Materials as shaders read them.

use std::collections::HashMap;

use glam::Vec3;
use meshlet_format::material::{self, Alpha, Sampler, Slot};
use meshlet_shaders::layout::{self, Material, TextureUse};

/// What a scene uses. Shaders are compiled, and passes run, for this alone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Features {
    /// A bit for each raster class.
    pub classes: u32,
    pub textured: bool,
    pub coated: bool,
    pub deformation: bool,
}

impl Features {
    pub fn has_class(&self, class: u32) -> bool {
        self.classes >> class & 1 != 0
    }

    pub fn has_coverage(&self, coverage: u32) -> bool {
        self.has_class(2 * coverage) || self.has_class(2 * coverage + 1)
    }
}

#[derive(Default)]
pub(super) struct Materials {
    pub materials: Vec<Material>,
    pub uses: Vec<TextureUse>,
    /// The image and sampler of each bindless texture.
    pub descriptors: Vec<(u32, Sampler)>,
    pub features: Features,
}

impl Materials {
    pub fn new(sources: &[material::Material]) -> Self {
        let mut table = Self::default();
        let mut known = HashMap::new();
        for source in sources {
            let mut material = factors(source);
            for texture in &source.textures {
                let descriptor = *known.entry((texture.image, texture.sampler)).or_insert_with(|| {
                    table.descriptors.push((texture.image, texture.sampler));
                    table.descriptors.len() as u32 - 1
                });
                let transform = texture.transform.to_cols_array_2d().map(Into::into);
                material.textures[slot_index(texture.slot) as usize] = table.uses.len() as u32;
                table.uses.push(TextureUse { transform, descriptor, uv_set: texture.uv_set });
            }
            table.materials.push(material);
            table.features.classes |= 1 << source.raster_class().index();
            table.features.coated |= source.clearcoat > 0.0;
        }
        table.features.textured = !table.uses.is_empty();
        table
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
