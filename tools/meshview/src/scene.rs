//! Loading a `.mlet` file, a glTF file or the demo.

use std::fs::File;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use meshlet_render::Scene;
use meshlet_render::gpu::Device;
use meshletize::Event;

use crate::{demo, terminal};

pub fn load(path: Option<&Path>, device: &Arc<Device>) -> Result<Scene> {
    match path {
        Some(path) => open(path, device).with_context(|| path.display().to_string()),
        None => {
            let mut file = Cursor::new(Vec::new());
            meshletize::write_scene(demo::scene(), &Default::default(), &mut file, |_| {})?;
            Ok(Scene::load(device, file)?)
        }
    }
}

fn open(path: &Path, device: &Arc<Device>) -> Result<Scene> {
    ensure!(!path.is_dir(), "it is a folder");
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mlet")) {
        return Ok(Scene::load(device, File::open(path)?)?);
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
    Ok(Scene::load(device, File::open(converted)?)?)
}
