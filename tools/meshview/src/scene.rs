//! Loading a `.mlet` file, a glTF file or the demo.

use std::fs::File;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::DAffine3;
use meshlet_render::gpu::Device;
use meshlet_render::{AssetId, Budgets, Playback, Scene};
use meshletize::Event;

use crate::args::Args;
use crate::{demo, terminal};

pub fn load(args: &Args, device: &Arc<Device>) -> Result<Scene> {
    let defaults = Budgets::for_device(device);
    let bytes = |mebibytes: Option<f32>, default| mebibytes.map_or(default, |it| (f64::from(it) * 1048576.0) as u64);
    let budgets = Budgets {
        geometry: bytes(args.budget, defaults.geometry),
        textures: bytes(args.texture_budget, defaults.textures),
    };
    let mut scene = Scene::with_budgets(device, budgets)?;
    let mut assets = Vec::new();
    for path in &args.scenes {
        assets.push(open(path, &mut scene).with_context(|| path.display().to_string())?);
    }
    if assets.is_empty() {
        let mut file = Cursor::new(Vec::new());
        meshletize::write_scene(demo::scene(), &Default::default(), &mut file, |_| {})?;
        assets.push(scene.stream_asset(file)?);
    }
    for asset in assets {
        let instance = scene.add_instance(asset, DAffine3::IDENTITY)?;
        let is_animated = !scene.animations(asset)?.is_empty();
        scene.set_animation(
            instance,
            args.time.filter(|_| is_animated).map(|seconds| Playback { animation: 0, seconds }),
        )?;
    }
    scene.update()?;
    Ok(scene)
}

fn open(path: &Path, scene: &mut Scene) -> Result<AssetId> {
    ensure!(!path.is_dir(), "it is a folder");
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mlet")) {
        return Ok(scene.stream_asset(File::open(path)?)?);
    }
    let folder = tempfile::tempdir().context("cannot make a temporary folder for converting it")?;
    let converted = folder.path().join("scene.mlet");
    let bar = terminal::progress_bar();
    meshletize::convert(path, &converted, &Default::default(), |event| match event {
        Event::Warning(text) => bar.suspend(|| terminal::message(format_args!("warning: {}: {text}", path.display()))),
        Event::Building { triangles } => bar.set_length(triangles),
        Event::Built { triangles } => bar.inc(triangles),
        Event::Writing => {}
    })?;
    Ok(scene.stream_asset(File::open(converted)?)?)
}
