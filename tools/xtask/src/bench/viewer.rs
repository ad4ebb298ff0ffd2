//! Times frames with meshview.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::modes::Mode;
use super::table;
use crate::environment::Environment;
use crate::process;

/// The headings of [`Stats::figures`].
pub const COLUMNS: [&str; 8] =
    ["Frame", "Geometry", "Shadows", "Shading", "CPU", "Wall", "Triangles drawn", "Shadow views drawn"];

/// The headings of [`Stats::waits`].
pub const WAITS: [&str; 4] = ["First picture", "Settled", "Median", "Slowest hundredth"];

/// meshview, and what all its runs share.
pub struct Viewer {
    pub program: PathBuf,
    pub environment: Environment,
    pub size: String,
    pub frames: u32,
}

/// What we use of `meshview --stats`.
#[derive(Deserialize)]
pub struct Stats {
    pub device: String,
    pub path: String,
    pub raster: String,
    triangles_drawn: u64,
    shadow_views_drawn: u64,
    cpu_ms: f64,
    wall_ms: f64,
    gpu_ms: GpuTimes,
    first_picture_ms: f64,
    settled_ms: f64,
    interval_ms: Intervals,
}

#[derive(Deserialize)]
struct Intervals {
    median: f64,
    slowest_hundredth: f64,
}

#[derive(Deserialize)]
struct GpuTimes {
    frame: f64,
    geometry: f64,
    shadows: f64,
    shading: f64,
}

impl Viewer {
    /// Draws a scene, and leaves the full statistics beside it.
    pub fn time(&self, scene: &Path, mode: &Mode) -> Result<Stats> {
        let stats = scene.with_extension(format!("{}.json", mode.label.replace(", ", "-")));
        let mut meshview = self.environment.command(&self.program);
        let frames = self.frames.saturating_mul(mode.length).to_string();
        meshview.arg(scene).args(["--bench", &frames, "--size", &self.size]).args(&mode.flags);
        process::output(meshview.arg("--stats").arg(&stats))?;
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&stats)?)?);
        read().with_context(|| format!("can't read {}", stats.display()))
    }
}

impl Stats {
    /// Its cells in the table.
    pub fn figures(&self) -> Vec<String> {
        let GpuTimes { frame, geometry, shadows, shading } = self.gpu_ms;
        let times = [frame, geometry, shadows, shading, self.cpu_ms, self.wall_ms].map(|ms| format!("{ms:.3}"));
        times.into_iter().chain([self.triangles_drawn, self.shadow_views_drawn].map(table::count)).collect()
    }

    /// Its cells in the table of waits.
    pub fn waits(&self) -> [String; 4] {
        let Intervals { median, slowest_hundredth } = self.interval_ms;
        [self.first_picture_ms / 1e3, self.settled_ms / 1e3, median, slowest_hundredth].map(|time| format!("{time:.3}"))
    }
}
