//! Times the CPU's share of loading and editing a scene, at a size and at ten times that size:
//! `cargo bench -p meshlet-render --bench editing [-- SCALE] [FILE.mlet...]`.
//!
//! `SCALE` multiplies the counts. Each file that is named is loaded and timed as well.

use std::fs::File;
use std::io::Cursor;
use std::sync::Arc;
use std::time::Instant;

use meshlet_format::material::{Material, Slot, TextureUse};
use meshlet_format::scene::{self, Node};
use meshlet_format::source::{Part, SourceMesh, SourceScene};
use meshlet_format::texture::{Encoding, Image, ImageInfo};
use meshlet_render::glam::{Affine2, DAffine3, DVec3, Vec4};
use meshlet_render::gpu::{Device, Instance};
use meshlet_render::{AssetId, Camera, InstanceId, Light, Offscreen, Projection, Scene, Settings};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How many frames a row of single edits has.
const FRAMES: usize = 20;

fn main() -> Result<()> {
    let scale: f64 = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1.0);
    let device = Device::new(&Instance::new(None, None)?, Default::default())?;
    let mut stage = Stage::new(&device)?;
    let mut run = |size: f64| -> Result<_> {
        let count = |most: f64| (most * size * scale).max(2.0) as usize;
        stage.instances(count(1e6))?;
        stage.families(count(1e6))?;
        stage.assets(count(1e6), false)?;
        stage.assets(count(1e4).min(16_000), true)?;
        stage.materials(count(1e6))?;
        stage.lights(count(1e4).min(16_000))?;
        Ok(std::mem::take(&mut stage.rows))
    };
    // The first run makes the pipelines.
    let (_, small, large) = (run(0.01)?, run(0.1)?, run(1.0)?);
    println!("{}; milliseconds of editing, recording and submitting", device.capabilities().name);
    println!("{:<50}{:>10}{:>10}", "", "a tenth", "all");
    for ((_, small), (title, large)) in small.into_iter().zip(large) {
        println!("{title:<50}{small:>10.3}{large:>10.3}");
    }
    for path in std::env::args().filter(|argument| argument.ends_with(".mlet")) {
        stage.file(&path)?;
        stage.rows.drain(..).for_each(|(title, time)| println!("{title:<60}{time:>10.3}"));
    }
    Ok(())
}

/// A renderer with a tiny picture, and the times so far.
struct Stage {
    device: Arc<Device>,
    offscreen: Offscreen,
    rows: Vec<(String, f64)>,
}

impl Stage {
    fn new(device: &Arc<Device>) -> Result<Self> {
        let offscreen = Offscreen::new(device, Scene::new(device)?)?;
        Ok(Self { device: device.clone(), offscreen, rows: Vec::new() })
    }

    /// Starts again with one instance of the triangle.
    fn clear(&mut self) -> Result<(AssetId, InstanceId)> {
        let mut scene = Scene::new(&self.device)?;
        let asset = scene.load_asset(Cursor::new(triangle(false)?))?;
        let instance = scene.add_instance(asset, place(0))?;
        self.offscreen.renderer.set_scene(scene)?;
        self.frame(|_| Ok(()))?;
        Ok((asset, instance))
    }

    /// Edits the scene and submits a frame that looks away from it.
    fn frame<T>(&mut self, edit: impl FnOnce(&mut Scene) -> meshlet_render::Result<T>) -> Result<(T, f64)> {
        let lens = Projection::Perspective { fov_y: 1.0, near: 0.1 };
        let camera = Camera::look_at(DVec3::Y * 1e4, DVec3::new(1.0, 2e4, 0.0), lens);
        let settings = Settings { size: [16, 16], shadows: false, antialiasing: false, ..Settings::default() };
        let start = Instant::now();
        let value = edit(self.offscreen.renderer.scene_mut())?;
        self.offscreen.submit(&camera, &settings)?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        self.offscreen.queue.wait_idle()?;
        Ok((value, milliseconds))
    }

    fn once<T>(&mut self, title: &str, edit: impl FnOnce(&mut Scene) -> meshlet_render::Result<T>) -> Result<T> {
        let (value, time) = self.frame(edit)?;
        self.rows.push((title.into(), time));
        Ok(value)
    }

    /// Notes the median of a run of frames.
    fn each_frame(
        &mut self,
        title: &str,
        edit: impl Fn(&mut Scene, usize) -> meshlet_render::Result<()>,
    ) -> Result<()> {
        let time = |frame| Ok(self.frame(|scene| edit(scene, frame))?.1);
        let mut times: Vec<_> = (0..FRAMES).map(time).collect::<Result<_>>()?;
        times.sort_by(f64::total_cmp);
        self.rows.push((format!("  a frame: {title}"), times[FRAMES / 2]));
        Ok(())
    }

    fn add_instances(&mut self, count: usize) -> Result<(AssetId, Vec<InstanceId>)> {
        let (asset, _) = self.clear()?;
        let add = |scene: &mut Scene| (0..count).map(|index| scene.add_instance(asset, place(index))).collect();
        Ok((asset, self.once(&format!("add {count} instances"), add)?))
    }

    fn instances(&mut self, count: usize) -> Result<()> {
        let (asset, all) = self.add_instances(count)?;
        self.each_frame("nothing changes", |_, _| Ok(()))?;
        self.each_frame("move one", |scene, frame| scene.set_transform(all[0], place(frame)))?;
        self.each_frame("add one and remove it", |scene, _| {
            scene.add_instance(asset, place(0)).and_then(|instance| scene.remove_instance(instance))
        })?;
        self.move_a_tenth(&all)?;
        self.once("  tint all", |scene| all.iter().try_for_each(|it| scene.set_color(*it, Vec4::splat(0.5))))?;
        self.once("  remove all", |scene| all.iter().try_for_each(|it| scene.remove_instance(*it)))
    }

