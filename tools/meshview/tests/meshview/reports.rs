//! `--stats`, `--bench` and `--compare`, and the flags whose effect shows in their counts.

use meshlet_render::Raster;
use serde_json::{Value, json};

use crate::model::{self, BALL_TRIANGLES};
use crate::program::{Folder, capabilities, paths};

fn has_compute_rasterizer() -> bool {
    Raster::Auto.on(&capabilities()) == Raster::Auto
}

#[test]
fn a_benchmark_reports_its_device_counts_and_times() {
    let folder = Folder::with(model::panels());
    let summary = folder.draw("--bench 3 --stats out.json");
    let (stats, name) = (folder.json(), capabilities().name);
    assert!(summary.starts_with(&format!("{name}, {} path", paths()[0])) && summary.contains("3 frames"), "{summary}");
    let expected = json!({
        "device": name, "path": paths()[0], "raster": if has_compute_rasterizer() { "auto" } else { "hardware" },
        "size": [80, 40], "frames": 3, "instances": 2, "source_triangles": 4, "clusters_drawn": 2, "triangles_drawn": 4,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(stats[key], *value, "{key}");
    }
    let number = |pointer| stats.pointer(pointer).and_then(Value::as_f64).unwrap_or_else(|| panic!("no {pointer}"));
    for pointer in ["/geometry_bytes", "/gpu_bytes", "/cpu_ms", "/wall_ms", "/gpu_ms/frame", "/gpu_ms/geometry"] {
        assert!(number(pointer) > 0.0, "{pointer}");
    }
    for pointer in ["/gpu_ms/geometry", "/gpu_ms/shadows", "/gpu_ms/shading", "/passes/0/ms"] {
        assert!(number(pointer) >= 0.0, "{pointer}");
    }
}

#[test]
fn stats_need_no_benchmark_and_print_nothing() {
    let folder = Folder::with(model::panels());
    assert_eq!(folder.draw("--depth out.pfm --stats out.json --fallback --raster hardware --no-shadows"), "");
    let stats = folder.json();
    assert_eq!([&stats["path"], &stats["raster"]], ["indirect", "hardware"]);
    assert_eq!([&stats["frames"], &stats["triangles_drawn"]], [1, 4]);
    assert_eq!(stats["gpu_ms"]["shadows"], 0.0);
}

#[test]
fn each_culling_stage_and_the_level_of_detail_save_triangles() {
    let folder = Folder::with(model::balls());
    let triangles = |flags| folder.stats(&format!("--view normal {flags}"))["triangles_drawn"].as_u64().unwrap();
    let flags = ["--lod-error 0 --no-cull", "--lod-error 0 --no-occlusion", "--lod-error 0", ""];
    let counts = flags.map(triangles);
    // The triangles without area at the ball's poles may be dropped.
    assert!((BALL_TRIANGLES * 29 / 10..=BALL_TRIANGLES * 3 + 2).contains(&counts[0]), "{counts:?}");
    assert!(counts.is_sorted_by(|more, fewer| more > fewer), "{counts:?}");
    assert!(triangles("--no-cull") < counts[0] / 2, "--no-cull leaves the level of detail on");
}

#[test]
fn the_threshold_shares_clusters_between_the_rasterizers() {
    let folder = Folder::with(model::balls());
    let uses_compute =
        |flags| folder.stats(&format!("--view normal {flags}"))["rasterizers"]["compute"]["clusters"] != 0;
    assert_eq!(uses_compute("--raster-threshold inf"), has_compute_rasterizer());
    assert!(!uses_compute("--raster-threshold 0") && !uses_compute("--raster-threshold inf --raster hardware"));
}

#[test]
fn a_comparison_has_a_row_for_each_path_and_rasterizer() {
    let folder = Folder::with(model::balls());
    let rasters = &["hardware", "auto"][..1 + usize::from(has_compute_rasterizer())];
    for (flag, paths) in [("", paths()), ("--fallback", vec!["indirect"])] {
        let table = folder.draw(&format!("--compare --bench 1 --view normal {flag}"));
        let rows: Vec<Vec<_>> = table.lines().skip(2).map(|row| row.split_whitespace().collect()).collect();
        let expected: Vec<_> = rasters.iter().flat_map(|raster| paths.iter().map(|path| [*path, *raster])).collect();
        assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[..2])), expected, "{table}");
        for row in &rows {
            let numbers: Vec<f64> = row[2..].iter().map(|cell| cell.parse().unwrap()).collect();
            let [frame, geometry, tested, drawn, triangles, differing] = numbers[..] else { panic!("{table}") };
            assert!(frame >= geometry && tested >= drawn && drawn > 0.0 && triangles > drawn, "{table}");
            assert_eq!(differing, 0.0, "{table}");
        }
    }
}
