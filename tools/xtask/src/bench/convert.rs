//! Converts a scene with meshletize, and measures that.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::table;
use crate::{paths, process};

/// The headings of the figures that [`run`] returns.
pub const COLUMNS: [&str; 5] =
    ["Source triangles", "Seconds", "Peak MiB", "File bytes a triangle", "GPU bytes a triangle"];

#[derive(Deserialize)]
struct Summary {
    source_triangles: u64,
    geometry_file_bytes: u64,
    geometry_gpu_bytes: u64,
    peak_memory_bytes: Option<u64>,
}

/// Converts `source` to `output` with the meshletize in `bin`.
pub fn run(bin: &Path, source: &Path, output: &Path, memory: Option<&str>) -> Result<[String; 5]> {
    let mut meshletize = Command::new(paths::program_in(bin, "meshletize"));
    meshletize.args(memory.into_iter().flat_map(|size| ["--memory", size]));
    let start = Instant::now();
    let text = process::output(meshletize.arg(source).arg("-o").arg(output).arg("--json"))?;
    let seconds = start.elapsed().as_secs_f64();
    let summary: Summary = serde_json::from_str(&text).context("can't read meshletize's summary")?;
    let each = |bytes: u64| format!("{:.1}", bytes as f64 / summary.source_triangles as f64);
    Ok([
        table::count(summary.source_triangles),
        format!("{seconds:.2}"),
        summary.peak_memory_bytes.map(|bytes| (bytes >> 20).to_string()).unwrap_or_default(),
        each(summary.geometry_file_bytes),
        each(summary.geometry_gpu_bytes),
    ])
}
