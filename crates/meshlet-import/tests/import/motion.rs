//! Skins, morph targets and animations.

use glam::{DVec3, Mat4, Vec3};
use meshlet_format::scene::{Deformation, Interpolation, Property};
use serde_json::{Value, json};

use crate::model::*;

/// The square with nine joints, none of which is in the scene.
pub fn skinned() -> Model {
    let mut model = Model::square().with("nodes/0/skin", json!(0));
    let joints: Vec<Value> = (0..9).map(|joint| model.push("nodes", json!({"translation": [joint, 0, 0]}))).collect();
    model.push("nodes", json!({"children": joints, "translation": [0, 7, 0], "mesh": 0}));
    let binds = model.floats(&[Mat4::from_translation(Vec3::X).to_cols_array(); 10]);
    model.push("skins", json!({"joints": joints, "inverseBindMatrices": binds}));
    influence(&mut model, 0, [2, 1, 200, 200], [1.0, 3.0, 0.0, 0.0]);
    model
}

fn influence(model: &mut Model, set: usize, joints: [u8; 4], weights: [f32; 4]) {
    model.primitive()["attributes"][format!("JOINTS_{set}")] = model.accessor(U8, false, &[joints; 4]);
    model.attribute(&format!("WEIGHTS_{set}"), &[weights; 4]);
}

/// Adds an animation of node 0 with one channel and keyframes at 0 and 2 seconds.
pub fn animate(model: &mut Model, path: &str, interpolation: &str, output: Value) {
    let sampler = json!({"input": model.floats(&[[0.0], [2.0]]), "output": output, "interpolation": interpolation});
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": path}});
    model.push("animations", json!({"name": path, "samplers": [sampler], "channels": [channel]}));
}

#[test]
fn joints_outside_the_scene_keep_their_ancestors_but_draw_nothing() {
    let source = skinned().source();
    let (scene, skin) = (&source.scene, &source.scene.skins[0]);
    assert_eq!(scene.deformations, [Deformation { node: 0, skin: Some(0), weights: vec![] }]);
    assert_eq!(scene.world_transforms()[skin.joints[2] as usize].translation, DVec3::new(2.0, 7.0, 0.0));
    assert_eq!(skin.inverse_binds, [Mat4::from_translation(Vec3::X); 9]);
    assert_eq!(scene.nodes.iter().filter(|node| node.mesh.is_some()).count(), 1);
    assert_eq!(source.meshes[0].positions, SQUARE);

    let unbound = skinned().with("skins/0/inverseBindMatrices", Value::Null).source();
    assert_eq!(unbound.scene.skins[0].inverse_binds, [Mat4::IDENTITY; 9]);
}

#[test]
fn weights_are_normalized_and_the_strongest_eight_kept() {
    let mut model = skinned();
    let sets = model.mesh().influences;
    assert_eq!((sets.len(), sets[0].joints[0], sets[0].weights[0]), (1, [1, 2, 0, 0], [0.75, 0.25, 0.0, 0.0]));

    influence(&mut model, 0, [0, 1, 2, 3], [0.1, 1.0, 1.0, 1.0]);
    influence(&mut model, 1, [4, 5, 6, 7], [1.0; 4]);
    influence(&mut model, 2, [8, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]);
    let sets = &model.source_with_warning("8 strongest").meshes[0].influences;
    assert_eq!((sets[0].joints[0], sets[1].joints[0], sets[1].weights[0]), ([1, 2, 3, 4], [5, 6, 7, 8], [0.125; 4]));
}

#[test]
fn weightless_vertices_follow_one_joint() {
    let mut model = skinned();
    influence(&mut model, 0, [5, 0, 0, 0], [0.0; 4]);
    model.add_primitive(json!({"attributes": {"POSITION": 0}, "indices": 1}));
    let set = &model.mesh().influences[0];
    assert_eq!((set.joints[0][0], set.joints[4][0], set.weights[0][0], set.weights[4][0]), (5, 0, 1.0, 1.0));
}

#[test]
fn joints_without_a_skin_and_a_skin_without_joints_are_ignored() {
    assert!(skinned().with("nodes/0/skin", Value::Null).mesh().influences.is_empty());
    let jointless = skinned().with("meshes/0/primitives/0/attributes", json!({"POSITION": 0}));
    assert!(jointless.source().scene.deformations.is_empty());
    let mut emptied = skinned();
    emptied.indices(&[]);
    emptied.add_primitive(json!({"attributes": {"POSITION": 0}, "indices": 1}));
    assert!(emptied.source().scene.deformations.is_empty());
}

