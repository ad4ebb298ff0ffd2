//! `--compare`: every path and rasterizer on one view.

use std::fmt::Write;

use anyhow::Result;
use meshlet_render::gpu::Device;
use meshlet_render::{Drawn, Offscreen, Path, Raster, Settings};

use crate::args::Args;
use crate::bench;
use crate::viewpoint::Viewpoint;

/// The frames that each row is timed over, unless `--bench` says.
const FRAMES: u32 = 20;
/// Two distances that differ by more than this share are of different surfaces.
const TOLERANCE: f32 = 1e-3;

pub fn table(
    args: &Args,
    device: &Device,
    offscreen: &mut Offscreen,
    viewpoint: Viewpoint,
    settings: &Settings,
) -> Result<String> {
    let capabilities = device.capabilities();
    let rasters = [Raster::Hardware, Raster::Auto].into_iter().filter(|raster| raster.on(capabilities) == *raster);
    let paths = Path::ALL.into_iter().filter(|path| path.runs_on(capabilities));
    let [width, height] = settings.size;
    let mut table = format!(
        "{}, {width}x{height}. Pixels differ where their depth is not the first row's.\n\
         path      raster    frame ms  geometry ms  clusters tested  clusters drawn  triangles  pixels differing",
        capabilities.name
    );
    let mut first = None;
    for (raster, path) in rasters.flat_map(|raster| paths.clone().map(move |path| (raster, path))) {
        let settings = Settings { path: Some(path), raster, ..*settings };
        let timing = bench::run(offscreen, &mut { viewpoint }, &settings, args.bench.unwrap_or(FRAMES), args.orbit)?;
        let distances = offscreen.distances(&viewpoint.camera, &settings)?;
        let first = first.get_or_insert_with(|| distances.clone());
        let differing = first.iter().zip(&distances).filter(|(a, b)| (*a - *b).abs() > a.abs() * TOLERANCE).count();
        let (tested, Drawn { clusters, triangles }) = (timing.counts.clusters_tested(), timing.counts.drawn());
        let (frame, geometry) = (timing.frame_ms, timing.geometry_ms);
        write!(
            table,
            "\n{path:<10}{raster:<8}{frame:>10.3}{geometry:>13.3}{tested:>17}{clusters:>16}{triangles:>11}{differing:>18}"
        )?;
    }
    Ok(table)
}
