//! Material factors, and how textures attach to them.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3, Vec4};
use meshlet_format::material::{Alpha, Filter, Material, Mipmaps, Sampler, Slot, Wrap};
use meshlet_import::Options;
use serde_json::{Value, json};

use crate::model::*;
use crate::pictures::{base_color, white};

fn convert(material: Value) -> Material {
    Model::textured(&white(2, 2), material).source().scene.materials.remove(0)
}

fn slots(material: &Material) -> Vec<Slot> {
    material.textures.iter().map(|texture| texture.slot).collect()
}

/// A material with every layer, and texture 0 in every slot.
pub fn layered() -> Value {
    let texture = json!({"index": 0});
    json!({
        "name": "paint",
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 7,
            "baseColorTexture": texture, "metallicRoughnessTexture": texture,
        },
        "normalTexture": {"index": 0, "scale": 2},
        "occlusionTexture": {"index": 0, "strength": 0.25},
        "emissiveTexture": texture,
        "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "MASK", "alphaCutoff": 0.125, "doubleSided": true,
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_ior": {"ior": 1.33},
            "KHR_materials_specular": {
                "specularFactor": 0.6, "specularColorFactor": [2, 1, 0],
                "specularTexture": texture, "specularColorTexture": texture,
            },
            "KHR_materials_clearcoat": {
                "clearcoatFactor": 0.7, "clearcoatRoughnessFactor": 0.8, "clearcoatTexture": texture,
                "clearcoatRoughnessTexture": texture, "clearcoatNormalTexture": {"index": 0, "scale": 3},
            },
            "KHR_materials_transmission": {"transmissionFactor": 0.9, "transmissionTexture": texture},
        },
    })
}

#[test]
fn defaults_are_gltfs() {
    assert_eq!(convert(json!({})), Material::default());
    assert_eq!(Model::square().source().scene.materials, [Material::default()]);
    assert_eq!(convert(json!({"alphaMode": "MASK"})).alpha, Alpha::Mask { cutoff: 0.5 });
}

#[test]
fn every_factor_and_slot() {
    let material = convert(layered());
    assert_eq!(slots(&material).into_iter().collect::<std::collections::HashSet<_>>().len(), 11);
    let expected = Material {
        name: "paint".into(),
        base_color: Vec4::new(0.1, 0.2, 0.3, 0.4),
        metallic: 0.5,
        roughness: 1.0,
        emissive: Vec3::new(4.0, 2.0, 0.0),
        normal_scale: 2.0,
        occlusion_strength: 0.25,
        ior: 1.33,
        specular: 0.6,
        specular_color: Vec3::new(2.0, 1.0, 0.0),
        clearcoat: 0.7,
        clearcoat_roughness: 0.8,
        clearcoat_normal_scale: 3.0,
        transmission: 0.9,
        alpha: Alpha::Mask { cutoff: 0.125 },
        double_sided: true,
        unlit: false,
        specular_glossiness: false,
        textures: material.textures.clone(),
    };
    assert_eq!(material, expected);
}

#[test]
fn an_unlit_material_keeps_only_its_base_color() {
    let mut source = layered();
    source["extensions"]["KHR_materials_unlit"] = json!({});
    let material = convert(source);
    assert_eq!((material.unlit, material.transmission, slots(&material)), (true, 0.0, vec![Slot::BaseColor]));
}

#[test]
fn specular_glossiness_replaces_its_fallback() {
    let mut source = base_color("OPAQUE");
    source["extensions"]["KHR_materials_pbrSpecularGlossiness"] = json!({
        "diffuseFactor": [0.5, 0.5, 0.5, 1], "specularFactor": [0.1, 0.2, 0.3], "glossinessFactor": 0.75,
        "specularGlossinessTexture": {"index": 0},
    });
    let material = convert(source);
    assert_eq!((material.specular_glossiness, material.base_color.x, material.roughness), (true, 0.5, 0.25));
    assert_eq!((material.specular_color, slots(&material)), (Vec3::new(0.1, 0.2, 0.3), vec![Slot::SpecularColor]));
}

#[test]
fn double_sided_reaches_the_default_material() {
    let imported = Model::square().import_with(&Options { double_sided: true, ..Options::default() }).unwrap();
    assert!(imported.source.scene.materials[0].double_sided);
}

#[test]
fn samplers() {
    let model = Model::textured(&white(2, 2), base_color("OPAQUE"));
    let sampler = |model: &Model| model.source().scene.materials[0].textures[0].sampler;
    assert_eq!(sampler(&model), Sampler::default());
    let model = model.with("textures/0/sampler", json!(0));
    for (number, minify, mipmaps) in [
        (9728, Filter::Nearest, Mipmaps::Off),
        (9729, Filter::Linear, Mipmaps::Off),
        (9984, Filter::Nearest, Mipmaps::Nearest),
        (9985, Filter::Linear, Mipmaps::Nearest),
        (9986, Filter::Nearest, Mipmaps::Linear),
        (9987, Filter::Linear, Mipmaps::Linear),
    ] {
        let samplers = json!([{"minFilter": number, "magFilter": 9728, "wrapS": 33071, "wrapT": 33648}]);
        let expected = Sampler { magnify: Filter::Nearest, minify, mipmaps, wrap: [Wrap::Clamp, Wrap::Mirror] };
        assert_eq!(sampler(&model.with("samplers", samplers)), expected);
    }
}

#[test]
fn a_texture_transform_scales_then_turns_then_moves_and_sets_uv_texels() {
    let transform = json!({"scale": [2, 3], "rotation": FRAC_PI_2, "offset": [10, 20]});
    let path = "materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform";
    let source = Model::textured(&white(8, 4), base_color("OPAQUE")).with(path, transform).source();
    // A quarter turn counter-clockwise takes U to the top of the image, which is -V.
    let moved = source.scene.materials[0].textures[0].transform.transform_point2(Vec2::ONE);
    assert!(moved.abs_diff_eq(Vec2::new(13.0, 18.0), 1e-5), "{moved}");
    assert_close(&[source.meshes[0].uv_texels], &[[24.0, 0.0]], 1e-4);
}

#[test]
fn any_two_sets_of_coordinates_become_0_and_1() {
    let mut material = base_color("OPAQUE");
    material["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = json!(3);
    material["normalTexture"] = json!({"index": 0, "extensions": {"KHR_texture_transform": {"texCoord": 2}}});
    material["occlusionTexture"] = json!({"index": 0});
    let mut model = Model::textured(&white(2, 2), material);
    model.attribute("TEXCOORD_2", &[[2.0; 2]; 4]);
    model.attribute("TEXCOORD_3", &[[3.0; 2]; 4]);
    let source = model.source_with_warning("third set");
    let sets: Vec<_> =
        source.scene.materials[0].textures.iter().map(|texture| (texture.slot, texture.uv_set)).collect();
    assert_eq!(sets, [(Slot::BaseColor, 0), (Slot::Normal, 1)]);
    assert_eq!(source.meshes[0].uvs, [[[3.0; 2]; 4], [[2.0; 2]; 4]]);
}
