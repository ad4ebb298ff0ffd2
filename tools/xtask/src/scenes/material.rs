//! What surfaces are made of.

use glam::{Vec3, Vec4};

/// A glTF material. Its textures are PNG files.
pub struct Material {
    pub color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    pub alpha: Alpha,
    pub is_two_sided: bool,
    pub color_map: Option<Vec<u8>>,
    pub normal_map: Option<Vec<u8>>,
    /// Roughness is in green and metalness in blue, as glTF has them.
    pub roughness_map: Option<Vec<u8>>,
}

/// What the colour's alpha does.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Alpha {
    Opaque,
    Mask,
    Blend,
}

impl Material {
    /// Opaque, one-sided and not a metal.
    pub fn paint(color: Vec3) -> Self {
        Self {
            color: color.extend(1.0),
            metallic: 0.0,
            roughness: 0.6,
            alpha: Alpha::Opaque,
            is_two_sided: false,
            color_map: None,
            normal_map: None,
            roughness_map: None,
        }
    }

    /// The material of a scene that is not about materials.
    pub fn grey() -> Self {
        Self::paint(Vec3::splat(0.7))
    }

    /// Paint that takes its colour from a PNG file.
    pub fn picture(png: Vec<u8>) -> Self {
        Self { color_map: Some(png), ..Self::paint(Vec3::ONE) }
    }
}
