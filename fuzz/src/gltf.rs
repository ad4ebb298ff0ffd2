//! The importer: whole files, and images and Draco streams in a file made to hold them.

#[path = "../../crates/meshlet-import/tests/import/invariants.rs"]
mod invariants;

use meshlet_build::{build_mesh, memory_for};
use meshlet_format::encode_group;
use meshlet_format::material::Material;
use meshlet_format::source::SourceScene;
use meshlet_import::{Model, Options, Up};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use serde_json::{Value, json};

use crate::{Scramble, assert_verifies, scrambled};

/// A file that admits to needing more memory than this is only opened: it would be slow, and break no promise.
const MOST_BYTES: u64 = 1 << 20;

/// Imports a `.gltf` or `.glb` file, builds it and verifies the result.
pub fn convert(file: &[u8]) -> bool {
    if may_name_a_file(file) {
        return false;
    }
    let Some(SourceScene { scene, meshes, images }) = import(file) else { return false };
    let classes: Vec<_> = scene.materials.iter().map(Material::raster_class).collect();
    let build = |mesh| build_mesh(mesh, &classes, &Default::default(), encode_group, |_| {});
    let Ok(meshes) = meshes.into_iter().map(|mesh| build(mesh).map(Into::into)).collect() else { return false };
    assert_verifies(scene, meshes, &images);
    true
}

/// Imports a PNG, JPEG, WebP or KTX2 file as a masked base colour.
pub fn import_image(image: &[u8]) -> bool {
    let json = json!({
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": "MASK"}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": 0}],
    });
    import(&holding(image, json)).is_some()
}

/// Imports a Draco stream, with its first two attributes as positions and colours.
pub fn import_draco(stream: &[u8]) -> bool {
    let draco = json!({"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 1, "COLOR_0": 0}}});
    let primitive = json!({"attributes": {"POSITION": 0, "COLOR_0": 0}, "extensions": draco});
    import(&holding(stream, json!({"meshes": [{"primitives": [primitive]}]}))).is_some()
}

/// Completes a file of one mesh, with `bytes` as view 0 and three zero vectors as accessor 0.
fn holding(bytes: &[u8], mut json: Value) -> Vec<u8> {
    json["asset"] = json!({"version": "2.0"});
    json["nodes"] = json!([{"mesh": 0}]);
    json["buffers"] = json!([{"byteLength": bytes.len()}]);
    json["bufferViews"] = json!([{"buffer": 0, "byteLength": bytes.len()}]);
    json["accessors"] = json!([{"componentType": 5126, "type": "VEC3", "count": 3}]);
    join_glb(json.to_string().as_bytes(), bytes)
}

/// A run reads nothing but its input, so it skips a file with a URI that is not data, or with an escape to hide one.
fn may_name_a_file(file: &[u8]) -> bool {
    let mut tails = (0..file.len()).map(|start| &file[start..]);
    tails.any(|tail| tail.starts_with(b"\\u00") || (tail.starts_with(b"uri\"") && !tail.starts_with(b"uri\":\"data:")))
}

fn import(file: &[u8]) -> Option<SourceScene> {
    let saved = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    std::fs::write(&saved, file).expect("a temporary file can be written");
    let choice = |bit: u32| crc32fast::hash(file) >> bit & 1 == 1;
    let up = if choice(0) { Up::Z } else { Up::Y };
    let options = Options { up, allow_missing_textures: choice(1) && choice(2), ..Options::default() };

    let model = Model::open(saved.path(), &options).ok()?;
    let meshes = model.mesh_sizes().into_iter().map(|size| memory_for(&size, &Default::default()));
    if meshes.chain(model.image_bytes()).fold(model.resident_bytes(), u64::saturating_add) > MOST_BYTES {
        return None;
    }
    let source = model.read_all().ok()?.source;
    invariants::check(&source);
    Some(source)
}

fn split_glb(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = file.strip_prefix(b"glTF")?.get(8..)?.split_first_chunk()?;
    let (json, rest) = rest.get(4..)?.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((json, rest.get(8..)?))
}

fn join_glb(json: &[u8], binary: &[u8]) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + binary.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), json, &word(binary.len()), b"BIN\0", binary].concat()
}

/// Changes a GLB's JSON as a tree or as text, or its binary chunk, and keeps its lengths right.
pub fn mutate(file: &[u8], random: &mut SmallRng, scramble: Scramble) -> Vec<u8> {
    let Some((text, binary)) = split_glb(file).filter(|_| random.random_bool(0.97)) else {
        return scrambled(file, random, scramble);
    };
    match (serde_json::from_slice::<Value>(text), random.random_range(0..10)) {
        (Ok(mut json), 0..6) => {
            mutate_json(&mut json, random);
            join_glb(json.to_string().as_bytes(), binary)
        }
        (Ok(_), 6..9) => {
            let mut changed = scrambled(binary, random, scramble);
            changed.resize(binary.len(), 0);
            join_glb(text, &changed)
        }
        _ => join_glb(&scrambled(text, random, scramble), binary),
    }
}

/// Replaces, repeats or removes one value somewhere in the tree.
fn mutate_json(json: &mut Value, random: &mut SmallRng) {
    const WORDS: [&str; 16] = [
        "SCALAR",
        "VEC2",
        "VEC3",
        "VEC4",
        "MAT4",
        "STEP",
        "CUBICSPLINE",
        "scale",
        "weights",
        "MASK",
        "BLEND",
        "INDICES",
        "TRIANGLES",
        "EXPONENTIAL",
        "OCTAHEDRAL",
        "",
    ];
    const NUMBERS: [f64; 14] =
        [-1.0, 1e-30, 0.5, 5120.0, 5121.0, 5122.0, 5123.0, 5126.0, 65536.0, 4294967295.0, 9e15, 3e38, -3e38, 1e300];
    const KEYS: [&str; 10] =
        ["byteOffset", "byteStride", "mode", "texCoord", "mesh", "skin", "material", "NORMAL", "TANGENT", "COLOR_0"];
    match json {
        Value::Array(items) if !items.is_empty() => {
            let index = random.random_range(0..items.len());
            match random.random_range(0..20) {
                0 => drop(items.remove(index)),
                1 => items.push(items[index].clone()),
                _ => mutate_json(&mut items[index], random),
            }
        }
        Value::Object(fields) => match (fields.keys().choose(random).cloned(), random.random_range(0..20)) {
            (None, _) | (_, 0) => {
                fields.insert(KEYS[random.random_range(0..KEYS.len())].into(), json!(random.random_range(0..8)));
            }
            (Some(key), 1) => drop(fields.remove(&key)),
            (Some(key), _) => mutate_json(&mut fields[&key], random),
        },
        Value::String(_) => *json = json!(WORDS.choose(random)),
        Value::Bool(value) => *value = !*value,
        _ if random.random_bool(0.6) => *json = json!(random.random_range(0..8)),
        _ => *json = json!(NUMBERS.choose(random)),
    }
}
