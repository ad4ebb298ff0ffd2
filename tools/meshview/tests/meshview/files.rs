//! Several scenes at once, import options, and the cache of converted files.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::model::{self, GREEN, RED};
use crate::picture::find;
use crate::pictures::GREEN_PANEL;
use crate::program::{Folder, failure};
use crate::shader;

#[test]
fn files_of_both_kinds_are_one_scene_posed_and_shaded_at_a_time() {
    let folder = Folder::with(model::panels());
    meshletize::convert(&folder.path("scene.gltf"), &folder.path("still.MLET"), &Default::default(), |_| {}).unwrap();
    model::write(&folder.path("moving.gltf"), model::sliding());
    shader::write(
        &folder.path("blue.spv"),
        "it.position.z < -1 ? it.base_color : float3(it.position.y > 0, 0, it.time * 2)",
    );
    folder
        .run("still.MLET moving.gltf --size 80x40 --view base-color --time 0.5 --shader blue.spv --screenshot out.png");
    let [still, moving] = [[255, 0, 255], [0, 0, 255]].map(|color| find(&folder.png(), color));
    assert_eq!([still, moving], [Some([25, 10, 35, 20]), Some([30, 25, 40, 35])]);
    assert_eq!(find(&folder.png(), GREEN), Some(GREEN_PANEL));
}

#[test]
fn import_options_reach_the_importer_and_the_default_view_is_sixty_degrees_high() {
    let mut scene = model::panels();
    scene["scenes"].as_array_mut().unwrap().push(json!({"nodes": [0]}));
    // With Z up the red panel lies flat, and from below it is seen from behind. From this far, 60 degrees span
    // four units.
    let flags = format!("--scene 1 --up z --double-sided --eye -2,-{},-1 --target -2,0,-1", 12f64.sqrt());
    let picture = Folder::with(scene).screenshot(&format!("--view base-color {flags}"));
    assert_eq!([RED, GREEN].map(|color| find(&picture, color)), [Some([30, 10, 50, 30]), None]);
}

#[test]
fn the_cache_keeps_what_is_unchanged_within_its_limit_until_it_is_cleared() {
    let mut scene = model::panels();
    scene["extensionsUsed"] = json!(["EXT_unknown"]);
    let folder = Folder::with(scene);
    // Asking for a missing camera saves drawing, and only a conversion warns of the extension.
    let converts = |flags: &str| {
        let message = failure(&mut folder.command(&format!("scene.gltf --size 8x8 --depth out --camera 9 {flags}")), 1);
        assert!(message.contains("no camera 9"), "{message}");
        message.contains("EXT_unknown")
    };
    let entries =
        || -> Vec<PathBuf> { folder.path("cache/scenes").read_dir().unwrap().map(|it| it.unwrap().path()).collect() };
    assert_eq!(["", "", "--up z", ""].map(converts), [true, false, true, false]);
    assert_eq!(entries().len(), 2);

    let buffer = folder.path("shapes.bin");
    fs::write(&buffer, [fs::read(&buffer).unwrap(), vec![0; 4]].concat()).unwrap();
    assert!(converts("--cache-limit 0"), "a buffer has changed");
    assert_eq!(entries().len(), 1);

    let foreign = folder.path("cache/scenes/holiday");
    fs::create_dir(&foreign).unwrap();
    assert_eq!(folder.run("--clear-cache"), "");
    assert_eq!(entries(), [foreign]);

    fs::remove_dir_all(folder.path("cache")).unwrap();
    fs::write(folder.path("cache"), "").unwrap();
    assert!(converts(""), "a cache that cannot be written is done without");
}

#[test]
#[cfg(unix)]
fn more_files_can_stream_than_may_usually_be_open() {
    let folder = Folder::with(model::panels());
    meshletize::convert(&folder.path("scene.gltf"), &folder.path("tile.mlet"), &Default::default(), |_| {}).unwrap();
    let call = format!("{} --size 8x8 --view normal --stats out.json --bench 1", ["tile.mlet"; 200].join(" "));
    folder.run(&call);
    // Files are streamed once the scene fills half its budget.
    let budget = folder.json()["geometry_bytes"].as_f64().unwrap() * 1.1 / 1048576.0;
    let usual = folder.command(&format!("{call} --budget {budget}"));
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -Sn 64 && exec "$0" "$@""#]).arg(usual.get_program()).args(usual.get_args());
    limited.current_dir(folder.path("")).envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    crate::program::finish(&mut limited, 0);
}
