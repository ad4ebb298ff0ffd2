//! The command line that gives the window's present picture.

use std::fmt::Display;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use glam::DVec3;
use meshlet_render::{Camera, Projection};
use meshletize::is_terminal_control;

use crate::args::{Args, name};
use crate::viewpoint::Viewpoint;

/// What the window has that its flags do not say.
pub struct Shown {
    pub size: [u32; 2],
    pub viewpoint: Viewpoint,
    /// The scene's camera, if the viewpoint is still that.
    pub number: Option<usize>,
    pub observer: Option<Viewpoint>,
}

/// Quoted for PowerShell on Windows, and for a POSIX shell elsewhere.
pub fn text(args: &Args, shown: &Shown) -> Result<String> {
    let words = words(args, shown)?;
    // No quoting hides these from a terminal that they are pasted into.
    ensure!(!words.concat().contains(is_terminal_control), "a name has a control character, which is unsafe to paste");
    if cfg!(windows) {
        return Ok(Vec::from_iter(words.iter().map(|word| powershell_word(word))).join(" "));
    }
    Ok(shlex::try_join(words.iter().map(String::as_str))?)
}

fn powershell_word(word: &str) -> String {
    // It takes the typographic ones for quotation marks too.
    const QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];
    if word.chars().all(|it| it.is_ascii_alphanumeric() || it == '-') {
        return word.into();
    }
    let doubled: String =
        word.chars().flat_map(|it| std::iter::repeat_n(it, 1 + usize::from(QUOTES.contains(&it)))).collect();
    format!("'{doubled}'")
}

struct Words(Vec<String>);

impl Words {
    fn value(&mut self, flag: &str, value: Option<impl Display>) {
        self.0.extend(value.into_iter().flat_map(|value| [format!("--{flag}"), value.to_string()]));
    }

    fn point(&mut self, flag: &str, point: Option<DVec3>) {
        self.value(flag, point.map(|DVec3 { x, y, z }| format!("{x},{y},{z}")));
    }
}

fn words(args: &Args, shown: &Shown) -> Result<Vec<String>> {
    fn changed<T: PartialEq>(value: T, default: T) -> Option<T> {
        (value != default).then_some(value)
    }
    let mut words = Words(vec![env!("CARGO_BIN_NAME").into()]);
    let usual = Args::parse_from(&words.0);
    for scene in &args.scenes {
        words.0.push(absolute(scene)?);
    }
    words.value("size", Some(format!("{}x{}", shown.size[0], shown.size[1])));
    words.value("environment", args.environment.as_deref().map(absolute).transpose()?);
    words.value("shader", args.shader.as_deref().map(absolute).transpose()?);
    words.value("scene", args.import.scene);
    words.value("up", changed(args.import.up, usual.import.up).map(name));
    words.value("time", args.time);
    words.value("animation", changed(args.animation, usual.animation));
    words.value("budget", args.budget);
    words.value("texture-budget", args.texture_budget);
    words.value("gpu-memory", args.gpu_memory);
    words.value("device", args.device.as_ref());
    words.value("path", args.path.filter(|_| !args.fallback).map(name));
    words.value("raster", changed(args.raster, usual.raster).map(name));
    words.value("raster-threshold", args.raster_threshold);
    words.value("lod-error", changed(args.lod_error, usual.lod_error));
    words.value("view", changed(args.view, usual.view).map(name));
    words.value("pyramid-level", changed(args.pyramid_level, usual.pyramid_level));
    words.value("exposure", changed(args.exposure, usual.exposure));
    words.point("sun", args.sun);
    add_camera(&mut words, args, shown);
    words.point("observer", shown.observer.map(|it| it.camera.eye));
    words.point("observer-target", shown.observer.map(|it| it.target));
    let switches = [
        ("--split", args.split),
        ("--fallback", args.fallback),
        ("--no-cull", args.no_cull),
        ("--no-frustum", args.no_frustum),
        ("--no-cones", args.no_cones),
        ("--no-occlusion", args.no_occlusion),
        ("--no-shadows", args.no_shadows),
        ("--no-shadow-cache", args.no_shadow_cache),
        ("--no-antialiasing", args.no_antialiasing),
        ("--double-sided", args.import.double_sided),
        ("--allow-missing-textures", args.import.allow_missing_textures),
        ("--allow-outside-files", args.import.allow_outside_files),
    ];
    words.0.extend(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into()));
    Ok(words.0)
}

