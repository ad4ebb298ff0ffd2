//! Files that must be refused, with a message that names the cause.

use meshlet_import::Options;
use serde_json::{Value, json};

use crate::model::*;
use crate::pictures::{base_color, ktx2};

#[track_caller]
fn assert_bytes_refused(name: &str, bytes: impl AsRef<[u8]>, words: &[&str]) {
    assert_error(import_bytes(name, bytes.as_ref(), &Options::default()), words);
}

#[test]
fn other_formats_are_told_how_to_convert() {
    assert_bytes_refused("a.obj", "v 0 0 0\n", &["OBJ", "Blender"]);
    assert_bytes_refused("a.PLY", "ply\n", &["PLY", "assimp export model.ply"]);
    assert_bytes_refused("a.stl", [0; 84], &["STL", "convert"]);
    assert_bytes_refused("a.fbx", "Kaydara FBX Binary", &["FBX", "convert"]);
    assert_bytes_refused("a.step", "ISO-10303-21;", &["STEP", "FreeCAD"]);
    assert_bytes_refused("a.glb", "version https://git-lfs", &["git lfs pull"]);
    assert_bytes_refused("a.glb", "<!DOCTYPE html>", &["not a glTF file"]);
    assert_bytes_refused("a.gltf", "{}", &["asset.version"]);
    assert_bytes_refused("a.gltf", "{,}", &["invalid JSON", "line 1"]);
    assert_bytes_refused("a.glb", "", &["empty"]);
}

#[test]
fn a_folder_is_not_a_model() {
    assert_error(import_checked(tempfile::tempdir().unwrap().path(), &Options::default()), &["not a regular file"]);
}

