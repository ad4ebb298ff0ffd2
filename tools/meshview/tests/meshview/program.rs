//! Running the program in a folder of its own.

use std::path::PathBuf;
use std::process::{Command, Output};

use image::RgbImage;
use meshlet_render::gpu::{Capabilities, Device, Instance};
use serde_json::Value;
use tempfile::TempDir;

use crate::model;

/// Through either camera of [`model::panels`], every edge falls between pixels at this size.
const SIZE: &str = "--size 80x40";

/// A folder that has a `scene.gltf`.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(document: Value) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        model::write(&folder.path("scene.gltf"), document);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The arguments are separated by spaces. The program sees no display.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_meshview"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env("MESHLET_VALIDATE", "1");
        command.env("MESHVIEW_CACHE", self.path("cache"));
        // Measuring the threshold would take longer than all else.
        if arguments.contains("--size") && !arguments.contains("--raster-threshold") {
            command.args(["--raster-threshold", "16"]);
        }
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// Standard output of a run that must succeed.
    pub fn run(&self, arguments: &str) -> String {
        String::from_utf8(finish(&mut self.command(arguments), 0).stdout).unwrap()
    }

    /// As [`Self::run`], on the scene and in a small picture.
    pub fn draw(&self, flags: &str) -> String {
        self.run(&format!("scene.gltf {SIZE} {flags}"))
    }

    pub fn screenshot(&self, flags: &str) -> RgbImage {
        assert_eq!(self.draw(&format!("--screenshot out.png {flags}")), "");
        self.png()
    }

    /// What is in `out.png`.
    pub fn png(&self) -> RgbImage {
        image::open(self.path("out.png")).unwrap().into_rgb8()
    }

    /// What is in `out.json`.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.path("out.json")).unwrap()).unwrap()
    }
}

/// Runs a command that must exit with this code, and with a silent validation layer.
pub fn finish(command: &mut Command, code: i32) -> Output {
    let output = command.output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(code) && !messages.contains("validation:"),
        "{command:?}: {}\n{messages}",
        output.status
    );
    output
}

/// Standard error of a run that must fail with this code and print no result.
pub fn failure(command: &mut Command, code: i32) -> String {
    let output = finish(command, code);
    assert_eq!(output.stdout, b"");
    String::from_utf8(output.stderr).unwrap()
}

/// Those of the device that the program chooses.
pub fn capabilities() -> Capabilities {
    Device::new(&Instance::new(None, None).unwrap(), Default::default()).unwrap().capabilities().clone()
}

/// The names of the paths that the device can run, the preferred one first.
pub fn paths() -> Vec<&'static str> {
    let Capabilities { task_shaders, mesh_shaders, .. } = capabilities();
    let paths = [("task", task_shaders && mesh_shaders), ("mesh", mesh_shaders), ("indirect", true)];
    paths.into_iter().filter_map(|(name, runs)| runs.then_some(name)).collect()
}
