//! Timing frames.

use std::time::{Duration, Instant};

use anyhow::Result;
use meshlet_render::{Counts, Error, Offscreen, Path, Raster, Report, Settings, Stage};

use crate::viewpoint::Viewpoint;

/// Long enough for an idle GPU to reach its working clock.
const WARM_UP: Duration = Duration::from_millis(150);
/// The most frames that are drawn again to time each pass.
const PROFILED_FRAMES: u32 = 16;

/// Milliseconds, as medians but for `wall_ms`, and the last frame's counts.
pub struct Timing {
    pub path: Path,
    pub raster: Raster,
    pub frames: u32,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub frame_ms: f64,
    pub geometry_ms: f64,
    pub shadows_ms: f64,
    pub shading_ms: f64,
    pub passes_ms: Vec<(&'static str, f64)>,
    pub counts: Counts,
    pub shadow_views: u32,
}

/// Leaves the viewpoint where the last timed frame had it. Timing each pass and counting both slow a frame, so
/// they get frames of their own.
pub fn run(offscreen: &mut Offscreen, viewpoint: &mut Viewpoint, settings: &Settings, frames: u32, orbit: f32) -> Result<Timing> {
    offscreen.settle(&viewpoint.camera, settings)?;
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        draw(offscreen, viewpoint, settings, 2, 0.0)?;
    }

    let start = Instant::now();
    let (reports, cpu_ms) = draw(offscreen, viewpoint, settings, frames, orbit)?;
    let wall_ms = start.elapsed().as_secs_f64() * 1e3 / f64::from(frames);

    let mut onward = *viewpoint;
    let counted = draw(offscreen, &mut onward, &Settings { count: true, ..*settings }, 1, orbit)?.0.remove(0);
    let profiled = draw(offscreen, &mut onward, &Settings { time_passes: true, ..*settings }, frames.min(PROFILED_FRAMES), orbit)?.0;
    let mut passes_ms: Vec<(&str, f64)> = Vec::new();
    for ((_, name), _) in profiled.iter().flat_map(|report| &report.spans) {
        let total = |report: &Report| report.spans.iter().filter(|((_, of), _)| of == name).fold(0.0, |sum, (_, ms)| sum + ms);
        if passes_ms.iter().all(|(known, _)| known != name) {
            passes_ms.push((name, median(profiled.iter().map(total))));
        }
    }
    let stage_ms = |stage| median(reports.iter().map(|report| report.stage_ms(stage)));
    Ok(Timing {
        path: counted.path,
        raster: counted.raster,
        frames,
        cpu_ms: median(cpu_ms.into_iter()),
        wall_ms,
        frame_ms: median(reports.iter().map(Report::frame_ms)),
        geometry_ms: stage_ms(Stage::Geometry),
        shadows_ms: stage_ms(Stage::Shadows),
        shading_ms: stage_ms(Stage::Shading),
        passes_ms,
        shadow_views: counted.shadow_views,
        counts: counted.counts.unwrap_or_default(),
    })
}

/// Draws frames back to back. Returns each one's report, and its milliseconds on the CPU.
fn draw(
    offscreen: &mut Offscreen,
    viewpoint: &mut Viewpoint,
    settings: &Settings,
    frames: u32,
    orbit: f32,
) -> Result<(Vec<Report>, Vec<f64>), Error> {
    let (mut reports, mut cpu_ms) = (Vec::new(), Vec::new());
    for frame in 1..=frames {
        offscreen.wait_for_room()?;
        let start = Instant::now();
        viewpoint.orbit(orbit);
        offscreen.submit(&viewpoint.camera, settings)?;
        cpu_ms.push(start.elapsed().as_secs_f64() * 1e3);
        if frame == frames {
            offscreen.wait_idle()?;
        }
        while let Some(report) = offscreen.renderer.take_report()? {
            reports.push(report);
        }
    }
    Ok((reports, cpu_ms))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
