//! The ways in which people save files, and which files a model may reach.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};

use meshlet_import::{Error, Imported, Options};
use serde_json::json;
use tempfile::TempDir;

use crate::model::*;
use crate::pictures::{base_color, white};

#[track_caller]
fn assert_square(result: Result<Imported, Error>) {
    let imported = result.unwrap();
    assert_same(&imported.source, &Model::square().source());
    assert_eq!(imported.warnings, [""; 0]);
}

/// Imports `text` as `model/scene.gltf`.
fn import_in(folder: &TempDir, text: &str, allow_outside_files: bool) -> Result<Imported, Error> {
    let path = folder.path().join("model/scene.gltf");
    write(&path, text);
    import_checked(&path, &Options { allow_outside_files, ..Options::default() })
}

/// Imports the square with its buffer at `file`, relative to the folder above the model's.
fn with_buffer(file: &str, uri: &str, allow_outside_files: bool) -> Result<Imported, Error> {
    let (folder, model) = (tempfile::tempdir().unwrap(), Model::square());
    write(&folder.path().join(file), &model.bin);
    import_in(&folder, &model.gltf(&uri.replace("FOLDER", folder.path().to_str().unwrap())), allow_outside_files)
}

#[test]
fn the_content_decides_between_gltf_and_glb() {
    let model = Model::square();
    for name in ["MODEL.GLB", "Model.GLTF", "no extension", "mödel ❤.vrm"] {
        assert_square(import_bytes(name, &model.glb(), &Options::default()));
        assert_square(import_bytes(name, model.embedded().as_bytes(), &Options::default()));
    }
}

#[test]
fn json_as_editors_and_exporters_write_it() {
    let model = Model::square();
    let text = model.embedded();
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\r\n {}\r\n", text.replace(",\"", ",\r\n\t\"")).into_bytes(),
        text.replace("\"count\":4", "\"count\":4.0").replace("5126", "5.126e3").into_bytes(),
        text.replace("\"mesh\":0", "\"mesh\":7,\"mesh\":0").into_bytes(),
        text.replace("\"POSITION\":0", "\"POSITION\":7,\"POSITION\":0").into_bytes(),
        text.replace("\"mesh\":0", "\"mesh\":0,\"name\":null,\"extras\":[[{}]],\"new\":1").into_bytes(),
        text.replace("\"2.0\"", "\"2.7\",\"minVersion\":\"2.0\"").into_bytes(),
        glb(format!("{}\0\0\0\0", model.json).as_bytes(), &model.bin),
        [model.glb(), b"trailer".to_vec()].concat(),
    ] {
        assert_square(import_bytes("model.gltf", &bytes, &Options::default()));
    }
}

#[test]
fn a_name_that_is_not_utf_8_gets_a_warning() {
    let mut bytes = Model::square().with("nodes/0/name", json!("caf~")).embedded().into_bytes();
    *bytes.iter_mut().find(|byte| **byte == b'~').unwrap() = 0xE9;
    let imported = import_bytes("model.gltf", &bytes, &Options::default()).unwrap();
    assert_eq!(&*imported.source.scene.nodes[0].name, "caf\u{fffd}");
    assert!(imported.warnings[0].contains("UTF-8"));
}

#[test]
fn data_uris() {
    let model = Model::square();
    let uri = data_uri(&model.bin);
    let escaped: String = model.bin.iter().map(|byte| format!("%{byte:02X}")).collect();
    for uri in [
        format!("{}\r\n{}", &uri[..60], &uri[60..]),
        uri.replace("data:application/octet-stream", "DATA:"),
        data_uri(&[&model.bin[..], &[0]].concat()).replace('=', ""),
        format!("data:application/gltf-buffer,{escaped}"),
    ] {
        assert_square(import_bytes("model.gltf", model.gltf(&uri).as_bytes(), &Options::default()));
    }
    let result = import_bytes("model.gltf", model.gltf("data:;base64,!!!").as_bytes(), &Options::default());
    assert_error(result, &["buffer 0", "data URI"]);
}

