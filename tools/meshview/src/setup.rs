//! From the command line to a renderer and its settings.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use image::{ImageFormat, ImageReader};
use meshlet_render::gpu::Device;
use meshlet_render::{Environment, Offscreen, Raster, Scene, Settings, SurfaceShader};

use crate::args::Args;
use crate::{cache, scene};

/// Calibrates the device if it must, so call this before drawing anything.
pub fn settings(args: &Args, device: &Arc<Device>) -> Result<Settings> {
    let mut settings = args.settings();
    let may_use_compute = settings.raster == Raster::Auto || args.compare || !args.is_headless();
    if settings.software_edge.is_none() && may_use_compute {
        settings.software_edge = Some(meshlet_render::software_edge(device, cache::folder().as_deref())?);
    }
    Ok(settings)
}

/// A renderer with the environment.
pub fn offscreen(args: &Args, device: &Arc<Device>, scene: Scene) -> Result<Offscreen> {
    let environment = args.environment.as_deref().map(|path| environment(path, device)).transpose()?;
    let mut offscreen = Offscreen::new(device, scene)?;
    if let Some(environment) = environment {
        offscreen.renderer.set_environment(environment);
    }
    Ok(offscreen)
}

/// Reads SPIR-V from a `.spv` file, and compiles any other as HLSL.
pub fn shader(path: &Path) -> Result<SurfaceShader> {
    let name = path.display().to_string();
    let read = || -> Result<_> {
        Ok(if scene::has_extension(path, "spv") {
            SurfaceShader::from_spirv(&std::fs::read(path)?)?
        } else {
            SurfaceShader::from_hlsl(&name, &std::fs::read_to_string(path)?)?
        })
    };
    read().with_context(|| name.clone())
}

pub fn environment(path: &Path, device: &Arc<Device>) -> Result<Environment> {
    open_environment(path, device).with_context(|| path.display().to_string())
}

fn open_environment(path: &Path, device: &Arc<Device>) -> Result<Environment> {
    /// Enough for 16384x8192 floats.
    const MAX_BYTES: u64 = 2 << 30;
    let mut reader = ImageReader::with_format(BufReader::new(File::open(path)?), ImageFormat::Hdr);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    let image = reader.decode()?.into_rgb32f();
    let (size, texels) = (image.dimensions().into(), bytemuck::cast_slice_box(image.into_raw().into()));
    Ok(Environment::from_panorama(device, size, texels.into())?)
}