#[test]
fn bad_skins() {
    skinned().with("skins/0/joints", json!([1, 2])).assert_refused(&["joint 2 is out of range", "2 joints"]);
    skinned().with("skins/0/joints/0", json!(77)).assert_refused(&["skin 0", "node 77 does not exist"]);
    skinned().with("accessors/2/count", json!(8)).assert_refused(&["skin 0", "fewer matrices"]);
}

#[test]
fn morph_targets_are_unposed_and_a_nodes_weights_override_its_meshs() {
    let mut model = Model::square().with("meshes/0/weights", json!([0.5, 0.25]));
    model.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
    let delta = model.floats(&[[0.0, 0.0, 2.0]; 4]);
    model.primitive()["targets"] = json!([{"POSITION": delta}, {"NORMAL": delta, "TANGENT": delta}]);
    model.add_primitive(json!({"attributes": {"POSITION": 0}, "indices": 1}));
    let source = model.with("nodes", json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [1]}])).source();
    let weights: Vec<_> = source.scene.deformations.iter().map(|deformation| &deformation.weights[..]).collect();
    assert_eq!(weights, [[0.5, 0.25], [1.0, 0.0]]);
    let (mesh, deltas) = (&source.meshes[0], [[[0.0, 0.0, 2.0]; 4], [[0.0; 3]; 4]].concat());
    assert_eq!(
        (&mesh.positions[..4], &mesh.targets[0].positions, &mesh.targets[1].normals),
        (&SQUARE[..], &deltas, &deltas)
    );
    assert!(mesh.targets[1].positions.is_empty() && mesh.targets[1].tangents.is_empty());
}

#[test]
fn animations_of_every_property_and_interpolation() {
    let mut model = Model::square().with("meshes/0/primitives/0/targets", json!([{"POSITION": 0}, {"POSITION": 0}]));
    let outputs = [
        ("translation", "CUBICSPLINE", model.floats(&[[1.0, 2.0, 3.0]; 6])),
        ("rotation", "LINEAR", model.accessor(I8, true, &[[0i8, 0, 0, 100], [0, -127, 0, 0]])),
        ("scale", "STEP", model.floats(&[[2.0; 3]; 2])),
        ("weights", "LINEAR", model.accessor(U8, true, &[[0u8], [255], [51], [0]])),
        ("pointer", "LINEAR", json!(0)),
    ];
    outputs.into_iter().for_each(|(path, interpolation, output)| animate(&mut model, path, interpolation, output));
    let animations = model.source().scene.animations;
    let channels: Vec<_> = animations.iter().flat_map(|animation| &animation.channels).collect();
    assert_eq!((animations.len(), &*animations[1].name, &channels[0].times[..]), (5, "rotation", &[0.0, 2.0][..]));
    assert_eq!(
        channels.iter().map(|channel| (channel.property, channel.interpolation)).collect::<Vec<_>>(),
        [
            (Property::Translation, Interpolation::CubicSpline),
            (Property::Rotation, Interpolation::Linear),
            (Property::Scale, Interpolation::Step),
            (Property::Weights, Interpolation::Linear),
        ]
    );
    assert_close(channels[1].values.as_chunks().0, &[[0.0, 0.0, 0.0, 1.0], [0.0, -1.0, 0.0, 0.0]], 1e-6);
    assert_eq!(channels[3].values, [0.0, 1.0, 0.2, 0.0]);
}

#[test]
fn animated_weights_reach_every_gpu_instance() {
    let mut model = Model::square().with("meshes/0/primitives/0/targets", json!([{"POSITION": 0}]));
    let output = model.floats(&[[0.0], [1.0]]);
    animate(&mut model, "weights", "LINEAR", output);
    let scene = model.with("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", json!(0)).source().scene;
    assert_eq!(scene.animations[0].channels.iter().map(|channel| channel.node).collect::<Vec<_>>(), [1, 2, 3, 4]);
    assert_eq!(scene.deformations.len(), 4);
}

#[test]
fn an_animated_matrix_is_split_into_parts() {
    let still = Model::square().with("nodes/0/matrix", json!([0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1]));
    let mut model = still.clone();
    let output = model.floats(&[[1.0; 3]; 2]);
    animate(&mut model, "scale", "LINEAR", output);
    let [found, expected] = [model, still].map(|model| model.source().scene.world_transforms()[0]);
    assert!(found.abs_diff_eq(expected, 1e-6));
}

#[test]
fn bad_animations() {
    let mut model = Model::square();
    animate(&mut model, "translation", "LINEAR", json!(0));
    model.assert_refused(&["animation 0: channel 0", "4 values", "need 2"]);
    let times = model.floats(&[[0.0], [2.0], [1.0], [3.0]]);
    model.with("animations/0/samplers/0/input", times).assert_refused(&["animation 0", "backwards"]);
    model.with("animations/0/channels/0/sampler", json!(4)).assert_refused(&["sampler 4 does not exist"]);
}
