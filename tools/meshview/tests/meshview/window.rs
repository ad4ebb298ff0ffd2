//! The real window, driven with the mouse and the keys. Each picture that is waited for is kept under `target/tmp`.

use std::collections::HashSet;
use std::fs;

use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::model::{self, GREEN, RED};
use crate::picture::{Edges, are_alike, find};
use crate::program::{Folder, capabilities, failure, finish, paths};
use crate::x11::{Display, Window};
use crate::{desktop, shader};

const SIZE: (u32, u32) = (160, 80);
/// Where the first camera sees the red panel at that size.
const RED_PANEL: Edges = [50, 20, 70, 40];
/// Of an error's text.
const ERROR: [u8; 3] = [255, 128, 128];

/// The panels, with the red one nearer the picture's centre than the green one.
fn panels() -> Value {
    let mut scene = model::panels();
    scene["nodes"][0]["name"] = json!("Red");
    scene["nodes"][1]["translation"][0] = json!(4);
    scene
}

fn wait_for_picture(window: &mut Window, what: &str, expected: &RgbImage) {
    window.wait_for_picture(what, expected.dimensions(), |picture| are_alike(picture, expected));
}

fn wait_for_panel(window: &mut Window, what: &str, color: [u8; 3], expected: Edges) {
    window.wait_for_picture(what, SIZE, |picture| find(picture, color) == Some(expected));
}

fn wait_for_motion(window: &mut Window, what: &str, color: [u8; 3]) {
    let mut places = HashSet::new();
    window.wait_for_picture(what, SIZE, |picture| {
        places.extend(find(picture, color));
        places.len() == 4
    });
}

#[test]
fn the_window_opens_a_file_orbits_switches_splits_resizes_refuses_a_bad_file_and_quits() {
    let folder = Folder::with(model::sliding());
    let (display, paths, device) = (Display::start(&folder), paths(), capabilities().name);
    let mut command = display.command("scene.gltf --size 160x80 --view base-color --no-panel --stats out.json");
    desktop::fake_dialog(&folder, &mut command);
    let mut window = display.open(&mut command);
    let title = window.wait_for_title(&format!("scene.gltf | {} path", paths[0]));
    assert!(title.contains(" ms") && title.contains(&device), "{title}");
    wait_for_motion(&mut window, "the animation", RED);
    window.send("key space");
    window.wait_for_rest();

    let name = "it's $a panel.gltf";
    model::write(&folder.path(name), panels());
    fs::write(folder.path("chosen.txt"), name).unwrap();
    window.send("key ctrl+o");
    wait_for_panel(&mut window, "the chosen file", RED, RED_PANEL);
    // The camera turns about the point on its axis that is as far away as the red panel: here by 45 degrees.
    window.send("mousemove 100 40 mousedown 1 mousemove 80 40 mouseup 1");
    let turned = [66, 23, 74, 40];
    wait_for_panel(&mut window, "the turned view", RED, turned);

    for path in paths.iter().cycle().skip(1).take(paths.len() + 1) {
        window.send("key p");
        window.wait_for_title(&format!("{path} path"));
    }
    window.send("key r o h t");
    window.wait_for_title("hardware raster, base-color view, no occlusion, no shadows, no anti-aliasing");
    wait_for_panel(&mut window, "the same picture another way", RED, turned);

    window.send("windowsize WINDOW 1 1");
    window.wait_for_rest();
    window.send("key Tab windowsize WINDOW 721 600");
    window.wait_for_picture("the panel", (721, 600), |picture| find(picture, RED).is_some_and(|it| it[3] == 300));
    window.send("mousemove 592 240 click 1");
    window.wait_for_title(", split |");
    window.send("mousemove 210 300 mousedown 1 mousemove 400 300 mouseup 1 key ctrl+c");
    let line = desktop::paste(&mut window);
    let words = shlex::split(&line).unwrap();
    assert!(words[0] == "meshview" && words[1].ends_with(name) && words.contains(&"401x600".into()), "{line}");
    finish(folder.command("--screenshot out.png").args(&words[1..]), 0);
    wait_for_picture(&mut window, "the split view", &folder.png());
    let is_drawn =
        |(x, _, pixel): (u32, u32, &Rgb<u8>)| x > 200 && pixel[1] > pixel[0].max(pixel[2]).saturating_add(30);
    assert!(folder.png().enumerate_pixels().any(is_drawn), "the observer sees a green cluster");

    window.send("windowunmap --sync WINDOW");
    assert_ne!(display.picture((401, 600)), folder.png());
    window.wait_for_rest();
    window.send("windowmap --sync WINDOW windowfocus --sync WINDOW");
    wait_for_picture(&mut window, "showing again", &folder.png());

    fs::write(folder.path("bad.glb"), "This is no model.").unwrap();
    desktop::drop_files(&mut window, &[&folder.path("bad.glb")]);
    window.wait_for_picture("the error", (721, 600), |picture| find(picture, ERROR).is_some_and(|it| it[1] < 30));
    window.send("key x");
    window.wait_for_title("no anti-aliasing |");
    window.wait_for_rest();
    assert!(window.wait_for_title("").starts_with(name));

    let log = window.quit("ctrl+q");
    assert_eq!(log.matches(&format!("meshview: {device}, {} path", paths[0])).count(), 1, "{log}");
    assert!(log.contains("bad.glb: "), "{log}");
    let stats = folder.json();
    assert_eq!([&stats["path"], &stats["raster"]], [paths[1 % paths.len()], "hardware"]);
    assert_eq!(stats["size"], json!([401, 600]));
}

