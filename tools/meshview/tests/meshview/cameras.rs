//! The flags that choose, place and move the camera.

use serde_json::json;

use crate::model::{self, GREEN, RED};
use crate::picture::{Edges, find};
use crate::pictures::{GREEN_PANEL, RED_PANEL};
use crate::program::Folder;

fn panels(folder: &Folder, flags: &str) -> [Option<Edges>; 2] {
    folder.draw(&format!("--view base-color --screenshot out.png {flags}"));
    [RED, GREEN].map(|color| find(&folder.png(), color))
}

#[test]
fn a_scene_camera_is_chosen_by_its_number() {
    assert_eq!(panels(&Folder::with(model::panels()), "--camera 1"), [Some([28, 12, 36, 20]), Some([46, 20, 58, 32])]);
}

#[test]
fn an_eye_and_a_target_keep_the_scene_cameras_lens() {
    let [red, _] = panels(&Folder::with(model::panels()), "--eye -2,1,2 --target -2,1,0");
    assert_eq!(red, Some([30, 10, 50, 30]));
}

#[test]
fn the_field_of_view_is_vertical_and_sixty_degrees_by_default() {
    // From this far, 60 degrees span four units.
    let flags = format!("--eye -2,1,{} --target -2,1,0", 12f64.sqrt());
    assert_eq!(panels(&Folder::with(model::without_cameras(model::panels())), &flags)[0], Some([30, 10, 50, 30]));
}

#[test]
fn the_field_of_view_overrides_any_camera() {
    let folder = Folder::with(model::panels());
    assert_eq!(panels(&folder, &format!("--fov {}", 2.0 * 0.5f64.atan().to_degrees()))[0], Some([10, 0, 30, 20]));
    assert_eq!(panels(&folder, "--camera 1 --fov 90"), [Some(RED_PANEL), Some(GREEN_PANEL)]);
}

#[test]
fn the_near_plane_cuts_off_what_is_nearer() {
    assert_eq!(panels(&Folder::with(model::panels()), "--near 5"), [None, Some(GREEN_PANEL)]);
}

#[test]
fn a_scene_without_a_camera_is_framed_at_any_scale() {
    for scale in [1e-4, 1e5] {
        let folder = Folder::with(model::without_cameras(model::scaled(model::panels(), scale)));
        for [left, top, right, bottom] in panels(&folder, "").map(Option::unwrap) {
            assert!(left > 0 && top > 0 && right < 80 && bottom < 40 && bottom - top > 6, "at a scale of {scale}");
        }
    }
}

#[test]
fn orbiting_goes_round_a_point_ten_units_ahead_of_a_scene_camera() {
    // The square faces +X. After a quarter turn about 0,0,-6, the camera is four units in front of it.
    let half = 0.5f64.sqrt();
    let folder =
        Folder::with(model::scene(json!([{"mesh": 0, "translation": [6, 0, -6], "rotation": [0, half, 0, half]}])));
    assert_eq!(panels(&folder, "--bench 3 --orbit 30")[0], Some([35, 15, 45, 25]));
}
