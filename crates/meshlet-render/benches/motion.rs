//! Times moving scenes through the library: `cargo bench -p meshlet-render --bench motion [-- SCALE]`.
//!
//! `SCALE` multiplies the numbers of instances; 0.001 suits a software driver.

use std::f32::consts::{PI, TAU};
use std::io::Cursor;
use std::sync::Arc;
use std::time::Instant;

use meshlet_format::scene::{self, Animation, Channel, Deformation, Interpolation, Node, Property, Skin, Transform};
use meshlet_format::source::{Influences, Part, SourceMesh, SourceScene};
use meshlet_render::glam::{DAffine3, DQuat, DVec3, Mat4, Quat, Vec3};
use meshlet_render::gpu::{Device, Instance};
use meshlet_render::{AssetId, Camera, Offscreen, Playback, Projection, Scene, Settings};
use rand::{Rng, SeedableRng};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const JOINTS: u32 = 50;
const HEIGHT: f32 = 1.8;
const FRAMES: usize = 60;
const LENS: Projection = Projection::Perspective { fov_y: Camera::DEFAULT_FOV, near: 0.1 };

fn main() -> Result<()> {
    let scale = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1.0);
    let device = Device::new(&Instance::new(None, None)?, Default::default())?;
    println!(
        "{}, 1920x1080, no shadows or anti-aliasing; medians of {FRAMES} frames in ms",
        device.capabilities().name
    );
    println!("{:<44}{:>8}{:>8}{:>12}", "", "CPU", "GPU", "triangles");
    moving_instances(&device, (1e6 * scale) as usize)?;
    characters(&device, (1e4 * scale) as usize)
}

/// A cloud of statues round the camera, a random tenth of which move.
fn moving_instances(device: &Arc<Device>, count: usize) -> Result<()> {
    let mut random = rand::rngs::SmallRng::seed_from_u64(1);
    let (mut scene, asset) = scene_with(device, false)?;
    let reach = 3.0 * (count as f64).cbrt();
    let (mut moving, mut transforms) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let mut point = || DVec3::from_array([(); 3].map(|()| random.random_range(-1.0..1.0)));
        let transform = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(point() * 3.0), point() * reach);
        let instance = scene.add_instance(asset, transform)?;
        if random.random_bool(0.1) {
            moving.push(instance);
            transforms.push(transform);
        }
    }
    let turned: Vec<_> = transforms.iter().map(|it| *it * DAffine3::from_rotation_y(0.1)).collect();
    let poses = [&transforms, &turned];

    let mut offscreen = Offscreen::new(device, scene)?;
    let camera = Camera::look_at(DVec3::ZERO, DVec3::NEG_Z, LENS);
    time(&format!("{count} instances, still"), &mut offscreen, &camera, |_, _| Ok(()))?;
    let title = format!("{} of them moved with set_transforms", moving.len());
    time(&title, &mut offscreen, &camera, |scene, frame| scene.set_transforms(&moving, poses[frame % 2]))?;
    time("the same with set_transform, one by one", &mut offscreen, &camera, |scene, frame| {
        moving
            .iter()
            .zip(poses[frame % 2])
            .try_for_each(|(instance, transform)| scene.set_transform(*instance, *transform))
    })
}

/// A square of skinned figures, all in view, each at another time of its animation.
fn characters(device: &Arc<Device>, count: usize) -> Result<()> {
    let (mut scene, asset) = scene_with(device, true)?;
    let side = count.isqrt();
    let place =
        |index: usize| DAffine3::from_translation(DVec3::new((index % side) as f64, 0.0, (index / side) as f64) * 1.2);
    let instances =
        (0..count).map(|index| scene.add_instance(asset, place(index))).collect::<meshlet_render::Result<Vec<_>>>()?;
    let pose = |scene: &mut Scene, frame: usize| {
        let playback =
            |index: usize| Playback { animation: 0, seconds: (index as f32 * 0.618 + frame as f32 / 60.0).fract() };
        instances
            .iter()
            .enumerate()
            .try_for_each(|(index, instance)| scene.set_animation(*instance, Some(playback(index))))
    };
    pose(&mut scene, 0)?;
    scene.update()?;
    let camera = Camera::look_at(DVec3::new(0.0, 0.5, 1.0), DVec3::ZERO, LENS)
        .framing(&scene.bounds(), Settings::default().size);

    let mut offscreen = Offscreen::new(device, scene)?;
    time(&format!("{count} skinned figures, holding their poses"), &mut offscreen, &camera, |_, _| Ok(()))?;
    time("the same, all playing", &mut offscreen, &camera, pose)
}

