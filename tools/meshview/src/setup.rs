//! From the command line to a device, a scene and settings.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use image::{ImageFormat, ImageReader};
use meshlet_render::gpu::{Device, DeviceOptions, Instance, Surface};
use meshlet_render::{Environment, Raster, Renderer, Scene, Settings};

use crate::args::Args;

pub fn device(args: &Args, instance: &Arc<Instance>, surface: Option<&Surface>) -> Result<Arc<Device>> {
    Ok(Device::new(instance, DeviceOptions { without_mesh_shaders: args.fallback, surface })?)
}

/// Calibrates the device if it must, so call this before drawing anything.
pub fn settings(args: &Args, device: &Arc<Device>) -> Result<Settings> {
    let mut settings = args.settings();
    if settings.software_edge.is_none() && (settings.raster == Raster::Auto || args.compare) {
        let cache = dirs::cache_dir().map(|folder| folder.join("meshview"));
        settings.software_edge = Some(meshlet_render::software_edge(device, cache.as_deref())?);
    }
    Ok(settings)
}

pub fn scene(args: &Args, device: &Arc<Device>) -> Result<Scene> {
    match &args.scene {
        Some(path) => open_scene(path, device).with_context(|| path.display().to_string()),
        None => anyhow::bail!("no scene"),
    }
}

fn open_scene(path: &Path, device: &Arc<Device>) -> Result<Scene> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mlet")) {
        return Ok(Scene::load(device, File::open(path)?)?);
    }
    let folder = tempfile::tempdir()?;
    let converted = folder.path().join("scene.mlet");
    meshletize::convert(path, &converted, &Default::default(), |event| {
        if let meshletize::Event::Warning(warning) = event {
            eprintln!("meshview: warning: {}", warning.escape_debug());
        }
    })?;
    Ok(Scene::load(device, File::open(converted)?)?)
}

pub fn environment(args: &Args, device: &Arc<Device>, renderer: &mut Renderer) -> Result<()> {
    if let Some(path) = &args.environment {
        renderer.set_environment(open_environment(path, device).with_context(|| path.display().to_string())?);
    }
    Ok(())
}

fn open_environment(path: &Path, device: &Arc<Device>) -> Result<Environment> {
    /// Enough for 16384x8192 floats.
    const MAX_BYTES: u64 = 2 << 30;
    let mut reader = ImageReader::with_format(BufReader::new(File::open(path)?), ImageFormat::Hdr);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    let image = reader.decode()?.into_rgb32f();
    Ok(Environment::from_panorama(device, image.dimensions().into(), bytemuck::pod_collect_to_vec(image.as_raw()))?)
}
