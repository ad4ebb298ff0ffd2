//! Small glTF scenes.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::path::Path;

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

/// The materials' base colours in sRGB.
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 188, 0];

/// The quads along each side of the ball's grid.
const CELLS: u32 = 48;
pub const BALL_TRIANGLES: u64 = 2 * (CELLS * CELLS) as u64;

/// A red square at the upper left, 4 units from the cameras, and a green one at the lower right, 6 units away.
pub fn panels() -> Value {
    scene(json!([
        {"mesh": 0, "translation": [-2, 1, 0]},
        {"mesh": 1, "translation": [3, -1.5, -2], "scale": [1.5, 1.5, 1.5]},
    ]))
}

/// A red square below the others, which slides from x = -2 to x = 2 in two seconds. At rest it is out of sight.
pub fn sliding() -> Value {
    let mut document = scene(json!([{"mesh": 0, "translation": [0, 0, 9]}]));
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    document["animations"] = json!([{"samplers": [{"input": 4, "output": 5}], "channels": [channel]}]);
    document
}

/// A ball in view, one behind the cameras and one behind a wall.
pub fn balls() -> Value {
    scene(json!([
        {"mesh": 2, "translation": [-2, 0, 0], "scale": [2, 2, 2]},
        {"mesh": 2, "translation": [0, 0, 9]},
        {"mesh": 2, "translation": [9, 0, -6]},
        {"mesh": 1, "translation": [5, 0, 0], "scale": [4, 4, 4]},
    ]))
}

/// Mesh 0 is a red square and mesh 1 a green one, both two units wide and facing +Z. Mesh 2 is a unit ball.
/// Both cameras look down -Z from 0,0,4: the first sees 90 degrees, and the second is orthographic and 10 units high.
pub fn scene(mut nodes: Value) -> Value {
    let list = nodes.as_array_mut().unwrap();
    list.extend([0, 1].map(|camera| json!({"camera": camera, "translation": [0, 0, 4]})));
    let mesh = |shape: u32, material: u32| json!({"primitives": [{"attributes": {"POSITION": 2 * shape}, "indices": 2 * shape + 1, "material": material}]});
    let material = |color: [f32; 4]| json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}});
    json!({
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": Vec::from_iter(0..list.len())}],
        "nodes": nodes,
        "meshes": [mesh(0, 0), mesh(0, 1), mesh(1, 0)],
        "materials": [material([1.0, 0.0, 0.0, 1.0]), material([0.0, 0.503, 0.0, 1.0])],
        "cameras": [
            {"type": "perspective", "perspective": {"yfov": FRAC_PI_2, "znear": 0.1}},
            {"type": "orthographic", "orthographic": {"xmag": 5, "ymag": 5, "znear": 0.1, "zfar": 7}},
        ],
    })
}

pub fn without_cameras(mut document: Value) -> Value {
    for node in document["nodes"].as_array_mut().unwrap() {
        node.as_object_mut().unwrap().remove("camera");
    }
    document
}

/// Puts every node under one that scales it.
pub fn scaled(mut document: Value, scale: f64) -> Value {
    let root = json!({"children": document["scenes"][0]["nodes"], "scale": [scale, scale, scale]});
    let nodes = document["nodes"].as_array_mut().unwrap();
    nodes.push(root);
    document["scenes"][0]["nodes"] = json!([nodes.len() - 1]);
    document["cameras"][0]["perspective"]["znear"] = json!(0.1 * scale);
    document
}

/// Writes a `.gltf` file, and the shapes in `shapes.bin` beside it.
pub fn write(path: &Path, mut document: Value) {
    let square = sheet(1, |at| (2.0 * at - 1.0).extend(0.0));
    let ball = sheet(CELLS, |at| {
        let ((sin, cos), (girth, depth)) = ((TAU * at.x).sin_cos(), (PI * at.y).sin_cos());
        Vec3::new(girth * sin, -depth, girth * cos)
    });
    let (mut buffer, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    for (positions, indices) in [square, ball] {
        let (min, max) = positions.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (at.min(min), at.max(max)));
        accessors.extend([
            json!({"bufferView": views.len(), "count": positions.len(), "type": "VEC3", "componentType": 5126, "min": min, "max": max}),
            json!({"bufferView": views.len() + 1, "count": indices.len(), "type": "SCALAR", "componentType": 5125}),
        ]);
        for bytes in [bytemuck::cast_slice::<_, u8>(&positions), bytemuck::cast_slice(&indices)] {
            views.push(json!({"buffer": 0, "byteOffset": buffer.len(), "byteLength": bytes.len()}));
            buffer.extend(bytes);
        }
    }
    let keyframes: [f32; 8] = [0.0, 2.0, -2.0, -2.0, 0.0, 2.0, -2.0, 0.0];
    accessors.extend([
        json!({"bufferView": views.len(), "count": 2, "type": "SCALAR", "componentType": 5126, "min": [0], "max": [2]}),
        json!({"bufferView": views.len(), "byteOffset": 8, "count": 2, "type": "VEC3", "componentType": 5126}),
    ]);
    views.push(json!({"buffer": 0, "byteOffset": buffer.len(), "byteLength": size_of_val(&keyframes)}));
    buffer.extend(bytemuck::bytes_of(&keyframes));
    document["buffers"] = json!([{"uri": "shapes.bin", "byteLength": buffer.len()}]);
    (document["bufferViews"], document["accessors"]) = (views.into(), accessors.into());
    std::fs::write(path, document.to_string()).unwrap();
    std::fs::write(path.with_file_name("shapes.bin"), buffer).unwrap();
}

fn sheet(cells: u32, point: impl Fn(Vec2) -> Vec3) -> (Vec<Vec3>, Vec<u32>) {
    let side = cells + 1;
    let positions = (0..side * side).map(|at| point(Vec2::new((at % side) as f32, (at / side) as f32) / cells as f32));
    let quad = |cell| [0, 1, side + 1, 0, side + 1, side].map(|offset| cell / cells * side + cell % cells + offset);
    (positions.collect(), (0..cells * cells).flat_map(quad).collect())
}
