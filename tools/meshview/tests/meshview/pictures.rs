//! Screenshots, depth files, views and lighting.

use std::fs::{self, File};

use image::codecs::hdr::HdrEncoder;
use image::{Rgb, RgbImage};
use serde_json::json;

use crate::model::{self, GREEN, RED};
use crate::picture::{Edges, color_count, edges, find};
use crate::program::{Folder, paths};

/// Where the first camera sees the panels.
pub const RED_PANEL: Edges = [25, 10, 35, 20];
pub const GREEN_PANEL: Edges = [45, 20, 55, 30];

#[test]
fn base_colors_are_upright_srgb_and_sharp_on_every_path() {
    let folder = Folder::with(model::panels());
    let paths = paths().into_iter().map(|path| format!("--path {path} --raster hardware"));
    for flags in paths.chain([String::new(), "--fallback".into()]) {
        let picture = folder.screenshot(&format!("--view base-color {flags}"));
        assert_eq!(picture.dimensions(), (80, 40));
        assert_eq!([find(&picture, RED), find(&picture, GREEN)], [Some(RED_PANEL), Some(GREEN_PANEL)], "{flags}");
        assert_eq!(color_count(&picture), 3, "{flags}");
    }
}

#[test]
fn a_mlet_file_gives_the_same_picture_as_its_gltf() {
    let folder = Folder::with(model::balls());
    let converted = folder.screenshot("--view triangles");
    meshletize::convert(&folder.path("scene.gltf"), &folder.path("scene.MLET"), &Default::default(), |_| {}).unwrap();
    folder.run("scene.MLET --size 80x40 --view triangles --screenshot out.png");
    assert!(folder.png() == converted && color_count(&converted) > 10);
}

#[test]
fn the_size_without_a_window_is_full_hd() {
    let folder = Folder::with(model::panels());
    folder.run("scene.gltf --view base-color --screenshot out.png");
    assert_eq!(folder.png().dimensions(), (1920, 1080));
}

#[test]
fn depth_is_along_the_axis_in_rows_from_the_bottom() {
    let folder = Folder::with(model::panels());
    folder.draw("--depth out.pfm");
    let file = fs::read(folder.path("out.pfm")).unwrap();
    let (values, rest) = file.strip_prefix(b"Pf\n80 40\n-1.0\n").unwrap().as_chunks();
    assert_eq!((values.len(), rest.len()), (80 * 40, 0));
    let at = |distance: f32| {
        let pixels =
            (0..).zip(values).filter(move |(_, it)| (f32::from_le_bytes(**it) - distance).abs() <= distance * 1e-4);
        pixels.map(|(index, _)| (index % 80, 39 - index / 80))
    };
    assert_eq!([edges(at(4.0)), edges(at(6.0))], [Some(RED_PANEL), Some(GREEN_PANEL)]);
    assert_eq!(at(0.0).count(), 80 * 40 - 200);
}

#[test]
fn normals_are_in_world_space_with_no_curve() {
    let picture = Folder::with(model::panels()).screenshot("--view normal --eye 3,2,4 --target -2,1,0");
    assert_eq!(find(&picture, [128, 128, 255]).map(|[left, _, right, _]| (left..right).contains(&40)), Some(true));
    assert_eq!(color_count(&picture), 2);
}

#[test]
fn the_debugging_views_colour_levels_clusters_and_triangles() {
    let folder = Folder::with(model::balls());
    let [lod, clusters, triangles] =
        ["lod", "clusters", "triangles"].map(|view| folder.screenshot(&format!("--lod-error 0 --view {view}")));
    let [red, green, blue] = lod[(30, 20)].0;
    assert!(red > green && red > blue, "source triangles are red");
    assert!(lod != clusters && color_count(&clusters) < color_count(&triangles));
}

#[test]
fn antialiasing_blends_edges_unless_it_is_off() {
    let mut scene = model::scene(json!([{"mesh": 0, "rotation": [0, 0, 0.28, 0.96], "scale": [2, 2, 2]}]));
    scene["materials"][0]["extensions"] = json!({"KHR_materials_unlit": {}});
    let folder = Folder::with(scene);
    write_environment(&folder, |_| [0.0; 3]);
    assert_eq!(color_count(&folder.screenshot("--environment sky.hdr --no-antialiasing")), 2);
    assert!(color_count(&folder.screenshot("--environment sky.hdr")) > 4);
}

#[test]
fn an_environment_is_the_background_and_lights_the_scene() {
    let folder = Folder::with(model::panels());
    write_environment(&folder, |row| if row < 8 { [0.0, 0.0, 0.5] } else { [0.0, 0.5, 0.0] });
    let picture = folder.screenshot("--environment sky.hdr --no-antialiasing --sun 0,0,-1");
    assert_eq!([picture[(5, 2)].0, picture[(5, 37)].0], [[0, 0, 188], [0, 188, 0]]);
    assert!(picture[(30, 15)][0] < 10, "there is no red light for the red panel");
    assert!(picture[(50, 25)][1] > 60, "there is green light for the green one");
}

#[test]
fn the_sun_and_the_exposure_brighten_a_surface() {
    let folder = Folder::with(model::panels());
    let green = |flags: &str| folder.screenshot(&format!("--no-antialiasing {flags}"))[(50, 25)][1];
    let from_behind = green("--sun 0,0,-1");
    assert!(green("--sun 0,0,1") > from_behind + 20);
    assert!(green("--sun 0,0,-1 --exposure -2") < from_behind - 20);
}

#[test]
fn shadows_fall_unless_they_are_off() {
    let wall = json!({"mesh": 1, "scale": [8, 8, 8]});
    let folder = Folder::with(model::scene(json!([wall, {"mesh": 2, "translation": [-3, 0, 1.5]}])));
    // The ball's shadow is in the middle of the picture.
    let [with, without] = ["", "--no-shadows"].map(|flag| folder.screenshot(&format!("--sun -2,0,1 {flag}")));
    let darkening = |picture: &RgbImage| i32::from(picture[(60, 20)][1]) - i32::from(picture[(40, 20)][1]);
    assert!(darkening(&with) > 20 && darkening(&without).abs() < 8, "{} {}", darkening(&with), darkening(&without));
}

#[test]
fn the_demo_is_shown_without_a_scene() {
    let folder = Folder::with(model::panels());
    folder.run("--size 96x54 --view base-color --screenshot out.png --stats out.json");
    let stats = folder.json();
    assert!(stats["source_triangles"].as_u64() > Some(500_000_000) && stats["instances"].as_u64() > Some(10_000));
    assert!(color_count(&folder.png()) > 1000);
}

/// Writes `sky.hdr`, of sixteen rows.
fn write_environment(folder: &Folder, color: fn(usize) -> [f32; 3]) {
    let texels: Vec<_> = (0..32 * 16).map(|index| Rgb(color(index / 32))).collect();
    HdrEncoder::new(File::create(folder.path("sky.hdr")).unwrap()).encode(&texels, 32, 16).unwrap();
}
