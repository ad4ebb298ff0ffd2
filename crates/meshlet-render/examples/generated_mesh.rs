//! Builds a mesh in memory, makes a scene of it and saves a picture: `generated_mesh PICTURE.png`.

use std::f32::consts::TAU;
use std::io::Cursor;

use meshlet_format::scene::Node;
use meshlet_format::source::{Part, SourceMesh, SourceScene};
use meshlet_render::glam::{DAffine3, DVec3, Quat, Vec3, Vec4};
use meshlet_render::gpu::{Device, DeviceOptions, Instance};
use meshlet_render::material::Material;
use meshlet_render::{Light, Offscreen, Scene, Settings};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A ring round the Z axis, as plain indexed triangles.
fn ring() -> SourceMesh {
    const SIDE: u32 = 64;
    let mut mesh = SourceMesh::default();
    for (along, across) in (0..SIDE * SIDE).map(|index| (index / SIDE, index % SIDE)) {
        let turn = Quat::from_rotation_z(TAU * along as f32 / SIDE as f32);
        let normal = Quat::from_rotation_y(-TAU * across as f32 / SIDE as f32) * Vec3::X;
        mesh.positions.push((turn * (Vec3::X + 0.3 * normal)).into());
        mesh.normals.push((turn * normal).into());
        let corners = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)];
        mesh.indices.extend(corners.map(|(u, v)| (along + u) % SIDE * SIDE + (across + v) % SIDE));
    }
    mesh.parts = vec![Part { triangle_count: mesh.indices.len() / 3, material: 0, flat: false }];
    mesh
}

/// Makes the clusters and levels of detail, and returns the bytes of a `.mlet` file.
fn build(mesh: SourceMesh) -> Result<Cursor<Vec<u8>>> {
    let mut source = SourceScene { meshes: vec![mesh], ..SourceScene::default() };
    source.scene.materials.push(Material { metallic: 0.0, roughness: 0.4, ..Material::default() });
    source.scene.nodes.push(Node { name: "ring".into(), mesh: Some(0), ..Node::default() });
    let mut file = Cursor::new(Vec::new());
    meshletize::write_scene(source, &meshletize::BuildOptions::default(), &mut file, |_| {})?;
    Ok(file)
}

fn main() -> Result<()> {
    let output = std::env::args_os().nth(1).ok_or("usage: generated_mesh PICTURE.png")?;
    let device = Device::new(&Instance::new(None, None)?, DeviceOptions::default())?;
    let file = build(ring())?;

    // Two links of a chain. The second is placed in the space of the first, and moves with it.
    let mut scene = Scene::new(&device)?;
    let asset = scene.load_asset(file)?;
    let first = scene.add_instance(asset, DAffine3::IDENTITY)?;
    let beside = DAffine3::from_translation(DVec3::X * 1.3) * DAffine3::from_rotation_x(1.2);
    let second = scene.add_instance(asset, beside)?;
    scene.set_parent(second, Some(first))?;
    scene.set_transform(first, DAffine3::from_rotation_z(0.3))?;
    scene.set_color(second, Vec4::new(0.9, 0.1, 0.05, 1.0))?;
    scene.add_light(Light { position: DVec3::new(2.0, 3.0, 3.0), intensity: 50.0, ..Light::default() })?;

    // The camera is fitted to the bounds, which follow the edits once the scene is updated.
    scene.update()?;
    let settings = Settings { size: [320, 240], ..Settings::default() };
    let camera = scene.default_camera(settings.size);
    let mut offscreen = Offscreen::new(&device, scene)?;
    let rgba = offscreen.picture(&camera, &settings)?;
    image::save_buffer(output, &rgba, settings.size[0], settings.size[1], image::ColorType::Rgba8)?;

    if let Some(pick) = offscreen.pick(&camera, &settings, [160, 120])? {
        println!("in the middle is {:?} of instance {}", pick.node_name, pick.instance.index());
    }
    Ok(())
}