/// The CPU's time covers the edit, and recording and submitting the frame.
fn time(
    title: &str,
    offscreen: &mut Offscreen,
    camera: &Camera,
    edit: impl Fn(&mut Scene, usize) -> meshlet_render::Result<()>,
) -> Result<()> {
    let settings = Settings { shadows: false, antialiasing: false, ..Settings::default() };
    offscreen.settle(camera, &settings)?;
    let (mut cpu, mut gpu) = (Vec::new(), Vec::new());
    for frame in 0..FRAMES {
        offscreen.queue.wait_for_room()?;
        let start = Instant::now();
        edit(offscreen.renderer.scene_mut(), frame)?;
        offscreen.submit(camera, &settings)?;
        cpu.push(start.elapsed().as_secs_f64() * 1e3);
        while let Some(report) = offscreen.renderer.take_report()? {
            gpu.push(report.frame_ms());
        }
    }
    let drawn = offscreen.draw(camera, &Settings { count: true, ..settings })?.counts.unwrap_or_default().drawn();
    let [cpu, gpu] = [cpu, gpu].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    println!("{title:<44}{cpu:>8.3}{gpu:>8.3}{:>12}", drawn.triangles);
    Ok(())
}

fn scene_with(device: &Arc<Device>, is_skinned: bool) -> Result<(Scene, AssetId)> {
    let nodes = vec![Node { mesh: Some(0), ..Node::default() }];
    let mut source = SourceScene {
        scene: scene::Scene { nodes, materials: vec![Default::default()], ..Default::default() },
        meshes: vec![figure()],
        images: Vec::new(),
    };
    if is_skinned {
        add_spine(&mut source);
    }
    let mut file = Cursor::new(Vec::new());
    meshletize::write_scene(source, &Default::default(), &mut file, |_| {})?;
    let mut scene = Scene::new(device)?;
    let asset = scene.load_asset(file)?;
    Ok((scene, asset))
}

/// A closed, knobbly column of 50,000 triangles.
fn figure() -> SourceMesh {
    const RINGS: u32 = 250;
    const AROUND: u32 = 100;
    let point = |up: f32, turn: f32| {
        let radius = (up * PI).sin().max(0.0).sqrt()
            * (0.25 + 0.08 * (up * 19.0).sin() + 0.04 * (5.0 * turn * TAU + up * 31.0).sin());
        Vec3::new(radius * (turn * TAU).sin(), up * HEIGHT, radius * (turn * TAU).cos())
    };
    let mut mesh = SourceMesh::default();
    for (ring, step) in (0..=RINGS).flat_map(|ring| (0..AROUND).map(move |step| (ring, step))) {
        let (up, turn) = (ring as f32 / RINGS as f32, step as f32 / AROUND as f32);
        let normal =
            (point(up, turn + 1e-3) - point(up, turn - 1e-3)).cross(point(up + 1e-3, turn) - point(up - 1e-3, turn));
        mesh.positions.push(point(up, turn).into());
        mesh.normals.push(normal.normalize_or(Vec3::Y).into());
        if ring < RINGS {
            let [a, b] = [step, (step + 1) % AROUND].map(|step| ring * AROUND + step);
            mesh.indices.extend([a, b, b + AROUND, a, b + AROUND, a + AROUND]);
        }
    }
    mesh.parts.push(Part { triangle_count: mesh.indices.len() / 3, material: 0, flat: false });
    mesh
}

/// A chain of joints up the figure, four to a vertex, and an animation that sways every one.
fn add_spine(SourceScene { scene, meshes, .. }: &mut SourceScene) {
    const KEYS: u32 = 30;
    let link = HEIGHT / JOINTS as f32;
    let mut channels = Vec::new();
    for joint in 0..JOINTS {
        let translation = DVec3::Y * f64::from(link) * f64::from(joint.min(1));
        let transform = Transform::Parts { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE };
        scene.nodes.push(Node { parent: Some(joint), transform, ..Node::default() });
        let times: Vec<_> = (0..=KEYS).map(|key| key as f32 / KEYS as f32).collect();
        let sway = |time: &f32| Quat::from_rotation_z(0.06 * (time * TAU + joint as f32 * 0.15).sin()).to_array();
        let (values, property) = (times.iter().flat_map(sway).collect(), Property::Rotation);
        channels.push(Channel { node: joint + 1, property, interpolation: Interpolation::Linear, times, values });
    }
    let inverse_binds = (0..JOINTS).map(|joint| Mat4::from_translation(Vec3::NEG_Y * link * joint as f32)).collect();
    scene.skins.push(Skin { joints: (1..=JOINTS).collect(), inverse_binds });
    scene.deformations.push(Deformation { node: 0, skin: Some(0), weights: Vec::new() });
    scene.animations.push(Animation { name: "sway".into(), channels });

    let influence = |[_, y, _]: &[f32; 3]| {
        let (along, t) = (y / link, (y / link).fract());
        let joints = [-1, 0, 1, 2].map(|offset| (along as i32 + offset).clamp(0, JOINTS as i32 - 1) as u16);
        (joints, [1.0 - t, 2.0 - t, 1.0 + t, t].map(|weight| weight / 4.0))
    };
    let (joints, weights) = meshes[0].positions.iter().map(influence).unzip();
    meshes[0].influences.push(Influences { joints, weights });
}
