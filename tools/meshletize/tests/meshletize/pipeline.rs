//! The program as a step of a build: depfiles, skipping, and the Ninja example of the docs.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use glam::Vec3;
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::model::Model;

const GUIDE: &str = include_str!("../../../../docs/large-scenes.md");

/// Makes a file newer than anything written so far, whatever the resolution of the file system's clock.
fn touch(path: &Path) {
    File::options().write(true).open(path).unwrap().set_modified(SystemTime::now() + Duration::from_secs(5)).unwrap();
}

#[test]
fn a_batch_skips_what_has_not_changed() {
    let folder = Folder::new();
    ["in/a.gltf", "in/b.gltf"].iter().for_each(|name| Model::small().write(&folder.path(name)));
    let skipped = |flags: &str| -> Vec<bool> {
        let out = folder.run(&format!("in -o out --json --allow-missing-textures {flags}"), 0).out;
        out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["skipped"] == true).collect()
    };
    assert_eq!(skipped(""), [false, false]);
    assert_eq!(skipped("--threads 1"), [true, true]);
    assert_eq!(skipped("--force"), [false, false]);
    for changed in ["in/b.gltf", "in/b.bin", "in/b.png", "out/b.mlet"] {
        touch(&folder.path(changed));
        assert_eq!(skipped(""), [true, false], "{changed}");
    }
    for (from, to) in [("in/a.png", "in/aside"), ("in/aside", "in/a.png"), ("out/a.mlet", "out/aside")] {
        fs::rename(folder.path(from), folder.path(to)).unwrap();
        assert_eq!(skipped(""), [false, true], "{from}");
    }
    assert_eq!(skipped("--no-lod"), [false, false]);
    let printed = folder.run("in -o out --allow-missing-textures --no-lod", 0);
    assert!(printed.out.ends_with("b.mlet: up to date\n") && printed.err.contains("0 of 2 files, and skipped 2"));
}

#[test]
fn a_depfile_lists_every_file_that_was_read() {
    let folder = Folder::new();
    let named = |uri: &str| {
        fs::copy(folder.path("ring.png"), folder.path(uri)).unwrap();
        Model::small()
            .write_edited(&folder.path("in/a.gltf"), |gltf| gltf["images"][0]["uri"] = json!(format!("../{uri}")));
    };
    named("a $1 #2.png");
    folder.run("in/a.gltf -o out/a.mlet --depfile out/a.d", 0);
    let expected = "out/a.mlet: in/a.gltf in/../a\\ $$1\\ \\#2.png in/a.bin\nin/../a\\ $$1\\ \\#2.png:\nin/a.bin:\n";
    assert_eq!(folder.read("out/a.d"), expected.as_bytes());

    fs::write(folder.path("Makefile"), "all:\n\ttrue\n").unwrap();
    for other in ["in/a.bin", "in/a.gltf", "in/a.mlet", "ring.gltf", "ring.png", "Makefile"] {
        assert!(folder.run(&format!("in/a.gltf --depfile {other}"), 1).err.contains("is not a depfile"), "{other}");
    }
    folder.run("in/a.gltf -o out/a.mlet --depfile out/a.d", 0);
    fs::copy(folder.path("ring.gltf"), folder.path(".IGNORE")).unwrap();
    assert!(folder.run("./.IGNORE -o b.mlet --depfile out/a.d", 1).err.contains("cannot both read the name"));
    named("a;b.png");
    assert!(folder.run("in/a.gltf --depfile out/a.d", 1).err.contains("a;b.png"));
    assert_eq!(folder.read("out/a.d"), expected.as_bytes());
}

#[test]
fn the_ninja_example_builds_tiles_that_meet_and_rebuilds_only_what_changed() {
    let folder = Folder::new();
    fs::write(folder.path("build.ninja"), GUIDE.split("```ninja").nth(1).unwrap().split("```").next().unwrap())
        .unwrap();
    for (name, left) in [("west", -1.0), ("east", 0.0)] {
        let hills = |uv: glam::Vec2| (Vec3::new(left + uv.x, ((left + uv.x + uv.y) * 4.0).sin() / 5.0, -uv.y), Vec3::Y);
        Model::default().with_sheet(48, hills).write(&folder.path(&format!("tiles/{name}.gltf")));
    }
    let programs = Path::new(env!("CARGO_BIN_EXE_meshletize")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([programs].into_iter().chain(std::env::split_paths(&path))).unwrap();
    let built = || {
        let ninja = Command::new("ninja").env("PATH", &path).current_dir(folder.path("")).output();
        let output = ninja.expect("ninja is on PATH under `cargo xtask test`");
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{printed}");
        ["west.mlet", "east.mlet"].map(|name| printed.contains(name))
    };
    assert_eq!(built(), [true, true]);
    assert_eq!(built(), [false, false]);
    touch(&folder.path("tiles/east.png"));
    assert_eq!(built(), [false, true]);

    let [west, east] = ["built/west.mlet", "built/east.mlet"].map(|name| {
        let all = folder.open(name).read_meshlets(0).unwrap();
        let roots = all.meshlets.iter().filter(|meshlet| meshlet.parents.is_empty());
        let border = roots.flat_map(|root| &all.positions[root.vertices.clone()]).filter(|point| point[0] == 0.0);
        border.map(|point| point.map(f32::to_bits)).collect::<std::collections::BTreeSet<_>>()
    });
    assert!(west.len() == 49 && west == east);
}
