//! Blurring an environment as rough and matte surfaces do.

use std::f32::consts::PI;

use glam::Vec3;
use meshlet_shaders::layout::REFLECTION_LEVELS;

use super::microfacet;
use super::panorama::Panorama;

/// The environment for each roughness from 0 to 1, each half the size of the last; and for a matte surface.
pub(super) fn prefilter(source: &Panorama) -> (Vec<Panorama>, Panorama) {
    let width = source.width.next_power_of_two().clamp(256, 512);
    // Resampling by up to two at a time loses no small, bright sun.
    let mut reduced = source.clone();
    while reduced.width >= 2 * width {
        reduced = reduced.halved();
    }
    let sharp = Panorama::from_fn(width, |direction| reduced.sample(direction));
    let mips: Vec<_> = std::iter::successors(Some(sharp), |mip| (mip.height > 1).then(|| mip.halved())).collect();

    let coarse = &mips[(width / 64).ilog2() as usize];
    let level = |level: u32| {
        let (width, roughness) = (width >> level, level as f32 / (REFLECTION_LEVELS - 1) as f32);
        let lobe = |cosine: f32| cosine * microfacet::distribution((0.5 + 0.5 * cosine).sqrt(), roughness);
        match level {
            0 => mips[0].clone(),
            1 => sample_lobe(&mips, width, roughness),
            _ => convolve(coarse, width, lobe),
        }
    };
    ((0..REFLECTION_LEVELS).map(level).collect(), convolve(coarse, 32, |cosine| cosine))
}

/// For a narrow lobe. Each sample reads the mip whose texels are as large as the part of the lobe it stands for.
fn sample_lobe(mips: &[Panorama], width: usize, roughness: f32) -> Panorama {
    const SAMPLES: usize = 48;
    let texel_angle = 4.0 * PI / mips[0].texels.len() as f32;
    let tap = |normal: Vec3| {
        let angle = 4.0 / (SAMPLES as f32 * microfacet::distribution(normal.z, roughness));
        let mip = (0.5 * (angle / texel_angle).log2() + 1.0).max(0.0) as usize;
        (Vec3::NEG_Z.reflect(normal), &mips[mip.min(mips.len() - 1)])
    };
    let taps: Vec<_> =
        microfacet::normals(SAMPLES, roughness).into_iter().map(tap).filter(|(light, _)| light.z > 0.0).collect();
    let total: f32 = taps.iter().map(|(light, _)| light.z).sum();
    Panorama::from_fn(width, |axis| {
        let (x, y) = axis.any_orthonormal_pair();
        taps.iter().map(|(light, mip)| mip.sample(x * light.x + y * light.y + axis * light.z) * light.z).sum::<Vec3>()
            / total
    })
}

/// For a wide lobe, given by its weight at a cosine from its axis. Every texel counts, so there is no noise.
fn convolve(source: &Panorama, width: usize, lobe: impl Fn(f32) -> f32 + Sync) -> Panorama {
    const STEPS: f32 = 4096.0;
    let weights: Vec<_> = (0..=STEPS as usize).map(|step| lobe(step as f32 / STEPS)).collect();
    let weigh = |(index, texel): (usize, &Vec3)| {
        let direction = source.direction(index);
        (direction * STEPS, texel.extend(1.0) * (1.0 - direction.y * direction.y).sqrt())
    };
    let texels: Vec<_> = source.texels.iter().enumerate().map(weigh).collect();
    Panorama::from_fn(width, |axis| {
        let sum: glam::Vec4 =
            texels.iter().map(|(direction, texel)| *texel * weights[axis.dot(*direction) as usize]).sum();
        sum.truncate() / sum.w
    })
}
