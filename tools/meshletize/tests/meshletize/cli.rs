//! The program as a user calls it.

use std::fs::{self, File};
use std::path::PathBuf;

use glam::Vec3;
use meshlet_format::geometry::Mesh;
use meshlet_format::scene::Scene;
use meshlet_format::{EncodedMesh, write_file};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::model::Model;

#[test]
fn converts_then_describes_and_verifies() {
    let folder = Folder::new();
    let printed = folder.run("ring.gltf", 0);
    assert!(printed.out.starts_with("ring.mlet: 2,048 triangles"), "{}", printed.out);
    assert_eq!(printed.err, "");
    assert_eq!(folder.names(), ["ring.bin", "ring.gltf", "ring.mlet", "ring.png"]);
    let permissions = |name| fs::metadata(folder.path(name)).unwrap().permissions();
    assert_eq!(permissions("ring.mlet"), permissions("ring.gltf"));
    assert_eq!(folder.run("verify ring.mlet", 0).out, "ring.mlet: ok\n");
    assert!(folder.run("info ring.mlet", 0).out.contains("source triangles       2,048\n"));

    let mut written = folder.json("ring.gltf --json");
    let run =
        ["input", "skipped", "peak_memory_bytes"].map(|key| written.as_object_mut().unwrap().remove(key).unwrap());
    assert_eq!(run[..2], [json!("ring.gltf"), json!(false)]);
    assert_eq!(written, folder.json("info ring.mlet --json"));
    let number = |key: &str| written[key].as_u64().unwrap();
    assert_eq!(number("source_triangles"), 2048);
    assert!(number("root_triangles") < 128 && number("triangles") > 2048);
    assert!(number("levels") > 1 && number("clusters") > 16);
    assert!(number("geometry_file_bytes") < number("geometry_gpu_bytes"));
    assert_eq!(number("file_bytes"), folder.read("ring.mlet").len() as u64);
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let folder = Folder::new();
    Model::small().with_torus(Vec3::ONE, 2.0, 200).write(&folder.path("large.gltf"));
    folder.run("large.gltf --threads 1 -o one.mlet", 0);
    folder.run("large.gltf --threads 7 -o seven.mlet", 0);
    assert!(folder.read("one.mlet") == folder.read("seven.mlet"));
}

#[test]
fn build_options_apply() {
    let folder = Folder::new();
    for (vertices, triangles) in [(64, 128), (128, 40), (3, 1)] {
        folder.run(&format!("ring.gltf --max-vertices {vertices} --max-triangles {triangles}"), 0);
        folder.run("verify ring.mlet", 0);
        let mesh = &folder.contents("ring.mlet").meshes[0];
        assert!(mesh.max_vertices <= vertices && mesh.max_triangles <= triangles);
    }
    let flat = folder.json("ring.gltf --no-lod --json");
    assert_eq!([&flat["levels"], &flat["triangles"], &flat["root_triangles"]], [1, 2048, 2048]);
    folder.run("verify ring.mlet", 0);
}

#[test]
fn import_options_apply() {
    let folder = Folder::new();
    Model::small().write_edited(&folder.path("two.gltf"), |gltf| {
        gltf["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0 }]);
        gltf["scenes"] = json!([{ "nodes": [0] }, { "nodes": [0, 1] }]);
    });
    assert_eq!(folder.json("two.gltf --json")["instances"], 1);
    assert_eq!(folder.json("two.gltf --json --scene 1 --up z --double-sided")["instances"], 2);
    let scene = &folder.contents("two.mlet").scene;
    assert!(scene.materials.iter().all(|material| material.double_sided));
    let up = scene.world_transforms().last().unwrap().transform_vector3(glam::DVec3::Z);
    assert!(up.abs_diff_eq(glam::DVec3::Y, 1e-6));

    fs::remove_file(folder.path("ring.png")).unwrap();
    folder.fail("ring.gltf", &["ring.png", "--allow-missing-textures"]);
    assert!(folder.run("ring.gltf --allow-missing-textures", 0).err.starts_with("warning: ring.gltf: "));
    let quiet = folder.run("ring.gltf --allow-missing-textures --quiet", 0);
    assert_eq!(quiet.out + &quiet.err, "");

    fs::copy(folder.path("ring.bin"), folder.path("outside.dat")).unwrap();
    Model::small()
        .write_edited(&folder.path("inner/a.gltf"), |gltf| gltf["buffers"][0]["uri"] = json!("../outside.dat"));
    folder.fail("inner/a.gltf", &["outside.dat", "--allow-outside-files"]);
    folder.run("inner/a.gltf --allow-outside-files", 0);
}

#[test]
fn a_wrong_call_exits_with_2() {
    let folder = Folder::new();
    let flags = [
        "--threads 0",
        "--max-vertices 2",
        "--max-vertices 129",
        "--max-triangles 0",
        "--up x",
        "--memory lots",
        "--grid 0",
        "--fast",
        "-o",
    ];
    for call in flags.map(|flag| format!("ring.gltf {flag}")).iter().map(String::as_str).chain(["", "info", "--json"]) {
        let printed = folder.run(call, 2);
        assert!(printed.out.is_empty() && !printed.err.is_empty(), "{call}");
    }
    assert!(!folder.path("ring.mlet").exists());
}

#[test]
fn the_examples_in_the_help_run() {
    let folder = Folder::new();
    for name in ["dragon.glb", "scan.gltf", "models/a.gltf"] {
        Model::small().write(&folder.path(name));
    }
    let help = folder.run("--help", 0).out;
    let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  meshletize ")).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        folder.run(example.split("  ").next().unwrap(), 0);
    }
    assert_eq!(folder.run("--version", 0).out, format!("meshletize {}\n", env!("CARGO_PKG_VERSION")));
    assert!(folder.run("completions fish", 0).out.contains("max-vertices"));
}

