//! The real window, driven with the mouse and the keys.

use image::RgbImage;
use serde_json::{Value, json};

use crate::model::{self, GREEN, RED};
use crate::picture::{Edges, are_alike, find};
use crate::program::{Folder, capabilities, failure, paths};
use crate::x11::{Display, Window};

/// The panels, with the red one nearer the picture's centre than the green one.
fn panels() -> Value {
    let mut scene = model::panels();
    scene["nodes"][1]["translation"][0] = json!(4);
    scene
}

fn wait_for_picture(display: &Display, window: &mut Window, what: &str, expected: &RgbImage) {
    window.wait_for(what, |_| are_alike(&display.picture(expected.dimensions()), expected).then_some(()));
}

/// In a window of 160x80.
fn wait_for_panel(display: &Display, window: &mut Window, what: &str, color: [u8; 3], expected: Edges) {
    window.wait_for(what, |_| (find(&display.picture((160, 80)), color) == Some(expected)).then_some(()));
}

#[test]
fn the_window_orbits_resizes_hides_switches_and_quits() {
    let folder = Folder::with(panels());
    let headless = |flags: &str| {
        folder.run(&format!("scene.gltf --screenshot out.png {flags}"));
        folder.png()
    };
    let (display, paths, device) = (Display::start(&folder), paths(), capabilities().name);
    let mut command = display.command("scene.gltf --size 160x80 --stats out.json");
    // `--size` is in the screen's own pixels at any scale factor.
    let mut window = display.open(command.env("WINIT_X11_SCALE_FACTOR", "2"));
    let title = window.wait_for_title(&format!("scene.gltf | {} path", paths[0]));
    assert!(title.contains(" ms") && title.contains(&device), "{title}");
    wait_for_picture(&display, &mut window, "the settled picture", &headless("--size 160x80"));
    window.wait_for_rest();

    for view in ["clusters", "triangles", "lod", "base-color"] {
        window.send("key v");
        window.wait_for_title(&format!("{view} view"));
    }
    // The camera turns about the point on its axis that is as far away as the red panel: here by 45 degrees.
    window.send("mousemove 100 40 mousedown 1 mousemove 80 40 mouseup 1");
    let turned = format!("--view base-color --eye {0},0,{0} --target 0,0,0", 8f64.sqrt());
    wait_for_picture(&display, &mut window, "the turned view", &headless(&format!("--size 160x80 {turned}")));

    window.send("windowsize WINDOW 1 1");
    window.wait_for_rest();
    window.send("windowsize WINDOW 231 173");
    let resized = headless(&format!("--size 231x173 {turned}"));
    wait_for_picture(&display, &mut window, "the new size", &resized);

    window.send("windowunmap --sync WINDOW");
    assert_ne!(display.picture(resized.dimensions()), resized);
    window.wait_for_rest();
    window.send("windowmap --sync WINDOW windowfocus --sync WINDOW");
    wait_for_picture(&display, &mut window, "showing again", &resized);

    for path in paths.iter().cycle().skip(1).take(paths.len() + 1) {
        window.send("key p");
        window.wait_for_title(&format!("{path} path"));
    }
    window.send("key r c o s a");
    window.wait_for_title("hardware raster, base-color view, no culling, no occlusion, no shadows, no anti-aliasing");
    wait_for_picture(&display, &mut window, "the same picture another way", &resized);

    let log = window.quit("q");
    assert_eq!(log.matches(&format!("meshview: {device}, {} path", paths[0])).count(), 1, "{log}");
    let stats = folder.json();
    assert_eq!([&stats["path"], &stats["raster"]], [paths[1 % paths.len()], "hardware"]);
    assert_eq!([&stats["size"], &stats["triangles_drawn"]], [&json!([231, 173]), &json!(4)]);
}

#[test]
fn a_tiny_scene_pans_with_the_pointer_and_is_framed() {
    let folder = Folder::with(model::scaled(panels(), 1e-4));
    let display = Display::start(&folder);
    let mut window = display.open(&mut display.command("scene.gltf --size 160x80 --view base-color"));
    wait_for_panel(&display, &mut window, "the first view", RED, [50, 20, 70, 40]);
    window.send("mousemove 60 30 mousedown 3 mousemove 70 35 mouseup 3 mousedown 2 mousemove 80 40 mouseup 2");
    wait_for_panel(&display, &mut window, "the panned view", RED, [70, 30, 90, 50]);
    // Four notches leave 0.52 of the distance. xdotool's wheel is a button, and counts when pressed and when released.
    window.send("click --repeat 2 4");
    wait_for_panel(&display, &mut window, "the nearer view", RED, [61, 21, 99, 59]);
    window.send("key Home");
    wait_for_panel(&display, &mut window, "the first view again", RED, [50, 20, 70, 40]);

    window.send("key f");
    model::write(&folder.path("bare.gltf"), model::without_cameras(model::scaled(panels(), 1e-4)));
    folder.run("bare.gltf --size 160x80 --view base-color --fov 90 --screenshot out.png");
    wait_for_picture(&display, &mut window, "the framed view", &folder.png());
    window.quit("Escape");
}

#[test]
fn an_orthographic_camera_zooms_and_turns_without_clipping() {
    let folder = Folder::with(model::panels());
    let display = Display::start(&folder);
    let mut window = display.open(&mut display.command("scene.gltf --size 160x80 --view base-color --camera 1"));
    wait_for_panel(&display, &mut window, "the first view", GREEN, [92, 40, 116, 64]);
    // After this turn of 45 degrees, the green panel is beyond the camera's own far plane.
    window.send("mousemove 80 40 mousedown 1 mousemove 100 40 mouseup 1");
    wait_for_panel(&display, &mut window, "the turned view", GREEN, [77, 40, 94, 64]);
    window.send("click 5");
    wait_for_panel(&display, &mut window, "the wider view", GREEN, [78, 40, 90, 57]);
    window.quit("q");
}

#[test]
fn an_orbit_keeps_moving_and_survives_being_hidden() {
    let folder = Folder::with(model::panels());
    let display = Display::start(&folder);
    let mut window = display.open(&mut display.command("scene.gltf --size 160x80 --view base-color --orbit 1"));
    window.send("windowunmap --sync WINDOW windowmap --sync WINDOW windowfocus --sync WINDOW");
    let mut places = std::collections::HashSet::new();
    window.wait_for("five places", |_| {
        places.extend(find(&display.picture((160, 80)), GREEN));
        (places.len() == 5).then_some(())
    });
    window.quit("q");
}

#[test]
fn a_window_that_cannot_open_says_why() {
    let folder = Folder::with(model::panels());
    let message = failure(&mut folder.command("scene.gltf"), 1);
    assert!(
        message.contains("no display") && message.contains("--screenshot") && !message.contains(".rs"),
        "{message}"
    );

    let display = Display::start(&folder);
    let mut driverless = display.command("scene.gltf");
    driverless.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|variable| (variable, folder.path("none.json"))));
    let mut cases = vec![(driverless, "found no driver"), (display.command("none.mlet"), "none.mlet: ")];
    if !capabilities().mesh_shaders {
        cases.push((display.command("scene.gltf --path task --orbit 1"), "VK_EXT_mesh_shader"));
    }
    for (mut command, cause) in cases {
        let message = failure(&mut command, 1);
        assert!(message.contains(cause), "{message}");
    }
}
