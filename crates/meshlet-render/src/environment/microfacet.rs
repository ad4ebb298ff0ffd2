//! The GGX distribution, as `lighting.glsl` uses it.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use meshlet_shaders::layout::ALBEDO_SIZE;
use rayon::prelude::*;

/// The density of microfacet normals at this cosine from the surface's.
pub(super) fn distribution(cosine: f32, roughness: f32) -> f32 {
    let alpha2 = roughness.powi(4);
    alpha2 / (PI * (1.0 + cosine * cosine * (alpha2 - 1.0)).powi(2))
}

/// Evenly spread microfacet normals about Z, with a density of `distribution` times their cosine.
pub(super) fn normals(count: usize, roughness: f32) -> Vec<Vec3> {
    const GOLDEN_TURN: f32 = 0.381_966;
    let normal = |index: usize| {
        let share = (index as f32 + 0.5) / count as f32;
        let slope = roughness * roughness * (share / (1.0 - share)).sqrt();
        let (sin, cos) = (index as f32 * GOLDEN_TURN * TAU).sin_cos();
        Vec3::new(slope * cos, slope * sin, 1.0).normalize()
    };
    (0..count).map(normal).collect()
}

/// Rows of roughness and columns of view cosine. A lobe returns `f0 * x + f90 * y` of an even light.
pub(super) fn albedo_table() -> Vec<Vec3> {
    const SAMPLES: usize = 1024;
    let unit = |index: u32| index as f32 / (ALBEDO_SIZE - 1) as f32;
    let row = |row: u32| {
        let (normals, alpha2) = (normals(SAMPLES, unit(row)), unit(row).powi(4));
        let root = move |cosine: f32| (cosine * cosine * (1.0 - alpha2) + alpha2).sqrt();
        (0..ALBEDO_SIZE).map(move |column| {
            let cosine = unit(column).max(0.01);
            let eye = Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
            let bounce = |normal: &Vec3| {
                let (facing, light) = (eye.dot(*normal), (-eye).reflect(*normal).z);
                if light <= 0.0 {
                    return Vec3::ZERO;
                }
                let weight = 2.0 * light * facing / (normal.z * (light * root(cosine) + cosine * root(light)));
                let grazing = (1.0 - facing).powi(5);
                Vec3::new(1.0 - grazing, grazing, 0.0) * weight
            };
            normals.iter().map(bounce).sum::<Vec3>() / SAMPLES as f32
        })
    };
    (0..ALBEDO_SIZE).into_par_iter().flat_map_iter(row).collect()
}
