//! A material's numbers, with glTF's defaults and held to its ranges.

use glam::{Vec3, Vec4};
use meshlet_format::material::{Alpha, Material};

use crate::error::{Result, ensure};
use crate::schema::{self, AlphaMode, MaybeTexture};

/// The material without its textures.
pub fn convert(source: &schema::Material) -> Result<Material> {
    let (pbr, layers) = (&source.pbr_metallic_roughness, &source.extensions);
    let share = |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0);
    let rgba = |factor: Option<[f32; 4]>| factor.map_or(Vec4::ONE, Vec4::from_array).clamp(Vec4::ZERO, Vec4::ONE);
    let rgb = |factor: Option<[f32; 3]>| factor.map_or(Vec3::ONE, Vec3::from).max(Vec3::ZERO);
    let scale = |texture: &MaybeTexture| texture.as_ref().and_then(|texture| texture.scale).unwrap_or(1.0);

    let mut material = Material {
        name: source.name.clone().unwrap_or_default(),
        base_color: rgba(pbr.base_color_factor),
        metallic: share(pbr.metallic_factor),
        roughness: share(pbr.roughness_factor),
        alpha: match source.alpha_mode {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Mask { cutoff: source.alpha_cutoff.unwrap_or(0.5).clamp(0.0, f32::MAX) },
            AlphaMode::Blend => Alpha::Blend,
        },
        double_sided: source.double_sided,
        unlit: layers.unlit.is_some(),
        ..Material::default()
    };
    if material.unlit {
        return Ok(material);
    }

    material.emissive = rgb(Some(source.emissive_factor)) * layers.emissive.emissive_strength.unwrap_or(1.0).max(0.0);
    material.normal_scale = scale(&source.normal_texture);
    material.occlusion_strength = share(source.occlusion_texture.as_ref().and_then(|texture| texture.strength));
    if let Some(glossy) = &layers.specular_glossiness {
        // glTF allows none of the layers below together with this model.
        material.specular_glossiness = true;
        material.base_color = rgba(glossy.diffuse_factor);
        material.metallic = 0.0;
        material.roughness = 1.0 - share(glossy.glossiness_factor);
        material.specular_color = rgb(glossy.specular_factor).min(Vec3::ONE);
    } else {
        // Zero is the one value below one that has a meaning: an infinite index.
        material.ior = layers.ior.ior.map_or(material.ior, |ior| if ior == 0.0 { ior } else { ior.max(1.0) });
        material.specular = share(layers.specular.specular_factor);
        material.specular_color = rgb(layers.specular.specular_color_factor);
        material.clearcoat = share(Some(layers.clearcoat.clearcoat_factor));
        material.clearcoat_roughness = share(Some(layers.clearcoat.clearcoat_roughness_factor));
        material.clearcoat_normal_scale = scale(&layers.clearcoat.clearcoat_normal_texture);
        material.transmission = share(Some(layers.transmission.transmission_factor));
    }
    let scalars = Vec3::new(material.ior, material.normal_scale, material.clearcoat_normal_scale);
    let unbounded = [scalars, material.emissive, material.specular_color];
    ensure!(unbounded.iter().all(|factors| factors.is_finite()), "it has a factor that is not finite");
    Ok(material)
}
