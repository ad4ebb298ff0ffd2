//! The example programs, which `cargo test` builds unless it is given one target.

use std::process::Command;

use image::{Rgb, RgbImage};
use meshlet_render::glam::Vec3;
use tempfile::TempDir;

use crate::support::looks::matte;
use crate::support::shapes::ball;
use crate::support::world::World;

const LAYER: &str = "VK_LAYER_KHRONOS_validation";

/// A folder that holds a green ball as `ball.mlet`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("ball.mlet"), World::of(ball(8), matte(Vec3::Y)).file()).unwrap();
        Self(folder)
    }

    /// Runs an example under the validation layer, which must have nothing to say. Returns what the example printed.
    fn run(&self, name: &str, arguments: &str, environment: &[(&str, &str)]) -> String {
        let program = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples").join(name);
        let log = self.0.path().join("validation.txt");
        let mut command = Command::new(&program);
        command.args(arguments.split(' ')).current_dir(&self.0).env_remove("WAYLAND_DISPLAY");
        command.env("VK_INSTANCE_LAYERS", LAYER).env("VK_KHRONOS_VALIDATION_LOG_FILENAME", &log).envs([
            ("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true"),
            ("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error,warn,perf"),
            ("VK_KHRONOS_VALIDATION_DEBUG_ACTION", "VK_DBG_LAYER_ACTION_LOG_MSG"),
            // Opening a device on NVIDIA's driver causes this one, whatever the program.
            ("VK_KHRONOS_VALIDATION_MESSAGE_ID_FILTER", "WARNING-vkGetDeviceProcAddr-device"),
        ]);
        let output = command.envs(environment.iter().copied()).output();
        let output = output.unwrap_or_else(|error| panic!("{program:?}: {error}; build it with `--examples`"));
        assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        assert_eq!(std::fs::read_to_string(log).expect("the validation layer did not run"), "");
        String::from_utf8(output.stdout).unwrap()
    }

    fn picture(&self) -> RgbImage {
        image::open(self.0.path().join("picture.png")).unwrap().into_rgb8()
    }
}

/// Whether one channel is well above both others.
fn is_mostly(channel: usize, &Rgb(pixel): &Rgb<u8>) -> bool {
    (1..3).all(|other| pixel[(channel + other) % 3] < pixel[channel] / 2)
}

#[test]
fn headless_saves_a_picture_of_a_file() {
    let folder = Folder::new();
    folder.run("headless", "ball.mlet picture.png", &[]);
    let picture = folder.picture();
    assert!(is_mostly(1, &picture[(160, 120)]) && !is_mostly(1, &picture[(5, 5)]));
}

#[test]
fn generated_mesh_draws_and_picks_what_it_has_built() {
    let folder = Folder::new();
    assert!(folder.run("generated_mesh", "picture.png", &[]).contains("\"ring\""));
    assert!(folder.picture().pixels().filter(|pixel| is_mostly(0, pixel)).count() > 1000);
}

#[test]
fn host_engine_draws_its_triangle_through_the_scene_and_gets_its_memory_back() {
    let folder = Folder::new();
    let printed = folder.run("host_engine", "ball.mlet picture.png", &[]);
    assert!(!printed.contains("had 0 ") && printed.contains("has kept 0"), "{printed}");
    // The ball hides the triangle's middle, and the triangle the sky beside it.
    let (picture, magenta) = (folder.picture(), Rgb([255, 0, 255]));
    assert!(is_mostly(1, &picture[(160, 120)]));
    assert_eq!([(60, 190), (260, 190), (160, 30), (5, 5)].map(|at| picture[at] == magenta), [true, true, true, false]);
}

#[cfg(target_os = "linux")]
#[test]
fn window_shows_a_file_on_a_virtual_display() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    // The server ends when its one client has gone, or else at the time limit.
    let arguments = "300 Xvfb -displayfd 1 -screen 0 640x480x24 -nolisten tcp -terminate".split(' ');
    let mut server =
        Command::new("timeout").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let number = BufReader::new(server.stdout.take().unwrap()).lines().next();
    let display = format!(":{}", number.expect("this test needs Xvfb, which `cargo xtask test` supplies").unwrap());
    Folder::new().run("window", "ball.mlet 4", &[("DISPLAY", &display)]);
    assert!(server.wait().unwrap().success());
}
