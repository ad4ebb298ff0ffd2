//! Reading the flags' values.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use glam::DVec3;

use crate::scene::has_extension;

pub fn number(allowed: fn(f32) -> bool, range: &'static str) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| text.parse().ok().filter(|it| allowed(*it)).ok_or_else(|| format!("expected a number that is {range}"))
}

pub fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| *side > 0);
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("expected a width and a height, such as 1280x720")
}

pub fn point(text: &str) -> Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| numbers.try_into().ok()).map(DVec3::from_array);
    point.filter(|point| point.is_finite()).ok_or("expected three numbers, such as 0,1.5,-4")
}

pub fn direction(text: &str) -> Result<DVec3, &'static str> {
    point(text)?.try_normalize().ok_or("a direction cannot be zero")
}

pub fn bytes(mebibytes: f32) -> u64 {
    (f64::from(mebibytes) * 1048576.0) as u64
}

/// Refuses the name of an input, which the flag takes when its own value has been forgotten.
pub fn output() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        match ["mlet", "gltf", "glb", "bin", "hdr", "hlsl", "spv"].into_iter().find(|it| has_extension(&path, it)) {
            Some(extension) => Err(format!("a .{extension} file is an input, and would be overwritten")),
            None => Ok(path),
        }
    })
}
