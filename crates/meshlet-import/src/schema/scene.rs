//! Nodes and what they carry.

use serde::Deserialize;

use super::{Attributes, Id, List};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<Id>,
}

/// Rare properties are boxed, since a file may hold millions of nodes.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<Box<str>>,
    pub children: Box<[Id]>,
    pub mesh: Option<Id>,
    pub camera: Option<Id>,
    pub skin: Option<Id>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: [f64; 3],
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub weights: Option<Box<[f32]>>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub punctual: Option<NodeLight>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Box<Instancing>>,
}

#[derive(Deserialize)]
pub struct NodeLight {
    pub light: Id,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub struct Camera {
    pub name: Option<String>,
    pub perspective: Option<Perspective>,
    pub orthographic: Option<Orthographic>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Perspective {
    pub yfov: f32,
    pub znear: f32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Orthographic {
    pub ymag: f32,
    pub znear: f32,
    pub zfar: f32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Lights {
    pub lights: List<Light>,
}

#[derive(Deserialize)]
pub struct Light {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub color: Option<[f32; 3]>,
    pub intensity: Option<f32>,
    pub range: Option<f32>,
    #[serde(default)]
    pub spot: Spot,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spot {
    pub inner_cone_angle: f32,
    pub outer_cone_angle: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<Id>,
    pub inverse_bind_matrices: Option<Id>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: List<AnimationSampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: Id,
    pub target: Target,
}

#[derive(Deserialize)]
pub struct Target {
    pub node: Option<Id>,
    pub path: String,
}

#[derive(Deserialize)]
pub struct AnimationSampler {
    pub input: Id,
    pub output: Id,
    #[serde(default)]
    pub interpolation: Interpolation,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Interpolation {
    #[default]
    Linear,
    Step,
    CubicSpline,
}