#[test]
fn versions() {
    assert_bytes_refused("a.gltf", r#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#, &["glTF 1.0"]);
    Model::square().with("asset/version", json!("3.0")).assert_refused(&["glTF 3.0"]);
    Model::square().with("asset/minVersion", json!("2.1")).assert_refused(&["2.1", "minVersion"]);
    let mut glb = Model::square().glb();
    glb[4] = 1;
    assert_bytes_refused("a.glb", glb, &["GLB version 1"]);
}

#[test]
fn an_unknown_extension_is_named_once_or_refused_if_required() {
    let model = Model::square().with("extensionsUsed", json!(["ACME_fog", "KHR_mesh_quantization", "ACME_fog"]));
    assert_eq!(model.with("nodes/0/extensions/ACME_fog", json!([1])).source_with_warning("ACME_fog").meshes.len(), 1);
    model.with("extensionsRequired", json!(["ACME_fog"])).assert_refused(&["requires", "ACME_fog"]);
}

#[test]
fn a_file_cut_anywhere() {
    let model = Model::square();
    for whole in [model.glb(), model.embedded().into_bytes()] {
        (4..whole.len()).for_each(|length| assert_bytes_refused("a.glb", &whole[..length], &["truncated"]));
    }
    let short = model.gltf(&data_uri(&model.bin[..50]));
    assert_bytes_refused("a.gltf", short, &["buffer 0", "truncated", "50 of its 72 bytes"]);
    assert_bytes_refused("a.gltf", model.gltf("lost.bin"), &["buffer 0", "lost.bin"]);
}

#[test]
fn each_fault_is_named_with_its_place() {
    for (path, value, words) in [
        ("scene", json!(1), &["scene 1 does not exist"][..]),
        ("scenes/0/nodes", json!([5]), &["node 5 does not exist"]),
        ("nodes/0/children", json!([5]), &["children of node 0", "node 5"]),
        ("nodes/0/mesh", json!(5), &["mesh 5 does not exist"]),
        ("nodes/0/mesh", json!(-1), &["invalid glTF", "-1"]),
        ("nodes/0/mesh", json!(0.5), &["invalid glTF", "0.5"]),
        ("nodes/0/camera", json!(0), &["camera 0 does not exist"]),
        ("nodes/0/scale", json!([1e39, 1, 1]), &["node 0", "not finite"]),
        ("nodes/0/translation", json!([1e300, 0, 0]), &["node 0", "not finite"]),
        ("meshes/0/primitives/0/material", json!(0), &["material 0 does not exist"]),
        ("meshes/0/primitives/0/mode", json!(7), &["primitive 0", "mode 7"]),
        ("meshes/0/primitives/0/attributes/NORMAL", json!(1), &["NORMAL", "6 values", "4 positions"]),
        ("accessors/0/count", json!(3), &["accessor 1", "index 3 is out of range for 3 vertices"]),
        ("accessors/0/count", json!(2_000_000_000), &["accessor 0", "2000000000", "does not fit"]),
        ("accessors/0/count", json!(1u64 << 40), &["accessor 0", "above the limit"]),
        ("accessors/0/count", json!(u64::MAX), &["invalid glTF"]),
        ("accessors/0/byteOffset", json!(4), &["accessor 0", "does not fit"]),
        ("accessors/0/type", json!("VEC2"), &["POSITION", "accessor 0", "VEC2"]),
        ("accessors/0/componentType", json!(5124), &["accessor 0", "5124"]),
        ("accessors/1/componentType", json!(F32), &["accessor 1", "unsigned integers"]),
        ("bufferViews/0/byteStride", json!(4), &["accessor 0", "stride of 4"]),
        ("bufferViews/0/byteOffset", json!(1u64 << 50), &["buffer view 0", "too short"]),
        ("bufferViews/0/buffer", json!(1), &["buffer 1 does not exist"]),
        ("buffers/0/byteLength", json!(1u64 << 50), &["buffer 0", "truncated"]),
    ] {
        Model::square().with(path, value).assert_refused(words);
    }
}

#[test]
fn cycles_and_shared_children() {
    for nodes in [
        json!([{"children": [0]}]),
        json!([{"children": [1]}, {"children": [0]}]),
        json!([{"children": [1]}, {"children": [2]}, {"children": [1]}]),
        json!([{"mesh": 0}, {"children": [2]}, {"children": [1]}]),
        json!([{"children": [1, 2]}, {"children": [2]}, {}]),
    ] {
        Model::square().with("nodes", nodes).assert_refused(&["node", "cycle"]);
    }
}

#[test]
fn positions_that_are_not_finite() {
    for value in [f32::NAN, f32::INFINITY] {
        let mut model = Model::square().with("meshes/0/name", json!("hull"));
        model.attribute("POSITION", &[SQUARE[0], SQUARE[1], SQUARE[2], [0.0, value, 0.0]]);
        model.assert_refused(&["mesh 0 (hull)", "POSITION", "accessor 2", "not finite"]);
    }
}

#[test]
fn counts_that_no_data_bears_out() {
    for accessor in [0, 1] {
        let model = Model::square().with(&format!("accessors/{accessor}/bufferView"), Value::Null);
        model
            .with(&format!("accessors/{accessor}/count"), json!(900_000_000))
            .assert_refused(&["without a buffer view"]);
    }
}

#[test]
fn a_small_file_may_not_expand_without_bound() {
    let mut model = Model::square().with("nodes/0/name", json!("n".repeat(40_000)));
    let many = model.push("accessors", json!({"componentType": F32, "type": "SCALAR", "count": 100_000}));
    model.with("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/_ID", many).assert_refused(&["expands"]);
}

#[test]
fn one_image_may_not_be_decoded_without_bound_under_many_names() {
    let mut image = ktx2([0; 4]);
    image[20..28].copy_from_slice(bytemuck::cast_slice(&[4096u32; 2]));
    let mut model = Model::textured(&image, base_color("OPAQUE"));
    let (view, primitive) = (model.json["bufferViews"][4].clone(), model.primitive().clone());
    for _ in 0..200 {
        let view = model.push("bufferViews", view.clone());
        let source = model.push("images", json!({"bufferView": view}));
        let index = model.push("textures", json!({"source": source}));
        model.add_primitive(primitive.clone());
        model.primitive()["material"] = model.push("materials", json!({"normalTexture": {"index": index}}));
    }
    model.assert_refused(&["images expand"]);
}

#[test]
fn more_morph_targets_than_a_file_can_hold() {
    let with = |count| Model::square().with("meshes/0/primitives/0/targets", json!(vec![json!({}); count]));
    assert_eq!(with(4096).mesh().targets.len(), 4096);
    with(4097).assert_refused(&["mesh 0", "4097 morph targets"]);
}
