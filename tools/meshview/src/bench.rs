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
    /// Of the times from one frame to the next: the median, and the least of the slowest hundredth.
    pub interval_ms: [f64; 2],
    pub frame_ms: f64,
    pub geometry_ms: f64,
    pub shadows_ms: f64,
    pub shading_ms: f64,
    pub passes_ms: Vec<(&'static str, f64)>,
    pub counts: Counts,
    pub shadow_views: u32,
}

/// The milliseconds from the device being ready until the first frame was complete, and until the picture had settled.
pub struct StartUp {
    pub first_picture_ms: f64,
    pub settled_ms: f64,
    pub report: Report,
}

pub fn start_up(
    offscreen: &mut Offscreen,
    viewpoint: &Viewpoint,
    settings: &Settings,
    device_ready: Instant,
) -> Result<StartUp> {
    let mut report = offscreen.draw(&viewpoint.camera, settings)?;
    let first_picture_ms = milliseconds(device_ready);
    if report.overflowed || !offscreen.renderer.is_settled()? {
        report = offscreen.settle(&viewpoint.camera, settings)?;
    }
    Ok(StartUp { first_picture_ms, settled_ms: milliseconds(device_ready), report })
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

/// Leaves the viewpoint where the last timed frame had it. Timing each pass and counting both slow a frame, so
/// they get frames of their own.
pub fn run(
    offscreen: &mut Offscreen,
    viewpoint: &mut Viewpoint,
    settings: &Settings,
    frames: u32,
    orbit: f32,
) -> Result<Timing> {
    offscreen.settle(&viewpoint.camera, settings)?;
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        draw(offscreen, viewpoint, settings, 2, 0.0)?;
    }

    let start = Instant::now();
    let Frames { reports, cpu_ms, mut intervals } = draw(offscreen, viewpoint, settings, frames, orbit)?;
    let wall_ms = milliseconds(start) / f64::from(frames);
    intervals.sort_by(f64::total_cmp);

    let mut onward = *viewpoint;
    let counted = draw(offscreen, &mut onward, &Settings { count: true, ..*settings }, 1, orbit)?.reports.remove(0);
    let profiled =
        draw(offscreen, &mut onward, &Settings { time_passes: true, ..*settings }, frames.min(PROFILED_FRAMES), orbit)?
            .reports;
    let stage_ms = |stage| median(reports.iter().map(|report| report.stage_ms(stage)));
    Ok(Timing {
        path: counted.path,
        raster: counted.raster,
        frames,
        cpu_ms: median(cpu_ms.into_iter()),
        wall_ms,
        interval_ms: [intervals.len() / 2, intervals.len() * 99 / 100].map(|rank| intervals[rank]),
        frame_ms: median(reports.iter().map(Report::frame_ms)),
        geometry_ms: stage_ms(Stage::Geometry),
        shadows_ms: stage_ms(Stage::Shadows),
        shading_ms: stage_ms(Stage::Shading),
        passes_ms: passes_ms(&profiled),
        shadow_views: counted.shadow_views,
        counts: counted.counts.unwrap_or_default(),
    })
}

/// The median milliseconds of each pass, in the order of drawing.
pub fn passes_ms(reports: &[Report]) -> Vec<(&'static str, f64)> {
    let mut passes: Vec<(&str, f64)> = Vec::new();
    for ((_, name), _) in reports.iter().flat_map(|report| &report.spans) {
        if passes.iter().all(|(known, _)| known != name) {
            passes.push((name, median(reports.iter().map(|report| pass_ms(report, name)))));
        }
    }
    passes
}

/// The sum of the passes that have a name.
pub fn pass_ms(report: &Report, name: &str) -> f64 {
    report.spans.iter().filter(|((_, of), _)| *of == name).fold(0.0, |sum, (_, ms)| sum + ms)
}

/// For each of a run of frames: its report, its milliseconds on the CPU, and those since the one before.
struct Frames {
    reports: Vec<Report>,
    cpu_ms: Vec<f64>,
    intervals: Vec<f64>,
}

/// Draws frames back to back.
fn draw(
    offscreen: &mut Offscreen,
    viewpoint: &mut Viewpoint,
    settings: &Settings,
    frames: u32,
    orbit: f32,
) -> Result<Frames, Error> {
    let (mut reports, mut cpu_ms, mut intervals) = (Vec::new(), Vec::new(), Vec::new());
    let mut previous = Instant::now();
    for frame in 1..=frames {
        offscreen.queue.wait_for_room()?;
        let start = Instant::now();
        viewpoint.orbit(orbit);
        offscreen.submit(&viewpoint.camera, settings)?;
        cpu_ms.push(milliseconds(start));
        intervals.push(milliseconds(std::mem::replace(&mut previous, Instant::now())));
        if frame == frames {
            offscreen.queue.wait_idle()?;
        }
        while let Some(report) = offscreen.renderer.take_report()? {
            reports.push(report);
        }
    }
    Ok(Frames { reports, cpu_ms, intervals })
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
