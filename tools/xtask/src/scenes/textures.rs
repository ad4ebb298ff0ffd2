//! Generated textures of veined, weathered stone.

use std::f32::consts::TAU;

use anyhow::Result;
use glam::{Vec2, Vec3, vec3};

use super::random::fractal;

/// A material's three PNG files. Each tiles in both directions.
pub struct Textures {
    pub base_color: Vec<u8>,
    pub normal: Vec<u8>,
    /// Roughness is in green and metalness in blue, as glTF has them.
    pub roughness: Vec<u8>,
}

impl Textures {
    /// Stone of one sRGB colour with veins of another, `size` texels square.
    pub fn stone(seed: u64, size: usize, [ground, vein]: [Vec3; 2]) -> Result<Self> {
        // Noise on the surface of a torus has no edges.
        let on_torus = |texel: usize| {
            let [across, down] = [texel % size, texel / size].map(|at| Vec2::from_angle(TAU * at as f32 / size as f32));
            (across * (3.0 + 2.0 * down.x)).extend(2.0 * down.y)
        };
        let relief: Vec<_> = (0..size * size).map(|texel| fractal(seed, on_torus(texel), 6)).collect();
        let veining = |texel: usize| (1.0 - (relief[texel] * 5.0).sin().abs()).powi(3);
        let normal = |texel: usize| {
            let (right, below) = (texel - texel % size + (texel + 1) % size, (texel + size) % relief.len());
            // Rows run downwards, and a glTF normal map's green points up.
            vec3(relief[texel] - relief[right], relief[below] - relief[texel], 60.0 / size as f32).normalize()
        };
        Ok(Self {
            base_color: png(size, |texel| ground.lerp(vein, veining(texel)))?,
            normal: png(size, |texel| normal(texel) * 0.5 + 0.5)?,
            roughness: png(size, |texel| vec3(1.0, 0.3 + 0.6 * veining(texel), 0.0))?,
        })
    }
}

fn png(size: usize, color: impl Fn(usize) -> Vec3) -> Result<Vec<u8>> {
    let texels = (0..size * size).flat_map(|texel| color(texel).to_array());
    let bytes: Vec<_> = texels.map(|value| (value * 255.0).round() as u8).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size as u32, size as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    writer.finish()?;
    Ok(file)
}