    fn move_a_tenth(&mut self, all: &[InstanceId]) -> Result<()> {
        let (moving, places): (Vec<_>, Vec<_>) = all.iter().zip((1..).map(place)).step_by(10).unzip();
        self.each_frame("move a tenth together", |scene, _| scene.set_transforms(&moving, &places))?;
        self.each_frame("move a tenth one by one", |scene, _| {
            moving.iter().zip(&places).try_for_each(|(instance, place)| scene.set_transform(*instance, *place))
        })
    }

    fn families(&mut self, count: usize) -> Result<()> {
        let (_, all) = self.add_instances(count)?;
        let chain = |scene: &mut Scene, links: &[InstanceId]| {
            links.windows(2).try_for_each(|pair| scene.set_parent(pair[1], Some(pair[0])))
        };
        self.once("  give one a parent", |scene| chain(scene, &all[..2]))?;
        self.move_a_tenth(&all)?;
        self.once("  chain a hundredth", |scene| chain(scene, &all[..count / 100]))?;
        self.each_frame("move every link", |scene, frame| {
            all[..count / 100].iter().try_for_each(|link| scene.set_transform(*link, place(frame % 2)))
        })
    }

    fn assets(&mut self, count: usize, is_textured: bool) -> Result<()> {
        self.clear()?;
        let file = triangle(is_textured)?;
        let add = |scene: &mut Scene, index| {
            let asset = scene.stream_asset(Cursor::new(file.clone()))?;
            Ok((asset, scene.add_instance(asset, place(index))?))
        };
        let remove =
            |scene: &mut Scene, (asset, instance)| scene.remove_instance(instance).and(scene.remove_asset(asset));
        let title = format!("load and place {count} assets{}", if is_textured { " with a texture each" } else { "" });
        let all: Vec<_> = self.once(&title, |scene| (0..count).map(|index| add(scene, index)).collect())?;
        self.rows.push(("  GPU memory in MiB".into(), self.device.allocated_bytes() as f64 / 1048576.0));
        self.each_frame("nothing changes", |_, _| Ok(()))?;
        self.each_frame("load one and remove it", |scene, frame| add(scene, frame).and_then(|it| remove(scene, it)))?;
        self.once("  remove all", |scene| all.into_iter().try_for_each(|it| remove(scene, it)))
    }

    fn materials(&mut self, count: usize) -> Result<()> {
        let (_, instance) = self.clear()?;
        let add = |scene: &mut Scene| scene.add_material(&Material::default(), None);
        let title = format!("add {count} materials");
        let all: Vec<_> = self.once(&title, |scene| (0..count).map(|_| add(scene)).collect())?;
        self.each_frame("add one and remove it", |scene, _| add(scene).and_then(|it| scene.remove_material(it)))?;
        self.each_frame("set one", |scene, frame| scene.set_material(instance, (frame % 2 == 0).then_some(all[0])))?;
        self.once("  remove all", |scene| all.into_iter().try_for_each(|it| scene.remove_material(it)))
    }

    fn lights(&mut self, count: usize) -> Result<()> {
        self.clear()?;
        let light = |index| Light { position: place(index).translation, range: Some(3.0), ..Light::default() };
        let title = format!("add {count} lights");
        let all: Vec<_> = self.once(&title, |scene| (0..count).map(|index| scene.add_light(light(index))).collect())?;
        self.each_frame("nothing changes", |_, _| Ok(()))?;
        self.each_frame("move one", |scene, frame| scene.set_light(all[0], light(frame)))?;
        self.once("  remove all", |scene| all.into_iter().try_for_each(|it| scene.remove_light(it)))
    }

    fn file(&mut self, path: &str) -> Result<()> {
        self.clear()?;
        let file = File::open(path)?;
        let asset = self.once(&format!("open {path}"), |scene| scene.stream_asset(file))?;
        self.once("  place it", |scene| scene.add_instance(asset, DAffine3::IDENTITY))?;
        self.each_frame("nothing changes", |_, _| Ok(()))
    }
}

/// The file of one triangle.
fn triangle(is_textured: bool) -> Result<Vec<u8>> {
    let mesh = SourceMesh {
        positions: vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        indices: vec![0, 1, 2],
        parts: vec![Part { triangle_count: 1, material: 0, flat: true }],
        ..SourceMesh::default()
    };
    let (mut material, mut images) = (Material::default(), Vec::new());
    if is_textured {
        let info = ImageInfo { name: String::new(), width: 16, height: 16, encoding: Encoding::Rgba8, srgb: true };
        let levels = (0..info.level_count()).map(|level| vec![255; info.level_bytes(level) as usize]).collect();
        images.push(Image { info, levels });
        let (sampler, transform) = (Default::default(), Affine2::IDENTITY);
        material.textures.push(TextureUse { slot: Slot::BaseColor, image: 0, sampler, uv_set: 0, transform });
    }
    let nodes = vec![Node { mesh: Some(0), ..Node::default() }];
    let scene = scene::Scene { nodes, materials: vec![material], ..Default::default() };
    let mut file = Cursor::new(Vec::new());
    meshletize::write_scene(SourceScene { scene, meshes: vec![mesh], images }, &Default::default(), &mut file, |_| {})?;
    Ok(file.into_inner())
}

/// On a square lattice.
fn place(index: usize) -> DAffine3 {
    DAffine3::from_translation(DVec3::new((index % 1000) as f64, 0.0, (index / 1000) as f64) * 2.0)
}
