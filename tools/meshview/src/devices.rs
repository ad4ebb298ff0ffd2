//! Listing the Vulkan devices, and opening the one that is asked for.

use std::sync::Arc;

use anyhow::{Context, Result};
use meshlet_render::gpu::{Device, DeviceOptions, Error, Instance, Surface, ValidationLog};
use meshlet_render::{Path, Raster};
use meshletize::printable;

use crate::args::{Args, bytes};

fn options(args: &Args) -> DeviceOptions<'static> {
    DeviceOptions { without_mesh_shaders: args.fallback, ..Default::default() }
}

pub fn open(args: &Args, instance: &Arc<Instance>, surface: Option<&Surface>) -> Result<Arc<Device>> {
    let index = args.device.as_deref().map(|name| name.parse().or_else(|_| find(name, instance, options(args))));
    let device = Device::new(instance, DeviceOptions { surface, index: index.transpose()?, ..options(args) })?;
    device.set_memory_limit(args.gpu_memory.map_or(u64::MAX, bytes));
    Ok(device)
}

/// The first device with this in its name, in either case.
fn find(part: &str, instance: &Instance, options: DeviceOptions) -> Result<usize> {
    let is_named = |name: &str| name.to_lowercase().contains(&part.to_lowercase());
    let index = instance.devices(options)?.iter().position(|it| it.as_ref().is_ok_and(|it| is_named(&it.name)));
    index.with_context(|| format!("no suitable device has \"{part}\" in its name; see --list-devices"))
}

/// A line for each device.
pub fn list(args: &Args, validation: Option<ValidationLog>) -> Result<String> {
    let devices = Instance::new(None, validation)?.devices(options(args))?;
    anyhow::ensure!(!devices.is_empty(), Error::NoDriver);
    let lines = devices.iter().enumerate().map(|(index, device)| match device {
        Ok(device) => {
            let paths = Path::ALL.iter().filter(|path| path.runs_on(device)).map(Path::to_string);
            let rasterizers = if Raster::Auto.on(device) == Raster::Auto { "hardware, compute" } else { "hardware" };
            format!(
                "{index}: {} (paths: {}; rasterizers: {rasterizers})",
                device.name,
                Vec::from_iter(paths).join(", ")
            )
        }
        Err(reason) => format!("{index}: unsuitable: {reason}"),
    });
    Ok(Vec::from_iter(lines.map(printable)).join("\n"))
}