#[test]
fn bad_input_leaves_the_old_output_and_nothing_else() {
    let folder = Folder::new();
    folder.run("ring.gltf", 0);
    let (before, names) = (folder.read("ring.mlet"), folder.names());
    fs::write(folder.path("ring.bin"), [0; 100]).unwrap();
    folder.fail("ring.gltf", &["error: ring.gltf: "]);
    folder.fail("absent.glb -o ring.mlet", &["error: absent.glb: "]);
    folder.fail("absent.glb -o new/folder/ring.mlet", &["error: absent.glb: "]);
    folder.fail("nowhere/absent.glb", &["error: nowhere/absent.glb: "]);
    assert!(folder.read("ring.mlet") == before);
    assert_eq!(folder.names(), names);
}

#[test]
fn the_model_is_never_overwritten() {
    let folder = Folder::new();
    fs::copy(folder.path("ring.gltf"), folder.path("misnamed.mlet")).unwrap();
    let snapshot = || folder.names().iter().map(|name| folder.read(name)).collect::<Vec<_>>();
    let before = snapshot();
    folder.fail("ring.gltf -o ./ring.gltf", &["it is the input"]);
    folder.fail("misnamed.mlet", &["it is the input"]);
    folder.fail("ring.gltf -o ring.bin", &["ring.bin", "not a .mlet file"]);
    folder.fail("ring.gltf -o ring.bin/out.mlet", &["cannot write"]);
    assert!(snapshot() == before);

    folder.run("ring.gltf -o any.name", 0);
    folder.run("ring.gltf -o any.name", 0);
}

#[test]
fn a_batch_goes_on_past_a_bad_file() {
    let folder = Folder::new();
    fs::write(folder.path("bad.glb"), "glTF").unwrap();
    Model::small().write(&folder.path("more/deep/Other.GLTF"));
    let printed = folder.run("bad.glb ring.gltf more -o out --json", 1);
    assert!(printed.err.starts_with("error: bad.glb: ") && printed.err.ends_with("converted 2 of 3 files\n"));
    let file = |line| PathBuf::from(serde_json::from_str::<Value>(line).unwrap()["file"].as_str().unwrap());
    let files: Vec<_> = printed.out.lines().map(file).collect();
    assert_eq!(files, ["out/ring.mlet", "out/deep/Other.mlet"].map(PathBuf::from));
    folder.run("verify out/deep/Other.mlet", 0);
    folder.fail("out", &["no .gltf or .glb file"]);

    folder.run("ring.gltf -o single/", 0);
    folder.run("ring.gltf -o more", 0);
    assert!(folder.read("single/ring.mlet") == folder.read("more/ring.mlet"));
}

#[test]
fn two_inputs_never_share_an_output() {
    let folder = Folder::new();
    Model::default().with_torus(Vec3::ZERO, 1.0, 8).write(&folder.path("other/ring.gltf"));
    assert!(folder.run("ring.gltf other/ring.gltf -o out", 1).err.contains("it is the output of ring.gltf"));
    assert_eq!(folder.contents("out/ring.mlet").meshes[0].source_triangles, 2048);
    assert!(folder.run("ring.gltf other/../ring.gltf", 1).err.contains("it is the output of ring.gltf"));
}

#[test]
fn damage_is_reported_with_the_file_and_the_place() {
    let folder = Folder::new();
    folder.run("ring.gltf", 0);
    let mut bytes = folder.read("ring.mlet");
    fs::write(folder.path("short.mlet"), &bytes[..bytes.len() / 2]).unwrap();
    bytes[folder.contents("ring.mlet").pages[0].extent.offset as usize] ^= 4;
    fs::write(folder.path("ring.mlet"), bytes).unwrap();
    folder.fail("verify ring.mlet", &["ring.mlet", "page 0", "checksum"]);
    folder.fail("info short.mlet", &["short.mlet", "cut short"]);
    folder.fail("info ring.gltf", &["ring.gltf", "not a .mlet file"]);
    folder.fail("verify absent.mlet", &["absent.mlet"]);
}

#[test]
fn stalled_meshes_are_listed_and_names_are_printed_as_text() {
    let folder = Folder::new();
    let name = "tree\u{1b}[2J\u{9b}\r";
    let mesh = Mesh { name: name.into(), stalled: true, ..Mesh::default() };
    let meshes = vec![EncodedMesh { mesh, ..EncodedMesh::default() }];
    write_file(File::create(folder.path("a.mlet")).unwrap(), Scene::default(), meshes, &[]).unwrap();
    assert!(folder.run("info a.mlet", 0).out.contains(r#"mesh 0 "tree\u{1b}[2J\u{9b}\r" stalled"#));
    assert_eq!(folder.json("info a.mlet --json")["stalled_meshes"][0]["name"], name);

    Model::small().write_edited(&folder.path("b.gltf"), |gltf| gltf["extensionsRequired"] = json!([name]));
    folder.fail("b.gltf", &["tree"]);
}
