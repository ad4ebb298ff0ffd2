//! Generated textures of veined, weathered stone, and of open ground.

use std::f32::consts::TAU;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use glam::{UVec2, Vec2, Vec3, vec3};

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

/// Writes one tile of an endless aerial picture, `size` texels square, row by row.
pub fn write_ground(path: &Path, seed: u64, tile: UVec2, size: u32) -> Result<()> {
    /// Noise is too slow for every texel. Patches are blended from this many samples a side, and grain repeats.
    const SAMPLES: usize = 512;
    const COLORS: [Vec3; 2] = [vec3(0.3, 0.42, 0.2), vec3(0.62, 0.52, 0.4)];
    let sample = |x: usize, y: usize| vec3(x as f32, y as f32, 0.0);
    let patch = |x, y| fractal(seed, (tile.as_vec2().extend(0.0) + sample(x, y) / SAMPLES as f32) * 12.0, 5);
    let color = |x, y| COLORS[0].lerp(COLORS[1], (0.5 + patch(x, y)).clamp(0.0, 1.0)) * 255.0;
    let patches = Vec::from_iter((0..=SAMPLES).map(|y| Vec::from_iter((0..=SAMPLES).map(|x| color(x, y)))));
    let speck = |texel: usize| 14.0 * fractal(!seed, sample(texel % SAMPLES, texel / SAMPLES) / 24.0, 3);
    let grain = Vec::from_iter((0..SAMPLES * SAMPLES).map(speck));
    let between = |texel: usize| {
        let at = texel as f32 * (SAMPLES as f32 / size as f32);
        (at as usize, at - (at as usize) as f32)
    };
    let columns = Vec::from_iter((0..size as usize).map(between));
    let mut file = BufWriter::new(File::create(path)?);
    write_png(&mut file, size as usize, |y, row| {
        let (above, share) = between(y);
        let line = Vec::from_iter(patches[above].iter().zip(&patches[above + 1]).map(|(a, b)| a.lerp(*b, share)));
        let grain = grain[y % SAMPLES * SAMPLES..][..SAMPLES].iter().cycle();
        for ((texel, &(left, share)), speck) in row.iter_mut().zip(&columns).zip(grain) {
            *texel = (line[left].lerp(line[left + 1], share) + speck).as_u8vec3().to_array();
        }
    })?;
    Ok(file.flush()?)
}

fn png(size: usize, color: impl Fn(usize) -> Vec3) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    write_png(&mut file, size, |y, row| {
        for (texel, index) in row.iter_mut().zip(y * size..) {
            *texel = (color(index) * 255.0).round().as_u8vec3().to_array();
        }
    })?;
    Ok(file)
}

fn write_png(file: impl Write, size: usize, fill_row: impl Fn(usize, &mut [[u8; 3]])) -> Result<()> {
    let mut encoder = png::Encoder::new(file, size as u32, size as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let (mut rows, mut row) = (writer.stream_writer_with_size(1 << 20)?, vec![[0; 3]; size]);
    for y in 0..size {
        fill_row(y, &mut row);
        rows.write_all(row.as_flattened())?;
    }
    rows.finish()?;
    Ok(writer.finish()?)
}