#[test]
fn uris_as_exporters_write_them() {
    for (file, uri) in [
        ("model/my data.bin", "my data.bin"),
        ("model/my data.bin", "my%20data.bin"),
        ("model/my%20data.bin", "my%20data.bin"),
        ("model/100%.bin", "100%.bin"),
        ("model/a+b #1.bin", "a+b #1.bin"),
        ("model/ü.bin", "%C3%BC.bin"),
        ("model/sub/data.dat", ".\\sub\\data.dat"),
        ("model/sub/data.bin", "sub%5Cdata.bin"),
        ("model/data.bin", "FOLDER/model/data.bin"),
        ("shared/data.BIN", "../shared/data.BIN"),
    ] {
        assert_square(with_buffer(file, uri, false));
    }
}

#[test]
fn other_files_outside_the_folder_need_permission() {
    for (file, uri) in [
        ("private/key", "../private/key"),
        ("private/key", "%2E%2E%2Fprivate%2Fkey"),
        ("private/photo.png", "..\\private\\photo.png"),
        ("model-two/key", "../model-two/key"),
        ("private/data.bin", "FOLDER/private/data.bin"),
        ("model/.hidden/key", ".hidden/key"),
    ] {
        assert_error(with_buffer(file, uri, false), &["buffer 0", "--allow-outside-files"]);
        assert_square(with_buffer(file, uri, true));
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_judged_by_its_target() {
    let (folder, model) = (tempfile::tempdir().unwrap(), Model::square());
    write(&folder.path().join("key"), &model.bin);
    std::fs::create_dir(folder.path().join("model")).unwrap();
    std::os::unix::fs::symlink("../key", folder.path().join("model/data.bin")).unwrap();
    assert_error(import_in(&folder, &model.gltf("data.bin"), false), &["--allow-outside-files"]);
}

#[test]
fn images_in_a_sibling_folder_are_found_and_shared() {
    let folder = tempfile::tempdir().unwrap();
    let mut material = base_color("OPAQUE");
    material["emissiveTexture"] = json!({"index": 1});
    material["emissiveFactor"] = json!([1, 1, 1]);
    let mut model = Model::textured(b"", material);
    model.texture(b"");
    let with_uri = |uri| model.with("images", json!([{"uri": uri}, {"uri": uri}])).embedded();
    write(&folder.path().join("textures/Wood.PNG"), white(2, 2));
    write(&folder.path().join("textures/scan.pdf"), white(2, 2));
    let images = import_in(&folder, &with_uri("../textures/Wood.PNG"), false).unwrap().source.images;
    assert_eq!((images.len(), &*images[0].info.name), (1, "../textures/Wood.PNG"));
    assert_error(import_in(&folder, &with_uri("../textures/scan.pdf"), false), &["scan.pdf", "--allow-outside-files"]);
}

#[test]
fn a_uri_with_a_host_is_refused_before_any_file_is_looked_at() {
    // Both have the form of a remote URI, yet could lead nowhere but to this test's own file.
    for uri in ["//./FOLDER/data.bin", "scheme://../../data.bin"] {
        assert_error(with_buffer("data.bin", uri, true), &["network"]);
    }
}

#[test]
fn many_buffers_and_an_unused_missing_one() {
    let (folder, mut model) = (tempfile::tempdir().unwrap(), Model::square());
    write(&folder.path().join("model/data.bin"), &model.bin);
    for _ in 0..300 {
        let buffer = model.push("buffers", json!({"uri": "data.bin", "byteLength": model.bin.len()}));
        (0..2).for_each(|view| model.json["bufferViews"][view]["buffer"] = buffer.clone());
    }
    assert_square(import_in(&folder, &model.gltf("absent.bin"), false));
}

#[test]
fn a_buffer_past_4_gib() {
    const START: u64 = (4 << 30) + 16;
    let (folder, mut model) = (tempfile::tempdir().unwrap(), Model::square());
    std::fs::create_dir(folder.path().join("model")).unwrap();
    let mut file = File::create(folder.path().join("model/data.bin")).unwrap();
    file.seek(SeekFrom::Start(START)).unwrap();
    file.write_all(&model.bin).unwrap();
    model.json["buffers"][0]["byteLength"] = json!(START + model.bin.len() as u64);
    for view in model.json["bufferViews"].as_array_mut().unwrap() {
        view["byteOffset"] = json!(START + view["byteOffset"].as_u64().unwrap());
    }
    assert_square(import_in(&folder, &model.gltf("data.bin"), false));
}
