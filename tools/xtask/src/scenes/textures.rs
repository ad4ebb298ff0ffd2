//! Generated textures of veined, weathered stone, of leaves and of open ground.

use std::f32::consts::{PI, TAU};
use std::io::Write;

use anyhow::Result;
use glam::{UVec2, Vec2, Vec3, vec2, vec3};

use super::material::{Alpha, Material};
use super::random::fractal;

/// Stone of one sRGB colour with veins of another, in three textures of `size` texels square that tile.
pub fn stone(seed: u64, size: usize, [ground, vein]: [Vec3; 2]) -> Result<Material> {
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
    Ok(Material {
        metallic: 1.0,
        roughness: 1.0,
        normal_map: Some(png(size, |texel| (normal(texel) * 0.5 + 0.5).to_array())?),
        roughness_map: Some(png(size, |texel| [1.0, 0.3 + 0.6 * veining(texel), 0.0])?),
        ..Material::picture(png(size, |texel| ground.lerp(vein, veining(texel)).to_array())?)
    })
}

/// A twig with a row of leaves on each side, masked and two-sided. A little under half of it is solid.
pub fn twig(seed: u64, green: Vec3) -> Result<Material> {
    const SIZE: usize = 512;
    let texel = |texel: usize| {
        let at = (vec2((texel % SIZE) as f32, (texel / SIZE) as f32) + 0.5) / SIZE as f32;
        let out = (2.0 * at.x - 1.0).abs();
        let along = 6.0 * at.y - 0.9 * out;
        let is_leaf = (0.0..5.0).contains(&along) && (along.fract() - 0.5).abs() < 0.42 * (PI * out).sin();
        let color = green * (1.0 + 0.3 * fractal(seed, at.extend(0.0) * 20.0, 3));
        color.extend(f32::from(is_leaf || out < 0.02)).to_array()
    };
    Ok(Material { alpha: Alpha::Mask, is_two_sided: true, ..Material::picture(png(SIZE, texel)?) })
}

/// Writes one tile of an endless aerial picture, `size` texels square, row by row.
pub fn write_ground(mut file: impl Write, seed: u64, tile: UVec2, size: u32) -> Result<()> {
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

fn png<const CHANNELS: usize>(size: usize, color: impl Fn(usize) -> [f32; CHANNELS]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    write_png(&mut file, size, |y, row| {
        for (texel, index) in row.iter_mut().zip(y * size..) {
            *texel = color(index).map(|channel| (channel * 255.0).round() as u8);
        }
    })?;
    Ok(file)
}

/// Three channels are RGB, and four RGBA.
fn write_png<const CHANNELS: usize>(
    file: impl Write,
    size: usize,
    fill_row: impl Fn(usize, &mut [[u8; CHANNELS]]),
) -> Result<()> {
    let mut encoder = png::Encoder::new(file, size as u32, size as u32);
    encoder.set_color(if CHANNELS == 4 { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let (mut rows, mut row) = (writer.stream_writer_with_size(1 << 20)?, vec![[0; CHANNELS]; size]);
    for y in 0..size {
        fill_row(y, &mut row);
        rows.write_all(row.as_flattened())?;
    }
    rows.finish()?;
    Ok(writer.finish()?)
}
