//! Builds within a bound on memory.

use std::fs;

use glam::Vec3;
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::model::Model;

const BOUND: u64 = 64 << 20;

/// Only Linux reports a peak.
#[track_caller]
fn assert_within_bound(printed: &Value, bound: u64) {
    assert_eq!(printed["peak_memory_bytes"].is_u64(), cfg!(target_os = "linux"));
    assert!(printed["peak_memory_bytes"].as_u64().is_none_or(|peak| peak <= bound), "{printed}");
}

#[test]
fn a_mesh_larger_than_the_bound_is_built_within_it_on_any_threads() {
    let folder = Folder::new();
    Model::default().with_torus(Vec3::ZERO, 1.0, 800).write_edited(&folder.path("large.gltf"), |gltf| {
        gltf["meshes"][0]["name"] = json!("wheel");
    });
    let printed = folder.json("large.gltf --memory 64M --threads 8 --json");
    assert_within_bound(&printed, BOUND);
    assert!(printed["source_triangles"] == 1_280_000 && printed["root_triangles"].as_u64() < Some(32));
    assert_eq!(folder.contents("large.mlet").meshes[0].name, "wheel");
    folder.run("verify large.mlet", 0);
    folder.run("large.gltf --memory 64M --threads 1 -o one.mlet", 0);
    assert!(folder.read("one.mlet") == folder.read("large.mlet"));
    assert!(folder.names().iter().all(|name| !name.starts_with('.')));
    folder.fail("large.gltf --memory 64M --temp-dir absent", &["temporary files in absent"]);
}

/// The least round bound that has room for two chunks at once.
#[test]
fn chunks_that_are_built_at_once_share_the_bound() {
    let folder = Folder::new();
    Model::default().with_torus(Vec3::ZERO, 1.0, 1250).write(&folder.path("large.gltf"));
    assert_within_bound(&folder.json("large.gltf --memory 256M --threads 8 --json"), 256 << 20);
    folder.run("verify large.mlet", 0);
    folder.run("large.gltf --memory 256M --threads 2 -o two.mlet", 0);
    assert!(folder.read("two.mlet") == folder.read("large.mlet"));
}

#[test]
fn many_meshes_and_images_are_built_in_turn_to_the_same_bytes() {
    const COUNT: usize = 12;
    let folder = Folder::new();
    Model::default().with_torus(Vec3::ZERO, 1.0, 200).write_edited(&folder.path("many.gltf"), |gltf| {
        let mesh = gltf["meshes"][0].clone();
        let each = |item: &dyn Fn(usize) -> Value| Value::from_iter((0..COUNT).map(item));
        gltf["scenes"][0]["nodes"] = each(&|index| index.into());
        gltf["nodes"] = each(&|index| json!({ "mesh": index }));
        gltf["meshes"] = each(&|_| mesh.clone());
        (0..COUNT).for_each(|index| gltf["meshes"][index]["primitives"][0]["material"] = index.into());
        gltf["materials"] =
            each(&|index| json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": index } } }));
        gltf["textures"] = each(&|index| json!({ "source": index }));
        gltf["images"] = each(&|index| json!({ "uri": format!("{index}.png") }));
        // One mesh has no triangles, and one image is missing.
        gltf["accessors"].as_array_mut().unwrap().push(json!({ "count": 0, "type": "SCALAR", "componentType": 5125 }));
        gltf["meshes"][3]["primitives"][0]["indices"] = json!(4);
    });
    image::GrayImage::from_fn(1024, 1024, |x, y| [((x + y) / 8) as u8].into()).save(folder.path("0.png")).unwrap();
    (2..COUNT).for_each(|index| _ = fs::copy(folder.path("0.png"), folder.path(&format!("{index}.png"))).unwrap());

    let bounded = folder.run("many.gltf --allow-missing-textures --memory 64M --json", 0);
    let whole = folder.run("many.gltf --allow-missing-textures --memory 4G -o whole.mlet", 0);
    assert_within_bound(&serde_json::from_str(&bounded.out).unwrap(), BOUND);
    assert!(folder.read("many.mlet") == folder.read("whole.mlet"));
    assert!(bounded.err.contains("1.png") && bounded.err == whole.err);
    assert_eq!(folder.contents("many.mlet").meshes.len(), COUNT - 1);
}

#[test]
fn too_small_a_bound_names_one_that_works() {
    let folder = Folder::new();
    image::GrayImage::new(2048, 1024).save(folder.path("ring.png")).unwrap();
    let mut bound = "1M".to_owned();
    for what in ["any build", "its largest image"] {
        let err = folder.run(&format!("ring.gltf --memory {bound}"), 1).err;
        assert!(err.contains("of memory is too little") && err.contains(what), "{err}");
        bound = err.split("--memory ").nth(1).unwrap().trim().to_owned();
    }
    folder.run(&format!("ring.gltf --memory {bound}"), 0);

    Model::default().with_torus(Vec3::ZERO, 1.0, 300).write_edited(&folder.path("face.gltf"), |gltf| {
        gltf["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 1 }]);
    });
    folder.fail("face.gltf --memory 32M", &["mesh 0, which deforms", "--memory"]);
}
