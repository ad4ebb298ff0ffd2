//! `--compare`: every path and rasterizer on one view.

use std::fmt::Write;

use anyhow::Result;
use meshlet_render::gpu::Device;
use meshlet_render::{Drawn, Offscreen, Path, Raster, Settings};
use serde_json::json;

use crate::args::Args;
use crate::viewpoint::Viewpoint;
use crate::{bench, output};

/// The frames that each row is timed over, unless `--bench` says.
const FRAMES: u32 = 20;
/// Two distances that differ by more than this share are of different surfaces.
const TOLERANCE: f32 = 1e-3;

pub fn run(
    args: &Args,
    device: &Device,
    offscreen: &mut Offscreen,
    viewpoint: Viewpoint,
    settings: &Settings,
) -> Result<()> {
    let capabilities = device.capabilities();
    let rasters = [Raster::Hardware, Raster::Auto].into_iter().filter(|raster| raster.on(capabilities) == *raster);
    let paths = Path::ALL.into_iter().filter(|path| path.runs_on(capabilities));
    let [width, height] = settings.size;
    let mut table = format!(
        "{}, {width}x{height}. Pixels differ where their depth is not the first row's.\n\
         path      raster    frame ms  geometry ms  clusters tested  clusters drawn  triangles  pixels differing",
        capabilities.name
    );
    let (mut first, mut rows, mut marked) = (None, Vec::new(), Vec::new());
    for (raster, path) in rasters.flat_map(|raster| paths.clone().map(move |path| (raster, path))) {
        let settings = Settings { path: Some(path), raster, ..*settings };
        let timing = bench::run(offscreen, &mut { viewpoint }, &settings, args.bench.unwrap_or(FRAMES), args.orbit)?;
        let distances = offscreen.distances(&viewpoint.camera, &settings)?;
        let pixels = differing_pixels(first.get_or_insert_with(|| distances.clone()), &distances);
        let (tested, Drawn { clusters, triangles }) = (timing.counts.clusters_tested(), timing.counts.drawn());
        let (frame, geometry, differing) = (timing.frame_ms, timing.geometry_ms, pixels.len());
        write!(
            table,
            "\n{path:<10}{raster:<8}{frame:>10.3}{geometry:>13.3}{tested:>17}{clusters:>16}{triangles:>11}{differing:>18}"
        )?;
        rows.push(json!({
            "path": path.to_string(),
            "raster": raster.to_string(),
            "gpu_ms": {"frame": frame, "geometry": geometry},
            "clusters_tested": tested,
            "clusters_drawn": clusters,
            "triangles_drawn": triangles,
            "pixels_differing": differing,
        }));
        marked.extend(pixels);
    }
    output::print(&table)?;
    if let Some(path) = &args.compare_json {
        output::write_json(path, &json!({"device": capabilities.name, "size": settings.size, "rows": rows}))?;
    }
    if let Some(path) = &args.differences {
        output::write_png(path, settings.size, picture(&first.unwrap_or_default(), &marked).as_flattened())?;
    }
    Ok(())
}

fn differing_pixels(first: &[f32], other: &[f32]) -> Vec<usize> {
    (0..first.len()).filter(|&pixel| (first[pixel] - other[pixel]).abs() > first[pixel].abs() * TOLERANCE).collect()
}

/// The marked pixels in red, over surfaces in a grey that is lighter for nearer.
fn picture(distances: &[f32], marked: &[usize]) -> Vec<[u8; 4]> {
    let nearest = distances.iter().copied().filter(|distance| *distance > 0.0).fold(f32::MAX, f32::min);
    let grey = |distance: f32| if distance > 0.0 { (40.0 + 120.0 * nearest / distance) as u8 } else { 0 };
    let mut picture: Vec<_> = distances.iter().map(|distance| [grey(*distance); 4]).collect();
    marked.iter().for_each(|pixel| picture[*pixel] = [255, 0, 0, 255]);
    picture
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_surfaces_and_holes_are_red_and_rounding_is_not() {
        let first = [2.0, 4.0, 4.0, 0.0, 0.0];
        let marked = differing_pixels(&first, &[2.001, 4.1, 0.0, 9.0, 0.0]);
        assert_eq!(marked, [1, 2, 3]);
        assert_eq!(Vec::from_iter(picture(&first, &marked).iter().map(|pixel| pixel[0])), [160, 255, 255, 255, 0]);
    }
}
