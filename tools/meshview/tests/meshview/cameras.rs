//! The flags that choose, place and move the camera.

use serde_json::json;

use crate::model::{self, GREEN, RED};
use crate::picture::{Edges, find};
use crate::pictures::GREEN_PANEL;
use crate::program::Folder;

fn panels(folder: &Folder, flags: &str) -> [Option<Edges>; 2] {
    folder.draw(&format!("--view base-color --screenshot out.png {flags}"));
    [RED, GREEN].map(|color| find(&folder.png(), color))
}

#[test]
fn an_orthographic_camera_has_a_height_and_may_roll() {
    let flags = "--eye 0,0,4 --target 0,0,0 --orthographic 10 --roll 90";
    assert_eq!(panels(&Folder::with(model::panels()), flags), [Some([40, 8, 48, 16]), Some([28, 26, 40, 38])]);
}

#[test]
fn the_field_of_view_and_the_near_plane_override_a_chosen_camera() {
    let mut scene = model::panels();
    scene["nodes"][2]["translation"] = json!([0, 0, 40]);
    assert_eq!(panels(&Folder::with(scene), "--camera 1 --fov 90 --near 5"), [None, Some(GREEN_PANEL)]);
}

#[test]
fn a_huge_scene_without_a_camera_is_framed() {
    let folder = Folder::with(model::without_cameras(model::scaled(model::panels(), 1e5)));
    for [left, top, right, bottom] in panels(&folder, "").map(Option::unwrap) {
        assert!(left > 0 && top > 0 && right < 80 && bottom < 40 && bottom - top > 6);
    }
}