fn add_camera(words: &mut Words, args: &Args, shown: &Shown) {
    let Viewpoint { camera, target } = shown.viewpoint;
    let (fov, near, height) = match camera.projection {
        _ if shown.number.is_some() => (args.fov, args.near, args.orthographic),
        Projection::Perspective { fov_y, near } => (Some(fov_y.to_degrees()), Some(near), None),
        Projection::Orthographic { half_height, .. } => (None, None, Some(2.0 * half_height)),
    };
    words.value("camera", shown.number);
    if shown.number.is_none() {
        let upright = Camera::look_at(camera.eye, target, camera.projection).rotation;
        let right = upright.inverse() * camera.rotation * DVec3::X;
        words.point("eye", Some(camera.eye));
        words.point("target", Some(target));
        words.value("roll", Some(right.y.atan2(right.x).to_degrees() as f32).filter(|roll| roll.abs() > 1e-4));
    }
    words.value("fov", fov);
    words.value("near", near);
    words.value("orthographic", height);
}

/// It then works from any folder, and cannot be taken for a flag.
fn absolute(path: &Path) -> Result<String> {
    let text = std::path::absolute(path)?.into_os_string().into_string().ok();
    text.with_context(|| format!("{} is not Unicode", path.display()))
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    fn shown(number: Option<usize>) -> Shown {
        let lens = Projection::Orthographic { half_height: 2.0, near: 0.0, far: 9.0 };
        let viewpoint = Viewpoint { camera: Camera::look_at(DVec3::Z * 4.0, DVec3::ZERO, lens), target: DVec3::ZERO };
        Shown { size: [64, 48], viewpoint, number, observer: Some(viewpoint) }
    }

    #[test]
    fn every_flag_that_shapes_the_picture_comes_back() {
        let flags = "meshview --size 64x48 --scene 1 --up z --time -0.5 --animation 2 --budget 3 --texture-budget 4 \
            --gpu-memory 9 --device 1 --path mesh --raster hardware --raster-threshold inf --lod-error 0.1 --view base-color \
            --pyramid-level 5 --exposure -1.5 --sun -1,0,0 --camera 3 --fov 30 --near 0.2 --observer 0,0,4 \
            --observer-target 0,0,0 --split --no-cull --no-frustum --no-cones --no-occlusion --no-shadows \
            --no-shadow-cache --no-antialiasing --double-sided --allow-missing-textures --allow-outside-files";
        let file = |name| std::path::absolute(name).unwrap();
        let (scenes, shader, environment) = (vec![file("-a.glb"), file("b.mlet")], Some(file("c")), Some(file("d")));
        let args = Args { scenes, shader, environment, ..Args::parse_from(flags.split_whitespace()) };
        assert_eq!(Args::parse_from(words(&args, &shown(Some(3))).unwrap()), args);
    }

    #[test]
    fn a_moved_camera_keeps_its_roll_and_its_lens() {
        let mut shown = shown(None);
        shown.viewpoint.camera.rotation *= DQuat::from_rotation_z(-0.5);
        let args = Args::parse_from(words(&Args::parse_from(["meshview", "--camera", "1"]), &shown).unwrap());
        assert_eq!((args.camera, args.eye, args.orthographic), (None, Some(DVec3::Z * 4.0), Some(4.0)));
        assert!((args.roll.to_radians() + 0.5).abs() < 1e-6);
    }

    #[test]
    fn names_are_quoted_or_refused() {
        assert_eq!(
            ["--split", "it's $x", "\u{2019}"].map(powershell_word),
            ["--split", "'it''s $x'", "'\u{2019}\u{2019}'"]
        );
        assert!(text(&Args::parse_from(["meshview", "a\nb.glb"]), &shown(None)).is_err());
    }
}
