//! A benchmark's results, for people and for programs.

use meshlet_render::gpu::Device;
use meshlet_render::{Drawn, Fates, Report, Scene, Settings};
use serde_json::{Value, json};

use crate::bench::Timing;

pub fn summary(device: &Device, timing: &Timing) -> String {
    let Timing { path, raster, frames, cpu_ms, wall_ms, frame_ms, geometry_ms, shadows_ms, shading_ms, .. } = timing;
    let Drawn { clusters, triangles } = timing.counts.drawn();
    format!(
        "{}, {path} path, {raster} raster, {frames} frames\n\
         GPU {frame_ms:.3} ms (geometry {geometry_ms:.3}, shadows {shadows_ms:.3}, shading {shading_ms:.3}), \
         CPU {cpu_ms:.3} ms, wall {wall_ms:.3} ms\n\
         {clusters} clusters and {triangles} triangles drawn",
        device.capabilities().name
    )
}

/// What a frame gave up to stay within the budgets.
pub fn shortfalls(report: &Report) -> impl Iterator<Item = String> + use<> {
    let geometry = report.forced_error.map(|error| {
        format!("this view needs more geometry than the budget holds, so its error is up to {error:.1} pixels")
    });
    let levels = report.dropped_mip_levels;
    let textures = (levels > 0)
        .then(|| format!("this view needs more texels than the budget holds, so textures lack {levels} mip levels"));
    geometry.into_iter().chain(textures)
}

pub fn json(device: &Device, scene: &Scene, settings: &Settings, timing: &Timing) -> Value {
    let counts = &timing.counts;
    let fates = |it: Fates| json!({"tested": it.tested(), "visible": it.visible, "outside": it.outside, "facing_away": it.facing_away, "hidden": it.hidden});
    let drawn = |it: Drawn| json!({"clusters": it.clusters, "triangles": it.triangles});
    json!({
        "device": device.capabilities().name,
        "path": timing.path.to_string(),
        "raster": timing.raster.to_string(),
        "size": settings.size,
        "frames": timing.frames,
        "instances": scene.instance_count(),
        "source_triangles": scene.source_triangles(),
        "clusters_tested": counts.clusters_tested(),
        "clusters_drawn": counts.drawn().clusters,
        "triangles_drawn": counts.drawn().triangles,
        "shadow_views_drawn": timing.shadow_views,
        "geometry_bytes": scene.geometry_bytes(),
        "texture_bytes": scene.texture_bytes(),
        "gpu_bytes": device.allocated_bytes(),
        "cpu_ms": timing.cpu_ms,
        "wall_ms": timing.wall_ms,
        "interval_ms": {"median": timing.interval_ms[0], "slowest_hundredth": timing.interval_ms[1]},
        "gpu_ms": {
            "frame": timing.frame_ms,
            "geometry": timing.geometry_ms,
            "shadows": timing.shadows_ms,
            "shading": timing.shading_ms,
        },
        "passes": Value::from_iter(timing.passes_ms.iter().map(|(name, ms)| json!({"name": name, "ms": ms}))),
        "culling": {
            "cells": fates(counts.cells),
            "instances": fates(counts.instances),
            "nodes": fates(counts.nodes),
            "clusters": fates(counts.clusters),
            "task_shader": fates(counts.task),
        },
        "rasterizers": {"hardware": drawn(counts.hardware), "compute": drawn(counts.software)},
    })
}
