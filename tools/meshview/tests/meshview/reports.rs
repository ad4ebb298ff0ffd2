//! `--stats`, `--bench`, `--compare` and `--list-devices`, and the flags whose effect shows in their counts.

use meshlet_render::Raster;
use serde_json::{Value, json};

use crate::model::{self, BALL_TRIANGLES, RED};
use crate::picture::find;
use crate::program::{Folder, capabilities, paths};

fn has_compute_rasterizer() -> bool {
    Raster::Auto.on(&capabilities()) == Raster::Auto
}

#[test]
fn a_benchmark_reports_its_device_counts_and_times_and_orbits_a_point_ten_units_ahead() {
    // The square faces +X. After a quarter turn about 0,0,-6, the camera is four units in front of it.
    let half = 0.5f64.sqrt();
    let folder =
        Folder::with(model::scene(json!([{"mesh": 0, "translation": [6, 0, -6], "rotation": [0, half, 0, half]}])));
    let name = capabilities().name;
    let part = name.split(' ').next().unwrap().to_uppercase();
    let summary = folder
        .draw(&format!("--bench 3 --orbit 30 --view base-color --device {part} --stats out.json --screenshot out.png"));
    assert_eq!(find(&folder.png(), RED), Some([35, 15, 45, 25]));
    let stats = folder.json();
    assert!(summary.starts_with(&format!("{name}, {} path", paths()[0])) && summary.contains("3 frames"), "{summary}");
    let expected = json!({
        "device": name, "path": paths()[0], "raster": if has_compute_rasterizer() { "auto" } else { "hardware" },
        "size": [80, 40], "frames": 3, "instances": 1, "source_triangles": 2, "clusters_drawn": 1, "triangles_drawn": 2,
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
fn culling_and_the_level_of_detail_save_triangles_and_the_flags_choose_the_rasterizer() {
    let folder = Folder::with(model::balls());
    let (most, fewer, fewest) = ("--lod-error 0 --no-cull", "--lod-error 0", "--no-cull");
    let flags = [
        format!("{most} --raster-threshold 0 --path {}", paths()[paths().len() / 2]),
        format!("{fewer} --raster-threshold inf"),
        format!("{fewest} --raster-threshold inf --raster hardware --fallback"),
    ];
    let [all, culled, coarse] = flags.map(|flags| {
        assert_eq!(folder.draw(&format!("--view normal --depth out.pfm --stats out.json {flags}")), "");
        folder.json()
    });
    let counts = [&all, &culled, &coarse].map(|stats| stats["triangles_drawn"].as_u64().unwrap());
    // The triangles without area at the ball's poles may be dropped.
    assert!((BALL_TRIANGLES * 29 / 10..=BALL_TRIANGLES * 3 + 2).contains(&counts[0]), "{counts:?}");
    assert!(counts[1] <= BALL_TRIANGLES + 2 && counts[2] < counts[0] / 2, "{counts:?}");
    let uses_compute = [&all, &culled, &coarse].map(|stats| stats["rasterizers"]["compute"]["clusters"] != 0);
    assert_eq!(uses_compute, [false, has_compute_rasterizer(), false]);
    assert_eq!(
        [&all["path"], &coarse["path"], &coarse["raster"]],
        [paths()[paths().len() / 2], "indirect", "hardware"]
    );
    assert_eq!([&all["frames"], &all["gpu_ms"]["shadows"]], [1.0, 0.0]);
}

#[test]
fn a_comparison_has_a_row_for_each_path_and_rasterizer() {
    let folder = Folder::with(model::balls());
    let rasters = &["hardware", "auto"][..1 + usize::from(has_compute_rasterizer())];
    let table = folder.draw("--compare --bench 1 --view normal --compare-json out.json --differences out.png");
    let rows: Vec<Vec<_>> = table.lines().skip(2).map(|row| row.split_whitespace().collect()).collect();
    let expected: Vec<_> = rasters.iter().flat_map(|raster| paths().into_iter().map(|path| [path, *raster])).collect();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[..2])), expected, "{table}");
    let json = folder.json();
    for (index, row) in rows.iter().enumerate() {
        let numbers: Vec<f64> = row[2..].iter().map(|cell| cell.parse().unwrap()).collect();
        let [frame, geometry, tested, drawn, triangles, differing] = numbers[..] else { panic!("{table}") };
        assert!(frame >= geometry && tested >= drawn && drawn > 0.0 && triangles > drawn, "{table}");
        assert_eq!(differing, 0.0, "{table}");
        let object = &json["rows"][index];
        assert_eq!([&object["path"], &object["raster"]], row[..2]);
        assert_eq!([&object["triangles_drawn"], &object["pixels_differing"]], [triangles, differing]);
    }
    let picture = folder.png();
    assert!(picture.pixels().all(|pixel| pixel[0] == pixel[1]) && picture[(30, 20)][0] > picture[(0, 0)][0]);
}

#[test]
fn devices_are_listed_with_their_paths() {
    let list = Folder::with(model::panels()).run("--list-devices");
    assert!(list.starts_with("0: "), "{list}");
    assert!(list.contains(&format!("{} (paths: {};", capabilities().name, paths().join(", "))), "{list}");
}
