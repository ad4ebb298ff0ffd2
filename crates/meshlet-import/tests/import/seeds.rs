//! The files that the fuzzers start from. With `FUZZ_SEEDS` set, the test also writes them to that folder.

use std::path::Path;

use image::ImageFormat;
use serde_json::json;

use crate::compression::{draco_square, draco_stream, meshopt_square};
use crate::materials::layered;
use crate::model::*;
use crate::motion::{animate, skinned};
use crate::pictures::{base_color, encode, ktx2, png};

const DRACO_SPEEDS: [i32; 3] = [0, 5, 10];

fn images() -> [(&'static str, Vec<u8>); 4] {
    let texel = |x: u32, y: u32| [x as u8 * 20, y as u8 * 30, 7, (x * y) as u8 * 4];
    [
        ("png", png(9, 6, texel)),
        ("jpg", encode(ImageFormat::Jpeg, 9, 6, texel)),
        ("webp", encode(ImageFormat::WebP, 9, 6, texel)),
        ("ktx2", ktx2([1, 2, 3, 4])),
    ]
}

/// Between them they use most features.
fn models() -> Vec<(&'static str, Model)> {
    let mut moving = skinned();
    moving.primitive()["targets"] = json!([{"POSITION": 0}]);
    let outputs = [("weights", moving.floats(&[[0.0], [1.0]])), ("rotation", moving.floats(&[[0.5; 4]; 2]))];
    outputs.into_iter().for_each(|(path, output)| animate(&mut moving, path, "LINEAR", output));
    let first = moving.primitive().clone();
    moving.add_primitive(first);

    let mut placed = Model::square().with("cameras", json!([{"perspective": {"yfov": 1, "znear": 1}}]));
    let indices = json!({"bufferView": 1, "componentType": U32});
    placed.json["accessors"][0]["sparse"] = json!({"count": 2, "indices": indices, "values": {"bufferView": 0}});
    placed.json["extensions"]["KHR_lights_punctual"]["lights"] =
        json!([{"type": "spot", "spot": {"outerConeAngle": 1}}]);
    let extensions =
        json!({"KHR_lights_punctual": {"light": 0}, "EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}});
    placed.json["nodes"] = json!([
        {"children": [1], "camera": 0, "scale": [1, 2, 3], "rotation": [0, 0, 0, 1]},
        {"mesh": 0, "extensions": extensions, "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1]},
    ]);

    let materials = [layered(), base_color("OPAQUE"), base_color("BLEND"), base_color("MASK")];
    let mut models = vec![
        ("moving", moving),
        ("placed", placed),
        ("meshopt", meshopt_square("KHR_meshopt_compression")),
        ("draco", draco_square(0)),
    ];
    models.extend(images().into_iter().zip(materials).map(|((name, image), it)| (name, Model::textured(&image, it))));
    models
}

#[test]
fn the_fuzzers_seeds_import_without_a_warning() {
    let save = |name: String, bytes: Vec<u8>| {
        if let Some(folder) = std::env::var_os("FUZZ_SEEDS") {
            write(&Path::new(&folder).join(name), bytes);
        }
    };
    for (name, model) in models() {
        assert!(!model.source().meshes.is_empty(), "{name}");
        save(format!("gltf/{name}.glb"), model.glb());
    }
    images().into_iter().for_each(|(kind, image)| save(format!("image/small.{kind}"), image));
    DRACO_SPEEDS.into_iter().for_each(|speed| save(format!("draco/speed-{speed}.drc"), draco_stream(speed)));
}
