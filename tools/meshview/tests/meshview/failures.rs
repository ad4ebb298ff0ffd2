//! Exit codes and messages.

use std::fs;

use serde_json::json;

use crate::model;
use crate::program::{Folder, capabilities, failure, paths};

const HEADLESS: &str = "--size 16x16 --view normal --screenshot out.png";

#[test]
fn help_has_examples_completions_have_flags_and_the_version_is_the_packages() {
    let folder = Folder::with(model::panels());
    assert!(folder.run("--help").contains("Examples:"));
    assert!(folder.run("--completions bash").contains("--no-frustum"));
    assert_eq!(folder.run("--version").trim(), concat!("meshview ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_wrong_call_exits_with_2_and_names_a_flag() {
    let folder = Folder::with(model::panels());
    let calls = "--unknown; --size 0x4; --size 640; --path fast; --view depth; --bench 0; --fov 180; --near 0; \
        --lod-error=-1; --orbit nan; --eye 1,2,3; --target 1,2 --eye 1,2,3; --sun 0,0,0; --fallback --path task; \
        --camera 0 --eye 1,2,3 --target 0,0,0; --differences out.png; --observer-target 1,2,3; --up x; --pyramid-level 0; \
        --depth scene.gltf; --stats other.GLB";
    for call in calls.split("; ") {
        let message = failure(&mut folder.command(&format!("scene.gltf --screenshot out.png {call}")), 2);
        assert!(message.contains(call.split([' ', '=']).next().unwrap()), "{call}: {message}");
    }
}

#[test]
fn a_bad_file_exits_with_1_and_is_named_with_the_cause() {
    let folder = Folder::with(model::panels());
    meshletize::convert(&folder.path("scene.gltf"), &folder.path("cut.mlet"), &Default::default(), |_| {}).unwrap();
    let whole = fs::read(folder.path("cut.mlet")).unwrap();
    fs::write(folder.path("cut.mlet"), &whole[..whole.len() / 2]).unwrap();
    for name in ["text.mlet", "text.glb", "text.hdr"] {
        fs::write(folder.path(name), "This is nothing but a line of text, long enough to hold any header.").unwrap();
    }
    fs::create_dir(folder.path("folder.mlet")).unwrap();
    let scenes = ["none.mlet", "none.gltf", "cut.mlet", "text.mlet", "text.glb", "folder.mlet"].map(|name| ("", name));
    for (flag, name) in
        scenes.into_iter().chain(["none.hdr", "text.hdr"].map(|name| ("scene.gltf --environment", name)))
    {
        let message = failure(&mut folder.command(&format!("{flag} {name} {HEADLESS}")), 1);
        let cause = message.split_once(&format!("meshview: {name}: ")).map(|(_, cause)| cause.trim());
        assert!(cause.is_some_and(|cause| !cause.is_empty()), "{message}");
    }
    assert!(!folder.path("out.png").exists());
}

#[test]
fn an_impossible_request_exits_with_1_and_says_why() {
    let folder = Folder::with(model::panels());
    for (flags, cause) in [
        ("--camera 2", "there is no camera 2: the scene has 2"),
        ("--animation 1", "there is no animation 1: the scene has 0"),
        ("--device 99", "there is no device 99"),
        ("--device abacus", "no suitable device has \"abacus\" in its name"),
        ("--budget 0.00001", "the budget is"),
        ("--shader none.hlsl", "none.hlsl: "),
        ("--eye 1,2,3 --target 1,2,3", "the same point"),
        ("--size 100000x1", "each side of the picture"),
    ] {
        let usual = if flags.contains("--size") { "--screenshot out.png" } else { HEADLESS };
        let message = failure(&mut folder.command(&format!("scene.gltf {usual} {flags}")), 1);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn running_out_of_gpu_memory_says_so_and_leaves_the_old_results() {
    let folder = Folder::with(model::panels());
    let outputs = ["out.png", "out.pfm", "out.json"];
    outputs.iter().for_each(|name| fs::write(folder.path(name), "old").unwrap());
    // The first fails while the scene loads, and the second at the first frame.
    for mebibytes in [0.01, 8.0] {
        let flags = format!("--size 2000x2000 --budget 1 --texture-budget 1 --gpu-memory {mebibytes}");
        let call = format!("scene.gltf --screenshot out.png --depth out.pfm --stats out.json {flags}");
        let message = failure(&mut folder.command(&call), 1);
        assert!(message.contains("out of GPU memory"), "{message}");
        assert!(outputs.iter().all(|name| fs::read(folder.path(name)).unwrap() == b"old"));
    }
}

#[test]
fn a_result_never_replaces_a_file_of_the_scene() {
    let folder = Folder::with(model::panels());
    fs::rename(folder.path("scene.gltf"), folder.path("scene.json")).unwrap();
    let model = fs::read(folder.path("scene.json")).unwrap();
    let message = failure(&mut folder.command(&format!("scene.json {HEADLESS} --stats ./scene.json")), 1);
    assert!(message.contains("the scene is made from it"), "{message}");
    assert_eq!(fs::read(folder.path("scene.json")).unwrap(), model);
}

#[test]
fn names_cannot_control_the_terminal() {
    let mut scene = model::panels();
    scene["extensionsUsed"] = json!(["EXT_\u{1b}[2J\u{202e}"]);
    let folder = Folder::with(scene);
    let warning = failure(&mut folder.command(&format!("scene.gltf --camera 9 {HEADLESS}")), 1);
    let error = failure(&mut folder.command(&format!("é's\u{1b}[2J\u{202e}.mlet {HEADLESS}")), 1);
    assert!(warning.contains("meshview: warning: scene.gltf: ") && error.contains("é's"), "{warning}{error}");
    for message in [warning, error] {
        assert!(message.contains(r"\u{1b}[2J\u{202e}") && !message.contains(['\u{1b}', '\u{202e}']), "{message:?}");
    }
}

#[test]
fn a_missing_driver_is_named() {
    let folder = Folder::with(model::panels());
    let mut command = folder.command(&format!("scene.gltf {HEADLESS}"));
    command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|variable| (variable, folder.path("none.json"))));
    let message = failure(&mut command, 1);
    assert!(message.contains("found no driver"), "{message}");
}

#[test]
fn a_path_that_cannot_run_says_what_the_device_lacks() {
    let folder = Folder::with(model::panels());
    for path in ["task", "mesh"].into_iter().filter(|path| !paths().contains(path)) {
        let message = failure(&mut folder.command(&format!("scene.gltf --path {path} {HEADLESS}")), 1);
        let missing = if capabilities().mesh_shaders { "task shaders" } else { "VK_EXT_mesh_shader" };
        assert!(message.contains(missing) && message.contains(&capabilities().name), "{message}");
    }
}
