//! A material's textures: their images, samplers, transforms and sets of coordinates.

use glam::{Affine2, Vec2, Vec3};
use meshlet_format::material::{Filter, Material, Mipmaps, Sampler, Slot, TextureUse, Wrap};

use crate::document::Document;
use crate::error::{Result, ensure};
use crate::schema::{self, Id, TextureInfo};
use crate::texture::{Requests, Usage};

/// Adds the textures to `material`, and returns the file's sets of coordinates that they read as sets 0 and 1.
pub fn attach<'a>(
    document: &'a Document,
    source: &schema::Material,
    material: &mut Material,
    requests: &mut Requests<'a>,
) -> Result<Vec<Id>> {
    let root = &document.root;
    let mut uv_sets = Vec::new();
    for (slot, info) in slots(source, material) {
        let texture = root.textures.find(info.index)?;
        let Some(image) = texture.extensions.webp.source.or(texture.extensions.basisu.source).or(texture.source) else {
            document.warnings.add(format!("texture {} has no image in a supported format and was ignored", info.index));
            continue;
        };
        let placement = &info.extensions.transform;
        let set = placement.tex_coord.unwrap_or(info.tex_coord);
        if !uv_sets.contains(&set) && uv_sets.len() < 2 {
            uv_sets.push(set);
        }
        let Some(uv_set) = uv_sets.iter().position(|&kept| kept == set) else {
            document.warnings.add(format!("texture {} needs a third set of coordinates and was ignored", info.index));
            continue;
        };
        // The angle is counter-clockwise on the image, where V points down.
        let scale = placement.scale.map_or(Vec2::ONE, Vec2::from);
        let transform = Affine2::from_scale_angle_translation(scale, -placement.rotation, placement.offset.into());
        ensure!(transform.is_finite(), "the transform of texture {} is not finite", info.index);
        let sampler = texture.sampler.map(|id| root.samplers.find(id).map(sampler)).transpose()?.unwrap_or_default();
        let image = requests.add(image, root.images.find(image)?, Usage::new(slot, material, &sampler));
        material.textures.push(TextureUse { slot, image, sampler, uv_set: uv_set as u32, transform });
    }
    Ok(uv_sets)
}

/// The textures that can change the material's look, the most important first.
fn slots<'a>(source: &'a schema::Material, material: &Material) -> Vec<(Slot, &'a TextureInfo)> {
    let (pbr, layers) = (&source.pbr_metallic_roughness, &source.extensions);
    let (base_color, specular_color) = match &layers.specular_glossiness {
        Some(glossy) if material.specular_glossiness => (&glossy.diffuse_texture, &glossy.specular_glossiness_texture),
        _ => (&pbr.base_color_texture, &layers.specular.specular_color_texture),
    };
    let lit = !material.unlit;
    let metal_rough = lit && !material.specular_glossiness;
    let coated = material.clearcoat > 0.0;
    [
        (Slot::BaseColor, base_color, true),
        (Slot::Normal, &source.normal_texture, lit),
        (Slot::MetallicRoughness, &pbr.metallic_roughness_texture, metal_rough),
        (Slot::Emissive, &source.emissive_texture, material.emissive != Vec3::ZERO),
        (Slot::SpecularColor, specular_color, lit),
        (Slot::Occlusion, &source.occlusion_texture, lit),
        (Slot::Transmission, &layers.transmission.transmission_texture, material.transmission > 0.0),
        (Slot::Specular, &layers.specular.specular_texture, metal_rough),
        (Slot::Clearcoat, &layers.clearcoat.clearcoat_texture, coated),
        (Slot::ClearcoatRoughness, &layers.clearcoat.clearcoat_roughness_texture, coated),
        (Slot::ClearcoatNormal, &layers.clearcoat.clearcoat_normal_texture, coated),
    ]
    .into_iter()
    .filter_map(|(slot, texture, matters)| Some((slot, texture.as_deref().filter(|_| matters)?)))
    .collect()
}

/// The numbers are OpenGL's.
fn sampler(source: &schema::Sampler) -> Sampler {
    let (minify, mipmaps) = match source.min_filter.0 {
        9728 => (Filter::Nearest, Mipmaps::Off),
        9729 => (Filter::Linear, Mipmaps::Off),
        9984 => (Filter::Nearest, Mipmaps::Nearest),
        9985 => (Filter::Linear, Mipmaps::Nearest),
        9986 => (Filter::Nearest, Mipmaps::Linear),
        _ => (Filter::Linear, Mipmaps::Linear),
    };
    let wrap = [source.wrap_s, source.wrap_t].map(|mode| match mode.0 {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let magnify = if source.mag_filter.0 == 9728 { Filter::Nearest } else { Filter::Linear };
    Sampler { magnify, minify, mipmaps, wrap }
}