#[test]
fn the_cameras_move_at_any_scale_and_changed_files_reload() {
    let folder = Folder::with(model::scaled(panels(), 1e-4));
    let display = Display::start(&folder);
    let mut command = display.command("scene.gltf --size 160x80 --view base-color --no-panel --no-vsync");
    // `--size` is in the screen's own pixels at any scale factor.
    let mut window = display.open(command.env("WINIT_X11_SCALE_FACTOR", "2"));
    wait_for_panel(&mut window, "the first view", RED, RED_PANEL);
    window.send("mousemove 60 30 mousedown 3 mousemove 70 35 mouseup 3 mousedown 2 mousemove 80 40 mouseup 2");
    wait_for_panel(&mut window, "the panned view", RED, [70, 30, 90, 50]);
    // Four notches leave 0.52 of the distance. xdotool's wheel is a button, and counts when pressed and when released.
    window.send("click --repeat 2 4");
    wait_for_panel(&mut window, "the nearer view", RED, [61, 21, 99, 59]);
    window.send("key Home mousemove 60 30 click 1");
    window.wait_for_title("scene.gltf: Red |");
    window.send("key f");
    wait_for_panel(&mut window, "the framed object", RED, [44, 4, 116, 76]);
    window.send("mousemove 2 2 click 1");
    window.wait_for_title("scene.gltf |");
    window.send("key f");
    window.wait_for_picture("the framed scene", SIZE, |picture| {
        [RED, GREEN].iter().all(|color| find(picture, *color).is_some_and(|it| it[1] > 4 && it[3] < 76))
    });

    window.send("key Home m mousemove 80 40 mousedown 1 mousemove 80 30 mouseup 1");
    window.wait_for_picture("looking up", SIZE, |picture| find(picture, RED).is_some_and(|it| it[3] == 48));
    window.send("key Home m keydown s");
    window.wait_for_picture("flying back", SIZE, |picture| find(picture, RED).is_none_or(|it| it[0] > 60));
    window.send("keyup s key Home i");
    window.wait_for_title("frozen");
    window.send("mousemove 80 40 mousedown 1 mousemove 100 40 mouseup 1 key i");
    window.wait_for_title("view |");
    wait_for_panel(&mut window, "the camera that was frozen", RED, RED_PANEL);

    model::write(&folder.path("scene.gltf"), model::panels());
    wait_for_panel(&mut window, "the changed file", GREEN, [90, 40, 110, 60]);
    model::write(&folder.path("other.gltf"), model::panels());
    desktop::drop_files(&mut window, &[&folder.path("scene.gltf"), &folder.path("other.gltf")]);
    window.wait_for_title("scene.gltf and 1 more |");
    window.send("key 1");
    wait_for_panel(&mut window, "the orthographic view", GREEN, [92, 40, 116, 64]);
    // After this turn of 45 degrees, the green panel is beyond the camera's own far plane.
    window.send("mousemove 80 40 mousedown 1 mousemove 100 40 mouseup 1");
    wait_for_panel(&mut window, "the turned orthographic view", GREEN, [77, 40, 94, 64]);
    window.send("click 5");
    wait_for_panel(&mut window, "the wider view", GREEN, [78, 40, 90, 57]);
    window.quit("Escape");
}

