//! Scenes, hierarchies, instances, cameras and lights.

use std::f32::consts::FRAC_PI_4;

use glam::{DVec3, Vec3};
use meshlet_format::scene::{LightKind, Projection};
use meshlet_format::source::SourceScene;
use meshlet_import::{Options, Up};
use serde_json::{Value, json};

use crate::model::*;

/// Asserts where each drawn node puts a point of its mesh.
#[track_caller]
fn assert_placed(source: &SourceScene, point: [f64; 3], expected: &[[f64; 3]]) {
    let drawn = source.scene.nodes.iter().zip(source.scene.world_transforms()).filter(|(node, _)| node.mesh.is_some());
    let found: Vec<_> = drawn.map(|(_, world)| world.transform_point3(point.into())).collect();
    let close = found.iter().zip(expected).all(|(found, &expected)| found.abs_diff_eq(DVec3::from(expected), 1e-5));
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[test]
fn transforms_compose_whatever_the_order_of_the_nodes() {
    let nodes = json!([
        {"mesh": 0, "name": "leaf", "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]},
        {"children": [0], "scale": [-2, 1, 1], "rotation": [0, 0, 1, 1], "translation": [10, 0, 0]},
    ]);
    let source = Model::square().with("nodes", nodes).with("scenes/0/nodes", json!([1])).source();
    assert_eq!(&*source.scene.nodes[1].name, "leaf");
    assert_placed(&source, [0.0, 1.0, 0.0], &[[9.0, -2.0, 5.0]]);
}

#[test]
fn zero_scales_and_rotations_and_far_places() {
    let node = json!({"mesh": 0, "scale": [0, 1, 1], "rotation": [0, 0, 0, 0], "translation": [6378137.001, 0, 0]});
    assert_placed(&Model::square().with("nodes/0", node).source(), [1.0; 3], &[[6378137.001, 1.0, 1.0]]);
}

#[test]
fn a_hierarchy_50000_deep() {
    let links = (1..=50_000).map(|child| json!({"children": [child], "translation": [1, 0, 0]}));
    let model = Model::square().with("nodes", links.chain([json!({"mesh": 0})]).collect());
    assert_placed(&model.source(), [0.0; 3], &[[50_000.0, 0.0, 0.0]]);
}

#[test]
fn a_scene_that_also_lists_its_children_draws_them_once() {
    let model = Model::square().with("nodes", json!([{"mesh": 0}, {"children": [0], "translation": [1, 2, 3]}]));
    assert_placed(&model.with("scenes/0/nodes", json!([0, 1, 1])).source(), [0.0; 3], &[[1.0, 2.0, 3.0]]);
}

#[test]
fn only_the_chosen_scene_is_read() {
    let mut model = Model::square().with("materials", json!([{"name": "unused"}, {"name": "used"}]));
    model.primitive()["material"] = json!(1);
    let broken = model.push("meshes", json!({"primitives": [{"attributes": {"POSITION": 99}}]}));
    let node = model.push("nodes", json!({"mesh": broken}));
    model.push("scenes", json!({"nodes": [node]}));
    let source = model.source();
    assert_eq!((source.scene.nodes.len(), source.meshes.len()), (1, 1));
    assert_eq!(source.scene.materials.iter().map(|material| &material.name).collect::<Vec<_>>(), ["used"]);

    let scene = |index| Options { scene: Some(index), ..Options::default() };
    assert_error(model.import_with(&scene(1)), &["mesh 1", "accessor 99 does not exist"]);
    assert_error(model.import_with(&scene(2)), &["no scene 2", "has 2"]);
    model.json["scene"] = json!(1);
    model.assert_refused(&["mesh 1"]);
    assert_same(&model.import_with(&scene(0)).unwrap().source, &source);
}

#[test]
fn empty_and_absent_scenes() {
    assert!(Model::square().with("scenes/0", json!({})).source_with_warning("no triangles").meshes.is_empty());
    let bare = import_bytes("a.gltf", br#"{"asset": {"version": "2.0"}}"#, &Options::default()).unwrap();
    assert!(bare.source.scene.nodes.is_empty());
    assert_same(&Model::square().with("scenes", json!([])).source(), &Model::square().source());
}

#[test]
fn z_up_is_turned_upright() {
    let source = Model::square().import_with(&Options { up: Up::Z, ..Options::default() }).unwrap().source;
    assert_placed(&source, [1.0, 2.0, 3.0], &[[1.0, 3.0, -2.0]]);
}

#[test]
fn cesium_rtc_keeps_its_precision() {
    let model = Model::square().with("extensions/CESIUM_RTC/center", json!([1215019.211, -4736339.347, 4081627.957]));
    assert_placed(&model.source(), [0.0; 3], &[[1215019.211, 4081627.957, 4736339.347]]);
}

#[test]
fn gpu_instances_become_children() {
    let mut model = Model::square().with("nodes/0/translation", json!([0, 0, 9]));
    let attributes = json!({
        "TRANSLATION": model.floats(&[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]),
        "ROTATION": model.accessor(I16, true, &[[0, 0, 0, i16::MAX], [0, 0, i16::MAX, 0]]),
        "SCALE": model.floats(&[[1.0; 3], [3.0; 3]]),
    });
    let path = "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes";
    let model = model.with(path, attributes);
    assert_placed(&model.source(), [0.0, 1.0, 0.0], &[[1.0, 1.0, 9.0], [2.0, -3.0, 9.0]]);
    model.with(&format!("{path}/SCALE"), json!(0)).assert_refused(&["node 0", "differ in count"]);
}

#[test]
fn cameras_come_in_the_files_order() {
    let cameras = json!([
        {"type": "orthographic", "name": "plan", "orthographic": {"xmag": 3, "ymag": 2, "znear": 0, "zfar": 9}},
        {"type": "perspective", "perspective": {"yfov": 1, "znear": 0.25}},
        {"type": "perspective", "perspective": {"yfov": 1, "znear": 0}},
    ]);
    let nodes = json!([{"mesh": 0, "camera": 1, "children": [1, 2]}, {"camera": 0}, {"camera": 2}]);
    let source = Model::square().with("cameras", cameras).with("nodes", nodes).source_with_warning("skipped camera 2");
    let found: Vec<_> =
        source.scene.cameras.iter().map(|camera| (&*camera.name, camera.node, camera.projection)).collect();
    let plan = Projection::Orthographic { half_height: 2.0, near: 0.0, far: 9.0 };
    assert_eq!(found, [("plan", 1, plan), ("", 0, Projection::Perspective { fov_y: 1.0, near: 0.25 })]);
}

#[test]
fn lights() {
    let lights = json!([
        {"type": "directional"},
        {"type": "point", "color": [1, 0.5, 0], "intensity": 20, "range": 4},
        {"type": "spot", "spot": {"innerConeAngle": 0.25}},
        {"type": "area"},
    ]);
    let node = |light| json!({"mesh": 0, "extensions": {"KHR_lights_punctual": {"light": light}}});
    let model = Model::square().with("nodes", (0..4).map(node).collect::<Value>()).with("scenes", json!([]));
    let source = model.with("extensions/KHR_lights_punctual/lights", lights).source_with_warning("skipped light 3");
    let found =
        source.scene.lights.iter().map(|light| (light.node, light.kind, light.color * light.intensity, light.range));
    assert_eq!(
        found.collect::<Vec<_>>(),
        [
            (0, LightKind::Directional, Vec3::ONE, None),
            (1, LightKind::Point, Vec3::new(20.0, 10.0, 0.0), Some(4.0)),
            (2, LightKind::Spot { inner_angle: 0.25, outer_angle: FRAC_PI_4 }, Vec3::ONE, None),
        ]
    );
}
