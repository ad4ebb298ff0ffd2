//! Seeded tests: random layouts read back exactly, and damaged files give a valid scene or an error.
//!
//! `IMPORT_TEST_ROUNDS` multiplies the number of cases.

use std::ops::Range;

use image::ImageFormat;
use meshlet_import::Options;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::compression::{draco_square, meshopt_square};
use crate::materials::layered;
use crate::model::*;
use crate::motion::{animate, skinned};
use crate::pictures::{base_color, encode, ktx2, png};

fn seeds(count: u64) -> Range<u64> {
    0..count * std::env::var("IMPORT_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

/// Valid files that between them use most features.
fn samples() -> Vec<Model> {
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

    let texel = |x: u32, y: u32| [x as u8 * 20, y as u8 * 30, 7, (x * y) as u8 * 4];
    vec![
        moving,
        placed,
        Model::textured(&png(9, 6, texel), layered()),
        Model::textured(&encode(ImageFormat::Jpeg, 9, 6, texel), base_color("OPAQUE")),
        Model::textured(&encode(ImageFormat::WebP, 9, 6, texel), base_color("BLEND")),
        Model::textured(&ktx2([1, 2, 3, 4]), base_color("MASK")),
        meshopt_square("KHR_meshopt_compression"),
        draco_square(0),
        draco_square(10),
    ]
}

/// Replaces or removes one value somewhere in the tree.
fn mutate_json(json: &mut Value, random: &mut SmallRng) {
    match json {
        Value::Array(items) if !items.is_empty() && random.random_bool(0.95) => {
            let index = random.random_range(0..items.len());
            mutate_json(&mut items[index], random);
        }
        Value::Object(fields) if !fields.is_empty() => {
            let key = fields.keys().nth(random.random_range(0..fields.len())).unwrap().clone();
            if random.random_bool(0.08) {
                fields.remove(&key);
            } else {
                mutate_json(&mut fields[&key], random);
            }
        }
        Value::Array(items) => items.clear(),
        Value::String(text) => {
            *text = (*["SCALAR", "VEC2", "VEC4", "MAT4", "STEP", "scale", ""].choose(random).unwrap()).into()
        }
        _ if random.random_bool(0.6) => *json = json!(random.random_range(0..8)),
        _ => {
            let numbers = [-1.0, 1e-30, 5120.0, 5123.0, 5126.0, 65536.0, 4294967295.0, 9e15, 3e38, 1e300];
            *json = json!(numbers.choose(random));
        }
    }
}

#[test]
fn damaged_files_give_a_valid_scene_or_an_error() {
    let (samples, folder) = (samples(), tempfile::tempdir().unwrap());
    samples.iter().for_each(|sample| assert!(!sample.source().meshes.is_empty()));
    let (mut accepted, mut refused) = (0, 0);
    for seed in seeds(6000) {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut model = samples.choose(random).unwrap().clone();
        for _ in 0..random.random_range(1..4) {
            if seed % 2 == 0 {
                mutate_json(&mut model.json, random);
            } else {
                let index = random.random_range(0..model.bin.len());
                model.bin[index] = *[0, 0x7F, 0xFF, random.random()].choose(random).unwrap();
            }
        }
        let path = folder.path().join(format!("{seed}.glb"));
        write(&path, model.glb());
        let options = Options { allow_missing_textures: random.random(), ..Options::default() };
        match std::panic::catch_unwind(|| import_checked(&path, &options)) {
            Ok(Ok(_)) => accepted += 1,
            Ok(Err(_)) => refused += 1,
            Err(_) => panic!("seed {seed} panics: {}", model.json),
        }
        std::fs::remove_file(path).unwrap();
    }
    assert!(accepted > refused / 10 && refused > accepted / 10, "{accepted} accepted, {refused} refused");
}

#[test]
fn any_stride_sparse_data_and_choice_of_vertices_reads_back() {
    for seed in seeds(40) {
        let random = &mut SmallRng::seed_from_u64(seed);
        let count = *[5, 300, 70_000].choose(random).unwrap();
        let stride = *[3, 4, 9].choose(random).unwrap();
        let stored: Vec<f32> = (0..count * stride).map(|value| value as f32).collect();
        let mut expected: Vec<[f32; 3]> = stored.chunks(stride).map(|vertex| *vertex.first_chunk().unwrap()).collect();
        let replaced: Vec<u32> = (0..count as u32).filter(|&vertex| vertex == 2 || random.random_bool(0.1)).collect();
        let values: Vec<[f32; 3]> = replaced.iter().map(|&vertex| [-(vertex as f32); 3]).collect();
        replaced.iter().zip(&values).for_each(|(&vertex, &value)| expected[vertex as usize] = value);

        let mut model = Model::square();
        let sparse = json!({
            "count": replaced.len(),
            "indices": {"bufferView": model.view(&replaced), "componentType": U32},
            "values": {"bufferView": model.view(&values)},
        });
        model.json["accessors"][0] = json!({"bufferView": model.view(&stored), "componentType": F32, "type": "VEC3", "count": count, "sparse": sparse});
        model.json["bufferViews"][4]["byteStride"] = json!(stride * 4);
        let range = random.random_range(0..count as u32 / 2)..count as u32;
        let mut indices: Vec<u32> = match *[0, 1, 50, 50_000].choose(random).unwrap() {
            0 => range.collect(),
            triangles => (0..triangles * 3).map(|_| random.random_range(range.clone())).collect(),
        };
        indices.truncate(indices.len() / 3 * 3);
        model.indices(&indices);
        let mesh = model.mesh();
        assert!(corners(&mesh.positions, &mesh.indices) == corners(&expected, &indices), "seed {seed}");
    }
}

#[test]
fn the_result_does_not_depend_on_the_thread_count() {
    let random = &mut SmallRng::seed_from_u64(0);
    let image = png(300, 200, |x, y| [x as u8, y as u8, random.random_range(0..30), (x ^ y) as u8]);
    let mut model = Model::textured(&image, layered());
    for name in ["POSITION", "NORMAL"] {
        model.attribute::<3>(name, &(0..40_000).map(|_| random.random()).collect::<Vec<_>>());
    }
    model.attribute::<2>("TEXCOORD_0", &(0..40_000).map(|_| random.random()).collect::<Vec<_>>());
    model.indices(&(0..90_000).map(|_| random.random_range(0..40_000)).collect::<Vec<_>>());
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    assert_same(&pool(1).install(|| model.source()), &pool(5).install(|| model.source()));
}