#[test]
fn an_orbit_survives_being_hidden_and_a_shader_reloads_unless_it_is_broken() {
    let folder = Folder::with(model::scene(json!([{"mesh": 2, "translation": [0, -3, -4]}])));
    shader::write(&folder.path("color.spv"), "float3(0, 0, 1)");
    let display = Display::start(&folder);
    let flags = "--size 160x80 --view base-color --no-panel --orbit 3 --shader color.spv";
    let mut window = display.open(&mut display.command(&format!("scene.gltf {flags}")));
    window.send("windowunmap --sync WINDOW windowmap --sync WINDOW windowfocus --sync WINDOW");
    wait_for_motion(&mut window, "the orbit", [0, 0, 255]);

    window.send("windowsize WINDOW 400 400");
    fs::write(folder.path("color.spv"), "Half a shader").unwrap();
    let shows =
        |color, has_error| move |it: &RgbImage| find(it, color).is_some() && find(it, ERROR).is_some() == has_error;
    window.wait_for_picture("the last good shader", (400, 400), shows([0, 0, 255], true));
    shader::write(&folder.path("color.spv"), "float3(0, 1, 1)");
    window.wait_for_picture("the mended shader", (400, 400), shows([0, 255, 255], false));
    window.send("key v");
    window.wait_for_title("normal view");
    assert!(window.quit("Escape").contains("color.spv: not a SPIR-V surface shader"));
}

#[test]
fn a_window_too_large_for_the_memory_says_so_and_draws_again_when_it_is_smaller() {
    let folder = Folder::with(panels());
    let display = Display::start(&folder);
    folder.run("scene.gltf --size 160x80 --view base-color --bench 1 --stats out.json");
    let limit = folder.json()["gpu_bytes"].as_f64().unwrap() / 1048576.0 + 8.0;
    let call = format!("scene.gltf --size 160x80 --view base-color --no-panel --gpu-memory {limit}");
    let mut window = display.open(&mut display.command(&call));
    wait_for_panel(&mut window, "the first view", RED, RED_PANEL);
    window.send("windowsize WINDOW 1600 1600");
    window.wait_for_picture("the lack of memory", (400, 80), |picture| find(picture, ERROR).is_some());
    window.send("windowsize WINDOW 160 80");
    window.wait_for_picture("the view without the error", SIZE, |picture| {
        find(picture, RED) == Some(RED_PANEL) && find(picture, ERROR).is_none()
    });
    assert!(window.quit("Escape").contains("out of GPU memory"));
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
    let mut cases = vec![(driverless, "found no driver"), (display.command("none.mlet --size 8x8"), "none.mlet: ")];
    if !capabilities().mesh_shaders {
        cases.push((display.command("scene.gltf --path task --size 8x8"), "VK_EXT_mesh_shader"));
    }
    for (mut command, cause) in cases {
        let message = failure(&mut command, 1);
        assert!(message.contains(cause), "{message}");
    }
}
