//! Screenshots, depth files, views and lighting.

use std::fs::{self, File};

use image::codecs::hdr::HdrEncoder;
use image::{Rgb, RgbImage};
use serde_json::json;

use crate::model::{self, GREEN, RED};
use crate::picture::{Edges, are_alike, color_count, edges, find};
use crate::program::{Folder, failure, finish};

/// Where the first camera sees the panels.
const RED_PANEL: Edges = [25, 10, 35, 20];
pub const GREEN_PANEL: Edges = [45, 20, 55, 30];

#[test]
fn base_colors_are_upright_srgb_and_sharp_and_depth_is_along_the_axis_in_rows_from_the_bottom() {
    let folder = Folder::with(model::panels());
    // An eye and a target keep the lens of the scene's camera.
    let picture = folder.screenshot("--view base-color --depth out.pfm --eye 0,0,4 --target 0,0,0");
    assert_eq!([find(&picture, RED), find(&picture, GREEN)], [Some(RED_PANEL), Some(GREEN_PANEL)]);
    assert_eq!((picture.dimensions(), color_count(&picture)), ((80, 40), 3));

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
    assert!(are_alike(&picture[(40, 20)].0, &[128, 128, 255]));
    assert_eq!(color_count(&picture), 2);
}

#[test]
fn a_split_picture_has_the_cameras_view_and_the_fate_of_each_ball() {
    let folder = Folder::with(model::balls());
    let flags = "--view base-color --split --observer 3,20,1.5 --observer-target 3,0,1.5";
    // The depth is written after the picture, so this launch can show a failure to write as well.
    let mut command =
        folder.command(&format!("scene.gltf --size 320x80 {flags} --screenshot out.png --depth none/out.pfm"));
    assert!(failure(&mut command, 1).contains("cannot write none/out.pfm"));
    let picture = folder.png();
    assert_eq!(picture[(60, 40)].0, RED);
    // From above, a unit is about 3.5 pixels, and -Z is up.
    let strongest = |pixel| (0..3).max_by_key(|channel| picture[pixel][*channel]).unwrap();
    assert_eq!([(261, 14), (223, 38), (230, 66)].map(strongest), [0, 1, 2], "hidden, drawn and outside");
}

#[test]
fn an_environment_is_the_background_and_lights_the_scene_and_edges_blend_unless_that_is_off() {
    let mut scene = model::panels();
    scene["nodes"][0]["rotation"] = json!([0, 0, 0.28, 0.96]);
    scene["materials"][0]["extensions"] = json!({"KHR_materials_unlit": {}});
    let folder = Folder::with(scene);
    write_environment(&folder, |row| if row < 8 { [0.0, 0.0, 0.5] } else { [0.0, 0.5, 0.0] });
    let [sharp, blended] = ["--no-antialiasing", ""]
        .map(|flag| folder.screenshot(&format!("--environment sky.hdr --sun 0,0,-1 --no-shadows {flag}")));
    assert_eq!([sharp[(5, 2)].0, sharp[(5, 37)].0], [[0, 0, 188], [0, 188, 0]]);
    assert!(sharp[(50, 25)][1] > 60, "there is green light for the green panel");
    let partly_red = |picture: &RgbImage| picture.pixels().filter(|pixel| (40..200).contains(&pixel[0])).count();
    assert!(partly_red(&sharp) == 0 && partly_red(&blended) > 10);
}

#[test]
fn the_sun_casts_shadows_unless_they_are_off_and_the_exposure_darkens() {
    let wall = json!({"mesh": 1, "scale": [8, 8, 8]});
    let folder = Folder::with(model::scene(json!([wall, {"mesh": 2, "translation": [-3, 0, 1.5]}])));
    // The ball's shadow is in the middle of the picture.
    let [[lit, shadowed], [dim, unshadowed]] = ["", "--no-shadows --exposure -2"].map(|flags| {
        let picture = folder.screenshot(&format!("--sun -2,0,1 --no-antialiasing {flags}"));
        [60, 40].map(|x| i32::from(picture[(x, 20)][1]))
    });
    assert!(
        lit - shadowed > 20 && lit - dim > 20 && (dim - unshadowed).abs() < 8,
        "{lit} {shadowed} {dim} {unshadowed}"
    );
}

#[test]
fn the_demo_is_shown_without_a_scene_and_keeps_to_a_budget() {
    let folder = Folder::with(model::panels());
    let flags = "--size 96x54 --view base-color --budget 1 --lod-error 0.1 --screenshot out.png --stats out.json";
    let warning = String::from_utf8(finish(&mut folder.command(flags), 0).stderr).unwrap();
    let stats = folder.json();
    assert!(stats["source_triangles"].as_u64() > Some(500_000_000) && stats["instances"].as_u64() > Some(10_000));
    assert!(
        stats["geometry_bytes"].as_u64() <= Some(1 << 20) && warning.contains("than the budget holds"),
        "{warning}"
    );
    assert!(color_count(&folder.png()) > 1000);
}

/// Writes `sky.hdr`, of sixteen rows.
fn write_environment(folder: &Folder, color: fn(usize) -> [f32; 3]) {
    let texels: Vec<_> = (0..32 * 16).map(|index| Rgb(color(index / 32))).collect();
    HdrEncoder::new(File::create(folder.path("sky.hdr")).unwrap()).encode(&texels, 32, 16).unwrap();
}
